#pragma once

#include "kit/prop.h"
#include "scene.h"

namespace bench {

/// The `Object` constants of shaders/world.hlsl.
struct Pose {
    mat4 world{1};
    vec4 tint{1};
};

using Prop = BasicProp<Pose>;

/// The forward renderer of the 3D scenes: a sun, sky light, three moving lamps and fog.
class World {
public:
    explicit World(const Stage& stage);

    /// Clears the targets, sets the camera and the lights, and binds the immediate context.
    void beginFrame(const Camera& camera, float seconds) const;
    /// Binds the targets, the constants and the sampler.
    void bind(Context& context) const;

    void setPose(Context& context, const Pose& pose) const { object_.set(context, pose); }
    void draw(Context& context, const Prop& prop) const { prop.draw(context, object_); }

    /// Normal-mapped, with all the lights and highlights.
    [[nodiscard]] const Pipeline& lit() const { return lit_; }
    /// The colour map alone, in sun and sky light.
    [[nodiscard]] const Pipeline& plain() const { return plain_; }

private:
    static constexpr int kLamps = 3;

    struct Frame {
        mat4 viewProjection;
        mat4 view;
        vec4 eye;
        vec4 toSun;
        vec4 fogColour;
        std::array<vec4, kLamps> lampPositions;
        std::array<vec4, kLamps> lampColours;
    };

    const Stage& stage_;
    Pipeline lit_;
    Pipeline plain_;
    Constants<Frame> frame_;
    Constants<Pose> object_;
    Com<ID3D11SamplerState> sampler_;
};

} // namespace bench
