#pragma once

#include "d3d9/state.h"

namespace weft::d3d9 {

/// Whether alpha is turned into coverage, in NVIDIA's way or AMD's. That replaces the alpha test.
bool usesAlphaToCoverage(const State& state);

inline uint8_t writeMask(const State& state, uint32_t target) {
    return state.values.render[target == 0 ? uint32_t{D3DRS_COLORWRITEENABLE} : D3DRS_COLORWRITEENABLE1 + target - 1] &
           0xf;
}

/// Turns render states and sampler states into the renderer's objects, each of which is made once.
class StateObjects {
public:
    explicit StateObjects(const State& state) : state_(state) {}

    raster::BlendBinding blend();
    raster::DepthStencilBinding depthStencil();
    raster::RasterizerState* rasterizer(bool pretransformed, bool widePoints);
    raster::Sampler* sampler(uint32_t slot);

private:
    struct BlendKey {
        std::array<raster::TargetBlend, kRenderTargets> targets;
        bool alphaToCoverage;
    };

    const State& state_;
    Cache<BlendKey, Ref<raster::BlendState>> blends_;
    Cache<raster::DepthStencilDesc, Ref<raster::DepthStencilState>> depthStencils_;
    Cache<std::array<uint32_t, 3>, Ref<raster::RasterizerState>> rasterizers_;
    Cache<SamplerStates, Ref<raster::Sampler>> samplers_;
};

} // namespace weft::d3d9
