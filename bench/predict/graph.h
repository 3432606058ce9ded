#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace bench::predict {

/// What a trace says was done, without when. Times are in microseconds, and all else is an index.
struct Graph {
    struct Action {
        enum class Kind : uint8_t { Work, Post, Wait, WaitForLoop, Checkpoint };
        Kind kind = Kind::Work;
        size_t subject = 0; ///< A job, or a checkpoint.
        double duration = 0;
    };
    /// What one thread has to do in order: a task, or all of a thread of the program.
    struct Strand {
        size_t name = 0;
        size_t job = 0; ///< 0 for the program.
        std::vector<Action> actions;
    };
    struct Job {
        uint64_t rank = 0;
        uint32_t conditions = 0; ///< How many posts and earlier jobs it needs.
        std::vector<size_t> followers;
        std::vector<size_t> tasks;
    };

    std::vector<std::string> names;
    std::vector<Strand> strands;
    std::vector<Job> jobs{1};
    /// When, in the trace, the program ended each frame or, if it presents none, each wait for the device.
    std::vector<double> checkpoints;
};

/// Throws if the text is not a trace of Weft's.
Graph readGraph(std::istream& trace);

} // namespace bench::predict
