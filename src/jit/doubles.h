#pragma once

#include "jit/builder.h"

namespace weft::jit {

/// An IEEE double in each lane. Unlike floats, these keep their denormals.
struct Double {
    Int low;
    Int high;
};

constexpr uint32_t kHighWordOfOne = 0x3ff00000;

/// `op` is one of DAdd to DMulAdd.
Double compute(Builder& builder, Op op, std::initializer_list<Double> arguments);

Double select(Mask mask, const Double& a, const Double& b);
Mask isNan(const Double& a);
Mask operator==(const Double& a, const Double& b);
Mask operator<(const Double& a, const Double& b);

Double toDouble(Float a);
Double signedToDouble(Builder& builder, Int a);
Double unsignedToDouble(Builder& builder, Int a);
/// To the nearest.
Float toFloat(const Double& a);
/// Towards zero and saturating; a NaN becomes 0.
Int toSigned(const Double& a);
Int toUnsigned(const Double& a);

} // namespace weft::jit
