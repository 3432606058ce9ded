#pragma once

#include "format/format.h"
#include "jit/values.h"

namespace weft::format {

/// How many 32-bit words hold a texel.
constexpr uint32_t wordsOf(const FormatInfo& format) { return (format.bytes + 3U) / 4; }
bool isInteger(const FormatInfo& format);
/// Whether each channel that it has is 8 bits of unorm.
bool hasUnormBytes(const FormatInfo& format);
/// The type of the first channel that the format has.
Numeric numericOf(const FormatInfo& format);

// These generate code or, given constants, compute constants. A value is a float unless its channel is an integer.

/// Missing channels are 0, and alpha 1. Bits beyond the texel are ignored.
jit::Int4 unpack(const FormatInfo& format, const jit::Int4& words);
/// Clamps each value to its channel's range. Bits that belong to no channel are zero.
jit::Int4 pack(const FormatInfo& format, const jit::Int4& values);
/// The low bits of each value in its channel.
jit::Int4 packBits(const FormatInfo& format, const jit::Int4& values);
/// The bits of each channel, and zero for a missing one.
jit::Int4 unpackBits(const FormatInfo& format, const jit::Int4& words);
/// For a format of bytes: each signed value in its channel, clamped to the range from 0 to 255.
jit::Int packSaturatedBytes(const FormatInfo& format, const jit::Int4& values);
/// The bits of a texel that hold the channels in `channelMask`.
std::array<uint32_t, 4> bitsOfChannels(const FormatInfo& format, uint32_t channelMask);

/// The even and the odd bytes of an sRGB texel, each as 16 bits that are linear in light. Alpha is scaled by 256.
std::array<jit::Int, 2> linearHalves(jit::Int word);
/// A colour channel of those, or of a blend of them.
jit::Float linearFromHalves(const std::array<jit::Int, 2>& halves, const Channel& channel);

jit::Float unormToFloat(jit::Int bits, uint32_t width);
jit::Int floatToUnorm(jit::Float value, uint32_t width);
/// The same, for a value that is known to be from 0 to 1.
jit::Int fractionToUnorm(jit::Float value, uint32_t width);

} // namespace weft::format
