// Prints the table for what weft_bench left in FOLDER/BACKEND.
//
//   weft_bench_report --folder FOLDER --scenes A,B --backends weft,PEER
//
// The backends are those that have just run. Other peers that have results there are shown too, marked with a star.
// Fails if Weft has no result for a scene, or a picture that agrees with no peer's.

#include "kit/options.h"
#include "results.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace bench {
namespace {

namespace fs = std::filesystem;

const char* const kWeft = "weft";

struct Row {
    std::string backend;
    bool earlier;
    std::optional<Timing> timing;
    kit::Image picture;
    std::string closest; ///< The backend whose picture is most like this one.
    std::optional<Difference> difference;

    [[nodiscard]] bool counts() const { return timing && difference && difference->tolerable(); }
    [[nodiscard]] bool wrong() const { return !timing || (difference && !difference->tolerable()); }
};

std::vector<std::string> splitAtCommas(const std::string& text) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
    return parts;
}

void findClosest(Row& row, const std::vector<Row>& rows) {
    const auto rank = [](const Difference& of) { return std::pair(!of.tolerable(), of.mean); };
    for (const Row& other : rows) {
        if (&other == &row || !other.timing) continue;
        const Difference difference = compare(row.picture, other.picture);
        if (row.difference && rank(*row.difference) <= rank(difference)) continue;
        row.difference = difference;
        row.closest = other.backend;
    }
}

std::vector<Row> readRows(const fs::path& folder, const std::string& scene, const std::vector<std::string>& justRun) {
    std::vector<Row> rows;
    for (const std::string backend : {kWeft, "dxvk", "wined3d"}) {
        Row row{backend, std::ranges::count(justRun, backend) == 0, readTiming(folder / backend / (scene + ".times"))};
        if (row.earlier && (!row.timing || backend == kWeft)) continue;
        if (row.timing) row.picture = kit::readPng((folder / backend / (scene + ".png")).string());
        rows.push_back(std::move(row));
    }
    for (Row& row : rows)
        if (row.timing) findClosest(row, rows);
    return rows;
}

void printRow(const std::string& scene, const Row& row) {
    std::printf("%-11s %-9s", scene.c_str(), (row.backend + (row.earlier ? "*" : "")).c_str());
    if (!row.timing) {
        std::printf(" %9s\n", "FAILED");
        return;
    }
    std::printf(" %9.2f %9.2f %9.0f   ", row.timing->median, row.timing->worst, row.timing->peakMemory);
    if (row.difference)
        std::printf("%s %s (mean %.2f, outliers %.2f%%)\n", row.counts() ? "agrees with" : "DIFFERS from",
                    row.closest.c_str(), row.difference->mean, row.difference->outlierPercent);
    else
        std::printf("unchecked: there is no other\n");
}

/// Prints and returns how many times faster Weft is than the faster peer, if both have a time that counts.
std::optional<double> printRatio(const std::vector<Row>& rows) {
    const Row* weft = nullptr;
    const Row* fasterPeer = nullptr;
    for (const Row& row : rows) {
        if (!row.counts()) continue;
        if (row.backend == kWeft)
            weft = &row;
        else if (!fasterPeer || row.timing->median < fasterPeer->timing->median)
            fasterPeer = &row;
    }
    if (!weft || !fasterPeer) return std::nullopt;
    const double ratio = fasterPeer->timing->median / weft->timing->median;
    std::printf("%-11s %-9s %8.2fx %19s   %s's time over Weft's\n", "", "ratio", ratio, "",
                fasterPeer->backend.c_str());
    return ratio;
}

int run(kit::Options& options) {
    const fs::path folder = options.text("folder", ".");
    const std::vector<std::string> scenes = splitAtCommas(options.text("scenes"));
    const std::vector<std::string> backends = splitAtCommas(options.text("backends", kWeft));
    options.finish();

    std::printf("%-11s %-9s %9s %9s %9s   %s\n", "scene", "backend", "median ms", "worst ms", "peak MiB", "picture");
    bool weftWrong = false;
    double ratioProduct = 1;
    size_t ratios = 0;
    for (const std::string& scene : scenes) {
        const std::vector<Row> rows = readRows(folder, scene, backends);
        for (const Row& row : rows) {
            printRow(scene, row);
            weftWrong |= row.backend == kWeft && row.wrong();
        }
        if (const std::optional<double> ratio = printRatio(rows)) {
            ratioProduct *= *ratio;
            ++ratios;
        }
    }
    if (ratios > 0)
        std::printf("Geometric mean of the ratios, over %zu of %zu scenes: %.2fx\n", ratios, scenes.size(),
                    std::pow(ratioProduct, 1 / static_cast<double>(ratios)));
    return weftWrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, bench::run); }
