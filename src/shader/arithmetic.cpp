#include "shader/arithmetic.h"

#include "jit/kernel.h"
#include "jit/maths.h"
#include "shader/double_arithmetic.h"

#include <cmath>
#include <utility>

namespace weft::shader {
namespace {

using namespace jit;
using Results = std::array<Int, 2>;

constexpr uint32_t kFirstPreciseBit = 8; ///< Of an instruction's controls.

std::optional<Float> floatResult(Opcode opcode, Float a, Float b, Float c) {
    switch (opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Mul: return a * b;
    case Opcode::Mad: return mulAdd(a, b, c);
    case Opcode::Div: return a / b;
    case Opcode::Rcp: return 1.0F / a;
    case Opcode::Sqrt: return sqrt(a);
    case Opcode::Rsq: return 1.0F / sqrt(a);
    case Opcode::Min: return minNumber(a, b);
    case Opcode::Max: return maxNumber(a, b);
    case Opcode::Exp: return exp2(a);
    case Opcode::Log: return log2(a);
    case Opcode::Frc: return min(0x1.fffffep-1F, a - floor(a));
    case Opcode::RoundNe: return round(a, Rounding::Nearest);
    case Opcode::RoundNi: return floor(a);
    case Opcode::RoundPi: return round(a, Rounding::Up);
    case Opcode::RoundZ: return round(a, Rounding::TowardsZero);
    case Opcode::Itof: return toFloat(Int{a});
    case Opcode::Utof: return unsignedToFloat(Int{a});
    case Opcode::F16tof32: return halfToFloat(Int{a});
    case Opcode::DerivRtx:
    case Opcode::DerivRtxCoarse: return quadLane(a, 1) - quadLane(a, 0);
    case Opcode::DerivRty:
    case Opcode::DerivRtyCoarse: return quadLane(a, 2) - quadLane(a, 0);
    case Opcode::DerivRtxFine: return shuffle(a, 1, 1, 3, 3) - shuffle(a, 0, 0, 2, 2);
    case Opcode::DerivRtyFine: return shuffle(a, 2, 3, 2, 3) - shuffle(a, 0, 1, 0, 1);
    default: return std::nullopt;
    }
}

/// What the specification allows instead where a result is not marked as precise, and Microsoft's compiler does too.
std::optional<Float> fasterResult(Opcode opcode, Float a, Float b) {
    if (opcode == Opcode::Add || opcode == Opcode::Mul)
        return fusable(opcode == Opcode::Add ? Op::FAdd : Op::FMul, a, b);
    if (opcode == Opcode::Rcp) return fusable(Op::FDiv, 1.0F, a);
    if (opcode != Opcode::Div || !b.isConstant()) return std::nullopt;
    const Float reciprocal = 1.0F / b;
    return std::isnormal(std::bit_cast<float>(reciprocal.constant())) ? std::optional(fusable(Op::FMul, a, reciprocal))
                                                                      : std::nullopt;
}

std::optional<Mask> comparison(Opcode opcode, Int a, Int b) {
    switch (opcode) {
    case Opcode::Eq: return Float{a} == Float{b};
    case Opcode::Ne: return Float{a} != Float{b};
    case Opcode::Lt: return Float{a} < Float{b};
    case Opcode::Ge: return Float{a} >= Float{b};
    case Opcode::Ieq: return a == b;
    case Opcode::Ine: return a != b;
    case Opcode::Ilt: return a < b;
    case Opcode::Ige: return a >= b;
    case Opcode::Ult: return lessUnsigned(a, b);
    case Opcode::Uge: return ~lessUnsigned(a, b);
    default: return std::nullopt;
    }
}

Int lowBits(Int count) { return (Int(1) << (count & 31)) - 1; }

Int extractSigned(Int width, Int offset, Int value) {
    const Int unused = -width & 31;
    return select((width & 31) == 0, 0, shiftRightSigned(shiftRightSigned(value, offset & 31) << unused, unused));
}

Int insertBits(Int width, Int offset, Int field, Int value) {
    const Int mask = lowBits(width) << (offset & 31);
    return ((field << (offset & 31)) & mask) | (value & ~mask);
}

Int firstBitFromTop(Int value) { return select(value == 0, -1, Int(31) - highestBit(value)); }

Int maskedSumOfDifferences(Int reference, Int source, Int sum) {
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        const Int a = (reference >> shift) & 0xff;
        const Int b = (source >> shift) & 0xff;
        sum = sum + select(a == 0, 0, max(a, b) - min(a, b));
    }
    return sum;
}

std::optional<Int> integerResult(Opcode opcode, const Int4& sources) {
    const auto& [a, b, c, d] = sources;
    switch (opcode) {
    case Opcode::Mov: return a;
    case Opcode::Movc: return select(a == 0, c, b);
    case Opcode::Ftoi: return toSigned(Float{a});
    case Opcode::Ftou: return toUnsigned(Float{a});
    case Opcode::F32tof16: return floatToHalf(Float{a});
    case Opcode::Iadd: return a + b;
    case Opcode::Imad:
    case Opcode::Umad: return a * b + c;
    case Opcode::Ineg: return -a;
    case Opcode::Imin: return min(a, b);
    case Opcode::Imax: return max(a, b);
    case Opcode::Umin: return minUnsigned(a, b);
    case Opcode::Umax: return maxUnsigned(a, b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::Ishl: return a << (b & 31);
    case Opcode::Ushr: return a >> (b & 31);
    case Opcode::Ishr: return shiftRightSigned(a, b & 31);
    case Opcode::Ubfe: return (c >> (b & 31)) & lowBits(a);
    case Opcode::Ibfe: return extractSigned(a, b, c);
    case Opcode::Bfi: return insertBits(a, b, c, d);
    case Opcode::Bfrev: return reverseBits(a);
    case Opcode::Countbits: return countBits(a);
    case Opcode::FirstbitLo: return highestBit(a & -a);
    case Opcode::FirstbitHi: return firstBitFromTop(a);
    case Opcode::FirstbitShi: return firstBitFromTop(a ^ shiftRightSigned(a, 31));
    case Opcode::Msad: return maskedSumOfDifferences(a, b, c);
    default: return std::nullopt;
    }
}

std::optional<Results> componentResults(Opcode opcode, const Int4& sources) {
    const auto& [a, b, c, d] = sources;
    if (const auto result = floatResult(opcode, Float{a}, Float{b}, Float{c})) return Results{Int{*result}};
    if (const auto result = integerResult(opcode, sources)) return Results{*result};
    if (const auto result = comparison(opcode, a, b)) return Results{toInt(*result)};
    switch (opcode) {
    case Opcode::Sincos: return Results{Int{sin(Float{a})}, Int{cos(Float{a})}};
    case Opcode::Imul: return Results{mulHighSigned(a, b), a * b};
    case Opcode::Umul: return Results{mulHighUnsigned(a, b), a * b};
    case Opcode::Uaddc: return Results{a + b, select(lessUnsigned(a + b, a), Int(1), 0)};
    case Opcode::Usubb: return Results{a - b, select(lessUnsigned(a, b), Int(1), 0)};
    case Opcode::Swapc: return Results{select(a == 0, b, c), select(a == 0, c, b)};
    case Opcode::Udiv: {
        const auto [quotient, remainder] = divideUnsigned(a, b);
        return Results{quotient, remainder};
    }
    default: return std::nullopt;
    }
}

bool isDotProduct(Opcode opcode) { return opcode >= Opcode::Dp2 && opcode <= Opcode::Dp4; }

void dotProduct(const Instruction& instruction, Machine& machine) {
    const uint32_t size = static_cast<uint32_t>(instruction.opcode) - static_cast<uint32_t>(Opcode::Dp2) + 2;
    const Int4 a = machine.read(instruction, 1, (1U << size) - 1);
    const Int4 b = machine.read(instruction, 2, (1U << size) - 1);
    Float sum = Float{a[0]} * Float{b[0]};
    for (uint32_t i = 1; i < size; ++i) sum = mulAdd(Float{a[i]}, Float{b[i]}, sum);
    machine.write(instruction, 0, {Int{sum}, Int{sum}, Int{sum}, Int{sum}});
}

} // namespace

bool isComponentwise(Opcode opcode) {
    static const std::array<bool, kOpcodeCount> kKnown = [] {
        const jit::FloatMode mode;
        std::array<bool, kOpcodeCount> known{};
        for (uint32_t i = 0; i < kOpcodeCount; ++i) known[i] = componentResults(static_cast<Opcode>(i), {}).has_value();
        return known;
    }();
    return kKnown[std::to_underlying(opcode)];
}

bool isArithmetic(Opcode opcode) { return isComponentwise(opcode) || isDotProduct(opcode) || usesDoubles(opcode); }

void executeArithmetic(const Instruction& instruction, Machine& machine) {
    if (isDotProduct(instruction.opcode)) return dotProduct(instruction, machine);
    if (usesDoubles(instruction.opcode)) return executeWithDoubles(instruction, machine);
    const size_t destinations = info(instruction.opcode).destinations;
    uint32_t mask = 0;
    for (size_t i = 0; i < destinations; ++i) mask |= instruction.operands[i].mask;

    std::array<Int4, 2> results;
    for (uint32_t component = 0; component < 4; ++component) {
        if (!(mask >> component & 1)) continue;
        Int4 sources;
        for (size_t i = destinations; i < instruction.operands.size(); ++i)
            sources.at(i - destinations) = machine.read(instruction, i, 1U << component)[component];
        const bool precise = instruction.controls >> (kFirstPreciseBit + component) & 1;
        const auto faster =
            precise ? std::nullopt : fasterResult(instruction.opcode, Float{sources[0]}, Float{sources[1]});
        const Results result = faster ? Results{Int{*faster}} : componentResults(instruction.opcode, sources).value();
        results[0][component] = result[0];
        results[1][component] = result[1];
    }
    for (size_t i = 0; i < destinations; ++i) machine.write(instruction, i, results[i]);
}

} // namespace weft::shader
