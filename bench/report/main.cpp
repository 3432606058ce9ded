// Prints the table for what weft_bench left in FOLDER/BACKEND.
//
//   weft_bench_report --folder FOLDER --scenes A,B --backends weft,PEER
//
// Fails if Weft has no result for a scene, or a picture that agrees with no peer's.

#include "kit/options.h"
#include "results.h"

#include <cstdio>
#include <sstream>

namespace bench {
namespace {

namespace fs = std::filesystem;

const char* const kWeft = "weft";

struct Row {
    std::string backend;
    std::optional<Timing> timing;
    std::string closestPeer;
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

/// A peer's picture serves for comparison even if the peer was not timed in this run.
Row readRow(const fs::path& folder, const std::string& backend, const std::string& scene) {
    Row row{backend, readTiming(folder / backend / (scene + ".times"))};
    if (!row.timing) return row;
    const kit::Image picture = kit::readPng((folder / backend / (scene + ".png")).string());
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string peer = entry.path().filename().string();
        const fs::path peerPicture = entry.path() / (scene + ".png");
        if (peer == backend || peer == kWeft || !fs::exists(peerPicture)) continue;
        const Difference difference = compare(picture, kit::readPng(peerPicture.string()));
        const auto rank = [](const Difference& of) { return std::pair(!of.tolerable(), of.mean); };
        if (row.difference && rank(*row.difference) <= rank(difference)) continue;
        row.difference = difference;
        row.closestPeer = peer;
    }
    return row;
}

void printRow(const std::string& scene, const Row& row) {
    std::printf("%-11s %-9s", scene.c_str(), row.backend.c_str());
    if (!row.timing) {
        std::printf(" %9s\n", "FAILED");
        return;
    }
    std::printf(" %9.2f %9.2f   ", row.timing->median, row.timing->worst);
    if (row.difference)
        std::printf("%s %s (mean %.2f, outliers %.2f%%)\n", row.counts() ? "agrees with" : "DIFFERS from",
                    row.closestPeer.c_str(), row.difference->mean, row.difference->outlierPercent);
    else
        std::printf("unchecked: no peer's picture\n");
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
    std::printf("%-11s %-9s %8.2fx %9s   %s's time over Weft's\n", "", "ratio", ratio, "", fasterPeer->backend.c_str());
    return ratio;
}

int run(kit::Options& options) {
    const fs::path folder = options.text("folder", ".");
    const std::vector<std::string> scenes = splitAtCommas(options.text("scenes"));
    const std::vector<std::string> backends = splitAtCommas(options.text("backends", kWeft));
    options.finish();

    std::printf("%-11s %-9s %9s %9s   %s\n", "scene", "backend", "median ms", "worst ms", "picture");
    bool weftWrong = false;
    double ratioProduct = 1;
    size_t ratios = 0;
    for (const std::string& scene : scenes) {
        std::vector<Row> rows;
        for (const std::string& backend : backends) {
            const Row& row = rows.emplace_back(readRow(folder, backend, scene));
            printRow(scene, row);
            weftWrong |= backend == kWeft && row.wrong();
        }
        if (const std::optional<double> ratio = printRatio(rows)) {
            ratioProduct *= *ratio;
            ++ratios;
        }
    }
    std::printf(
        "\nPictures agree if channels differ by at most %g of 255 on average, and at most %g%% of pixels by over "
        "%d.\nA time counts only if its picture agrees with a peer's.\n",
        Difference::kMeanTolerance, Difference::kOutlierPercentTolerance, Difference::kOutlier);
    if (ratios > 0)
        std::printf("Geometric mean of the ratios, over %zu of %zu scenes: %.2fx\n", ratios, scenes.size(),
                    std::pow(ratioProduct, 1 / static_cast<double>(ratios)));
    return weftWrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, bench::run); }
