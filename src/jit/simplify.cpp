#include "jit/bounds.h"
#include "jit/maths.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::jit {
namespace {

constexpr uint32_t kAll = ~0U;
constexpr uint32_t kOne = 0x3f800000;
constexpr uint32_t kInfinity = 0x7f800000;
constexpr uint32_t kSign = 0x80000000;

class Simplifier {
public:
    Simplifier(Graph& graph, const Node& node)
        : graph_(graph), node_(node), a_(node.arguments[0]), b_(node.arguments[1]), c_(node.arguments[2]) {}

    Id run() {
        const Id simpler = byAlgebra();
        return simpler || node_.type != Type::Vector ? simpler : byBytes();
    }

    /// `a + b` as one operation, if both it and a product in it are kFusable. Which one is taken must not depend on
    /// the order of the nodes, or two shaders with the same arithmetic might disagree.
    Id fused() {
        if (node_.op != Op::FAdd || node_.immediate != kFusable) return 0;
        for (const auto& [term, other] : {std::pair{b_, a_}, std::pair{a_, b_}}) {
            const Id negated = flipped(term, kSign);
            const Node product = graph_[negated ? negated : term];
            if (product.op != Op::FMul || product.immediate != kFusable || graph_.isUniform(term)) continue;
            return add(negated ? Op::NegatedMulAdd : Op::MulAdd, Type::Vector, product.arguments[0],
                       product.arguments[1], other);
        }
        return 0;
    }

private:
    Id byAlgebra() {
        switch (node_.op) {
        case Op::FMul: return is(b_, kOne) ? a_ : 0;
        case Op::FDiv: return divide();
        case Op::FMax: return is(b_, 0) && upperBound(graph_, a_) ? a_ : 0;
        case Op::FMin: return atMost(a_, b_) ? a_ : 0;
        case Op::FCompare: return compare();
        case Op::FAdd: return floatAdd();
        case Op::MulAdd: return mulAdd();
        case Op::HalfToFloat: return halfToFloat();
        case Op::Add:
        case Op::Sub:
        case Op::ShiftLeft:
        case Op::ShiftRight:
        case Op::ShiftRightSigned: return is(b_, 0) ? a_ : 0;
        case Op::Mul: return multiply();
        case Op::And: return bitAnd();
        case Op::Or: return bitOr();
        case Op::Xor: return bitXor();
        case Op::MinUnsigned: return is(b_, 0) ? b_ : 0;
        case Op::Equal: return is(b_, 0) && maskBehind(a_) ? inverse(maskBehind(a_)) : 0;
        case Op::Select: return select();
        case Op::Shuffle: return a_ == b_ && graph_.isUniform(a_) ? a_ : 0;
        case Op::Splat: return graph_.constantOf(a_) ? constant(*graph_.constantOf(a_)) : 0;
        case Op::Lane: return lane();
        default: return 0;
        }
    }

    /// Two steps that move whole bytes are one shuffle. That would hide a value's uniformity.
    Id byBytes() {
        const std::optional<BytePick> pick = asBytePick(graph_, node_);
        if (!pick || pick->source == a_ || graph_.isUniform(pick->source)) return 0;
        return graph_.add({.op = Op::ShuffleBytes,
                           .type = Type::Vector,
                           .immediate = std::bit_cast<int32_t>(pick->from),
                           .arguments = {pick->source}});
    }

    [[nodiscard]] bool atMost(Id id, Id limit) const {
        const std::optional<float> most = graph_.constantOf(limit) ? upperBound(graph_, limit) : std::nullopt;
        return most && upperBound(graph_, id).value_or(NAN) <= *most;
    }

    Id compare() {
        const auto test = static_cast<FloatTest>(node_.immediate);
        if (test == FloatTest::Unordered) return a_ == b_ && upperBound(graph_, a_) ? constant(0) : 0;
        if (test != FloatTest::Less) return 0;
        if (is(b_, 0) && upperBound(graph_, a_)) return constant(0);
        return is(b_, kInfinity) && std::isfinite(upperBound(graph_, a_).value_or(NAN)) ? constant(kAll) : 0;
    }

    [[nodiscard]] bool is(Id id, uint32_t bits) const { return graph_.constantOf(id) == bits; }
    Id constant(uint32_t bits) { return graph_.constant(node_.type, bits); }
    Id add(Op op, Type type, Id a, Id b, Id c = 0) {
        return graph_.add({.op = op, .type = type, .arguments = {a, b, c}});
    }
    Id inverse(Id mask) { return add(Op::Xor, Type::Mask, mask, graph_.constant(Type::Mask, kAll)); }
    Id widened(Id mask) { return add(Op::Select, Type::Vector, mask, constant(kAll), constant(0)); }

    /// x, if the node is x ^ bits.
    [[nodiscard]] Id flipped(Id id, uint32_t bits) const {
        return graph_[id].op == Op::Xor && is(graph_[id].arguments[1], bits) ? graph_[id].arguments[0] : 0;
    }
    /// Shaders keep truth values as all or no bits; this finds the mask that such a value came from.
    [[nodiscard]] Id maskBehind(Id id) const {
        const Node& node = graph_[id];
        if (node.op != Op::Select) return 0;
        return is(node.arguments[1], kAll) && is(node.arguments[2], 0) ? node.arguments[0] : 0;
    }

