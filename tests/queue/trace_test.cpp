#include "platform/trace.h"
#include "predict/simulation.h"
#include "support/medley.h"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numeric>

using namespace weft;
using namespace weft::test;
using namespace bench::predict;
using Json = nlohmann::json;

namespace {

struct TemporaryFile {
    ~TemporaryFile() { std::filesystem::remove(path); }
    [[nodiscard]] Json parse() const { return Json::parse(std::ifstream(path)); }

    static inline int count = 0;
    std::string path = std::filesystem::temp_directory_path() /
                       ("weft trace é " + std::to_string(getpid()) + '-' + std::to_string(++count));
};

size_t countOf(const Json& trace, const std::string& name) {
    return std::ranges::count(trace, name, [](const Json& event) { return event.value("name", ""); });
}

Json event(const char* category, double start, double duration, uint64_t job, uint64_t after = 0) {
    return {{"cat", category}, {"name", category}, {"tid", 1},
            {"ts", start},     {"dur", duration},  {"args", {{"job", job}, {"rank", job}, {"after", after}}}};
}

} // namespace

TEST_CASE("a process that exits with work in flight ends at once, and leaves a whole trace") {
    const TemporaryFile file;
    // This comes first, since a child would not inherit the workers.
    const pid_t child = fork();
    if (child == 0) {
        static Rig& rig = *new Rig({.threads = 4, .traceFile = file.path});
        Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 1024, .height = 1024}).get());
        Rig::fill(*rig, {});
        rig.queue().wait(rig->flush());
        rig->draw({.count = 4, .instanceCount = 100'000});
        rig->flush();
        std::exit(7);
    }
    int status = 0;
    waitpid(child, &status, 0);
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 7));
    CHECK(countOf(file.parse(), "tile") >= 256);
}

TEST_CASE("the program's markers stay text, whatever they hold") {
    const TemporaryFile file;
    const std::string hostile = "\"},{\"ph\":\\ \n</script> é";
    trace::mark("too early");
    {
        const trace::Session session(file.path);
        CHECK(file.parse().size() == 1);
        trace::beginEvent(hostile);
        trace::mark("bad \xff");
        trace::mark(std::string(100'000, 'x'));
        trace::endEvent();
        for (int i = 0; i < 40'000; ++i) trace::mark("many");
        CHECK(countOf(file.parse(), "many") > 0);
    }
    CHECK(!trace::enabled());
    const Json trace = file.parse();
    CHECK(countOf(trace, "too early") == 0);
    CHECK(countOf(trace, hostile) == 1);
    CHECK(countOf(trace, "bad \uFFFD") == 1);
    CHECK(countOf(trace, std::string(256, 'x')) == 1);
    CHECK(countOf(trace, "many") == 40'000);
}

TEST_CASE("a trace that cannot be written is off") {
    const TemporaryFile missing;
    const trace::Session session(missing.path + "/trace.json");
    CHECK(!trace::enabled());
}

TEST_CASE("a trace of every kind of work can be scheduled again") {
    const TemporaryFile file;
    {
        Rig rig({.threads = GENERATE(1U, 4U), .traceFile = file.path});
        const Medley medley(520);
        for (uint32_t frame = 0; frame < 3; ++frame) {
            for (uint32_t move = 0; move < Medley::kMoves; ++move) medley.play(*rig, move, frame * 100 + move);
            rig.queue().wait(rig->flush());
            rig->endFrame();
        }
    }
    const Json trace = file.parse();
    for (const char* name : {"replay", "compile", "geometry", "tile", "retire", "wait for the device"})
        CHECK(countOf(trace, name) > 0);
    std::ifstream stream(file.path);
    const Graph graph = readGraph(stream);
    REQUIRE(graph.checkpoints.size() == 3);
    const double alone = simulate(graph, {}, {0, 2}).time;
    const double critical = simulate(graph, Machine::ideal(), {0, 2}).time;
    CHECK(critical < alone);
    CHECK(simulate(graph, {.cores = 4}, {0, 2}).time >= std::max(critical, alone / 4) * 0.99);
}

TEST_CASE("a prediction counts the serial parts and the joins") {
    // The program works for 100, and then waits for 6 tasks of 100 and for one of 50 that follows them.
    Json trace{event("frame", 0, 0, 0),      event("post", 100, 0, 1),       event("post", 100, 0, 2),
               event("order", 100, 0, 2, 1), event("wait", 100.001, 700, 2), event("task", 710, 50, 2),
               event("frame", 800.001, 0, 0)};
    for (int i = 0; i < 6; ++i) trace.push_back(event("task", 105 + 100 * i, 100, 1));
    std::istringstream stream(trace.dump());
    const Graph graph = readGraph(stream);
    const auto on = [&](size_t cores) { return simulate(graph, {cores, 0, 0, 0, 0}, {0, 1}); };
    CHECK(on(1).time == Approx(750));
    CHECK(on(2).time == Approx(450));
    CHECK(on(4).time == Approx(350));
    CHECK(on(64).time == Approx(250));
    const Outcome four = on(4);
    CHECK(std::reduce(four.blame.begin(), four.blame.end()) == Approx(4 * 350 - 750));
    const Outcome ideal = simulate(graph, Machine::ideal(), {0, 1});
    CHECK(std::reduce(ideal.chain.begin(), ideal.chain.end()) == Approx(250));
}
