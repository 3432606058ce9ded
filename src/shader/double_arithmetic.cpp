#include "shader/double_arithmetic.h"

#include "jit/doubles.h"

namespace weft::shader {
namespace {

using namespace jit;

bool widens(Opcode opcode) { return opcode == Opcode::Ftod || opcode == Opcode::Itod || opcode == Opcode::Utod; }

bool narrows(Opcode opcode) {
    return (opcode >= Opcode::Deq && opcode <= Opcode::Dne) || opcode == Opcode::Dtof || opcode == Opcode::Dtoi ||
           opcode == Opcode::Dtou;
}

/// An instruction works on up to two doubles, numbered 0 and 1.
class Operands {
public:
    Operands(const Instruction& instruction, Machine& machine, uint32_t which)
        : instruction_(instruction), machine_(machine), which_(which) {}

    Double operator[](size_t operand) const {
        const Int4 words = machine_.read(instruction_, operand, 3U << which_ * 2);
        return {words[which_ * 2], words[which_ * 2 + 1]};
    }
    [[nodiscard]] Int word(size_t operand) const { return machine_.read(instruction_, operand, 1U << which_)[which_]; }

private:
    const Instruction& instruction_;
    Machine& machine_;
    uint32_t which_;
};

Int narrowResult(Opcode opcode, const Operands& in) {
    switch (opcode) {
    case Opcode::Deq: return toInt(in[1] == in[2]);
    case Opcode::Dne: return toInt(~(in[1] == in[2]));
    case Opcode::Dlt: return toInt(in[1] < in[2]);
    case Opcode::Dge: return toInt((in[2] < in[1]) | (in[1] == in[2]));
    case Opcode::Dtof: return Int{toFloat(in[1])};
    case Opcode::Dtoi: return toSigned(in[1]);
    default: return toUnsigned(in[1]);
    }
}

Double wideResult(Builder& builder, Opcode opcode, const Operands& in) {
    switch (opcode) {
    case Opcode::Dadd: return compute(builder, Op::DAdd, {in[1], in[2]});
    case Opcode::Dmul: return compute(builder, Op::DMul, {in[1], in[2]});
    case Opcode::Ddiv: return compute(builder, Op::DDiv, {in[1], in[2]});
    case Opcode::Drcp: return compute(builder, Op::DDiv, {{0, kHighWordOfOne}, in[1]});
    case Opcode::Dfma: return compute(builder, Op::DMulAdd, {in[1], in[2], in[3]});
    case Opcode::Dmin: return select((in[1] < in[2]) | isNan(in[2]), in[1], in[2]);
    case Opcode::Dmax: return select((in[1] < in[2]) | isNan(in[1]), in[2], in[1]);
    case Opcode::Dmovc: return select(in.word(1) == 0, in[3], in[2]);
    case Opcode::Ftod: return toDouble(Float{in.word(1)});
    case Opcode::Itod: return signedToDouble(builder, in.word(1));
    case Opcode::Utod: return unsignedToDouble(builder, in.word(1));
    default: return in[1];
    }
}

Double saturated(const Double& value) {
    const Double one{0, kHighWordOfOne};
    return select(Double{} < value, select(value < one, value, one), {});
}

} // namespace

bool usesDoubles(Opcode opcode) { return info(opcode).sources == SourceType::Double || widens(opcode); }

void executeWithDoubles(const Instruction& instruction, Machine& machine) {
    const Opcode opcode = instruction.opcode;
    const uint32_t mask = instruction.operands[0].mask;
    Int4 results;
    if (narrows(opcode)) {
        for (uint32_t component = 0, next = 0; component < 4 && next < 2; ++component) {
            if (mask >> component & 1) results[component] = narrowResult(opcode, {instruction, machine, next++});
        }
        return machine.write(instruction, 0, results);
    }
    for (uint32_t half = 0, next = 0; half < 2; ++half) {
        if (!(mask >> half * 2 & 3)) continue;
        Double result = wideResult(machine.builder(), opcode, {instruction, machine, widens(opcode) ? next++ : half});
        if (instruction.saturate) result = saturated(result);
        results[half * 2] = result.low;
        results[half * 2 + 1] = result.high;
    }
    machine.writeUnchanged(instruction.operands[0], results);
}

} // namespace weft::shader
