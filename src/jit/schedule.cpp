#include "jit/ir.h"

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

namespace weft::jit {
namespace {

// Time is counted in operations. These figures did best on the benchmark's kernels, and none is delicate.
constexpr int kPerCycle = 3;
constexpr int kHiddenDelay = 48; ///< What the CPU hides by itself.
constexpr int kRecent = 48;      ///< A value that is used again this soon stays in its register.
constexpr int kDividerSlack = 12;
constexpr int kCandidates = 16;
// Penalties, where 1 is a step away from the order in which the code was written.
constexpr int kStallPenalty = 16;
constexpr int kRegisterPenalty = 10;
constexpr int kMostUrgency = 48;

/// How much time it takes from the operations around it.
int costOf(const Node& node, uint32_t lanes) {
    if (node.op == Op::Gather) return static_cast<int>(lanes) * 2;
    return node.op == Op::GatherPairs ? static_cast<int>(lanes) : 1;
}

/// How long it keeps the one divider busy. A run of these would fill the CPU's queue, and leave its other units idle.
int dividerTimeOf(const Node& node) { return node.op == Op::FSqrt ? 12 : node.op == Op::FDiv ? 8 : 0; }

/// Orders the nodes of each stretch of code, from its end backwards, so that long chains of latency have other work
/// beside them, and values are otherwise made just before they are needed. A CPU looks only some dozens of operations
/// ahead for that itself.
class Scheduler {
public:
    explicit Scheduler(Function& function)
        : function_(function), schedule_(function.schedule), unitOf_(function.nodes.size(), kNone),
          usedAt_(function.nodes.size(), -kRecent - 1) {}

    void run() {
        size_t position = 0;
        region(position);
    }

private:
    static constexpr uint32_t kNone = ~0U;

    /// A node, or a whole construct.
    struct Unit {
        uint32_t first = 0; ///< Positions in the schedule.
        uint32_t end = 0;
        int cost = 0;
        int latency = 0;
        int dividerTime = 0;
        int depth = 0;    ///< The longest chain that leads to it.
        int wantedAt = 0; ///< The earliest time, counted from the end, at which it delays nothing.
        uint32_t firstEdge = 0;
        uint32_t endEdge = 0;
        uint32_t waitingFor = 0; ///< Later units that depend on it and have no place yet.
        Id id = 0;
        std::array<Id, 3> operands{}; ///< Those that take a vector register.
        bool placed = false;
    };
    struct Edge {
        uint32_t from;
        int latency;
    };
    struct Accesses {
        uint32_t lastStore = kNone;
        std::vector<uint32_t> loadsSince;
    };

    [[nodiscard]] const Node& at(size_t position) const { return function_.nodes[schedule_[position]]; }

    /// Schedules up to the end of the enclosing construct. Returns whether something in it leaves an enclosing loop.
    bool region(size_t& position) {
        std::vector<Unit> units;
        bool exits = false;
        while (position < schedule_.size()) {
            const Op op = at(position).op;
            if (op == Op::Else || op == Op::EndIf || op == Op::EndLoop) break;
            const auto first = static_cast<uint32_t>(position++);
            bool isBarrier = op == Op::ExitIf || op == Op::Yield;
            if (op == Op::If || op == Op::Loop) {
                do isBarrier |= region(position) && op == Op::If;
                while (at(position++).op == Op::Else);
            }
            exits |= isBarrier;
            if (isBarrier)
                order(std::exchange(units, {}));
            else
                units.push_back({first, static_cast<uint32_t>(position)});
        }
        order(std::move(units));
        return exits;
    }

    void link(std::vector<Unit>& units) {
        edges_.clear();
        std::unordered_map<uint32_t, Accesses> memory;
        for (uint32_t index = 0; index < units.size(); ++index) {
            Unit& unit = units[index];
            unit.firstEdge = static_cast<uint32_t>(edges_.size());
            const auto after = [&](uint32_t from, bool needsValue) {
                if (from == kNone || from == index) return;
                edges_.push_back({from, needsValue ? units[from].latency : 0});
                ++units[from].waitingFor;
                unit.depth = std::max(unit.depth, units[from].depth + units[from].cost + edges_.back().latency);
            };
            for (uint32_t position = unit.first; position < unit.end; ++position) {
                const Node& node = at(position);
                unit.cost += costOf(node, function_.lanes);
                forEachUse(function_, schedule_[position], [&](Id used) { after(unitOf_[used], true); });
                if (node.op < Op::Load || node.invariant || (node.op >= Op::If && node.op != Op::Yield)) continue;
                // Each part of each variable is apart from all other memory.
                Accesses& accesses = memory[variableOf(function_, node)];
                after(accesses.lastStore, !hasEffect(node.op));
                if (!hasEffect(node.op)) {
                    accesses.loadsSince.push_back(index);
                    continue;
                }
                for (const uint32_t load : std::exchange(accesses.loadsSince, {})) after(load, false);
                accesses.lastStore = index;
            }
            unit.endEdge = static_cast<uint32_t>(edges_.size());
            unit.latency = latencyOf(at(unit.first)) * kPerCycle - 1;
            unit.dividerTime = dividerTimeOf(at(unit.first));
            unit.id = schedule_[unit.first];
            std::copy_n(at(unit.first).arguments.begin(), unit.operands.size(), unit.operands.begin());
            for (Id& operand : unit.operands) {
                if (function_.nodes[operand].op <= Op::DataAddress || function_.nodes[operand].type > Type::Mask)
                    operand = 0;
            }
            unitOf_[unit.id] = index;
        }
        for (const Unit& unit : units) unitOf_[unit.id] = kNone;
    }

