#include "world.h"

#include <bytecode.h>

namespace bench {

World::World(const Stage& stage, D3D11_FILTER filter)
    : stage_(stage), lit_(stage.gpu, {bytecode::worldVs, bytecode::litPs, kVertexLayout}),
      plain_(stage.gpu, {bytecode::worldVs, bytecode::plainPs, kVertexLayout}), frame_(stage.gpu), object_(stage.gpu),
      sampler_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_WRAP, filter)) {}

void World::beginFrame(const Camera& camera, float seconds, const Target& colour, const Target& depth) const {
    const mat4 projection = camera.projection(stage_.size);
    Frame frame{.viewProjection = projection * camera.view(),
                .view = camera.view(),
                .eye = camera.eye,
                .seconds = seconds,
                .toSun = vec4(kCourtToSun, 0),
                .fogColour = kCourtSky,
                .lens = {1 / projection[0][0], 1 / projection[1][1], projection[2][2], projection[3][2]},
                .screen = {stage_.size, 1.0F / vec2(stage_.size)}};
    for (int lamp = 0; lamp < kCourtLamps; ++lamp) {
        frame.lampPositions.at(lamp) = vec4(courtLampPosition(lamp, seconds), 1);
        frame.lampColours.at(lamp) = vec4(6.0F * courtLampColour(lamp), 1);
    }
    Context& context = stage_.gpu.context();
    frame_.set(context, frame);
    context.ClearRenderTargetView(colour.colour.Get(), &kCourtSky.x);
    context.ClearDepthStencilView(depth.depth.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
    bindInputs(context);
    drawTo(context, colour.size, colour.colour.Get(), depth.depth.Get());
}

void World::bind(Context& context) const {
    bindInputs(context);
    drawTo(context, stage_.size, stage_.colour.colour.Get(), stage_.depth.depth.Get());
}

void World::bindInputs(Context& context) const {
    frame_.bind(context, 0);
    object_.bind(context, 1);
    context.PSSetSamplers(0, 1, sampler_.GetAddressOf());
}

Pipeline screenPass(const Gpu& gpu, std::span<const uint8_t> pixelShader) {
    return {gpu, {bytecode::screenVs, pixelShader, {}, Blend::Opaque, Depth::Off}};
}

void drawScreenPass(Context& context, const Pipeline& pass, const Target& target,
                    std::initializer_list<ID3D11ShaderResourceView*> sources) {
    drawTo(context, target.size, target.colour.Get());
    bindTextures(context, 0, sources);
    pass.bind(context);
    context.Draw(3, 0);
    // The sources will be targets again.
    constexpr std::array<ID3D11ShaderResourceView*, 8> kNone{};
    context.PSSetShaderResources(0, static_cast<UINT>(sources.size()), kNone.data());
}

} // namespace bench
