#pragma once

#include "jit/values.h"

#include <utility>

namespace weft::jit {

/// The coefficients start with the constant term.
Float polynomial(Float x, std::initializer_list<float> coefficients);
inline Float lerp(Float a, Float b, Float t) { return mulAdd(b - a, t, a); }

/// As the immediate of both a multiplication and an addition, lets the two be rounded only once. As that of a
/// reciprocal, lets it undo the reciprocal of a square root.
constexpr int32_t kFusable = 1;
inline Float fusable(Op op, Float a, Float b) { return Float{apply(op, Type::Vector, {a, b}, kFusable)}; }

/// These prefer a number to a NaN.
Float minNumber(Float a, Float b);
Float maxNumber(Float a, Float b);

/// Within 2^-21, as Direct3D asks, with IEEE's special values.
Float exp2(Float x);
Float log2(Float x);
/// Within 2^-8, and exact at powers of two, for x that is finite and not negative. Zero gives -127.
Float roughLog2(Float x);
Float sin(Float x);
Float cos(Float x);

/// Towards zero and saturating; a NaN becomes 0.
Int toSigned(Float x);
Int toUnsigned(Float x);
Float unsignedToFloat(Int x);

Int mulHighUnsigned(Int a, Int b);
Int mulHighSigned(Int a, Int b);
/// The quotient and the remainder; both have all bits set when dividing by zero.
std::pair<Int, Int> divideUnsigned(Int a, Int b);
Int countBits(Int x);
Int reverseBits(Int x);
/// The number of the highest set bit, or -1.
Int highestBit(Int x);

} // namespace weft::jit
