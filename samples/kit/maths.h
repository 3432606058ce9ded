#pragma once

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/glm.hpp>

#include <array>
#include <cstdint>
#include <numbers>

namespace kit {

using glm::ivec2;
using glm::mat4;
using glm::vec2;
using glm::vec3;
using glm::vec4;

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kTurn = 2 * kPi;
constexpr vec3 kUp{0, 1, 0};
/// In the order of a cube map.
constexpr std::array<vec3, 6> kCubeFaces{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};

/// The point at that angle on a level circle round the y axis.
inline vec3 onCircle(float angle, float radius, float height = 0) {
    return {radius * std::cos(angle), height, radius * std::sin(angle)};
}

inline mat4 placement(vec3 position, float scale = 1, float angle = 0, vec3 axis = kUp) {
    return glm::scale(glm::rotate(glm::translate(mat4(1), position), angle, axis), vec3(scale));
}

/// Left-handed with depth from 0 to 1, as is usual in Direct3D.
struct Camera {
    vec3 eye;
    vec3 focus;
    float fieldOfView = 0.9F;
    vec3 up = kUp;

    [[nodiscard]] mat4 view() const { return glm::lookAtLH(eye, focus, up); }
    [[nodiscard]] mat4 projection(ivec2 size) const {
        const float aspect = static_cast<float>(size.x) / static_cast<float>(size.y);
        return glm::perspectiveLH_ZO(fieldOfView, aspect, 0.3F, 1000.0F);
    }
    [[nodiscard]] mat4 viewProjection(ivec2 size) const { return projection(size) * view(); }
};

/// Gives the same numbers with every standard library, which the standard distributions do not.
class Random {
public:
    explicit Random(uint32_t seed) : state_(seed) {}

    float between(float low, float high) { return glm::mix(low, high, static_cast<float>(next() >> 8) * 0x1p-24F); }
    vec3 between(vec3 low, vec3 high) {
        return {between(low.x, high.x), between(low.y, high.y), between(low.z, high.z)};
    }
    size_t below(size_t count) { return (next() >> 8) % count; }
    vec3 direction() { return glm::normalize(between(vec3(-1), vec3(1))); }

private:
    /// The high half of Knuth's 64-bit linear congruence.
    uint32_t next() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<uint32_t>(state_ >> 32);
    }

    uint64_t state_;
};

/// A saturated colour; the hue goes round once from 0 to 1.
inline vec3 rainbow(float hue) { return 0.5F + 0.5F * glm::cos(kTurn * (hue - vec3(0, 1, 2) / 3.0F)); }

} // namespace kit
