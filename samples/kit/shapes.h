#pragma once

#include "kit/maths.h"

#include <span>
#include <vector>

namespace kit {

struct Vertex {
    vec3 position;
    vec3 normal;
    vec3 tangent; ///< Along u. The cross product of normal and tangent points along v.
    vec2 uv;
};

/// A triangle list whose front faces are clockwise.
struct Shape {
    std::vector<Vertex> vertices;
    std::vector<uint32_t> indices;

    /// The transform must scale all axes alike.
    void add(const Shape& other, const mat4& transform = mat4(1));
};

// `cells` counts the quads along u and v.

/// A grid with `scale` times as many cells.
inline ivec2 scaledCells(ivec2 cells, float scale) { return glm::max(ivec2(vec2(cells) * std::sqrt(scale)), 4); }

/// A level square about the origin. The texture repeats every `tile` units.
Shape plane(float side, float tile, ivec2 cells = {1, 1});
/// Centred on the origin.
Shape box(vec3 size, float tile);
/// Of radius 1; the roughness turns it into a boulder.
Shape sphere(ivec2 cells, float roughness = 0);
/// A trefoil knot that fits in the cube from -1 to 1.
Shape knot(ivec2 cells);
/// A profile of (radius, height) points, from the top down, turned round the y axis. Its corners stay sharp.
Shape lathe(std::span<const vec2> profile, int segments, float tile);
/// A fluted column with its base and capital, standing on the origin. `cells` is for the shaft.
Shape column(float height, ivec2 cells);

} // namespace kit
