#pragma once

#include "kit/pipeline.h"

#include <vector>

namespace demo {

using namespace kit;

constexpr DXGI_FORMAT kHdrFormat = DXGI_FORMAT_R16G16B16A16_FLOAT;

/// Turns a high-dynamic-range picture into one for the screen: a glow round bright things, then tone mapping.
class Bloom {
public:
    Bloom(const Gpu& gpu, ivec2 size);

    void draw(Context& context, const Target& picture, ID3D11RenderTargetView* output) const;

private:
    void filter(Context& context, const Pipeline& pipeline, const Target& from, ID3D11RenderTargetView* to,
                ivec2 size) const;

    Pipeline shrink_, grow_, toneMap_;
    Constants<vec4> texelSize_;
    Com<ID3D11SamplerState> sampler_;
    std::vector<Target> levels_;
};

} // namespace demo
