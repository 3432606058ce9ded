#include "predict/simulation.h"

#include <catch2/catch.hpp>

#include <sstream>

namespace bench::predict {
namespace {

/// One thread spends 100 us on each frame and then runs its 9 tasks of 100 us. Another shows the frames.
std::string traceOfPresenting(int frames) {
    std::ostringstream trace;
    const auto add = [&](int thread, const char* category, const char* name, int start, int length, int job) {
        trace << (trace.tellp() == 0 ? '[' : ',') << R"({"tid":)" << thread << R"(,"cat":")" << category
              << R"(","name":")" << name << R"(","ts":)" << start << R"(,"dur":)" << length << R"(,"args":{"job":)"
              << job << R"(,"rank":)" << job << "}}";
    };
    for (int frame = 1; frame <= frames; ++frame) {
        const int start = 1000 * frame;
        add(1, "frame", "frame", start, 0, 0);
        add(1, "post", "post", start + 50, 0, frame);
        for (int task = 1; task <= 9; ++task) add(1, "task", "tile", start + 100 * task - 25, 100, frame);
        add(2, "wait", "wait for the device", start + 980, 1, frame);
        add(2, "span", "present", start + 981, 1, 0);
    }
    return trace.str() + ']';
}

TEST_CASE("a program that presents cannot run ahead of its frames", "[predict]") {
    std::istringstream trace(traceOfPresenting(20));
    const Graph graph = readGraph(trace);
    CHECK(simulate(graph, {1, 0, 0, 0, 0}, {5, 15}).time == Approx(10 * 1000));
    CHECK(simulate(graph, Machine::ideal(), {5, 15}).time == Approx(10 * 100));
}

} // namespace
} // namespace bench::predict
