#include "format/texel.h"
#include "support/lowerings.h"
#include "support/random_function.h"

#include <catch2/catch.hpp>

#include <cmath>

using namespace weft;
using namespace weft::format;
using namespace weft::test;

namespace {

constexpr uint32_t kTexels = 1500;

std::vector<Format> plainFormats() {
    std::vector<Format> formats;
    for (uint32_t i = 0; i < kFormatCount; ++i) {
        const FormatInfo& format = info(static_cast<Format>(i));
        if (format.bytes && !format.typeless && format.blockWidth == 1) formats.push_back(static_cast<Format>(i));
    }
    return formats;
}

double largest(int bits) { return std::ldexp(1.0, bits) - 1; }
uint32_t fieldOf(const Channel& channel, const Row& words) {
    return words[channel.offset / 32] >> channel.offset % 32 & ~0U >> (32 - channel.bits);
}
double signedField(const Channel& channel, const Row& words) {
    return static_cast<int32_t>(fieldOf(channel, words) << (32 - channel.bits)) >> (32 - channel.bits);
}
double srgbOf(double x) { return x <= 0.0031308 ? x * 12.92 : 1.055 * std::pow(x, 1 / 2.4) - 0.055; }
int mantissaBits(const Channel& channel) { return channel.bits == 16 ? 10 : channel.bits - 5; }

double smallFloat(const Channel& channel, uint32_t field) {
    const int digits = mantissaBits(channel);
    const int exponent = static_cast<int>(field >> digits & 31);
    const double fraction = std::ldexp(field & ((1U << digits) - 1), -digits);
    const double magnitude = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                            : std::ldexp(fraction + (exponent > 0), std::max(exponent, 1) - 15);
    return field >> 15 ? -magnitude : magnitude;
}

/// What a channel means. An sRGB channel is left encoded, since that is where its tolerance is given.
double meaning(const Channel& channel, const Row& words) {
    const uint32_t field = fieldOf(channel, words);
    switch (channel.numeric) {
    case Numeric::Srgb:
    case Numeric::Unorm: return field / largest(channel.bits);
    case Numeric::Snorm: return std::max(signedField(channel, words) / largest(channel.bits - 1), -1.0);
    case Numeric::Sint: return signedField(channel, words);
    case Numeric::Float: return channel.bits == 32 ? floatOf(field) : smallFloat(channel, field);
    case Numeric::SharedExponent: return std::ldexp(field, static_cast<int>(words[0] >> 27) - 24);
    default: return field;
    }
}

double numberIn(const Channel& channel, uint32_t value) {
    if (channel.numeric == Numeric::Uint) return value;
    if (channel.numeric == Numeric::Sint) return static_cast<int32_t>(value);
    return channel.numeric == Numeric::Srgb ? srgbOf(floatOf(value)) : floatOf(value);
}

bool near(double a, double b, double tolerance) {
    return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance;
}

double unpackTolerance(const Channel& channel, double exact) {
    if (channel.numeric == Numeric::Srgb) return exact == 0 || exact == 1 ? 1e-9 : 0.1 / 255;
    const bool scaled = channel.numeric == Numeric::Unorm || channel.numeric == Numeric::Snorm;
    return scaled && std::abs(exact) != 1 ? std::abs(exact) * 0x1p-23 : 0;
}

/// Whether the words hold what the specification allows for `x`.
bool isPackedWell(const Channel& channel, double x, const Row& words) {
    const double stored = meaning(channel, words);
    const double number = std::isnan(x) ? 0 : x;
    const double most = largest(channel.bits);
    const double mostSigned = largest(channel.bits - 1);
    switch (channel.numeric) {
    case Numeric::Srgb:
    case Numeric::Unorm: return near(stored, std::clamp(number, 0.0, 1.0), 0.6 / most);
    case Numeric::Snorm: return near(stored, std::clamp(number, -1.0, 1.0), 0.6 / mostSigned);
    case Numeric::Uint: return stored == std::min(x, most);
    case Numeric::Sint: return stored == std::clamp(x, -mostSigned - 1, mostSigned);
    case Numeric::SharedExponent:
        return near(stored, std::clamp(number, 0.0, 65408.0), std::ldexp(0.5, static_cast<int>(words[0] >> 27) - 24));
    default:
        if (channel.bits < 16 && x < 0) return stored == 0;
        if (channel.bits == 32 || !std::isfinite(x)) return near(stored, x, 0);
        const double magnitude = std::min(std::abs(x), 65535.0);
        const double step =
            std::ldexp(1.0, std::max(std::ilogb(std::max(magnitude, 1e-9)), -14) - mantissaBits(channel));
        return stored == std::copysign(std::floor(magnitude / step) * step, x);
    }
}

std::vector<Row> randomRows(uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<Row> rows(kTexels);
    for (Row& row : rows) {
        for (uint32_t& word : row)
            word = random() % 2 ? randomWord(random) : bitsOf(static_cast<float>(random() % 100001) / 100000);
    }
    return rows;
}

} // namespace

