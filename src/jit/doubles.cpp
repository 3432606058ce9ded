#include "jit/doubles.h"

namespace weft::jit {
namespace {

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kHighWordOfInfinity = 0x7ff00000;
constexpr uint32_t kFloatInfinity = 0x7f800000;
constexpr uint32_t kBiasDifference = (1023U - 127) << 20;
constexpr uint32_t kHighWordOf2To52 = 0x43300000; ///< The low word of such a number counts ones.

Int magnitude(const Double& a) { return a.high & ~kSign; }
Mask bothZero(const Double& a, const Double& b) { return (magnitude(a) | magnitude(b) | a.low | b.low) == 0; }

/// The whole part of the magnitude, saturated to 32 bits.
Int wholePart(const Double& a) {
    const Int exponent = (magnitude(a) >> 20) - 1023;
    const Int digits = a.high << 11 | a.low >> 21 | kSign;
    return select(isNan(a) | (exponent < 0), 0, digits >> ((Int(31) - exponent) & 31) | toInt(exponent > 31));
}

} // namespace

Double compute(Builder& builder, Op op, std::initializer_list<Double> arguments) {
    const auto onHalf = [&](Op interleave) {
        const auto pairs = [&](size_t i) {
            return make<Int>(interleave, builder.anchored(arguments.begin()[i].low), arguments.begin()[i].high);
        };
        const Int a = pairs(0);
        const Int b = pairs(1);
        return op == Op::DMulAdd ? make<Int>(op, a, b, pairs(2)) : make<Int>(op, a, b);
    };
    const Int first = onHalf(Op::InterleaveLow);
    const Int second = onHalf(Op::InterleaveHigh);
    return {shuffle(first, second, 0, 2, 0, 2), shuffle(first, second, 1, 3, 1, 3)};
}

Double select(Mask mask, const Double& a, const Double& b) {
    return {select(mask, a.low, b.low), select(mask, a.high, b.high)};
}

Mask isNan(const Double& a) { return (magnitude(a) | minUnsigned(a.low, 1)) > kHighWordOfInfinity; }

Mask operator==(const Double& a, const Double& b) {
    return ((a.low == b.low) & (a.high == b.high) & ~isNan(a)) | bothZero(a, b);
}

Mask operator<(const Double& a, const Double& b) {
    // With a negative number's other bits inverted, doubles are in the order of signed integers.
    const auto ordered = [](const Double& x) {
        const Int negative = shiftRightSigned(x.high, 31);
        return Double{x.low ^ negative, x.high ^ negative >> 1};
    };
    const Double x = ordered(a);
    const Double y = ordered(b);
    const Mask less = (x.high < y.high) | ((x.high == y.high) & lessUnsigned(x.low, y.low));
    return less & ~(isNan(a) | isNan(b) | bothZero(a, b));
}

Double toDouble(Float a) {
    const Int bits{abs(a)};
    const Int high = (bits >> 3) + select(bits < kFloatInfinity, Int(kBiasDifference), 2 * kBiasDifference);
    const Mask zero = a == 0.0F;
    return {select(zero, 0, bits << 29), select(zero, 0, high) | (Int{a} & kSign)};
}

Double signedToDouble(Builder& builder, Int a) {
    return compute(builder, Op::DAdd, {{a ^ kSign, kHighWordOf2To52}, {kSign, kHighWordOf2To52 | kSign}});
}

Double unsignedToDouble(Builder& builder, Int a) {
    return compute(builder, Op::DAdd, {{a, kHighWordOf2To52}, {0, kHighWordOf2To52 | kSign}});
}

Float toFloat(const Double& a) {
    const Int high = clamp(magnitude(a) - kBiasDifference, 0, kFloatInfinity >> 3);
    const Int truncated = high << 3 | a.low >> 29;
    const Int carry = ((a.low & 0x1fffffff) + 0x0fffffff + (truncated & 1)) >> 29;
    const Int rounded = min(truncated + carry, kFloatInfinity);
    const Int bits = select(isNan(a), 0x7fc00000, select(rounded < 0x00800000, 0, rounded));
    return Float{bits | (a.high & kSign)};
}

Int toSigned(const Double& a) {
    const Int whole = wholePart(a);
    return select(a.high < 0, -minUnsigned(whole, kSign), minUnsigned(whole, ~kSign));
}

Int toUnsigned(const Double& a) { return select(a.high < 0, 0, wholePart(a)); }

} // namespace weft::jit
