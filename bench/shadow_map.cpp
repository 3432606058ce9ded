#include "shadow_map.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kSide = 1024; // shaders/shadows.hlsl has this too.
constexpr std::array kRadii{6.0F, 13.0F, 32.0F};
constexpr UINT kAtlasSlot = 2;

} // namespace

ShadowMap::ShadowMap(const Stage& stage, D3D11_CULL_MODE cull)
    : context_(stage.gpu.context()), atlas_(stage.gpu.depthTarget({kCascades * kSide, kSide})),
      casting_(stage.gpu, {.vertexShader = bytecode::shadowVs, .layout = kVertexLayout, .cull = cull, .slopeBias = 2}),
      receiving_(stage.gpu,
                 {bytecode::worldVs, bytecode::shadowedPs, kVertexLayout, Blend::Opaque, Depth::TestAndWrite, cull}),
      constants_(stage.gpu),
      comparison_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP, D3D11_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT)) {}

void ShadowMap::beginCascade(const Camera& camera, int cascade) const {
    Cascades cascades{glm::orthoLH_ZO(-1.0F, 1.0F, -1.0F, 1.0F, -60.0F, 60.0F) * Camera{{}, -kCourtToSun}.view()};
    for (int i = 0; i < kCascades; ++i) {
        const vec3 centre = camera.eye + 0.7F * kRadii.at(i) * glm::normalize(camera.focus - camera.eye);
        cascades.all.at(i) = vec4(vec2(cascades.sunView * vec4(centre, 1)), 1 / kRadii.at(i), i);
    }
    cascades.drawn = cascades.all.at(cascade);
    constants_.set(context_, cascades);
    if (cascade == 0) {
        bindTextures(context_, kAtlasSlot, {nullptr});
        context_.ClearDepthStencilView(atlas_.depth.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
        context_.OMSetRenderTargets(0, nullptr, atlas_.depth.Get());
        constants_.bind(context_, 2);
        casting_.bind(context_);
    }
    const D3D11_VIEWPORT viewport{static_cast<float>(cascade * kSide), 0, kSide, kSide, 0, 1};
    context_.RSSetViewports(1, &viewport);
}

void ShadowMap::beginView(const World& world) const {
    world.bind(context_);
    bindTextures(context_, kAtlasSlot, {atlas_.view.Get()});
    context_.PSSetSamplers(1, 1, comparison_.GetAddressOf());
    receiving_.bind(context_);
}

} // namespace bench
