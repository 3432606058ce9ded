#include "jit/ir.h"

#include <gsl/assert>

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::jit {
namespace {

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kExponent = 0x7f800000;

// Kernels run with denormals flushed, on the way in and on the way out.
uint32_t flushed(uint32_t bits) { return (bits & kExponent) ? bits : bits & kSign; }
float asFloat(uint32_t bits) { return std::bit_cast<float>(flushed(bits)); }
uint32_t asBits(float value) { return flushed(std::bit_cast<uint32_t>(value)); }
uint32_t truth(bool value) { return value ? ~0U : 0; }

float fused(float a, float b, float c) {
    // The product is exact in a double. Rounding the sum to odd makes the second rounding the only one that counts.
    const double product = double{a} * b;
    const double sum = product + c;
    const double addend = sum - product;
    const double error = (product - (sum - addend)) + (c - addend);
    auto bits = std::bit_cast<uint64_t>(sum);
    if (std::isfinite(sum) && error != 0 && !(bits & 1)) bits += (error > 0) == (sum > 0) ? 1 : ~uint64_t{0};
    return static_cast<float>(std::bit_cast<double>(bits));
}

float round(float value, Rounding rounding) {
    switch (rounding) {
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardsZero: return std::trunc(value);
    default: return std::abs(value) < 0x1p23F ? std::copysign((std::abs(value) + 0x1p23F) - 0x1p23F, value) : value;
    }
}

uint32_t toInt(float value) { return std::abs(value) < 0x1p31F ? static_cast<int32_t>(value) : kSign; }

uint32_t halfToFloat(uint32_t half) {
    const uint32_t sign = (half & 0x8000) << 16;
    const uint32_t magnitude = half & 0x7fff;
    if (magnitude < 0x400) return sign | asBits(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude < 0x7c00) return sign | ((magnitude << 13) + (112U << 23));
    return sign | kExponent | (magnitude << 13) | (magnitude > 0x7c00 ? 0x400000 : 0);
}

uint32_t floatToHalf(uint32_t bits) {
    const uint32_t sign = (bits & kSign) >> 16;
    const uint32_t magnitude = bits & ~kSign;
    if (magnitude >= kExponent) return sign | ((magnitude >> 13) & 0x7fff) | (magnitude > kExponent ? 0x200 : 0);
    if (magnitude < (113U << 23)) return sign | static_cast<uint32_t>(asFloat(magnitude) * 0x1p24F);
    return sign | std::min((magnitude - (112U << 23)) >> 13, 0x7bffU);
}

bool compare(FloatTest test, float a, float b) {
    switch (test) {
    case FloatTest::Equal: return a == b;
    case FloatTest::Less: return a < b;
    case FloatTest::LessEqual: return a <= b;
    case FloatTest::Unordered: return std::isunordered(a, b);
    default: return a != b;
    }
}

template <class Operation>
uint32_t onHalves(uint32_t a, uint32_t b, Operation operation) {
    return (operation(a & 0xffff, b & 0xffff) & 0xffff) | (operation(a >> 16, b >> 16) << 16);
}

} // namespace

bool isCommutative(Op op) {
    constexpr std::array kCommutative{Op::FAdd,        Op::FMul,  Op::Add,   Op::Mul,       Op::And,
                                      Op::Or,          Op::Xor,   Op::Min,   Op::Max,       Op::MinUnsigned,
                                      Op::MaxUnsigned, Op::Add16, Op::Mul16, Op::MulHigh16, Op::Equal};
    return std::ranges::contains(kCommutative, op);
}

uint32_t evaluate(Op op, int32_t immediate, uint32_t a, uint32_t b, uint32_t c) {
    const float x = asFloat(a);
    const float y = asFloat(b);
    const auto signedA = static_cast<int32_t>(a);
    const auto signedB = static_cast<int32_t>(b);
    switch (op) {
    case Op::FAdd: return asBits(x + y);
    case Op::FSub: return asBits(x - y);
    case Op::FMul: return asBits(x * y);
    case Op::FDiv: return asBits(x / y);
    case Op::FMin: return flushed(x < y ? a : b);
    case Op::FMax: return flushed(x > y ? a : b);
    case Op::FSqrt: return asBits(std::sqrt(x));
    case Op::MulAdd: return asBits(fused(x, y, asFloat(c)));
    case Op::MulSub: return asBits(fused(x, y, -asFloat(c)));
    case Op::NegatedMulAdd: return asBits(fused(-x, y, asFloat(c)));
    case Op::Round: return asBits(round(x, static_cast<Rounding>(immediate)));
    case Op::ToInt: return toInt(round(x, Rounding::Nearest));
    case Op::Truncate: return toInt(x);
    case Op::ToFloat: return asBits(static_cast<float>(signedA));
    case Op::HalfToFloat: return halfToFloat(a);
    case Op::FloatToHalf: return floatToHalf(a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::And: return a & b;
    case Op::AndNot: return ~a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return a << (b & 31);
    case Op::ShiftRight: return a >> (b & 31);
    case Op::ShiftRightSigned: return signedA >> (b & 31);
    case Op::Min: return std::min(signedA, signedB);
    case Op::Max: return std::max(signedA, signedB);
    case Op::MinUnsigned: return std::min(a, b);
    case Op::MaxUnsigned: return std::max(a, b);
    case Op::Add16: return onHalves(a, b, std::plus{});
    case Op::Sub16: return onHalves(a, b, std::minus{});
    case Op::SubSaturated16: return onHalves(a, b, [](uint32_t p, uint32_t q) { return p - std::min(p, q); });
    case Op::Mul16: return onHalves(a, b, std::multiplies{});
    case Op::MulHigh16: return onHalves(a, b, [](uint32_t p, uint32_t q) { return p * q >> 16; });
    case Op::ShiftRight16: return onHalves(a, 0, [&](uint32_t p, uint32_t) { return p >> immediate; });
    case Op::FCompare: return truth(compare(static_cast<FloatTest>(immediate), x, y));
    case Op::Equal: return truth(a == b);
    case Op::Greater: return truth(signedA > signedB);
    default: Expects(op == Op::Select); return a ? b : c;
    }
}

bool holds(Test test, uint64_t a, uint64_t b) {
    switch (test) {
    case Test::Equal: return a == b;
    case Test::NotEqual: return a != b;
    case Test::Less: return a < b;
    default: return a >= b;
    }
}

} // namespace weft::jit
