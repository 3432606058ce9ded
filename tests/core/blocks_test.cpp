#include "format/blocks.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

using namespace weft::format;
using enum Format;

namespace {

using Bytes = std::vector<uint8_t>;
using Colors = std::vector<uint32_t>;

template <typename T>
std::vector<T> decode(Format format, const Bytes& blocks) {
    const FormatInfo& described = info(format);
    const size_t pitch = blocks.size() / described.bytes * described.blockWidth * info(described.decoded).bytes;
    std::vector<T> texels(pitch * described.blockHeight / sizeof(T));
    decodeBlocks(format, gsl::as_bytes(gsl::span(blocks)), gsl::as_writable_bytes(gsl::span(texels)).data(), pitch);
    return texels;
}

Colors firstRow(Format format, const Bytes& block) {
    Colors texels = decode<uint32_t>(format, block);
    texels.resize(4);
    return texels;
}

Bytes join(Bytes first, const Bytes& second) {
    for (const uint8_t byte : second) first.push_back(byte);
    return first;
}

/// The texels of each half have the indices 0 to 7 in turn.
Bytes rampBlock(uint8_t first, uint8_t second) { return {first, second, 0x88, 0xc6, 0xfa, 0x88, 0xc6, 0xfa}; }

/// The first row has the indices 0 to 3.
Bytes redToBlue() { return {0x00, 0xf8, 0x1f, 0x00, 0xe4, 0, 0, 0}; }
Bytes blueToRed() { return {0x1f, 0x00, 0x00, 0xf8, 0xe4, 0, 0, 0}; }

double referenceRamp(int first, int second, int index, bool isSigned) {
    const auto toFloat = [isSigned](int value) { return isSigned ? std::max(value / 127.0, -1.0) : value / 255.0; };
    if (index < 2) return toFloat(index == 0 ? first : second);
    if (first <= second && index >= 6) return toFloat(index == 7 ? (isSigned ? 127 : 255) : (isSigned ? -127 : 0));
    return std::lerp(toFloat(first), toFloat(second), (index - 1) / (first > second ? 7.0 : 5.0));
}

template <typename In, typename Out>
double worstRampError(Format format) {
    double worst = 0;
    for (uint32_t pair = 0; pair < 0x10000; ++pair) {
        const auto first = static_cast<In>(pair);
        const auto second = static_cast<In>(pair >> 8);
        const auto texels = decode<Out>(format, rampBlock(static_cast<uint8_t>(first), static_cast<uint8_t>(second)));
        for (size_t i = 0; i < texels.size(); ++i) {
            const double expected = referenceRamp(first, second, static_cast<int>(i % 8), std::is_signed_v<Out>);
            worst = std::max(worst, std::abs(texels[i] - expected * std::numeric_limits<Out>::max()));
        }
    }
    return worst;
}

/// FNV-1a of seeded blocks, enough to reach every mode and shape.
uint32_t hashOfRandomBlocks(Format format) {
    std::mt19937 random(1);
    uint32_t hash = 2166136261;
    for (uint32_t n = 0; n < 8192; ++n) {
        Bytes block(16);
        for (uint8_t& byte : block) byte = static_cast<uint8_t>(random());
        if (format == BC7_UNORM) block[0] = static_cast<uint8_t>((block[0] | 1U) << (n % 8));
        for (const uint8_t byte : decode<uint8_t>(format, block)) hash = (hash ^ byte) * 16777619;
    }
    return hash;
}

} // namespace

TEST_CASE("BC1 has four colours, or three and transparent black", "[blocks]") {
    CHECK(firstRow(BC1_UNORM, redToBlue()) == Colors{0xff0000ff, 0xffff0000, 0xff5500aa, 0xffaa0055});
    CHECK(firstRow(BC1_UNORM, blueToRed()) == Colors{0xffff0000, 0xff0000ff, 0xff800080, 0});
    CHECK(firstRow(BC1_UNORM_SRGB, {0xe0, 0x07, 0xe0, 0x07, 0xe4, 0, 0, 0}) ==
          Colors{0xff00ff00, 0xff00ff00, 0xff00ff00, 0});
}

