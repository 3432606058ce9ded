#include "format/block_partitions.h"

#include <algorithm>
#include <cstdlib>

namespace weft::format {
namespace {

using Color = std::array<int32_t, 3>;
using Endpoints = std::array<Color, 4>;

/// Bits of the block that go into one channel of one endpoint.
struct Run {
    uint8_t channel = 0;
    uint8_t endpoint = 0;
    uint8_t shift = 0;
    uint8_t bits = 0;
};

struct Mode {
    std::array<Run, 24> runs{};
    uint32_t runCount = 0;
    uint32_t endpoints = 0; ///< 0 in a reserved mode.
    int32_t precision = 0;
    Color deltaBits{}; ///< Of all endpoints but the first. With the full precision they are not deltas.
};

/// A field is a channel, an endpoint from w to z, and a bit or a range of bits in hexadecimal, as in "rw90".
constexpr Mode parseMode(std::string_view layout) {
    const auto digit = [](char c) { return static_cast<uint8_t>(std::string_view("0123456789abcdef").find(c)); };
    Mode mode;
    while (!layout.empty()) {
        const std::string_view field = layout.substr(0, layout.find(' '));
        layout.remove_prefix(std::min(field.size() + 1, layout.size()));
        const uint8_t top = digit(field[2]);
        const uint8_t bottom = digit(field.back());
        const Run run{static_cast<uint8_t>(std::string_view("rgb").find(field[0])),
                      static_cast<uint8_t>(field[1] - 'w'), bottom, static_cast<uint8_t>(top - bottom + 1)};
        mode.runs.at(mode.runCount++) = run;
        mode.endpoints = std::max(mode.endpoints, run.endpoint + 1U);
        int32_t& width = run.endpoint == 0 ? mode.precision : mode.deltaBits[run.channel];
        width = std::max(width, top + 1);
    }
    return mode;
}

/// By the value of the mode's bits.
constexpr auto kModes = [] {
    std::array<Mode, 32> modes{};
    // clang-format off
    modes[0] = parseMode("gy4 by4 bz4 rw90 gw90 bw90 rx40 gz4 gy30 gx40 bz0 gz30 bx40 bz1 by30 ry40 bz2 rz40 bz3");
    modes[1] = parseMode("gy5 gz54 rw60 bz10 by4 gw60 by5 bz2 gy4 bw60 bz3 bz5 bz4 "
                         "rx50 gy30 gx50 gz30 bx50 by30 ry50 rz50");
    modes[2] = parseMode("rw90 gw90 bw90 rx40 rwa gy30 gx30 gwa bz0 gz30 bx30 bwa bz1 by30 ry40 bz2 rz40 bz3");
    modes[6] = parseMode("rw90 gw90 bw90 rx30 rwa gz4 gy30 gx40 gwa gz30 bx30 bwa bz1 by30 ry30 bz0 bz2 rz30 gy4 bz3");
    modes[10] = parseMode("rw90 gw90 bw90 rx30 rwa by4 gy30 gx30 gwa bz0 gz30 bx40 bwa by30 ry30 bz21 rz30 bz4 bz3");
    modes[14] = parseMode("rw80 by4 gw80 gy4 bw80 bz4 rx40 gz4 gy30 gx40 bz0 gz30 bx40 bz1 by30 ry40 bz2 rz40 bz3");
    modes[18] = parseMode("rw70 gz4 by4 gw70 bz2 gy4 bw70 bz43 rx50 gy30 gx40 bz0 gz30 bx40 bz1 by30 ry50 rz50");
    modes[22] = parseMode("rw70 bz0 by4 gw70 gy5 gy4 bw70 gz5 bz4 rx40 gz4 gy30 gx50 gz30 bx40 bz1 by30 "
                          "ry40 bz2 rz40 bz3");
    modes[26] = parseMode("rw70 bz1 by4 gw70 by5 gy4 bw70 bz5 bz4 rx40 gz4 gy30 gx40 bz0 gz30 bx50 by30 "
                          "ry40 bz2 rz40 bz3");
    modes[30] = parseMode("rw50 gz4 bz10 by4 gw50 gy5 by5 bz2 gy4 bw50 gz5 bz3 bz5 bz4 "
                          "rx50 gy30 gx50 gz30 bx50 by30 ry50 rz50");
    modes[3] = parseMode("rw90 gw90 bw90 rx90 gx90 bx90");
    modes[7] = parseMode("rw90 gw90 bw90 rx80 rwa gx80 gwa bx80 bwa");
    modes[11] = parseMode("rw90 gw90 bw90 rx70 rwb rwa gx70 gwb gwa bx70 bwb bwa");
    modes[15] = parseMode("rw90 gw90 bw90 rx30 rwf rwe rwd rwc rwb rwa gx30 gwf gwe gwd gwc gwb gwa "
                          "bx30 bwf bwe bwd bwc bwb bwa");
    // clang-format on
    return modes;
}();

constexpr uint16_t kHalfOne = 0x3c00;

int32_t signExtend(int32_t value, int32_t bits) { return (value << (32 - bits)) >> (32 - bits); }

/// Spreads a value over 16 bits, or over 15 and a sign.
template <bool IsSigned>
int32_t unquantize(int32_t stored, int32_t precision) {
    const int32_t value = IsSigned ? signExtend(stored, precision) : stored;
    if (value == 0 || precision == 16) return value;
    const int32_t bits = IsSigned ? precision - 1 : precision;
    const int32_t range = IsSigned ? 0x8000 : 0x10000;
    const int32_t magnitude = std::abs(value);
    const int32_t spread = magnitude >= (1 << bits) - 1 ? range - 1 : (magnitude * range + range / 2) >> bits;
    return value < 0 ? -spread : spread;
}

template <bool IsSigned>
Endpoints readEndpoints(BlockBits& bits, const Mode& mode) {
    Endpoints stored{};
    for (uint32_t i = 0; i < mode.runCount; ++i) {
        const Run run = mode.runs[i];
        stored[run.endpoint][run.channel] |= static_cast<int32_t>(bits.take(run.bits) << run.shift);
    }
    Endpoints endpoints{};
    const bool deltas = mode.deltaBits[0] != mode.precision;
    for (uint32_t i = 0; i < mode.endpoints; ++i) {
        for (size_t channel = 0; channel < 3; ++channel) {
            int32_t value = stored[i][channel];
            if (deltas && i != 0) value = stored[0][channel] + signExtend(value, mode.deltaBits[channel]);
            endpoints[i][channel] = unquantize<IsSigned>(value & ((1 << mode.precision) - 1), mode.precision);
        }
    }
    return endpoints;
}

/// Scales the greatest value to the greatest finite half.
template <bool IsSigned>
uint16_t toHalf(int32_t value) {
    if (!IsSigned) return static_cast<uint16_t>((value * 31) >> 6);
    const int32_t magnitude = (std::abs(value) * 31) >> 5;
    // A negative value that scales to nothing is positive zero.
    return static_cast<uint16_t>(magnitude | ((value & -magnitude) >> 31 & 0x8000));
}

template <bool IsSigned>
[[gnu::flatten]] Tile<Rgba16> decode(const std::byte* block) {
    BlockBits bits(block);
    uint32_t number = bits.take(2);
    if (number >= 2) number |= bits.take(3) << 2;
    const Mode& mode = kModes[number];

    const Endpoints endpoints = readEndpoints<IsSigned>(bits, mode);
    const auto colorAt = [&endpoints](size_t subset, uint32_t weight) {
        const auto half = [&](size_t channel) {
            const int32_t from = endpoints[2 * subset][channel];
            const int32_t to = endpoints[2 * subset + 1][channel];
            return toHalf<IsSigned>(from + (((to - from) * static_cast<int32_t>(weight) + 32) >> 6));
        };
        return Rgba16{half(0), half(1), half(2), kHalfOne};
    };
    // A reserved mode's endpoints are all zero, which gives the opaque black that it must.
    if (mode.endpoints <= 2) return paint<1, 4>(bits, kOneSubset, colorAt);
    const Partition& partition = kTwoSubsets[bits.take(5)];
    return paint<2, 3>(bits, partition, colorAt);
}

} // namespace

Tile<Rgba16> decodeBc6(const std::byte* block, bool isSigned) {
    return isSigned ? decode<true>(block) : decode<false>(block);
}

} // namespace weft::format
