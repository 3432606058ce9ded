#pragma once

#include "jit/graph.h"

namespace weft::jit {

/// What a vector's floats cannot exceed, if they are also known to be neither NaN, nor denormal, nor negative, nor -0.
std::optional<float> upperBound(const Graph& graph, Id id);

/// Each byte of a lane is either zero or a byte of the same lane of `source`.
struct BytePick {
    static constexpr uint8_t kZero = 0x80;
    Id source = 0;
    std::array<uint8_t, 4> from{0, 1, 2, 3};
};
/// Looks through masks, shifts and unions of whole bytes. Nothing, if the node is none of those.
std::optional<BytePick> asBytePick(const Graph& graph, const Node& node);

} // namespace weft::jit
