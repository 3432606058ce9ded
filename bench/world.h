#pragma once

#include "kit/court.h"
#include "kit/prop.h"
#include "scene.h"

namespace bench {

using Prop = BasicProp<Pose>;
using Court = BasicCourt<Mesh, Material>;

constexpr DXGI_FORMAT kHdrFormat = DXGI_FORMAT_R16G16B16A16_FLOAT;

/// The forward renderer of the 3D scenes: a sun, sky light, three moving lamps and fog.
class World {
public:
    explicit World(const Stage& stage, D3D11_FILTER filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR);

    /// Clears the targets, sets the camera and the lights, and binds the immediate context.
    void beginFrame(const Camera& camera, float seconds) const {
        beginFrame(camera, seconds, stage_.colour, stage_.depth);
    }
    void beginFrame(const Camera& camera, float seconds, const Target& colour, const Target& depth) const;
    /// Binds the stage's targets, the constants and the sampler.
    void bind(Context& context) const;

    void setPose(Context& context, const Pose& pose) const { object_.set(context, pose); }
    void draw(Context& context, const Prop& prop) const { prop.draw(context, object_); }
    void draw(Context& context, const Court& court, float seconds) const {
        court.draw(context, seconds, [&](const Pose& pose) { setPose(context, pose); });
    }

    /// For the stages that `bind` leaves out.
    [[nodiscard]] ID3D11Buffer* const* frameConstants() const { return frame_.address(); }

    /// Normal-mapped, with all the lights and highlights.
    [[nodiscard]] const Pipeline& lit() const { return lit_; }
    /// The colour map alone, in sun and sky light.
    [[nodiscard]] const Pipeline& plain() const { return plain_; }

private:
    /// As in shaders/world.hlsli, whose `Object` constants are a Pose.
    struct Frame {
        mat4 viewProjection;
        mat4 view;
        vec3 eye;
        float seconds;
        vec4 toSun;
        vec4 fogColour;
        std::array<vec4, kCourtLamps> lampPositions;
        std::array<vec4, kCourtLamps> lampColours;
        vec4 lens;
        vec4 screen;
    };

    void bindInputs(Context& context) const;

    const Stage& stage_;
    Pipeline lit_;
    Pipeline plain_;
    Constants<Frame> frame_;
    Constants<Pose> object_;
    Com<ID3D11SamplerState> sampler_;
};

/// A pass that covers its target with one triangle.
Pipeline screenPass(const Gpu& gpu, std::span<const uint8_t> pixelShader);
void drawScreenPass(Context& context, const Pipeline& pass, const Target& target,
                    std::initializer_list<ID3D11ShaderResourceView*> sources);

} // namespace bench
