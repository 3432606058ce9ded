#include "results.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace bench {
namespace {

namespace fs = std::filesystem;

// Rasterizers may differ in filter weights and in the choice of mipmap level, and by a pixel along an edge.
constexpr int kOutlierLevels = 16;

struct Tolerance {
    double outlierPercent = 0.5;
    double meanLevels = 1;
};

/// From a file with a line for each process: its peak memory, then its frame times. Nothing if there are none.
std::optional<Timing> readTiming(const fs::path& path) {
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

/// A real program may bring its own.
Tolerance readTolerance(const fs::path& path) {
    Tolerance tolerance;
    if (std::ifstream file(path); file) file >> tolerance.outlierPercent >> tolerance.meanLevels;
    return tolerance;
}

void consider(Result& result, const std::string& other, const compare::Difference& difference, Tolerance tolerance) {
    const bool agrees = difference.mean <= tolerance.meanLevels && difference.percent <= tolerance.outlierPercent;
    const bool closer = std::pair(!agrees, difference.mean) < std::pair(!result.agrees, result.difference.mean);
    if (!result.closest.empty() && !closer) return;
    result.closest = other;
    result.difference = difference;
    result.agrees = agrees;
}

} // namespace

const Result* Scene::on(std::string_view backend) const {
    const auto found = std::ranges::find(results, backend, &Result::backend);
    return found == results.end() ? nullptr : &*found;
}

const Result* Scene::fasterPeer() const {
    const Result* faster = nullptr;
    for (const Result& result : results) {
        if (result.backend == kWeft || !result.agrees) continue;
        if (!faster || result.timing->median < faster->timing->median) faster = &result;
    }
    return faster;
}

std::optional<double> Scene::ratio() const {
    const Result* weft = on(kWeft);
    const Result* peer = fasterPeer();
    if (!weft || !weft->agrees || !peer) return std::nullopt;
    return peer->timing->median / weft->timing->median;
}

Scene readScene(const fs::path& folder, const std::string& name, const std::vector<std::string>& justRun) {
    Scene scene{.name = name, .windowSystem = readTiming(folder / kWeft / (name + ".window"))};
    std::vector<kit::Image> pictures;
    for (const std::string backend : {kWeft.data(), "dxvk", "wined3d"}) {
        const std::string stem = (folder / backend / name).string();
        Result result{backend, !std::ranges::contains(justRun, backend), readTiming(stem + ".times")};
        if (result.earlier && !result.timing) continue;
        const kit::Image picture = result.timing ? kit::readPng(stem + ".png") : kit::Image();
        const Tolerance tolerance = readTolerance(stem + ".tolerance");
        for (size_t i = 0; i < pictures.size(); ++i) {
            Result& other = scene.results[i];
            if (!result.timing || !other.timing) continue;
            const compare::Difference difference = compare::measure(pictures[i], picture, kOutlierLevels);
            consider(result, other.backend, difference, tolerance);
            consider(other, result.backend, difference, tolerance);
        }
        pictures.push_back(picture);
        scene.results.push_back(std::move(result));
    }
    return scene;
}

std::optional<double> geometricMean(const std::vector<Scene>& scenes) {
    double product = 1;
    int count = 0;
    for (const Scene& scene : scenes) {
        product *= scene.ratio().value_or(1);
        count += scene.ratio() ? 1 : 0;
    }
    if (count == 0) return std::nullopt;
    return std::pow(product, 1.0 / count);
}

} // namespace bench
