#include "format/blocks.h"

#include "format/block_decoders.h"

#include <gsl/assert>

#include <algorithm>
#include <limits>
#include <type_traits>

namespace weft::format {
namespace {

constexpr Rgba8 kOpaque = 0xff000000;

/// Red, green and blue lie 10 bits apart, which leaves room to add three colours.
uint32_t expand565(uint32_t color) {
    const uint32_t red = color >> 11;
    const uint32_t green = (color >> 5) & 63;
    const uint32_t blue = color & 31;
    return (red << 3 | red >> 2) | (green << 2 | green >> 4) << 10 | (blue << 3 | blue >> 2) << 20;
}

template <uint32_t Count>
Rgba8 average(uint32_t sum) {
    const auto channel = [sum](uint32_t i) { return ((((sum >> (10 * i)) & 1023) + Count / 2) / Count) << (8 * i); };
    return channel(0) | channel(1) | channel(2);
}

template <uint32_t IndexBits, typename Texel, typename Indices>
Tile<Texel> lookUp(const std::array<Texel, 1U << IndexBits>& palette, Indices indices) {
    Tile<Texel> tile;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i) tile[i] = palette[(indices >> (IndexBits * i)) & (palette.size() - 1)];
    return tile;
}

/// Only BC1 has the mode with transparent black. The others get an alpha of 0, to be filled in.
template <bool IsBc1>
Tile<Rgba8> decodeColors(const std::byte* block) {
    const auto first = load<uint16_t>(block);
    const auto second = load<uint16_t>(block + 2);
    const uint32_t a = expand565(first);
    const uint32_t b = expand565(second);
    const Rgba8 alpha = IsBc1 ? kOpaque : 0;
    const bool fourColors = !IsBc1 || first > second;
    const std::array palette{average<1>(a) | alpha, average<1>(b) | alpha,
                             (fourColors ? average<3>(2 * a + b) : average<2>(a + b)) | alpha,
                             fourColors ? average<3>(a + 2 * b) | alpha : 0};
    return lookUp<2>(palette, load<uint32_t>(block + 4));
}

/// The two endpoints and the values between them, in the range of `Out`.
template <typename In, typename Out, int32_t Steps>
std::array<Out, 8> ramp(int32_t a, int32_t b) {
    constexpr int32_t kOne = std::numeric_limits<Out>::max();
    constexpr int32_t kDivisor = std::numeric_limits<In>::max() * Steps;
    // Adding a whole multiple of the divisor keeps the quotient positive, so that it rounds to nearest.
    constexpr int32_t kBias = std::is_signed_v<Out> ? kOne : 0;
    const auto at = [a, b](int32_t step) {
        const auto scaled =
            static_cast<uint32_t>((a * (Steps - step) + b * step) * kOne + kBias * kDivisor + kDivisor / 2);
        return static_cast<Out>(static_cast<int32_t>(scaled / kDivisor) - kBias);
    };
    if constexpr (Steps == 7) return {at(0), at(Steps), at(1), at(2), at(3), at(4), at(5), at(6)};
    return {at(0), at(Steps), at(1), at(2), at(3), at(4), static_cast<Out>(-kBias), kOne};
}

/// A block of BC4, half of one of BC5, or BC3's alpha.
template <typename Out>
Tile<Out> decodeChannel(const std::byte* block) {
    using In = std::conditional_t<std::is_signed_v<Out>, int8_t, uint8_t>;
    const auto [first, second] = load<std::array<In, 2>>(block);
    // Both -128 and -127 mean -1.
    const int32_t a = std::max<int32_t>(first, -127);
    const int32_t b = std::max<int32_t>(second, -127);
    return lookUp<3>(first > second ? ramp<In, Out, 7>(a, b) : ramp<In, Out, 5>(a, b), load<uint64_t>(block) >> 16);
}

Tile<Rgba8> decodeBc2(const std::byte* block) {
    Tile<Rgba8> tile = decodeColors<false>(block + 8);
    const auto alphas = load<std::array<uint32_t, 2>>(block);
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i) tile[i] |= ((alphas[i / 8] >> (i % 8 * 4)) & 15) * 0x11000000;
    return tile;
}