    Id floatAdd() {
        if (const Id x = flipped(b_, kSign)) return add(Op::FSub, Type::Vector, a_, x);
        if (const Id x = flipped(a_, kSign)) return add(Op::FSub, Type::Vector, b_, x);
        return 0;
    }

    /// Direct3D 9 has no other way to write a square root than as the reciprocal of its reciprocal.
    [[nodiscard]] Id divide() const {
        if (is(b_, kOne)) return a_;
        const Node& divisor = graph_[b_];
        const bool undoes =
            node_.immediate == kFusable && is(a_, kOne) && divisor.op == Op::FDiv && is(divisor.arguments[0], kOne);
        return undoes && graph_[divisor.arguments[1]].op == Op::FSqrt ? divisor.arguments[1] : 0;
    }

    Id mulAdd() {
        if (is(a_, kOne)) return add(Op::FAdd, Type::Vector, b_, c_);
        if (is(b_, kOne)) return add(Op::FAdd, Type::Vector, a_, c_);
        if (const Id x = flipped(a_, kSign)) return add(Op::NegatedMulAdd, Type::Vector, x, b_, c_);
        if (const Id x = flipped(b_, kSign)) return add(Op::NegatedMulAdd, Type::Vector, a_, x, c_);
        if (const Id x = flipped(c_, kSign)) return add(Op::MulSub, Type::Vector, a_, b_, x);
        return 0;
    }

    /// The two halves of a word share the work of getting them side by side.
    Id halfToFloat() {
        const std::optional<BytePick> pick = asBytePick(graph_, graph_[a_]);
        if (!pick || graph_.isUniform(a_)) return 0;
        const auto [first, second, third, fourth] = pick->from;
        if ((first != 0 && first != 2) || second != first + 1) return 0;
        return graph_.add({.op = Op::WidenHalves,
                           .type = Type::Vector,
                           .immediate = first / 2,
                           .arguments = {add(Op::SplitHalves, Type::Vector, pick->source, 0)}});
    }

    Id multiply() {
        const std::optional<uint32_t> factor = graph_.constantOf(b_);
        if (factor == 0U) return b_;
        if (!factor || !std::has_single_bit(*factor)) return 0;
        return add(Op::ShiftLeft, node_.type, a_, constant(std::countr_zero(*factor)));
    }

    Id bitAnd() {
        if (is(b_, 0)) return b_;
        if (is(b_, kAll) || a_ == b_) return a_;
        if (maskBehind(a_) && maskBehind(b_)) return widened(add(Op::And, Type::Mask, maskBehind(a_), maskBehind(b_)));
        for (const auto& [x, y] : {std::pair{a_, b_}, std::pair{b_, a_}}) {
            if (const Id mask = maskBehind(x)) return add(Op::Select, Type::Vector, mask, y, constant(0));
            if (const Id plain = flipped(x, kAll); plain && node_.type != Type::Scalar)
                return add(Op::AndNot, node_.type, plain, y);
        }
        return 0;
    }

    Id bitOr() {
        if (is(b_, kAll)) return b_;
        if (is(b_, 0) || a_ == b_) return a_;
        return maskBehind(a_) && maskBehind(b_) ? widened(add(Op::Or, Type::Mask, maskBehind(a_), maskBehind(b_))) : 0;
    }

    Id bitXor() {
        if (is(b_, 0)) return a_;
        if (is(b_, kAll) && maskBehind(a_)) return widened(inverse(maskBehind(a_)));
        return graph_.constantOf(b_) ? flipped(a_, *graph_.constantOf(b_)) : 0;
    }

    Id select() {
        if (is(a_, kAll) || b_ == c_) return b_;
        if (is(a_, 0)) return c_;
        const Id plain = flipped(a_, kAll);
        const bool widens = is(b_, kAll) && is(c_, 0);
        return plain && !widens ? add(Op::Select, Type::Vector, plain, c_, b_) : 0;
    }

    Id lane() {
        Node source = graph_[a_];
        if (source.op == Op::Splat) return source.arguments[0];
        if (source.op == Op::Constant) return constant(source.immediate);
        if (source.op != Op::LoadSplat || !source.invariant) return 0;
        source.op = Op::Load;
        source.type = Type::Scalar;
        return graph_.add(source);
    }

    Graph& graph_;
    const Node& node_;
    Id a_;
    Id b_;
    Id c_;
};

} // namespace

Id simplify(Graph& graph, Node& node) {
    auto& [a, b, c, d] = node.arguments;
    if (isLanewise(node.op)) {
        if (std::ranges::all_of(node.arguments, [&](Id id) { return !id || graph.constantOf(id); })) {
            return graph.constant(node.type, evaluate(node.op, node.immediate, graph[a].immediate, graph[b].immediate,
                                                      graph[c].immediate));
        }
        if (const Id fused = Simplifier(graph, node).fused()) return fused;
        const auto rank = [&](Id id) { return std::pair{graph.constantOf(id).has_value(), id}; };
        if (isCommutative(node.op) && rank(a) > rank(b)) std::swap(a, b);
    }
    return Simplifier(graph, node).run();
}

} // namespace weft::jit
