#pragma once

#include "bloom.h"
#include "temple.h"

namespace demo {

/// Draws the temple: a shadow map, the mirror image in the lake, the lit scene in high dynamic range, and bloom.
class Renderer {
public:
    Renderer(const Gpu& gpu, ivec2 size);

    void draw(ID3D11RenderTargetView* output, ivec2 size, float seconds);

private:
    /// The `View` constants of shaders/scene.hlsl.
    struct View {
        mat4 viewProjection;
        mat4 clipToWorld;
        mat4 sunProjection;
        vec3 eye;
        float seconds;
        vec4 toSun;
        std::array<Lamp, Temple::kLamps> lamps;
    };

    /// What depends on the size of the output.
    struct Screen {
        Screen(const Gpu& gpu, ivec2 size);

        Target picture, depth;
        Target mirror, mirrorDepth;
        Bloom bloom;
    };

    /// Starts from a clean context, so that no texture is still bound when it becomes a target.
    void beginPass(ID3D11RenderTargetView* colour, const Target& depth, const mat4& viewProjection, vec3 eye) const;
    void drawProps(const Pipeline& pipeline, std::span<const Prop> props) const;
    void drawShadows(std::span<const Prop> props) const;
    void drawLitProps(const Pipeline& pipeline, std::span<const Prop> props) const;
    void drawWater() const;
    void drawSky() const;
    /// A cube map of the sky and the props, as seen from the temple's centre.
    [[nodiscard]] TextureView captureEnvironment(std::span<const Prop> props) const;

    const Gpu& gpu_;
    Context& context_;
    Temple temple_;
    Screen screen_;
    Pipeline shadowPass_, litPass_, mirroredPass_, waterPass_, skyPass_;
    Constants<View> view_;
    Constants<Look> look_;
    std::array<Com<ID3D11SamplerState>, 3> samplers_;
    Mesh lake_;
    Material ripples_;
    TextureView clouds_;
    Target shadowMap_;
    TextureView skyCube_;    ///< Lights the stone.
    TextureView templeCube_; ///< Reflected in the metal.
    float seconds_ = 0;
};

} // namespace demo