Tile<Rgba8> decodeBc3(const std::byte* block) {
    Tile<Rgba8> tile = decodeColors<false>(block + 8);
    const auto alphas = decodeChannel<uint8_t>(block);
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i) tile[i] |= Rgba8{alphas[i]} << 24;
    return tile;
}

template <typename Out>
Tile<std::array<Out, 2>> decodeBc5(const std::byte* block) {
    const auto reds = decodeChannel<Out>(block);
    const auto greens = decodeChannel<Out>(block + 8);
    Tile<std::array<Out, 2>> tile;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i) tile[i] = {reds[i], greens[i]};
    return tile;
}

/// Two texels that share red and blue. Greens take every other byte.
template <size_t FirstGreen>
std::array<Rgba8, 2> decodePair(const std::byte* block) {
    const auto bytes = load<std::array<uint8_t, 4>>(block);
    const Rgba8 shared = bytes[1 - FirstGreen] | Rgba8{bytes[3 - FirstGreen]} << 16 | kOpaque;
    return {shared | Rgba8{bytes[FirstGreen]} << 8, shared | Rgba8{bytes[FirstGreen + 2]} << 8};
}

template <bool IsSigned>
Tile<Rgba16> decodeHalfs(const std::byte* block) {
    return decodeBc6(block, IsSigned);
}

using RowDecoder = void (*)(gsl::span<const std::byte> blocks, size_t blockBytes, std::byte* texels, size_t rowPitch);

template <auto Decode>
[[gnu::flatten]] void decodeRow(gsl::span<const std::byte> blocks, size_t blockBytes, std::byte* texels,
                                size_t rowPitch) {
    using Texels = decltype(Decode(nullptr));
    constexpr size_t kRows = std::tuple_size_v<Texels> == kBlockTexels ? 4 : 1;
    constexpr size_t kRowBytes = sizeof(Texels) / kRows;
    for (size_t offset = 0; offset < blocks.size(); offset += blockBytes, texels += kRowBytes) {
        const Texels tile = Decode(blocks.data() + offset);
#pragma GCC unroll 4
        for (size_t row = 0; row < kRows; ++row) std::memcpy(texels + row * rowPitch, &tile[row * 4], kRowBytes);
    }
}

RowDecoder decoderFor(Format format) {
    const bool snorm = info(format).channels[0].numeric == Numeric::Snorm;
    switch (info(format).compression) {
    case Compression::Bc1: return decodeRow<decodeColors<true>>;
    case Compression::Bc2: return decodeRow<decodeBc2>;
    case Compression::Bc3: return decodeRow<decodeBc3>;
    case Compression::Bc4: return snorm ? decodeRow<decodeChannel<int16_t>> : decodeRow<decodeChannel<uint16_t>>;
    case Compression::Bc5: return snorm ? decodeRow<decodeBc5<int16_t>> : decodeRow<decodeBc5<uint16_t>>;
    case Compression::Bc6:
        return format == Format::BC6H_SF16 ? decodeRow<decodeHalfs<true>> : decodeRow<decodeHalfs<false>>;
    case Compression::Bc7: return decodeRow<decodeBc7>;
    case Compression::None: break;
    }
    return format == Format::R8G8_B8G8_UNORM ? decodeRow<decodePair<1>> : decodeRow<decodePair<0>>;
}

} // namespace

void decodeBlocks(Format format, gsl::span<const std::byte> blocks, std::byte* texels, size_t rowPitch) {
    const FormatInfo& described = info(format);
    Expects(described.decoded != format && blocks.size() % described.bytes == 0);
    decoderFor(format)(blocks, described.bytes, texels, rowPitch);
}

} // namespace weft::format
