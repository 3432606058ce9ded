#pragma once

#include "world.h"

namespace bench {

/// The sun's shadows, in three cascades of 1024x1024 side by side in one depth texture.
class ShadowMap {
public:
    explicit ShadowMap(const Stage& stage, D3D11_CULL_MODE cull = D3D11_CULL_BACK);

    /// Draws each cascade and then the camera's view, after World::beginFrame. `drawAll()` sets no shaders.
    template <class DrawAll>
    void draw(const World& world, const Camera& camera, DrawAll drawAll) const {
        for (int cascade = 0; cascade < kCascades; ++cascade) {
            beginCascade(camera, cascade);
            drawAll();
        }
        beginView(world);
        drawAll();
    }

private:
    static constexpr int kCascades = 3;

    /// As in shaders/shadows.hlsl.
    struct Cascades {
        mat4 sunView;
        vec4 drawn;
        std::array<vec4, kCascades> all;
    };

    void beginCascade(const Camera& camera, int cascade) const;
    void beginView(const World& world) const;

    Context& context_;
    Target atlas_;
    Pipeline casting_, receiving_;
    Constants<Cascades> constants_;
    Com<ID3D11SamplerState> comparison_;
};

} // namespace bench