TEST_CASE("BC2 and BC3 always have four colours, and their own alpha", "[blocks]") {
    const Bytes alphas{0x10, 0xf8, 0, 0, 0, 0, 0, 0x30};
    CHECK(firstRow(BC2_UNORM, join(alphas, blueToRed())) == Colors{0x00ff0000, 0x110000ff, 0x88aa0055, 0xff5500aa});
    CHECK(decode<uint32_t>(BC2_UNORM, join(alphas, blueToRed())).back() == 0x33ff0000);
    CHECK(firstRow(BC3_UNORM, join(rampBlock(255, 0), blueToRed())) ==
          Colors{0xffff0000, 0x000000ff, 0xdbaa0055, 0xb65500aa});
}

TEST_CASE("BC4 rounds to the nearest 16-bit value for every pair of endpoints", "[blocks]") {
    CHECK(worstRampError<uint8_t, uint16_t>(BC4_UNORM) <= 0.501);
    CHECK(worstRampError<int8_t, int16_t>(BC4_SNORM) <= 0.501);
}

TEST_CASE("BC5 is two blocks of BC4", "[blocks]") {
    const auto [pair, single] = GENERATE(std::pair(BC5_UNORM, BC4_UNORM), std::pair(BC5_SNORM, BC4_SNORM));
    const auto reds = decode<uint16_t>(single, rampBlock(200, 3));
    const auto greens = decode<uint16_t>(single, rampBlock(17, 90));
    const auto texels = decode<uint32_t>(pair, join(rampBlock(200, 3), rampBlock(17, 90)));
    for (size_t i = 0; i < 16; ++i) CHECK(texels[i] == (reds[i] | uint32_t{greens[i]} << 16));
}

TEST_CASE("BC6H and BC7 are bit-exact", "[blocks]") {
    // The hashes are of what NVIDIA Texture Tools decodes.
    CHECK(hashOfRandomBlocks(BC7_UNORM) == 0xd31be17c);
    CHECK(hashOfRandomBlocks(BC6H_UF16) == 0x54e202fc);
    CHECK(hashOfRandomBlocks(BC6H_SF16) == 0x56ceb142);
}

TEST_CASE("Reserved modes give black", "[blocks]") {
    Bytes block(16, 0xff);
    CHECK(decode<uint64_t>(BC6H_SF16, block) == std::vector<uint64_t>(16, 0x3c00'0000'0000'0000));
    block[0] = 0;
    CHECK(decode<uint32_t>(BC7_UNORM, block) == Colors(16, 0));
}

TEST_CASE("A pair of texels shares red and blue", "[blocks]") {
    CHECK(decode<uint32_t>(R8G8_B8G8_UNORM, {1, 2, 3, 4}) == Colors{0xff030201, 0xff030401});
    CHECK(decode<uint32_t>(G8R8_G8B8_UNORM, {1, 2, 3, 4}) == Colors{0xff040102, 0xff040302});
}

TEST_CASE("Blocks go side by side, and the rest of a row is left alone", "[blocks]") {
    const Bytes blocks = join(redToBlue(), blueToRed());
    constexpr size_t kPitch = 9;
    Colors texels(4 * kPitch, 7);
    decodeBlocks(BC1_UNORM, gsl::as_bytes(gsl::span(blocks)), gsl::as_writable_bytes(gsl::span(texels)).data(),
                 kPitch * sizeof(uint32_t));
    for (size_t row = 0; row < 4; ++row) {
        CHECK(texels[row * kPitch] == 0xff0000ff);
        CHECK(texels[row * kPitch + 4] == 0xffff0000);
        CHECK(texels[row * kPitch + 8] == 7);
    }
}
