#pragma once

#include "d3d9/state.h"

// What the debug layer says of the state before a draw. The draw goes ahead either way, as it does without the layer.
namespace weft::d3d9 {

struct CheckedDraw {
    bool inScene = false;
    bool fromMemory = false;
    bool indexed = false;
    uint32_t first = 0; ///< Of the indices or, without them, the vertices.
    uint32_t count = 0;
};

void checkDraw(const State& state, const CheckedDraw& draw, const Site& site);

} // namespace weft::d3d9
