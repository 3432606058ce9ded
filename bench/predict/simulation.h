#pragma once

#include "graph.h"

namespace bench::predict {

/// Times are in microseconds.
struct Machine {
    size_t cores = 1;
    double taskCost = 0.3;    ///< To take a task.
    double handOver = 2;      ///< Until an idle core starts.
    double wakeUp = 50;       ///< The same, once it is asleep.
    double timeToSleep = 100; ///< Of being idle.

    /// With a core for every task and no costs, so that its time is the critical path.
    static Machine ideal() { return {SIZE_MAX, 0, 0, 0, 0}; }
};

/// The part of a trace between two of its checkpoints.
struct Window {
    size_t first = 0;
    size_t last = 0;
};

/// Each list is by the graph's names.
struct Outcome {
    double time = 0;
    std::vector<double> work;
    /// The time of the idle cores, shared among what the others were doing meanwhile.
    std::vector<double> blame;
    /// Of the chain of work in which each piece set off the next. On the ideal machine it is the critical path.
    std::vector<double> chain;
};

/// Schedules the graph as Weft's workers would: by rank, and never interrupting a task. Replay keeps its core while it
/// waits, runs other tasks there, and goes on only between them. The program's thread needs a core like any task.
Outcome simulate(const Graph& graph, const Machine& machine, Window window);

} // namespace bench::predict
