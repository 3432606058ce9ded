#include "jit/ir.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace weft::jit {
namespace {

/// A stage ends where the fewest values are alive, once its longest chain is between these many cycles.
constexpr int kShortestChain = 56;
constexpr int kLongestChain = 96;
constexpr uint32_t kBatch = 8;

class Splitter {
public:
    Splitter(Function& function, size_t start) : function_(function), start_(start), facts_(function.nodes.size()) {
        findBody();
    }

    void run() {
        if (chooseCuts()) rewrite();
    }

private:
    static constexpr uint32_t kOutside = ~0U;
    struct Facts {
        uint32_t defined = kOutside; ///< Positions in the body.
        uint32_t lastUse = 0;
        int depth = 0;
        uint32_t slot = 0;
        Id local = 0; ///< What stands for it in the stage being written.
    };

    [[nodiscard]] const Node& nodeAt(size_t position) const { return function_.nodes[body_[position]]; }
    [[nodiscard]] bool hasValue(size_t position) const { return facts_[body_[position]].lastUse > position; }

    /// The body leaves out the loop's own nodes: its start, and the load, test and jump that end it.
    void findBody() {
        const std::vector<Id>& schedule = function_.schedule;
        size_t end = start_;
        for (int depth = 1; depth > 0;) {
            const Op op = function_.nodes[schedule[++end]].op;
            depth += (op == Op::Loop) - (op == Op::EndLoop);
        }
        body_.assign(schedule.begin() + start_ + 1, schedule.begin() + end - 2);
        goesOn_ = function_.nodes[schedule[end - 2]];
        exit_ = function_.nodes[schedule[end - 1]];
        for (uint32_t position = 0; position < body_.size(); ++position) {
            facts_[body_[position]].defined = position;
            forEachUse(function_, body_[position], [&](Id used) { facts_[used].lastUse = position; });
        }
    }

    /// A local, or 0 for all other memory.
    [[nodiscard]] Id memoryOf(const Node& access) const {
        Id base = access.arguments[0];
        while (function_.nodes[base].op == Op::Advance) base = function_.nodes[base].arguments[0];
        return function_.nodes[base].op == Op::LocalAddress ? base : 0;
    }

    /// For each position, how many values a cut before it would have to pass on, or -1 if there can be none.
    [[nodiscard]] std::vector<int> costsOfCuts() const {
        std::vector<int> alive(body_.size() + 1);
        std::vector<int> bonds(body_.size() + 1);
        // All accesses to one memory stay in one stage, so that they keep their order between iterations.
        std::unordered_map<Id, uint32_t> lastAccess{{goesOn_.arguments[0], 0}};
        for (uint32_t position = 0; position < body_.size(); ++position) {
            const Node& node = nodeAt(position);
            if (hasValue(position)) {
                ++alive[position + 1];
                --alive[facts_[body_[position]].lastUse + 1];
            }
            bonds[position + 1] +=
                (node.op == Op::If || node.op == Op::Loop) - (node.op == Op::EndIf || node.op == Op::EndLoop);
            if (node.op < Op::Load || node.op >= Op::If || node.invariant) continue;
            uint32_t& last = lastAccess.try_emplace(memoryOf(node), position).first->second;
            ++bonds[std::exchange(last, position) + 1];
            --bonds[position + 1];
        }
        std::partial_sum(alive.begin(), alive.end(), alive.begin());
        std::partial_sum(bonds.begin(), bonds.end(), bonds.begin());
        for (size_t i = 0; i < alive.size(); ++i) alive[i] = bonds[i] ? -1 : alive[i];
        return alive;
    }

