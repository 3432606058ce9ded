#include "raster/texel_filter.h"

#include "jit/builder.h"
#include "jit/maths.h"
#include "raster/comparison.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using format::Numeric;

bool hasUnormHalves(const format::FormatInfo& format) {
    return std::ranges::all_of(format.channels, [](const format::Channel& channel) {
        return channel.bits == 0 || (channel.bits == 16 && channel.numeric == Numeric::Unorm);
    });
}

Int evenBytes(Int word) { return word & 0x00ff00ff; }
Int oddBytes(Int word) { return shiftRight16(word, 8); }
Int inBothHalves(Int weight) { return weight | weight << 16; }
Float toFraction(Int weight) { return toFloat(weight) * (1 / 256.0F); }
/// A texel with no weight may be anything in memory, such as a NaN.
Float ifWeighted(Float value, Float fraction) { return select(Int{fraction} == 0, 0.0F, value); }

} // namespace

TexelFilter::TexelFilter(const format::FormatInfo& format, Compare compare, std::optional<Float> reference)
    : format_(format), compare_(compare), reference_(reference),
      srgb_(!reference && numericOf(format) == Numeric::Srgb),
      fixedPoint_(srgb_ || (!reference && hasUnormBytes(format))), unscaled_(!reference && hasUnormHalves(format)) {
    if (reference && numericOf(format) == Numeric::Unorm) reference_ = saturate(*reference);
}

Int4 TexelFilter::values(const Int4& words) const {
    const Int4 channels = unpack(format_, words);
    if (!reference_) return channels;
    const Int result{select(passes(compare_, *reference_, Float{channels[0]}), Float(1.0F), 0.0F)};
    return {result, result, result, result};
}

TexelFilter::Blend TexelFilter::single(const Int4& words) const {
    if (srgb_) {
        const auto [even, odd] = format::linearHalves(words[0]);
        return {even, odd};
    }
    if (fixedPoint_) return {evenBytes(words[0]) << 8, words[0] & 0xff00ff00};
    if (!unscaled_) return values(words);
    Blend fields = unpackBits(format_, words);
    for (Int& field : fields) field = Int{toFloat(field)};
    return fields;
}

TexelFilter::Blend TexelFilter::bilinear(const Corners& corners, Int across, Int down) const {
    if (fixedPoint_) {
        const auto row = [&](size_t left) {
            if (srgb_) return mix(single(corners[left]), single(corners[left + 1]), across);
            const Int rightWeight = inBothHalves(across);
            const Int leftWeight = Int(0x01000100) - rightWeight;
            const auto blend = [&](auto bytes) {
                return add16(mul16(bytes(corners[left][0]), leftWeight),
                             mul16(bytes(corners[left + 1][0]), rightWeight));
            };
            return Blend{blend(evenBytes), blend(oddBytes)};
        };
        const Blend top = row(0);
        return mix(top, row(2), down);
    }
    const auto column = [&](size_t top) {
        const Blend upper = single(corners[top]);
        return mix(upper, single(corners[top + 2]), down);
    };
    const Blend left = column(0);
    Blend right = column(1);
    for (size_t i = 0; i < 4 && !reference_ && numericOf(format_) == Numeric::Float; ++i) {
        if (format_.channels[i].bits) right[i] = Int{ifWeighted(Float{right[i]}, toFraction(across))};
    }
    return mix(left, right, across);
}

bool TexelFilter::gainsFromRows(const Builder& builder, uint32_t channels) const {
    const int fewestChannels = format_.channels[3].bits == 16 ? 3 : 2;
    return builder.pairsQuads() && !reference_ && format_.channels[3].numeric == Numeric::Float &&
           std::popcount(channels) >= fewestChannels;
}

// Each lane's two columns are blended down in one operation, and only the final texels are transposed.
TexelFilter::Blend TexelFilter::bilinearInMemory(Pointer texels, const std::array<Int, 2>& offsets, Int across,
                                                 Int down) const {
    Builder& builder = *texels.builder;
    const Pointer fractionsDown = builder.local(builder.lanes() * 4);
    builder.store(fractionsDown, toFraction(down));
    Int4 rows;
    for (uint32_t i = 0; i < 4; ++i) {
        const auto [left, right] = builder.separateRows([&](uint32_t quad) {
            const auto laneOf = [&](uint32_t pair) { return (quad + pair) * 4 + i; };
            const auto pairs = [&](Int row) {
                return builder.loadPairsOfRows([&](uint32_t pair) { return texels + lane(row, laneOf(pair)); },
                                               format_.bytes == 8);
            };
            const Float upper = pairs(offsets[0]);
            const Float lower = pairs(offsets[1]);
            return lerp(upper, lower,
                        builder.splatPairsOfRows([&](uint32_t pair) { return fractionsDown + laneOf(pair) * 4; }));
        });
        const Float fraction = quadLane(toFraction(across), i);
        rows[i] = Int{lerp(left, ifWeighted(right, fraction), fraction)};
    }
    return transpose(rows);
}

TexelFilter::Blend TexelFilter::mix(const Blend& a, const Blend& b, Int weight) const {
    if (weight.is(0)) return a;
    Blend result;
    if (fixedPoint_) {
        const Int scaled = inBothHalves(weight) << 8;
        for (size_t i = 0; i < 2; ++i) result[i] = add16(sub16(a[i], mulHigh16(a[i], scaled)), mulHigh16(b[i], scaled));
        return result;
    }
    const Float fraction = toFraction(weight);
    for (size_t i = 0; i < 4; ++i) result[i] = a[i].isSame(b[i]) ? a[i] : Int{lerp(Float{a[i]}, Float{b[i]}, fraction)};
    return result;
}

Int4 TexelFilter::finish(const Blend& blend) const {
    Int4 result = fixedPoint_ ? unpack(format_, {}) : blend;
    for (size_t i = 0; i < 4 && !reference_; ++i) {
        const format::Channel& channel = format_.channels[i];
        if (!channel.bits) {
            result[i] = unpack(format_, {})[i];
        } else if (unscaled_) {
            result[i] = Int{Float{blend[i]} * (1 / 65535.0F)};
        } else if (channel.numeric == Numeric::Srgb) {
            result[i] = Int{format::linearFromHalves({blend[0], blend[1]}, channel)};
        } else if (fixedPoint_) {
            // Rounded to the format's own precision, which is what the specification asks for.
            const Int halves = add16(blend[channel.offset / 8 % 2], 0x00800080);
            result[i] = Int{format::unormToFloat(channel.offset < 16 ? (halves >> 8) & 0xff : halves >> 24, 8)};
        }
    }
    return result;
}

Int4 TexelFilter::between(const Int4& a, const Int4& b) const {
    if (fixedPoint_ && !srgb_) return {(a[0] | b[0]) - (((a[0] ^ b[0]) >> 1) & 0x7f7f7f7f)};
    if (reference_ || isInteger(format_)) return a;
    return pack(format_, finish(mix(single(a), single(b), 128)));
}

} // namespace weft::raster