TEST_CASE("Every format unpacks to what its bits mean", "[texel]") {
    const Format name = GENERATE(from_range(plainFormats()));
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const FormatInfo& format = info(name);
    const std::vector<Row> texels = randomRows(1);
    const std::vector<Row> values = mapRows(isa, texels, [&](const jit::Int4& words) { return unpack(format, words); });
    for (size_t i = 0; i < kTexels * 4; ++i) {
        const Channel& channel = format.channels[i % 4];
        const uint32_t value = values[i / 4][i % 4];
        const double exact = channel.bits ? meaning(channel, texels[i / 4]) : 0;
        const uint32_t missing = i % 4 < 3 ? 0 : isInteger(format) ? 1 : bitsOf(1);
        if (channel.bits ? !near(numberIn(channel, value), exact, unpackTolerance(channel, exact)) : value != missing)
            FAIL("format " << int{static_cast<uint8_t>(name)} << ", channel " << i % 4 << ": "
                           << numberIn(channel, value) << ", not " << exact);
    }
    SUCCEED();
}

TEST_CASE("Every format packs within the specification's tolerance", "[texel]") {
    const Format name = GENERATE(from_range(plainFormats()));
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const FormatInfo& format = info(name);
    const std::vector<Row> values = randomRows(2);
    const std::vector<Row> texels = mapRows(isa, values, [&](const jit::Int4& row) { return pack(format, row); });
    for (size_t i = 0; i < kTexels * 4; ++i) {
        const Channel& channel = format.channels[i % 4];
        const double x = numberIn(channel, values[i / 4][i % 4]);
        if (channel.bits && !isPackedWell(channel, x, texels[i / 4]))
            FAIL("format " << int{static_cast<uint8_t>(name)} << ", channel " << i % 4 << ": " << x << " became "
                           << meaning(channel, texels[i / 4]));
    }
    SUCCEED();
}

TEST_CASE("Packing what was unpacked keeps every format's meaning", "[texel]") {
    const Format name = GENERATE(from_range(plainFormats()));
    const FormatInfo& format = info(name);
    std::mt19937 random(3);
    std::vector<Row> texels(kTexels);
    for (Row& texel : texels) std::ranges::generate(texel, std::ref(random));
    const std::vector<Row> again = mapRows(lowerings().back(), texels,
                                           [&](const jit::Int4& words) { return pack(format, unpack(format, words)); });
    for (size_t i = 0; i < kTexels * 4; ++i) {
        const Channel& channel = format.channels[i % 4];
        if (channel.bits && !near(meaning(channel, again[i / 4]), meaning(channel, texels[i / 4]), 0))
            FAIL("format " << int{static_cast<uint8_t>(name)} << ", channel " << i % 4 << ": "
                           << fieldOf(channel, texels[i / 4]) << " became " << fieldOf(channel, again[i / 4]));
    }
    SUCCEED();
}