    bool chooseCuts() {
        const std::vector<int> costs = costsOfCuts();
        cuts_ = {0};
        uint32_t best = 0;
        int longest = 0;
        int lastStore = 0;
        for (uint32_t position = 0; position < body_.size(); ++position) {
            if (longest >= kShortestChain && costs[position] >= 0 && (!best || costs[position] <= costs[best]))
                best = position;
            if (longest >= kLongestChain && best) {
                cuts_.push_back(position = std::exchange(best, 0));
                longest = lastStore = 0;
            }
            const Node& node = nodeAt(position);
            int depth = node.op == Op::Load && !node.invariant && memoryOf(node) ? lastStore : 0;
            forEachUse(function_, body_[position], [&](Id used) {
                if (facts_[used].defined != kOutside && facts_[used].defined >= cuts_.back())
                    depth = std::max(depth, facts_[used].depth);
            });
            facts_[body_[position]].depth = depth += latencyOf(node);
            if (node.op == Op::Store) lastStore = std::max(lastStore, depth);
            longest = std::max(longest, depth);
        }
        cuts_.push_back(static_cast<uint32_t>(body_.size()));
        return cuts_.size() > 2;
    }

    /// Lays out the record that each iteration has, and returns its size.
    uint32_t assignSlots() {
        std::array<std::vector<Id>, 2> holders; // Of scalars, and of vectors.
        for (size_t stage = 0; stage + 1 < cuts_.size(); ++stage) {
            for (uint32_t position = cuts_[stage]; position < cuts_[stage + 1]; ++position) {
                Facts& facts = facts_[body_[position]];
                if (facts.lastUse < cuts_[stage + 1]) continue;
                std::vector<Id>& slots = holders[nodeAt(position).type <= Type::Mask];
                auto slot = std::ranges::find_if(slots, [&](Id id) { return facts_[id].lastUse < cuts_[stage]; });
                if (slot == slots.end()) slot = slots.insert(slot, 0);
                *slot = body_[position];
                facts.slot = static_cast<uint32_t>(slot - slots.begin());
            }
        }
        const uint32_t vectorBytes = function_.lanes * 4;
        const auto scalarsStart = static_cast<uint32_t>(holders[1].size()) * vectorBytes;
        for (const Id id : body_) {
            uint32_t& slot = facts_[id].slot;
            slot = function_.nodes[id].type <= Type::Mask ? slot * vectorBytes : scalarsStart + slot * 8;
        }
        return (scalarsStart + static_cast<uint32_t>(holders[0].size()) * 8 + 63) / 64 * 64;
    }

    Id add(const Node& node) {
        function_.nodes.push_back(node);
        const auto id = static_cast<Id>(function_.nodes.size() - 1);
        if (!isLazy(node)) rewritten_.push_back(id);
        return id;
    }
    Id constant(uint32_t value) {
        return add({.op = Op::Constant, .type = Type::Scalar, .immediate = static_cast<int32_t>(value)});
    }
    Id local(uint32_t bytes) {
        const uint32_t offset = (function_.localEnd + 63) / 64 * 64;
        function_.localEnd = offset + bytes;
        return add({.op = Op::LocalAddress, .type = Type::Pointer, .immediate = static_cast<int32_t>(offset)});
    }
    Id variable() {
        const Id address = local(4);
        function_.variables.push_back(function_.nodes[address].immediate);
        return address;
    }
    Id load(Id address) { return add({.op = Op::Load, .type = Type::Scalar, .arguments = {address}}); }
    void store(Id address, Id value) { add({.op = Op::Store, .arguments = {address, 0, value}}); }
    void exitIfEqual(Id a, Id b) {
        add({.op = Op::ExitIf, .detail = static_cast<uint8_t>(Test::Equal), .arguments = {a, b}});
    }
    void exitIfLast() {
        Node exit = exit_;
        exit.arguments[0] = add(goesOn_);
        add(exit);
    }

    /// No slot is both read and written in one stage, so the load may be moved.
    Id loadSlot(Type type, uint32_t offset) {
        return add({.op = Op::Load,
                    .type = type,
                    .invariant = true,
                    .immediate = static_cast<int32_t>(offset),
                    .arguments = {records_, record_}});
    }
    [[nodiscard]] bool isFromEarlierStage(Id id) const { return id && facts_[id].defined < stageStart_; }

