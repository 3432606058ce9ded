#include "graph.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace bench::predict {
namespace {

using Json = nlohmann::json;
using Kind = Graph::Action::Kind;

struct Event {
    std::string category;
    std::string name;
    double start = 0;
    double end = 0;
    size_t job = 0;
};

class Reader {
public:
    Graph read(std::istream& trace) {
        // Each event is dropped once it is taken, since a trace may be large.
        const Json rest = Json::parse(trace, [this](int depth, Json::parse_event_t what, const Json& json) {
            if (depth != 1 || what != Json::parse_event_t::object_end) return true;
            take(json);
            return false;
        });
        for (const uint32_t presenter : presenters_) {
            for (const Event& event : threads_.at(presenter))
                if (event.category == "wait" && event.job) framesAwaited_[event.start] = event.job;
        }
        for (auto& [thread, events] : threads_) follow(events);
        if (graph_.checkpoints.size() < 2) throw std::runtime_error("the trace has under two frames or waits");
        return std::move(graph_);
    }

private:
    size_t jobOf(uint64_t id) {
        if (id == 0) return 0;
        const auto [entry, isNew] = jobs_.try_emplace(id, graph_.jobs.size());
        if (isNew) graph_.jobs.emplace_back();
        return entry->second;
    }

    void take(const Json& json) {
        const std::string category = json.value("cat", "");
        const Json arguments = json.value("args", Json::object());
        const size_t job = jobOf(arguments.value("job", uint64_t{0}));
        if (category == "order") {
            const size_t earlier = jobOf(arguments.at("after"));
            graph_.jobs[earlier].followers.push_back(job);
            ++graph_.jobs[job].conditions;
        }
        if (category == "post") graph_.jobs[job].rank = arguments.at("rank");
        if (category == "span" && json.at("name") == "present" && threads_.contains(json.at("tid")))
            presenters_.insert(json.at("tid").get<uint32_t>());
        if (category != "post" && category != "task" && category != "wait" && category != "frame") return;
        hasFrames_ = hasFrames_ || category == "frame";
        const double start = json.at("ts");
        threads_[json.at("tid")].push_back({category, json.at("name"), start, start + json.value("dur", 0.0), job});
    }

    size_t addStrand(const std::string& name, size_t job) {
        const auto index = static_cast<size_t>(std::ranges::find(graph_.names, name) - graph_.names.begin());
        if (index == graph_.names.size()) graph_.names.push_back(name);
        graph_.strands.push_back({index, job, {}});
        return graph_.strands.size() - 1;
    }

    /// Shares a thread's time out among the tasks that it ran, which nest wherever one helped while it waited.
    void follow(std::vector<Event>& events) {
        std::ranges::stable_sort(events, {}, [](const Event& event) { return std::pair(event.start, -event.end); });
        struct Scope {
            size_t strand;
            double end;
            bool works;
        };
        const size_t program = addStrand("program", 0);
        std::vector<Scope> scopes{{program, std::numeric_limits<double>::infinity(), true}};
        std::vector<double> checkpoints;
        double now = events.front().start;
        const auto add = [&](const Graph::Action& action) {
            graph_.strands[scopes.back().strand].actions.push_back(action);
        };
        const auto advance = [&](double time) {
            if (scopes.back().works && time > now) add({Kind::Work, 0, time - now});
            now = std::max(now, time);
        };
        const auto closeUpTo = [&](double time) {
            // The margin is for rounding: the trace has whole nanoseconds.
            for (; scopes.size() > 1 && scopes.back().end <= time + 1e-4; scopes.pop_back()) advance(scopes.back().end);
        };
        const auto addCheckpoint = [&](double time) {
            add({Kind::Checkpoint, graph_.checkpoints.size() + checkpoints.size()});
            checkpoints.push_back(time);
        };

        bool submits = false;
        for (const Event& event : events) {
            closeUpTo(event.start);
            advance(event.start);
            const bool inProgram = scopes.size() == 1;
            if (event.category == "post") {
                add({Kind::Post, event.job});
                ++graph_.jobs[event.job].conditions;
                submits = submits || inProgram;
            } else if (event.category == "frame") {
                // Present's own wait is not in the trace, and without one the program would never wait for its frames.
                const auto latest = std::make_reverse_iterator(framesAwaited_.lower_bound(event.start));
                const auto older = std::ranges::next(latest, 1, framesAwaited_.rend());
                if (older != framesAwaited_.rend()) add({Kind::Wait, older->second});
                addCheckpoint(event.start);
            } else if (event.category == "task" && event.job) {
                scopes.push_back({addStrand(event.name, event.job), event.end, true});
                graph_.jobs[event.job].tasks.push_back(scopes.back().strand);
            } else {
                if (event.job) add({event.name == "wait for a loop" ? Kind::WaitForLoop : Kind::Wait, event.job});
                if (event.job && inProgram && !hasFrames_) addCheckpoint(event.end);
                scopes.push_back({scopes.back().strand, event.end, false});
            }
        }
        closeUpTo(std::numeric_limits<double>::max());
        // Between its tasks, a thread that submits nothing was idle, for all that we know.
        if (submits)
            graph_.checkpoints.insert(graph_.checkpoints.end(), checkpoints.begin(), checkpoints.end());
        else
            graph_.strands[program].actions.clear();
    }

    Graph graph_;
    std::map<uint64_t, size_t> jobs_;
    std::map<uint32_t, std::vector<Event>> threads_;
    std::set<uint32_t> presenters_;          ///< The threads that show frames.
    std::map<double, size_t> framesAwaited_; ///< When one of them began to wait for a frame, and that frame's job.
    bool hasFrames_ = false;
};

} // namespace

Graph readGraph(std::istream& trace) { return Reader().read(trace); }

} // namespace bench::predict
