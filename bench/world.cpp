#include "world.h"

#include <bytecode.h>

namespace bench {

World::World(const Stage& stage)
    : stage_(stage), lit_(stage.gpu, {bytecode::worldVs, bytecode::litPs, kVertexLayout}),
      plain_(stage.gpu, {bytecode::worldVs, bytecode::plainPs, kVertexLayout}), frame_(stage.gpu), object_(stage.gpu),
      sampler_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_WRAP)) {}

void World::beginFrame(const Camera& camera, float seconds) const {
    constexpr vec4 kSky(0.55F, 0.68F, 0.84F, 1);
    Frame frame{.viewProjection = camera.viewProjection(stage_.colour.size),
                .view = camera.view(),
                .eye = vec4(camera.eye, 1),
                .toSun = vec4(glm::normalize(vec3(0.6F, 0.6F, -0.4F)), 0),
                .fogColour = kSky};
    for (int lamp = 0; lamp < kLamps; ++lamp) {
        const float share = static_cast<float>(lamp) / kLamps;
        frame.lampPositions.at(lamp) = vec4(onCircle(seconds + share * kTurn, 7, 2), 1);
        frame.lampColours.at(lamp) = vec4(6.0F * rainbow(share), 1);
    }
    Context& context = stage_.gpu.context();
    frame_.set(context, frame);
    context.ClearRenderTargetView(stage_.colour.colour.Get(), &kSky.x);
    context.ClearDepthStencilView(stage_.depth.depth.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
    bind(context);
}

void World::bind(Context& context) const {
    drawTo(context, stage_.colour.size, stage_.colour.colour.Get(), stage_.depth.depth.Get());
    frame_.bind(context, 0);
    object_.bind(context, 1);
    context.PSSetSamplers(0, 1, sampler_.GetAddressOf());
}

} // namespace bench