    /// How many more registers are busy before the unit than after it.
    [[nodiscard]] int pressureOf(const Unit& unit) const {
        const int recent = clock_ - kRecent;
        int change = usedAt_[unit.id] >= recent ? -1 : 0;
        for (const Id operand : unit.operands) change += (operand != 0) & (usedAt_[operand] < recent);
        return change;
    }

    /// Chooses among the units that were written last, and the one at the end of the longest chain.
    [[nodiscard]] uint32_t choose(const std::vector<Unit>& units, const std::vector<uint32_t>& ready, uint32_t deepest,
                                  int now, int remaining) const {
        const auto urgency = [&](uint32_t index) {
            return std::clamp(units[index].depth - remaining, 0, kMostUrgency);
        };
        const auto stallOf = [&](uint32_t index) {
            const int queued = units[index].dividerTime ? dividerFreeAt_ - now - kDividerSlack : 0;
            return std::max({units[index].wantedAt - now - kHiddenDelay, queued, 0}) * kStallPenalty;
        };
        const auto penalty = [&](uint32_t index) {
            return stallOf(index) + pressureOf(units[index]) * kRegisterPenalty - urgency(index);
        };
        uint32_t best = deepest;
        int least = penalty(deepest) + kCandidates;
        const int bound = -kRegisterPenalty - urgency(deepest);
        for (int age = 0; age < std::min<int>(kCandidates, std::ssize(ready)) && bound + age < least; ++age) {
            const uint32_t index = ready.rbegin()[age];
            if (bound + age + stallOf(index) >= least) continue;
            if (const int found = penalty(index) + age; found < least) std::tie(best, least) = std::pair(index, found);
        }
        return best;
    }

    void order(std::vector<Unit> units) {
        if (units.size() < 3) return;
        link(units);
        dividerFreeAt_ = 0;
        std::vector<uint32_t> ready;
        std::priority_queue<std::pair<int, uint32_t>> deepest;
        const auto release = [&](uint32_t index) {
            ready.insert(std::ranges::upper_bound(ready, index), index);
            deepest.emplace(units[index].depth, index);
        };
        int remaining = 0;
        for (uint32_t index = 0; index < units.size(); ++index) {
            remaining += units[index].cost;
            if (units[index].waitingFor == 0) release(index);
        }

        std::vector<Id> reversed;
        reversed.reserve(units.back().end - units.front().first);
        for (int now = 0; !ready.empty();) {
            while (units[deepest.top().second].placed) deepest.pop();
            const uint32_t best = choose(units, ready, deepest.top().second, now, remaining);
            ready.erase(std::ranges::lower_bound(ready, best));

            Unit& unit = units[best];
            unit.placed = true;
            const int started = std::max(now, unit.wantedAt) + unit.cost;
            now = std::max(now, unit.wantedAt - kHiddenDelay) + unit.cost;
            if (unit.dividerTime)
                dividerFreeAt_ = std::clamp(dividerFreeAt_, now, now + kDividerSlack) + unit.dividerTime;
            remaining -= unit.cost;
            clock_ += static_cast<int>(unit.end - unit.first);
            for (const Id argument : at(unit.first).arguments) usedAt_[argument] = clock_;
            for (uint32_t position = unit.end; position-- > unit.first;) reversed.push_back(schedule_[position]);
            for (uint32_t i = unit.firstEdge; i < unit.endEdge; ++i) {
                Unit& source = units[edges_[i].from];
                source.wantedAt = std::max(source.wantedAt, started + edges_[i].latency);
                if (--source.waitingFor == 0) release(edges_[i].from);
            }
        }
        std::ranges::reverse_copy(reversed, schedule_.begin() + units.front().first);
    }

    Function& function_;
    std::vector<Id>& schedule_;
    std::vector<uint32_t> unitOf_;
    std::vector<int> usedAt_;
    std::vector<Edge> edges_;
    int clock_ = 0;
    int dividerFreeAt_ = 0;
};

} // namespace

int latencyOf(const Node& node) {
    switch (node.op) {
    case Op::FDiv:
    case Op::DDiv: return 12;
    case Op::FSqrt: return 16;
    case Op::Gather:
    case Op::GatherPairs: return 22;
    case Op::Lane:
    case Op::HalfToFloat:
    case Op::SplitHalves:
    case Op::WidenHalves:
    case Op::FloatToHalf:
    case Op::Load:
    case Op::LoadSplat: return 7;
    case Op::LoadQuad:
    case Op::LoadTwoQuads: return node.arguments[2] ? 2 : 7;
    case Op::Splat:
    case Op::MaskBits:
    case Op::Compress: return 5;
    case Op::FMin:
    case Op::FMax: return 1;
    case Op::MulAdd:
    case Op::MulSub:
    case Op::NegatedMulAdd: return 4;
    case Op::PickQuads:
    case Op::Mul:
    case Op::Mul16:
    case Op::MulHigh16: return 3;
    default: return (node.op >= Op::FAdd && node.op <= Op::ToFloat) || isOnDoubles(node.op) ? 3 : 1;
    }
}

void reorder(Function& function) { Scheduler(function).run(); }

} // namespace weft::jit
