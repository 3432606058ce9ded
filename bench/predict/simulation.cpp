#include "simulation.h"

#include <algorithm>
#include <queue>
#include <set>
#include <stdexcept>
#include <tuple>

namespace bench::predict {
namespace {

using Kind = Graph::Action::Kind;
constexpr size_t kNone = SIZE_MAX;

class Simulation {
public:
    Simulation(const Graph& graph, const Machine& machine)
        : graph_(graph), machine_(machine), strands_(graph.strands.size()), jobs_(graph.jobs.size()),
          checkpoints_(graph.checkpoints.size(), {-1, kNone}) {
        for (size_t job = 1; job < jobs_.size(); ++job) {
            jobs_[job].conditions = graph.jobs[job].conditions + 1;
            jobs_[job].unfinished = graph.jobs[job].tasks.size();
        }
        for (size_t job = 1; job < jobs_.size(); ++job) satisfy(job);
        for (size_t strand = 0; strand < strands_.size(); ++strand) {
            if (graph.strands[strand].job == 0) readyPrograms_.push_back(strand);
        }
        for (assignCores(); !ends_.empty(); assignCores()) {
            const auto [time, piece] = ends_.top();
            ends_.pop();
            now_ = time;
            cause_ = piece;
            proceed(pieces_[piece].core, 0);
        }
    }

    [[nodiscard]] Outcome outcome(Window window) const {
        const double start = checkpoints_.at(window.first).first;
        const auto [end, lastPiece] = checkpoints_.at(window.last);
        if (start < 0 || end <= start) throw std::runtime_error("the trace lacks events that others depend on");
        const std::vector<double> zeros(graph_.names.size());
        Outcome result{end - start, zeros, zeros, zeros};
        const auto within = [&, end = end](double time) { return std::clamp(time, start, end); };
        for (size_t i = lastPiece; i != kNone; i = pieces_[i].cause)
            result.chain[pieces_[i].name] += within(pieces_[i].end) - within(pieces_[i].start);

        std::vector<std::tuple<double, int, size_t>> edges;
        for (const Piece& piece : pieces_) {
            edges.emplace_back(within(piece.start), 1, piece.name);
            edges.emplace_back(within(piece.end), -1, piece.name);
        }
        std::ranges::sort(edges);
        std::vector<double> running = zeros;
        double busy = 0;
        double previous = start;
        for (const auto& [time, change, name] : edges) {
            for (size_t i = 0; i < running.size() && busy > 0; ++i) {
                result.work[i] += running[i] * (time - previous);
                result.blame[i] += running[i] / busy * (static_cast<double>(machine_.cores) - busy) * (time - previous);
            }
            previous = time;
            running[name] += change;
            busy += change;
        }
        return result;
    }

private:
    /// A stretch of work on one core.
    struct Piece {
        size_t name;
        size_t core;
        double start;
        double end;
        size_t cause;
    };
    struct Strand {
        size_t next = 0;    ///< Action.
        size_t awaited = 0; ///< A job.
        bool waitsForLoop = false;
        size_t cause = kNone;
    };
    struct Job {
        uint32_t conditions = 0;
        size_t started = 0;
        size_t unfinished = 0;
        bool done = false;
        size_t cause = kNone;
        std::vector<size_t> waiters;
    };
    struct Core {
        std::vector<size_t> stack; ///< Of strands. All but the last are waiting.
        double idleSince = 0;
    };

    void satisfy(size_t job) {
        if (--jobs_[job].conditions != 0) return;
        jobs_[job].cause = cause_;
        if (jobs_[job].unfinished == 0) return finish(job);
        ready_.emplace(graph_.jobs[job].rank, job);
    }

    void finish(size_t job) {
        jobs_[job].done = true;
        for (const size_t strand : jobs_[job].waiters) {
            strands_[strand].cause = cause_;
            if (graph_.strands[strand].job == 0) readyPrograms_.push_back(strand);
        }
        for (const size_t follower : graph_.jobs[job].followers) satisfy(follower);
    }

