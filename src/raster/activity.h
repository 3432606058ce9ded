#pragma once

#include <cstdint>

namespace weft::raster {

/// Counts of work, which unlike Statistics cost so little that they are always kept.
struct Activity {
    uint64_t frames = 0;
    uint64_t draws = 0;
    uint64_t dispatches = 0;
    uint64_t primitives = 0;   ///< As drawn, before tessellation and geometry shaders. Cuts in strips are ignored.
    uint64_t pixelsShaded = 0; ///< In whole quads and blocks, as they are shaded.
    uint64_t compiles = 0;
    uint64_t compileMicroseconds = 0;

    Activity& operator+=(const Activity& other);
    Activity& operator-=(const Activity& other);
};

} // namespace weft::raster
