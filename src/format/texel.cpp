#include "format/texel.h"

#include "jit/builder.h"
#include "jit/maths.h"

#include <algorithm>

namespace weft::format {
namespace {

using namespace jit;

constexpr uint32_t largest(uint32_t width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

Float linearToSrgb(Float value) {
    const Float curve =
        polynomial(sqrt(sqrt(value)), {-0.0650813091F, 0.199953621F, 1.11208961F, -0.323431682F, 0.0764924975F});
    return select(value <= 0.0031308F, value * 12.92F, curve);
}

Float fractionOf(Int part, uint32_t whole) {
    const Float scale = static_cast<float>(whole);
    // The whole must give exactly one.
    const bool multiplies = (scale * (1.0F / scale)).isSame(Float(1.0F));
    return multiplies ? toFloat(part) * (1.0F / scale) : toFloat(part) / scale;
}

Int unpackChannel(const Channel& channel, const Int4& words) {
    const uint32_t width = channel.bits;
    const uint32_t shift = channel.offset % 32;
    const Int word = words[channel.offset / 32];
    const Int field = shift + width == 32 ? word >> shift : (word >> shift) & largest(width);
    const auto signedField = [&] { return shiftRightSigned(word << (32 - shift - width), 32 - width); };
    switch (channel.numeric) {
    case Numeric::Unorm: return Int{unormToFloat(field, width)};
    case Numeric::Srgb: return Int{linearFromHalves(linearHalves(word), channel)};
    case Numeric::Snorm: return Int{max(unormToFloat(signedField(), width - 1), -1.0F)};
    case Numeric::Sint: return signedField();
    case Numeric::Float:
        return width == 32 ? word : Int{make<Float>(Op::HalfToFloat, width == 16 ? field : field << (15 - width))};
    case Numeric::SharedExponent: return Int{toFloat(field) * Float{((word >> 27) + (127 - 24)) << 23}};
    default: return field;
    }
}

/// The 11-bit and 10-bit floats are halves without the sign and the last digits.
Int toSmallFloat(Float value, uint32_t width) {
    return select(isNan(value), largest(width), floatToHalf(max(value, 0.0F)) >> (15 - width));
}

/// The result may have bits set above the channel only if it is signed.
Int packChannel(const Channel& channel, Int value) {
    const uint32_t width = channel.bits;
    const Float real{value};
    if (width == 32) return value;
    switch (channel.numeric) {
    case Numeric::Unorm: return floatToUnorm(real, width);
    case Numeric::Srgb: return toInt(linearToSrgb(saturate(real)) * static_cast<float>(largest(width)));
    case Numeric::Snorm:
        return toInt(select(isNan(real), 0.0F, clamp(real, -1.0F, 1.0F)) * static_cast<float>(largest(width - 1)));
    case Numeric::Sint: return clamp(value, ~largest(width - 1), largest(width - 1));
    case Numeric::Float: return width == 16 ? floatToHalf(real) : toSmallFloat(real, width);
    default: return minUnsigned(value, largest(width));
    }
}

Int packSharedExponent(const Int4& values) {
    std::array<Float, 3> color;
    for (size_t i = 0; i < 3; ++i) color[i] = clamp(Float{values[i]}, 0.0F, 65408.0F);
    // Adding half a unit of the 9-bit mantissa finds the exponent after rounding.
    const Int exponent = (Int{max(max(color[0], color[1]), max(color[2], 0x1p-16F))} + 0x4000) >> 23;
    const Float scale{(Int(127 + 127 + 8) - exponent) << 23};
    Int word = (exponent - (127 - 16)) << 27;
    for (uint32_t i = 0; i < 3; ++i) word = word | toInt(color[i] * scale) << i * 9;
    return word;
}

void place(Int4& words, const Channel& channel, Int field) {
    words[channel.offset / 32] = words[channel.offset / 32] | field << channel.offset % 32;
}

} // namespace

Numeric numericOf(const FormatInfo& format) {
    const auto* channel = std::ranges::find_if(format.channels, [](const Channel& c) { return c.bits != 0; });
    return channel == format.channels.end() ? Numeric::Typeless : channel->numeric;
}

bool isInteger(const FormatInfo& format) {
    return numericOf(format) == Numeric::Uint || numericOf(format) == Numeric::Sint;
}

std::array<Int, 2> linearHalves(Int word) {
    // A line and a quartic, within 0.07 of a step of the curve. Alpha gets a slope of one.
    const auto linear = [](Int high, bool hasAlpha) {
        const auto halves = [&](uint32_t color, uint32_t alpha) {
            return Int(color | (hasAlpha ? alpha : color) << 16);
        };
        const Int past = subSaturated16(high, halves(2738, 0xffff));
        Int bend = sub16(0x76807680, mulHigh16(past, 0x1ab21ab2));
        bend = add16(0x934c934c, mulHigh16(past, bend));
        return add16(mulHigh16(high, halves(4680, 0xffff)), mulHigh16(past, mulHigh16(past, bend)));
    };
    return {linear((word & 0x00ff00ff) << 8, false), linear(word & 0xff00ff00, true)};
}

Float linearFromHalves(const std::array<Int, 2>& halves, const Channel& channel) {
    const Int both = halves[channel.offset / 8 % 2];
    return fractionOf(channel.offset < 16 ? both & 0xffff : both >> 16, linearHalves(0xff)[0].constant());
}

Float unormToFloat(Int bits, uint32_t width) {
    // Dividing by 2^24 - 1 is multiplying by 2^-24 + 2^-48 and a little, which one float cannot hold.
    if (width == 24) return mulAdd(toFloat(bits), 0x1.000002p-48F, toFloat(bits) * 0x1p-24F);
    return fractionOf(bits, largest(width));
}

Int floatToUnorm(Float value, uint32_t width) { return fractionToUnorm(saturate(value), width); }

Int fractionToUnorm(Float value, uint32_t width) {
    if (width < 24) return toInt(value * static_cast<float>(largest(width)));
    // That product would be rounded twice. Scaling by a power of two is exact, and then one `value` is taken off.
    const Float scaled = value * static_cast<float>(1U << width);
    const Int nearest = toInt(scaled);
    return nearest + toInt(scaled - toFloat(nearest) - value);
}

Int4 unpack(const FormatInfo& format, const Int4& words) {
    Int4 values{0, 0, 0, isInteger(format) ? Int(1) : Int{Float(1.0F)}};
    for (size_t i = 0; i < 4; ++i) {
        if (format.channels[i].bits) values[i] = unpackChannel(format.channels[i], words);
    }
    return values;
}

bool hasUnormBytes(const FormatInfo& format) {
    return std::ranges::all_of(format.channels, [](const Channel& channel) {
        return channel.bits == 0 || (channel.bits == 8 && channel.numeric == Numeric::Unorm);
    });
}

Int packSaturatedBytes(const FormatInfo& format, const Int4& values) {
    Int4 bytes;
    for (size_t i = 0; i < 4; ++i) {
        if (format.channels[i].bits) bytes[format.channels[i].offset / 8] = values[i];
    }
    // Saturating packs do the clamping and the placing, but they need lanes.
    if ((isUniform(bytes[0]) && isUniform(bytes[1])) || (isUniform(bytes[2]) && isUniform(bytes[3]))) {
        Int word;
        for (uint32_t i = 0; i < 4; ++i) word = word | clamp(bytes[i], 0, 255) << i * 8;
        return word;
    }
    const Int packed = make<Int>(Op::PackTo8, make<Int>(Op::PackTo16, bytes[0], bytes[1]),
                                 make<Int>(Op::PackTo16, bytes[2], bytes[3]));
    return packed.builder->shuffleBytes(packed, {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
}

Int4 unpackBits(const FormatInfo& format, const Int4& words) {
    Int4 fields;
    for (size_t i = 0; i < 4; ++i) {
        const Channel& channel = format.channels[i];
        if (channel.bits) fields[i] = unpackChannel({channel.offset, channel.bits, Numeric::Uint}, words);
    }
    return fields;
}

Int4 pack(const FormatInfo& format, const Int4& values) {
    if (format.bytes == 4 && hasUnormBytes(format)) {
        Int4 bytes;
        // A NaN passes the minimum, and converts to the lowest integer.
        for (size_t i = 0; i < 4; ++i) bytes[i] = toInt(min(1.0F, Float{values[i]}) * 255.0F);
        return {packSaturatedBytes(format, bytes)};
    }
    if (numericOf(format) == Numeric::SharedExponent) return {packSharedExponent(values)};
    Int4 words;
    for (size_t i = 0; i < 4; ++i) {
        const Channel& channel = format.channels[i];
        if (!channel.bits) continue;
        const bool isSigned = channel.numeric == Numeric::Snorm || channel.numeric == Numeric::Sint;
        place(words, channel, packChannel(channel, values[i]) & (isSigned ? largest(channel.bits) : ~0U));
    }
    return words;
}

Int4 packBits(const FormatInfo& format, const Int4& values) {
    Int4 words;
    for (size_t i = 0; i < 4; ++i) {
        if (format.channels[i].bits) place(words, format.channels[i], values[i] & largest(format.channels[i].bits));
    }
    return words;
}

std::array<uint32_t, 4> bitsOfChannels(const FormatInfo& format, uint32_t channelMask) {
    const auto all = [&](uint32_t channel) { return Int(channelMask >> channel & 1 ? -1 : 0); };
    const Int4 words = packBits(format, {all(0), all(1), all(2), all(3)});
    return {words[0].constant(), words[1].constant(), words[2].constant(), words[3].constant()};
}

} // namespace weft::format