    /// Runs the core's strand up to its next work, wait or end.
    void proceed(size_t index, double delay) {
        Core& core = cores_[index];
        const Graph::Strand& strand = graph_.strands[core.stack.back()];
        Strand& state = strands_[core.stack.back()];
        while (state.next < strand.actions.size()) {
            const auto [kind, subject, duration] = strand.actions[state.next++];
            if (kind == Kind::Work) {
                ends_.emplace(now_ + delay + duration, pieces_.size());
                pieces_.push_back({strand.name, index, now_ + delay, now_ + delay + duration, cause_});
                return;
            }
            if (kind == Kind::Post) {
                satisfy(subject);
            } else if (kind == Kind::Checkpoint) {
                checkpoints_[subject] = {now_, cause_};
            } else if (!jobs_[subject].done) {
                jobs_[subject].waiters.push_back(core.stack.back());
                state.awaited = subject;
                state.waitsForLoop = kind == Kind::WaitForLoop;
                if (strand.job == 0) core.stack.pop_back();
                return free(index);
            }
        }
        core.stack.pop_back();
        free(index);
        if (strand.job != 0 && --jobs_[strand.job].unfinished == 0) finish(strand.job);
    }

    void free(size_t core) {
        cores_[core].idleSince = now_;
        (cores_[core].stack.empty() ? idle_ : hosts_).push_back(core);
    }

    /// Finds what the core should do next, and leaves it on top of its stack.
    bool findWork(Core& core) {
        const Strand* waiting = core.stack.empty() ? nullptr : &strands_[core.stack.back()];
        if (waiting && jobs_[waiting->awaited].done) return true;
        auto entry = ready_.begin();
        if (waiting && waiting->waitsForLoop) {
            entry = ready_.find({graph_.jobs[waiting->awaited].rank, waiting->awaited});
        } else if (!readyPrograms_.empty()) {
            core.stack.push_back(readyPrograms_.back());
            readyPrograms_.pop_back();
            return true;
        }
        if (entry == ready_.end()) return false;
        Job& job = jobs_[entry->second];
        const std::vector<size_t>& tasks = graph_.jobs[entry->second].tasks;
        core.stack.push_back(tasks[job.started++]);
        strands_[core.stack.back()].cause = job.cause;
        if (job.started == tasks.size()) ready_.erase(entry);
        return true;
    }

    void assignCores() {
        while (true) {
            if (idle_.empty() && cores_.size() < machine_.cores) {
                idle_.push_back(cores_.size());
                cores_.emplace_back();
            }
            size_t index = kNone;
            if (const auto host = std::ranges::find_if(hosts_, [&](size_t core) { return findWork(cores_[core]); });
                host != hosts_.end()) {
                index = *host;
                hosts_.erase(host);
            } else if (!idle_.empty() && findWork(cores_[idle_.back()])) {
                index = idle_.back();
                idle_.pop_back();
            } else {
                return;
            }
            const double idle = now_ - cores_[index].idleSince;
            cause_ = strands_[cores_[index].stack.back()].cause;
            proceed(index, machine_.taskCost + (idle == 0                     ? 0
                                                : idle > machine_.timeToSleep ? machine_.wakeUp
                                                                              : machine_.handOver));
        }
    }

    const Graph& graph_;
    Machine machine_;
    std::vector<Strand> strands_;
    std::vector<Job> jobs_;
    std::vector<Core> cores_;
    std::vector<size_t> idle_;                    ///< Cores with nothing to do; the latest last.
    std::vector<size_t> hosts_;                   ///< Those on which a strand waits, and nothing runs.
    std::set<std::pair<uint64_t, size_t>> ready_; ///< Ranks and jobs.
    std::vector<size_t> readyPrograms_;
    std::vector<Piece> pieces_;
    std::priority_queue<std::pair<double, size_t>, std::vector<std::pair<double, size_t>>, std::greater<>> ends_;
    double now_ = 0;
    size_t cause_ = kNone; ///< The piece that led to what is happening now.
    std::vector<std::pair<double, size_t>> checkpoints_;
};

} // namespace

Outcome simulate(const Graph& graph, const Machine& machine, Window window) {
    return Simulation(graph, machine).outcome(window);
}

} // namespace bench::predict
