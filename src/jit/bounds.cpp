#include "jit/bounds.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::jit {
namespace {

constexpr int kDeepest = 8;

/// As an unsigned integer.
uint32_t largestWord(const Graph& graph, Id id) {
    const Node& node = graph[id];
    if (node.op == Op::ShuffleBytes && !node.arguments[1]) {
        const uint32_t kept = ~node.immediate & 0x80808080;
        return (kept >> 7) * 0xff;
    }
    const std::optional<uint32_t> operand = graph.constantOf(node.arguments[1]);
    if (operand && node.op == Op::And) return *operand;
    return operand && node.op == Op::ShiftRight ? ~0U >> (*operand & 31) : ~0U;
}

/// Rounding never changes the order of two numbers, so an operation on the bounds bounds the operation. A NaN stands
/// for no bound.
float boundOf(const Graph& graph, Id id, int depth) {
    const Node& node = graph[id];
    const auto bound = [&](size_t i) { return depth < kDeepest ? boundOf(graph, node.arguments[i], depth + 1) : NAN; };
    const auto finite = [&](size_t i) {
        const float value = bound(i);
        return std::isfinite(value) ? value : NAN;
    };
    const auto applied = [&](float a, float b, float c) {
        const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
        return std::bit_cast<float>(evaluate(node.op, 0, bits(a), bits(b), bits(c)));
    };
    switch (node.op) {
    case Op::Constant:
        return node.immediate == 0 || node.immediate >= 0x00800000 ? std::bit_cast<float>(node.immediate) : NAN;
    case Op::ToFloat: {
        const uint32_t largest = largestWord(graph, node.arguments[0]);
        return largest <= 1U << 24 ? static_cast<float>(largest) : NAN;
    }
    case Op::FMax:
    case Op::FMin: {
        const float second = bound(1);
        if (std::isnan(second)) return NAN;
        const float first = bound(0);
        if (std::isnan(first)) return node.op == Op::FMax ? INFINITY : NAN;
        return applied(first, second, 0);
    }
    case Op::FSub: {
        const float first = graph.constantOf(node.arguments[0]) ? finite(0) : NAN;
        return !std::isnan(first) && bound(1) <= first ? first : NAN;
    }
    case Op::FAdd:
    case Op::FMul:
    case Op::MulAdd: {
        const float first = finite(0);
        const float second = std::isnan(first) ? NAN : finite(1);
        return std::isnan(second) ? NAN : applied(first, second, node.op == Op::MulAdd ? finite(2) : 0);
    }
    default: return NAN;
    }
}

BytePick pickOrWhole(const Graph& graph, Id id, int depth);

std::optional<BytePick> pickOf(const Graph& graph, const Node& node, int depth) {
    const auto [a, b, c, d] = node.arguments;
    if (node.op == Op::ShuffleBytes && !b) return BytePick{a, std::bit_cast<std::array<uint8_t, 4>>(node.immediate)};
    if (node.op == Op::Or) {
        BytePick first = pickOrWhole(graph, a, depth);
        const BytePick second = pickOrWhole(graph, b, depth);
        for (size_t i = 0; i < 4; ++i) {
            if (first.from[i] != BytePick::kZero && second.from[i] != BytePick::kZero) return std::nullopt;
            first.from[i] = std::min(first.from[i], second.from[i]);
        }
        return first.source == second.source ? std::optional(first) : std::nullopt;
    }
    const std::optional<uint32_t> operand = graph.constantOf(b);
    if (!operand) return std::nullopt;
    const bool masks = node.op == Op::And && (*operand & 0x01010101) * 0xff == *operand;
    const bool shifts = (node.op == Op::ShiftLeft || node.op == Op::ShiftRight) && *operand % 8 == 0;
    if (!masks && !shifts) return std::nullopt;
    const BytePick inner = pickOrWhole(graph, a, depth);
    BytePick pick{inner.source};
    for (uint32_t i = 0; i < 4; ++i) {
        const uint32_t from = masks ? i : node.op == Op::ShiftLeft ? i - *operand / 8 : i + *operand / 8;
        pick.from[i] = from < 4 && (shifts || *operand >> i * 8 & 1) ? inner.from[from] : BytePick::kZero;
    }
    return pick;
}

// Longer chains were collapsed as they were built, so one more step is all there is to see.
BytePick pickOrWhole(const Graph& graph, Id id, int depth) {
    return depth > 0 ? BytePick{id} : pickOf(graph, graph[id], depth + 1).value_or(BytePick{id});
}

} // namespace

std::optional<float> upperBound(const Graph& graph, Id id) {
    const float bound = boundOf(graph, id, 0);
    return std::isnan(bound) ? std::nullopt : std::optional(bound);
}

std::optional<BytePick> asBytePick(const Graph& graph, const Node& node) { return pickOf(graph, node, 0); }

} // namespace weft::jit
