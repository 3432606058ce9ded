#include "jit/ir.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace weft::jit {
namespace {

class RootSharer {
public:
    explicit RootSharer(Function& function)
        : function_(function), nodes_(function.nodes), facts_(function.nodes.size()) {}

    bool run() {
        for (const Id id : function_.schedule) countUses(id);
        const size_t before = nodes_.size();
        for (const Id id : std::exchange(function_.schedule, {})) {
            if (const std::optional<Node> shared = withFewerRoots(id)) nodes_[id] = *shared;
            schedule(id);
        }
        return nodes_.size() != before;
    }

private:
    using Pair = std::pair<Id, Id>;
    struct Facts {
        uint32_t uses = 0;          ///< The three nodes of a minimum count as one user.
        bool neverNegative = false; ///< It may be a NaN.
    };

    [[nodiscard]] bool testsForNan(Id id) const {
        const Node& node = nodes_[id];
        return node.op == Op::FCompare && static_cast<FloatTest>(node.immediate) == FloatTest::Unordered &&
               node.arguments[0] == node.arguments[1];
    }

    /// The operands, if the node is what `minNumber` makes.
    [[nodiscard]] std::optional<Pair> asMinimum(Id id) const {
        const auto [test, first, least, unused] = nodes_[id].arguments;
        if (nodes_[id].op != Op::Select || !testsForNan(test)) return std::nullopt;
        const Id second = nodes_[test].arguments[0];
        return nodes_[least] == plainMinimum(first, second) ? std::optional(Pair{first, second}) : std::nullopt;
    }

    static Node plainMinimum(Id a, Id b) { return {.op = Op::FMin, .type = Type::Vector, .arguments = {a, b}}; }

    Node minimum(Id a, Id b) {
        const Id test = add({.op = Op::FCompare,
                             .type = Type::Mask,
                             .immediate = static_cast<int32_t>(FloatTest::Unordered),
                             .arguments = {b, b}});
        return {.op = Op::Select, .type = Type::Vector, .arguments = {test, a, add(plainMinimum(a, b))}};
    }

    void countUses(Id id) {
        if (testsForNan(id) || asMinimum(id)) return;
        for (const Id argument : nodes_[id].arguments) ++facts_[argument].uses;
    }

    [[nodiscard]] bool isNeverNegative(Id id) const {
        const auto known = [&](Id each) { return facts_[each].neverNegative; };
        if (const std::optional<Pair> operands = asMinimum(id))
            return known(operands->first) && known(operands->second);
        const auto [a, b, c, unused] = nodes_[id].arguments;
        switch (nodes_[id].op) {
        case Op::FMul: return a == b;
        case Op::MulAdd: return a == b && known(c);
        case Op::MinUnsigned:
        case Op::FAdd: return known(a) && known(b);
        default: return false;
        }
    }

    void schedule(Id id) {
        facts_[id].neverNegative = isNeverNegative(id);
        function_.schedule.push_back(id);
    }

    Id add(const Node& node) {
        const auto id = static_cast<Id>(nodes_.size());
        nodes_.push_back(node);
        facts_.push_back({.uses = 1});
        schedule(id);
        return id;
    }

    /// The lesser of two lengths, which may have the same added to each, if nothing else needs either.
    std::optional<Node> nearer(Id first, Id second, bool mayAdd = true) {
        Node one = nodes_[first];
        const Node other = nodes_[second];
        if (one.op != other.op || facts_[first].uses != 1 || facts_[second].uses != 1) return std::nullopt;
        if (one.op == Op::FSqrt) {
            if (!facts_[one.arguments[0]].neverNegative || !facts_[other.arguments[0]].neverNegative)
                return std::nullopt;
            // As integers, such floats keep their order, and any NaN comes last.
            one.arguments[0] =
                add({.op = Op::MinUnsigned, .type = Type::Vector, .arguments = {one.arguments[0], other.arguments[0]}});
            return one;
        }
        if (!mayAdd || (one.op != Op::FAdd && one.op != Op::FSub)) return std::nullopt;
        const size_t side = one.op == Op::FAdd && one.arguments[0] == other.arguments[0];
        if (one.arguments[1 - side] != other.arguments[1 - side]) return std::nullopt;
        const std::optional<Node> length = nearer(one.arguments[side], other.arguments[side], false);
        if (!length) return std::nullopt;
        one.arguments[side] = add(*length);
        return one;
    }

    std::optional<Node> withFewerRoots(Id id) {
        const std::optional<Pair> operands = asMinimum(id);
        if (!operands) return std::nullopt;
        if (const std::optional<Node> both = nearer(operands->first, operands->second)) return both;
        for (const auto& [earlier, latest] : eitherOrder(*operands)) {
            const std::optional<Pair> inner = facts_[earlier].uses == 1 ? asMinimum(earlier) : std::nullopt;
            if (!inner) continue;
            for (const auto& [apart, alike] : eitherOrder(*inner)) {
                if (const std::optional<Node> both = nearer(alike, latest)) return minimum(apart, add(*both));
            }
        }
        return std::nullopt;
    }

    static std::array<Pair, 2> eitherOrder(Pair pair) { return {pair, Pair{pair.second, pair.first}}; }

    Function& function_;
    std::vector<Node>& nodes_;
    std::vector<Facts> facts_;
};

} // namespace

void shareRoots(Function& function) {
    const auto isRoot = [&](Id id) { return function.nodes[id].op == Op::FSqrt; };
    if (std::ranges::count_if(function.schedule, isRoot) > 1 && RootSharer(function).run()) removeDeadCode(function);
}

} // namespace weft::jit
