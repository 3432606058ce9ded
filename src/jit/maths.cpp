#include "jit/maths.h"

#include "jit/expand.h"

#include <cmath>
#include <iterator>
#include <limits>

namespace weft::jit {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool isNumber(Float x) { return x.isConstant() && !std::isnan(std::bit_cast<float>(x.constant())); }

template <class Pick>
Float preferNumber(Float a, Float b, Pick pick) {
    if (isNumber(b)) return pick(a, b);
    if (isNumber(a)) return pick(b, a);
    return select(isNan(b), a, pick(a, b));
}

/// The sine of x - turns * pi, with the sign of `flip`'s lowest bit.
Float reducedSine(Float x, Float turns, Int flip) {
    Float angle = roundedOnce(Op::NegatedMulAdd, turns, 0x1.921fb4p1F, x);
    angle = negatedMulAdd(turns, 0x1.4442d2p-23F, angle);
    const Float ratio =
        polynomial(angle * angle, {1.0F, -0.166666579F, 0.00833305017F, -0.000198090174F, 2.60510764e-06F});
    // The operand order keeps a NaN, while huge angles, which reduce badly, stay in range.
    return Float{Int{min(1.0F, max(-1.0F, angle * ratio))} ^ (flip << 31)};
}

} // namespace

Float polynomial(Float x, std::initializer_list<float> coefficients) {
    auto next = std::rbegin(coefficients);
    Float sum = *next;
    while (++next != std::rend(coefficients)) sum = mulAdd(sum, x, *next);
    return sum;
}

Float minNumber(Float a, Float b) {
    return preferNumber(a, b, [](Float x, Float y) { return min(x, y); });
}

Float maxNumber(Float a, Float b) {
    return preferNumber(a, b, [](Float x, Float y) { return max(x, y); });
}

Float exp2(Float x) {
    // At the limits the scale is zero and infinity. The operand order keeps a NaN.
    const Float limited = min(128.0F, max(-127.0F, x));
    const Float whole = floor(limited);
    const Float scale{(toInt(whole) + 127) << 23};
    return scale * polynomial(limited - whole,
                              {1.0F, 0.693151312F, 0.240164450F, 0.0557999131F, 0.00901703032F, 0.00186713007F});
}

Float log2(Float x) {
    constexpr uint32_t kRootOfHalf = 0x3f3504f3;
    const Int shifted = Int{x} - kRootOfHalf;
    const Float offset = Float{(shifted & 0x7fffff) + kRootOfHalf} - 1.0F;
    const Float ratio = polynomial(offset, {1.44269499F, -0.721352931F, 0.480916708F, -0.360225182F, 0.287288882F,
                                            -0.249271822F, 0.232652579F, -0.142759734F});
    const Float ordinary = mulAdd(ratio, offset, toFloat(shiftRightSigned(shifted, 23)));
    const Float special = select(x == 0.0F, -kInfinity, Float{Int{x} | toInt(x < 0.0F)});
    return select((x > 0.0F) & (x < kInfinity), ordinary, special);
}

Float roughLog2(Float x) {
    const Float linear = toFloat(Int{x} - 0x3f800000) * 0x1p-23F;
    const Float fraction = linear - floor(linear);
    return mulAdd(mulSub(fraction, fraction, fraction), polynomial(fraction, {-0.4229F, 0.1592F}), linear);
}

Float sin(Float x) {
    constexpr float kRounder = 0x1.8p23F; // Adding it leaves the nearest whole number in the low bits.
    const Float rounded = mulAdd(x, 0.318309886F, kRounder);
    return reducedSine(x, rounded - kRounder, Int{rounded});
}

Float cos(Float x) {
    const Float turns = floor(x * 0.318309886F);
    return reducedSine(x, turns + 0.5F, toInt(turns) + 1);
}

Int toSigned(Float x) { return select(isNan(x), 0, truncate(x) ^ toInt(x >= 0x1p31F)); }

Int toUnsigned(Float x) {
    const Float positive = max(x, 0.0F);
    const Int low = truncate(positive);
    const Int high = truncate(positive - 0x1p31F) | toInt(positive >= 0x1p32F);
    return low | (high & shiftRightSigned(low, 31));
}

Float unsignedToFloat(Int x) { return mulAdd(toFloat(x >> 16), 65536.0F, toFloat(x & 0xffff)); }

Int mulHighUnsigned(Int a, Int b) {
    const Int lowA = a & 0xffff;
    const Int lowB = b & 0xffff;
    const Int first = (a >> 16) * lowB + mulHigh16(lowA, lowB);
    const Int second = lowA * (b >> 16) + (first & 0xffff);
    return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
}

Int mulHighSigned(Int a, Int b) {
    return mulHighUnsigned(a, b) - (shiftRightSigned(a, 31) & b) - (shiftRightSigned(b, 31) & a);
}

std::pair<Int, Int> divideUnsigned(Int a, Int b) {
    if (b.isConstant() && std::has_single_bit(b.constant())) return {a >> std::countr_zero(b.constant()), a & (b - 1)};
    // Each estimate falls short by under 2^-19 of itself, so two of them leave at most one divisor over.
    const Float reciprocal = (1.0F - 0x1p-20F) / unsignedToFloat(b);
    Int quotient = toUnsigned(unsignedToFloat(a) * reciprocal);
    quotient = quotient + truncate(unsignedToFloat(a - quotient * b) * reciprocal);
    const Int remainder = a - quotient * b;
    const Mask over = ~lessUnsigned(remainder, b);
    const Int byZero = toInt(b == 0);
    return {(quotient - toInt(over)) | byZero, (remainder - select(over, b, 0)) | byZero};
}

Int countBits(Int x) {
    const Int pairs = x - ((x >> 1) & 0x55555555);
    const Int nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
    return (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

Int reverseBits(Int x) {
    for (uint32_t width = 1; width < 32; width *= 2) {
        const uint32_t low = ~0U / ((1U << width) + 1);
        x = ((x >> width) & low) | ((x & low) << width);
    }
    return x;
}

Int highestBit(Int x) {
    // With the bit below the highest cleared, the conversion cannot round up to the next power of two.
    const Int exponent = (Int{toFloat(x & ~(x >> 1))} >> 23) - 127;
    return clamp(exponent, -1, 31);
}

} // namespace weft::jit
