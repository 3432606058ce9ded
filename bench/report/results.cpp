#include "results.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace bench {

std::optional<Timing> readTiming(const std::filesystem::path& path) {
    std::vector<double> smoothed;
    double peakMemory = 0;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream numbers(line);
        if (double memory = 0; numbers >> memory) peakMemory = std::max(peakMemory, memory);
        const std::vector<double> times(std::istream_iterator<double>(numbers), {});
        if (times.size() == 1) smoothed.push_back(times.front());
        // Two frames in flight can arrive together, and times that alternate between none and double have no useful
        // median or worst. So both are taken over the means of neighbours.
        for (size_t i = 1; i < times.size(); ++i) smoothed.push_back((times[i - 1] + times[i]) / 2);
    }
    if (smoothed.empty()) return std::nullopt;
    std::sort(smoothed.begin(), smoothed.end());
    return Timing{(smoothed[(smoothed.size() - 1) / 2] + smoothed[smoothed.size() / 2]) / 2, smoothed.back(),
                  peakMemory};
}

Difference compare(const kit::Image& one, const kit::Image& other) {
    if (one.size != other.size) throw std::runtime_error("the pictures differ in size");
    double total = 0;
    double outliers = 0;
    for (size_t i = 0; i < one.pixels.size(); ++i) {
        const glm::ivec3 gap = glm::abs(glm::ivec3(one.pixels[i]) - glm::ivec3(other.pixels[i]));
        total += gap.r + gap.g + gap.b;
        if (std::max({gap.r, gap.g, gap.b}) > Difference::kOutlier) ++outliers;
    }
    const auto pixels = static_cast<double>(one.pixels.size());
    return {total / (3 * pixels), 100 * outliers / pixels};
}

} // namespace bench
