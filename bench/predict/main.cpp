// Predicts from a trace how a program would speed up on more cores. docs/tracing.md has the method.
//
//   weft_predict --trace FILE [--from SHARE] [--to SHARE] [--form details|row]
//
// The shares, from 0 to 1, pick the frames that count; by default the middle half. A row has the milliseconds of a
// frame on one core and of its critical path, and then the speed-ups.

#include "kit/options.h"
#include "simulation.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace bench::predict {
namespace {

constexpr std::array<size_t, 4> kCores{2, 8, 16, 64};

int run(kit::Options& options) {
    const std::string path = options.text("trace");
    const float from = options.number("from", 0.25F, 0, 1);
    const float to = options.number("to", 0.75F, 0, 1);
    const std::string form = options.text("form", "details");
    options.finish();
    if (form != "details" && form != "row") throw std::runtime_error("--form must be details or row");
    std::ifstream file(path);
    if (!file) throw std::runtime_error("--trace must name a file that can be read");

    const Graph graph = readGraph(file);
    const auto last = static_cast<float>(graph.checkpoints.size() - 1);
    const Window window{static_cast<size_t>(std::floor(from * last)), static_cast<size_t>(std::ceil(to * last))};
    if (window.first >= window.last) throw std::runtime_error("--from must be less than --to");
    const auto frames = static_cast<double>(window.last - window.first);
    const auto perFrame = [&](double microseconds) { return microseconds / frames / 1000; };

    const Outcome alone = simulate(graph, {}, window);
    const Outcome ideal = simulate(graph, Machine::ideal(), window);
    std::vector<Outcome> outcomes;
    outcomes.reserve(kCores.size());
    for (const size_t cores : kCores) outcomes.push_back(simulate(graph, {.cores = cores}, window));
    if (form == "row") {
        std::printf("%.2f %.2f", perFrame(alone.time), perFrame(ideal.time));
        for (const Outcome& outcome : outcomes) std::printf(" %.2f", alone.time / outcome.time);
        std::printf("\n");
        return EXIT_SUCCESS;
    }

    std::printf("Milliseconds a frame, over %.0f frames: %.2f as traced, %.2f on one core, %.2f of critical path\n\n",
                frames, perFrame(graph.checkpoints[window.last] - graph.checkpoints[window.first]),
                perFrame(alone.time), perFrame(ideal.time));
    std::printf("%-12s %8s %8s   cores left idle, of\n%30s", "", "work", "critical", "");
    for (const size_t cores : kCores) std::printf(" %7zu", cores);
    for (size_t name = 0; name < graph.names.size(); ++name) {
        std::printf("\n%-12s %8.3f %8.3f", graph.names[name].c_str(), perFrame(alone.work[name]),
                    perFrame(ideal.chain[name]));
        for (const Outcome& outcome : outcomes) std::printf(" %7.2f", outcome.blame[name] / outcome.time);
    }
    std::printf("\n%-30s", "predicted speed-up");
    for (const Outcome& outcome : outcomes) std::printf(" %7.2f", alone.time / outcome.time);
    std::printf("\n");
    return EXIT_SUCCESS;
}

} // namespace
} // namespace bench::predict

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, bench::predict::run); }
