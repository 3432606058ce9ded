#include "kit/shapes.h"

#include <stb_perlin.h>

#include <array>
#include <functional>

namespace kit {
namespace {

/// Tessellates a function of the unit square. The front is where the cross product of its derivatives points.
Shape surface(ivec2 cells, vec2 repeats, const std::function<vec3(vec2)>& pointAt) {
    constexpr float kStep = 1e-3F;
    Shape shape;
    for (int y = 0; y <= cells.y; ++y) {
        for (int x = 0; x <= cells.x; ++x) {
            const vec2 uv = vec2(x, y) / vec2(cells);
            // At a pole there is no derivative along u, so take both just beside it.
            const vec2 inside(uv.x, glm::clamp(uv.y, 2 * kStep, 1 - 2 * kStep));
            const auto along = [&](vec2 step) {
                return glm::normalize(pointAt(inside + step) - pointAt(inside - step));
            };
            const vec3 tangent = along({kStep, 0});
            const vec3 normal = glm::normalize(glm::cross(tangent, along({0, kStep})));
            shape.vertices.push_back({pointAt(uv), normal, tangent, uv * repeats});
            if (x == cells.x || y == cells.y) continue;
            const uint32_t here = y * (cells.x + 1) + x;
            const uint32_t below = here + cells.x + 1;
            shape.indices.insert(shape.indices.end(), {here, here + 1, below, here + 1, below + 1, below});
        }
    }
    return shape;
}

Shape rectangle(vec3 centre, vec3 across, vec3 down, float tile, ivec2 cells) {
    return surface(cells, vec2(glm::length(across), glm::length(down)) / tile,
                   [&](vec2 uv) { return centre + (uv.x - 0.5F) * across + (uv.y - 0.5F) * down; });
}

} // namespace

void Shape::add(const Shape& other, const mat4& transform) {
    const auto first = static_cast<uint32_t>(vertices.size());
    const glm::mat3 turn(transform);
    for (const Vertex& vertex : other.vertices)
        vertices.push_back({transform * vec4(vertex.position, 1), glm::normalize(turn * vertex.normal),
                            glm::normalize(turn * vertex.tangent), vertex.uv});
    for (const uint32_t index : other.indices) indices.push_back(first + index);
}

Shape plane(float side, float tile, ivec2 cells) { return rectangle({}, {side, 0, 0}, {0, 0, -side}, tile, cells); }

Shape box(vec3 size, float tile) {
    Shape shape;
    for (const vec3 normal : kCubeFaces) {
        const vec3 down = normal.y == 0 ? -kUp : vec3(0, 0, -1);
        shape.add(rectangle(normal * size / 2.0F, glm::cross(down, normal) * size, down * size, tile, {1, 1}));
    }
    return shape;
}

Shape sphere(ivec2 cells, float roughness) {
    return surface(cells, {2, 1}, [&](vec2 uv) {
        const vec3 point = onCircle(uv.x * kTurn, std::sin(uv.y * kPi), std::cos(uv.y * kPi));
        return point * (1 + roughness * stb_perlin_fbm_noise3(point.x + 0.3F, point.y, point.z, 2.1F, 0.45F, 3));
    });
}

Shape knot(ivec2 cells) {
    const auto centreAt = [](float angle) {
        return onCircle(2 * angle, 0.57F + 0.26F * std::cos(3 * angle), 0.3F * std::sin(3 * angle));
    };
    return surface(cells, {8, 1}, [&](vec2 uv) {
        const float angle = uv.x * kTurn;
        const vec3 forward = glm::normalize(centreAt(angle + 0.02F) - centreAt(angle - 0.02F));
        const vec3 side = glm::normalize(glm::cross(forward, kUp));
        const vec3 outward = std::cos(uv.y * kTurn) * side + std::sin(uv.y * kTurn) * glm::cross(side, forward);
        return centreAt(angle) + 0.15F * outward;
    });
}

Shape lathe(std::span<const vec2> profile, int segments, float tile) {
    Shape shape;
    for (size_t i = 1; i < profile.size(); ++i) {
        const vec2 from = profile[i - 1];
        const vec2 to = profile[i];
        const float around = std::max(1.0F, std::round(kTurn * std::max(from.x, to.x) / tile));
        Shape band = surface({segments, 1}, {around, glm::distance(from, to) / tile}, [&](vec2 uv) {
            const vec2 point = glm::mix(from, to, uv.y);
            return onCircle(uv.x * kTurn, point.x, point.y);
        });
        // A polar mapping would pinch the texture on a level band, so it is laid on from above.
        if (from.y == to.y) {
            for (Vertex& vertex : band.vertices) {
                vertex.uv = vec2(vertex.position.x, -vertex.position.z * vertex.normal.y) / tile;
                vertex.tangent = {1, 0, 0};
            }
        }
        shape.add(band);
    }
    return shape;
}

Shape column(float height, ivec2 cells) {
    constexpr float kFlutes = 16;
    Shape shape = surface(cells, {1, height / 2}, [&](vec2 uv) {
        const float radius = 0.27F + 0.06F * std::sin(uv.y * kPi / 2) + 0.011F * std::cos(uv.x * kTurn * kFlutes);
        return onCircle(uv.x * kTurn, radius, height * (1 - uv.y));
    });
    constexpr std::array<vec2, 4> kBase{{{0.3F, 0.36F}, {0.39F, 0.3F}, {0.39F, 0.24F}, {0.45F, 0.16F}}};
    constexpr std::array<vec2, 4> kCapital{{{0.43F, -0.14F}, {0.41F, -0.22F}, {0.31F, -0.32F}, {0.25F, -0.42F}}};
    shape.add(lathe(kBase, cells.x / 4, 2));
    shape.add(lathe(kCapital, cells.x / 4, 2), placement(kUp * height));
    const Shape slab = box({0.94F, 0.16F, 0.94F}, 2);
    shape.add(slab, placement(kUp * 0.08F));
    shape.add(slab, placement(kUp * (height - 0.08F)));
    return shape;
}

} // namespace kit
