#pragma once

#include <gsl/span>

#include <array>
#include <cstdint>

namespace weft::raster {

constexpr uint32_t kMaxSamples = 8;

/// From the pixel's centre, in sixteenths of a pixel.
struct SampleOffset {
    int8_t x;
    int8_t y;
};

/// Direct3D's standard patterns, one after another. That of n samples starts at n - 1.
constexpr std::array<SampleOffset, 2 * kMaxSamples - 1> kSampleOffsets{{
    {0, 0}, // 1
    {4, 4},
    {-4, -4}, // 2
    {-2, -6},
    {6, -2},
    {-6, 2},
    {2, 6}, // 4
    {1, -3},
    {-1, 3},
    {5, 1},
    {-3, -5},
    {-5, 5},
    {-7, -1},
    {3, 7},
    {7, -7} // 8
}};

inline gsl::span<const SampleOffset> samplePattern(uint32_t samples) {
    return gsl::span<const SampleOffset>(kSampleOffsets).subspan(samples - 1, samples);
}

} // namespace weft::raster
