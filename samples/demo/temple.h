#pragma once

#include "kit/prop.h"

namespace demo {

using namespace kit;

/// The `Object` constants of shaders/scene.hlsl.
struct Look {
    mat4 world{1};
    vec3 tint{1};
    float metalness = 0;
    vec3 glow{0};
    float polish = 0; ///< 1 smooths away the material's pattern.
};

using Prop = BasicProp<Look>;

struct Lamp {
    vec4 position;
    vec4 colour;
};

/// What is in the scene, and where it is at a given time.
class Temple {
public:
    static constexpr int kLamps = 4;
    static constexpr vec3 kCentre{0, 3.3F, 0};

    explicit Temple(const Gpu& gpu);

    [[nodiscard]] static Camera camera(float seconds);
    [[nodiscard]] static std::array<Lamp, kLamps> lamps(float seconds);

    [[nodiscard]] const std::vector<Prop>& stonework() const { return stonework_; }
    /// The stonework, and the things that move or shine.
    [[nodiscard]] std::vector<Prop> everything(float seconds) const;

private:
    Material tiles_, bricks_, marble_, rock_, metal_;
    Mesh floor_, steps_, rotunda_, boulders_, knot_, ball_;
    std::vector<Prop> stonework_;
};

} // namespace demo
