#pragma once

#include <gsl/span>

#include <array>
#include <cstdint>

namespace weft::raster {

constexpr uint32_t kMaxSamples = 8; ///< Of a target.
constexpr uint32_t kMaxForcedSamples = 16;

/// How a draw's coverage differs from that of a triangle on its targets' own samples.
struct CoverageRule {
    /// If not 0, a primitive that covers any sample of this pattern covers its whole pixel.
    uint8_t pattern = 0;
    bool forced = false;      ///< Shaders and queries see that pattern instead of the targets'.
    bool smoothLines = false; ///< The part of a pixel that a line covers scales its alpha.

    bool operator==(const CoverageRule&) const = default;
};

/// From the pixel's centre, in sixteenths of a pixel.
struct SampleOffset {
    int8_t x;
    int8_t y;
};

/// Direct3D's standard patterns, one after another. That of n samples starts at n - 1.
constexpr std::array<SampleOffset, 2 * kMaxForcedSamples - 1> kSampleOffsets{{
    // clang-format off
    {0, 0},
    {4, 4}, {-4, -4},
    {-2, -6}, {6, -2}, {-6, 2}, {2, 6},
    {1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7},
    {1, 1}, {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3}, {3, -5},
    {-2, 6}, {0, -7}, {-4, -6}, {-6, 4}, {-8, 0}, {7, -4}, {6, 7}, {-7, -8},
    // clang-format on
}};

inline gsl::span<const SampleOffset> samplePattern(uint32_t samples) {
    return gsl::span<const SampleOffset>(kSampleOffsets).subspan(samples - 1, samples);
}

} // namespace weft::raster
