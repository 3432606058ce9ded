// Reports what the benchmark left in FOLDER/BACKEND.
//
//   weft_bench_report --folders A,B --scenes A,B [--backends weft,PEER] [--format FORMAT]
//
// Each scene is taken from the first of the folders that has it. FORMAT is text, markdown, chart (SVG), faster-peer
// (its name), or columns, which is Markdown with all the folders side by side.
//
// The backends are those that have just run. Others that have results are shown too, marked with a star.
// As text, it fails if Weft has just run and has no result for a scene, or a picture that agrees with no peer's.

#include "formats.h"
#include "kit/options.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace bench {
namespace {

using Names = std::vector<std::string>;

Names splitAtCommas(const std::string& text) {
    Names parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
    return parts;
}

std::vector<Scene> readScenes(const Names& folders, const Names& names, const Names& justRun) {
    std::vector<Scene> scenes(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
        for (const std::string& folder : folders)
            if (scenes[i].results.empty()) scenes[i] = readScene(folder, names[i], justRun);
    }
    return scenes;
}

bool weftIsWrong(const Scene& scene) {
    const Result* weft = scene.on(kWeft);
    return weft && !weft->earlier && weft->wrong();
}

int run(kit::Options& options) {
    const Names folders = splitAtCommas(options.text("folders"));
    const Names names = splitAtCommas(options.text("scenes"));
    const Names justRun = splitAtCommas(options.text("backends"));
    const std::string format = options.text("format", "text");
    options.finish();
    if (folders.empty() || names.empty()) throw std::runtime_error("--folders and --scenes are needed");

    if (format == "columns") {
        std::vector<Column> columns;
        for (const std::string& folder : folders)
            columns.push_back(
                {std::filesystem::path(folder).filename().string(), readScenes({folder}, names, justRun)});
        printColumns(columns);
        return EXIT_SUCCESS;
    }
    const std::vector<Scene> scenes = readScenes(folders, names, justRun);
    if (format == "text") {
        printText(scenes);
        return std::ranges::any_of(scenes, weftIsWrong) ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (format == "markdown") {
        printBackends(scenes);
    } else if (format == "chart") {
        printChart(scenes);
    } else if (format == "faster-peer") {
        if (const Result* peer = scenes.front().fasterPeer()) std::puts(peer->backend.c_str());
    } else {
        throw std::runtime_error("there is no format '" + format + "'");
    }
    return EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, bench::run); }
