#include "formats.h"

#include <algorithm>
#include <cstdio>
#include <format>
#include <iostream>

namespace bench {
namespace {

std::string fixed(double number, int decimals) { return std::format("{:.{}f}", number, decimals); }

std::string milliseconds(double time) {
    if (time >= 100) return fixed(time, 0);
    return fixed(time, time >= 10 ? 1 : 2);
}

std::string bold(std::optional<double> ratio) { return ratio ? "**" + fixed(*ratio, 1) + "x**" : "no ratio"; }

std::string medianCell(const Result* result) {
    if (!result) return "";
    if (!result->timing) return "failed";
    return result->wrong() ? "other picture" : milliseconds(result->timing->median);
}

/// Weft's, beside the leaner peer's.
std::string memoryCell(const Scene& scene) {
    std::string weft;
    double peer = INFINITY;
    for (const Result& result : scene.results) {
        if (!result.timing) continue;
        if (result.backend == kWeft)
            weft = fixed(result.timing->peakMemory, 0);
        else
            peer = std::min(peer, result.timing->peakMemory);
    }
    return std::isinf(peer) ? weft : weft + " / " + fixed(peer, 0);
}

void printRow(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) std::cout << "| " << cell << ' ';
    std::cout << "|\n";
}

void printHeading(const std::vector<std::string>& titles) {
    printRow(titles);
    std::cout << "|---";
    for (size_t i = 1; i < titles.size(); ++i) std::cout << "|--:";
    std::cout << "|\n";
}

void printResult(const std::string& scene, int width, const Result& result) {
    std::printf("%-*s %-9s", width, scene.c_str(), (result.backend + (result.earlier ? "*" : "")).c_str());
    if (!result.timing) {
        std::printf(" %9s\n", "FAILED");
        return;
    }
    std::printf(" %9.2f %9.2f %9.0f   ", result.timing->median, result.timing->worst, result.timing->peakMemory);
    if (result.closest.empty())
        std::printf("unchecked: there is no other\n");
    else
        std::printf("%s %s (mean %.2f, outliers %.2f%%)\n", result.agrees ? "agrees with" : "DIFFERS from",
                    result.closest.c_str(), result.difference.mean, result.difference.percent);
}

} // namespace

void printText(const std::vector<Scene>& scenes) {
    int width = 11;
    for (const Scene& scene : scenes) width = std::max(width, static_cast<int>(scene.name.size()));
    std::printf("%-*s %-9s %9s %9s %9s   picture\n", width, "scene", "backend", "median ms", "worst ms", "peak MiB");
    for (const Scene& scene : scenes) {
        for (const Result& result : scene.results) printResult(scene.name, width, result);
        if (const auto& alone = scene.windowSystem)
            std::printf("%-*s %-9s %9.2f %9.2f %9s   showing a ready frame, with no Direct3D\n", width, "", "window",
                        alone->median, alone->worst, "");
        if (const auto ratio = scene.ratio())
            std::printf("%-*s %-9s %8.2fx %19s   %s's time over Weft's\n", width, "", "ratio", *ratio, "",
                        scene.fasterPeer()->backend.c_str());
    }
    if (const auto mean = geometricMean(scenes))
        std::printf("Geometric mean of the ratios, over %td of %zu scenes: %.2fx\n",
                    std::ranges::count_if(scenes, [](const Scene& scene) { return scene.ratio().has_value(); }),
                    scenes.size(), *mean);
}

void printBackends(const std::vector<Scene>& scenes) {
    const bool presents =
        std::ranges::any_of(scenes, [](const Scene& scene) { return scene.windowSystem.has_value(); });
    std::vector<std::string> titles{"Name", "Weft", "Worst", "DXVK", "wined3d", "Ratio", "MiB"};
    if (presents) titles.emplace_back("Window system");
    printHeading(titles);
    for (const Scene& scene : scenes) {
        const Result* weft = scene.on(kWeft);
        std::vector<std::string> cells{'`' + scene.name + '`',
                                       medianCell(weft),
                                       weft && weft->timing ? milliseconds(weft->timing->worst) : "",
                                       medianCell(scene.on("dxvk")),
                                       medianCell(scene.on("wined3d")),
                                       bold(scene.ratio()),
                                       memoryCell(scene)};
        if (presents) cells.push_back(scene.windowSystem ? milliseconds(scene.windowSystem->median) : "");
        printRow(cells);
    }
    std::vector<std::string> last{"Geometric mean", "", "", "", "", bold(geometricMean(scenes))};
    last.resize(titles.size());
    printRow(last);
}

void printColumns(const std::vector<Column>& columns) {
    std::vector<std::string> titles{"Name"};
    std::vector<std::string> means{"Geometric mean"};
    for (const Column& column : columns) {
        titles.insert(titles.end(), {column.title, "Ratio", "MiB"});
        means.insert(means.end(), {"", bold(geometricMean(column.scenes)), ""});
    }
    printHeading(titles);
    for (size_t i = 0; i < columns.front().scenes.size(); ++i) {
        std::vector<std::string> cells{'`' + columns.front().scenes[i].name + '`'};
        for (const Column& column : columns) {
            const Scene& scene = column.scenes[i];
            cells.insert(cells.end(), {medianCell(scene.on(kWeft)), bold(scene.ratio()), memoryCell(scene)});
        }
        printRow(cells);
    }
    printRow(means);
}

} // namespace bench
