#include "format/format.h"

#include <catch2/catch.hpp>

#include <bitset>
#include <tuple>

using namespace weft::format;
using enum Format;

namespace {

auto channel(Format format, size_t index) {
    const Channel& found = info(format).channels.at(index);
    return std::tuple(int{found.offset}, int{found.bits}, found.numeric);
}

} // namespace

TEST_CASE("Only video, palette and one-bit formats lack storage", "[format]") {
    const auto format = static_cast<Format>(GENERATE(range(0U, kFormatCount)));
    CAPTURE(format);
    const bool unstored = format == UNKNOWN || format == R1_UNORM || (format >= AYUV && format <= A8P8);
    CHECK((info(format).bytes == 0) == unstored);
}

TEST_CASE("A format agrees with its family and its decoded form", "[format]") {
    const auto format = static_cast<Format>(GENERATE(range(0U, kFormatCount)));
    CAPTURE(format);
    const FormatInfo& described = info(format);
    const FormatInfo& family = info(described.family);
    CHECK(family.family == described.family);
    CHECK(family.bytes == described.bytes);
    CHECK(family.compression == described.compression);
    CHECK((family.typeless || described.family == format));
    CHECK((described.decoded == format) == (described.blockWidth == 1));
    CHECK(info(described.decoded).blockWidth == 1);
}

TEST_CASE("Channels lie apart, each within one word of the texel", "[format]") {
    const FormatInfo& described = info(info(static_cast<Format>(GENERATE(range(0U, kFormatCount)))).decoded);
    std::bitset<128> used;
    size_t total = 0;
    for (const Channel& field : described.channels) {
        CHECK(field.offset % 32 + field.bits <= 32);
        CHECK(field.offset + field.bits <= described.bytes * 8);
        for (size_t bit = 0; bit < field.bits; ++bit) used.set(field.offset + bit);
        total += field.bits;
    }
    CHECK(used.count() == total);
}

TEST_CASE("Channels have the places and types that their names give", "[format]") {
    using enum Numeric;
    CHECK(channel(B8G8R8A8_UNORM_SRGB, 0) == std::tuple(16, 8, Srgb));
    CHECK(channel(B8G8R8A8_UNORM_SRGB, 3) == std::tuple(24, 8, Unorm));
    CHECK(channel(B8G8R8X8_UNORM, 3) == std::tuple(0, 0, Typeless));
    CHECK(channel(B5G6R5_UNORM, 0) == std::tuple(11, 5, Unorm));
    CHECK(channel(R11G11B10_FLOAT, 2) == std::tuple(22, 10, Float));
    CHECK(channel(R9G9B9E5_SHAREDEXP, 2) == std::tuple(18, 9, SharedExponent));
    CHECK(channel(A8_UNORM, 3) == std::tuple(0, 8, Unorm));
    CHECK(channel(R32G32B32_TYPELESS, 2) == std::tuple(64, 32, Typeless));
    CHECK(channel(D24_UNORM_S8_UINT, 1) == std::tuple(24, 8, Uint));
    CHECK(channel(X32_TYPELESS_G8X24_UINT, 1) == std::tuple(32, 8, Uint));
    CHECK(channel(X32_TYPELESS_G8X24_UINT, 0) == std::tuple(0, 0, Typeless));
}

TEST_CASE("The views of a depth-stencil texel are typed, and not depth formats", "[format]") {
    CHECK(info(R24_UNORM_X8_TYPELESS).family == R24G8_TYPELESS);
    CHECK_FALSE(info(R24_UNORM_X8_TYPELESS).typeless);
    CHECK_FALSE(info(R24_UNORM_X8_TYPELESS).depth);
    CHECK(info(D32_FLOAT_S8X24_UINT).bytes == 8);
    CHECK(info(D32_FLOAT_S8X24_UINT).stencil);
    CHECK(info(D16_UNORM).depth);
    CHECK_FALSE(info(D16_UNORM).stencil);
}
