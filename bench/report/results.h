#pragma once

#include "kit/image.h"

#include <filesystem>
#include <optional>

namespace bench {

struct Timing {
    double median; ///< In milliseconds.
    double worst;
    double peakMemory; ///< In MiB.
};

/// From a file with a line for each process: its peak memory, then its frame times. Nothing if there are none.
std::optional<Timing> readTiming(const std::filesystem::path& path);

/// How two pictures differ, in steps of an 8-bit channel.
struct Difference {
    // Rasterizers may differ in filter weights and in the choice of mipmap level, and by a pixel along an edge.
    static constexpr double kMeanTolerance = 1;
    static constexpr int kOutlier = 16;
    static constexpr double kOutlierPercentTolerance = 0.5;

    double mean;           ///< Over all colour channels of all pixels.
    double outlierPercent; ///< Of pixels with a channel more than kOutlier off.

    [[nodiscard]] bool tolerable() const {
        return mean <= kMeanTolerance && outlierPercent <= kOutlierPercentTolerance;
    }
};

/// Throws std::runtime_error if the sizes differ.
Difference compare(const kit::Image& one, const kit::Image& other);

} // namespace bench