    /// The value of a node in the stage being written.
    Id localized(Id id) {
        if (!id) return 0;
        if (facts_[id].local) return facts_[id].local;
        Node node = function_.nodes[id];
        if (isFromEarlierStage(id)) {
            facts_[id].local = loadSlot(node.type, facts_[id].slot);
        } else if (isLazy(node) &&
                   std::ranges::any_of(node.arguments, [&](Id part) { return isFromEarlierStage(part); })) {
            for (Id& part : node.arguments) part = localized(part);
            facts_[id].local = add(node);
        } else {
            return id;
        }
        localized_.push_back(id);
        return facts_[id].local;
    }
    void forgetLocalized(size_t kept) {
        for (; localized_.size() > kept; localized_.pop_back()) facts_[localized_.back()].local = 0;
    }

    void writeStage(uint32_t end) {
        std::vector<size_t> scopes;
        for (uint32_t position = stageStart_; position < end; ++position) {
            const Id id = body_[position];
            Node node = function_.nodes[id];
            if (node.op == Op::Lane && isFromEarlierStage(node.arguments[0])) {
                const int32_t offset = static_cast<int32_t>(facts_[node.arguments[0]].slot) + node.immediate * 4;
                node = {.op = Op::Load,
                        .type = Type::Scalar,
                        .invariant = true,
                        .immediate = offset,
                        .arguments = {records_, record_}};
            } else {
                for (Id& argument : node.arguments) argument = localized(argument);
            }
            function_.nodes[id] = node;
            rewritten_.push_back(id);
            if (facts_[id].lastUse >= end)
                add({.op = Op::Store,
                     .immediate = static_cast<int32_t>(facts_[id].slot),
                     .arguments = {records_, record_, id}});

            if (node.op == Op::If || node.op == Op::Loop) scopes.push_back(localized_.size());
            if (node.op == Op::Else || node.op == Op::EndIf || node.op == Op::EndLoop) forgetLocalized(scopes.back());
            if (node.op == Op::EndIf || node.op == Op::EndLoop) scopes.pop_back();
        }
        forgetLocalized(0);
    }

    void rewrite() {
        const uint32_t recordBytes = assignSlots();
        const Id filled = variable();
        const Id next = variable();
        records_ = local(recordBytes * kBatch);
        for (size_t stage = 0; stage + 1 < cuts_.size(); ++stage) {
            const Id counter = stage == 0 ? filled : next;
            store(counter, constant(0));
            add({.op = Op::Loop});
            record_ = load(counter);
            stageStart_ = cuts_[stage];
            writeStage(cuts_[stage + 1]);
            const Id end = add({.op = Op::Add, .type = Type::Scalar, .arguments = {record_, constant(recordBytes)}});
            store(counter, end);
            if (stage == 0) exitIfLast();
            exitIfEqual(end, stage == 0 ? constant(recordBytes * kBatch) : load(filled));
            add({.op = Op::EndLoop});
        }
        exitIfLast();
        std::vector<Id>& schedule = function_.schedule;
        const auto first = schedule.begin() + start_ + 1;
        schedule.insert(schedule.erase(first, first + body_.size() + 2), rewritten_.begin(), rewritten_.end());
    }

    Function& function_;
    size_t start_;
    std::vector<Facts> facts_;
    std::vector<Id> body_;
    Node goesOn_;
    Node exit_;
    std::vector<uint32_t> cuts_;

    std::vector<Id> rewritten_;
    std::vector<Id> localized_;
    uint32_t stageStart_ = 0;
    Id records_ = 0;
    Id record_ = 0;
};

} // namespace

void splitIntoStages(Function& function) {
    for (size_t position = 0; position < function.schedule.size(); ++position) {
        const Node& node = function.nodes[function.schedule[position]];
        if (node.op == Op::Loop && node.detail) Splitter(function, position).run();
    }
}

} // namespace weft::jit
