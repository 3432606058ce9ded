#include "g_buffer.h"

#include <bytecode.h>

namespace bench {

GBuffer::GBuffer(const Stage& stage, float detail, int lamps)
    : stage_(stage), world_(stage), court_(stage.gpu, detail),
      colour_(stage.gpu.colourTarget(stage.size, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB)),
      normals_(stage.gpu.colourTarget(stage.size, DXGI_FORMAT_R10G10B10A2_UNORM)),
      filling_(stage.gpu, {bytecode::worldVs, bytecode::fillPs, kVertexLayout}),
      composing_(screenPass(stage.gpu, bytecode::composePs)), lamps_(stage.gpu, 2 * lamps) {
    Random random(8);
    for (int i = 0; i < lamps; ++i)
        orbits_.push_back({random.between(0, kTurn), random.between(2, 12), random.between(0.3F, 5),
                           random.between(-0.4F, 0.4F), random.between(1.5F, 2.8F), random.between(0, 1)});
}

void GBuffer::fill(float seconds) const {
    Context& context = stage_.gpu.context();
    const Camera camera = courtCamera(seconds);
    const mat4 view = camera.view();
    const float brightness = 250 / static_cast<float>(orbits_.size());
    std::vector<vec4> rows;
    for (const Orbit& orbit : orbits_) {
        const vec3 position = onCircle(orbit.phase + orbit.speed * seconds, orbit.radius, orbit.height);
        rows.emplace_back(vec3(view * vec4(position, 1)), orbit.reach);
        rows.emplace_back(brightness * rainbow(orbit.hue), 1);
    }
    lamps_.set(context, rows);

    world_.beginFrame(camera, seconds, colour_, stage_.depth);
    const std::array targets{colour_.colour.Get(), normals_.colour.Get()};
    context.OMSetRenderTargets(targets.size(), targets.data(), stage_.depth.depth.Get());
    filling_.bind(context);
    world_.draw(context, court_, seconds);
    context.OMSetRenderTargets(0, nullptr, nullptr);
}

void GBuffer::compose(const TextureView& lampLight) const {
    drawScreenPass(stage_.gpu.context(), composing_, stage_.colour,
                   {colour_.view.Get(), normals_.view.Get(), stage_.depth.view.Get(), nullptr, lampLight.Get()});
}

} // namespace bench
