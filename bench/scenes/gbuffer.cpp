// Deferred shading: 100,000 triangles fill a G-buffer, and the volumes of 128 lamps add their light into RGBA16F.

#include "g_buffer.h"

#include <bytecode.h>

namespace bench {
namespace {

class GBufferScene final : public Scene {
public:
    explicit GBufferScene(const Stage& stage)
        : context_(stage.gpu.context()), buffer_(stage, stage.scale / 2, stage.scaled(128)),
          light_(stage.gpu.colourTarget(stage.size, kHdrFormat)),
          readOnlyDepth_(stage.gpu.depthView(stage.depth, D3D11_DSV_READ_ONLY_DEPTH | D3D11_DSV_READ_ONLY_STENCIL)),
          lighting_(stage.gpu, {bytecode::volumeVs, bytecode::volumePs, kVertexLayout, Blend::Additive, Depth::Behind,
                                D3D11_CULL_FRONT}),
          volume_(stage.gpu, sphere({12, 6})) {}

    void draw(float seconds) override {
        buffer_.fill(seconds);
        constexpr vec4 kDark(0);
        context_.ClearRenderTargetView(light_.colour.Get(), &kDark.x);
        drawTo(context_, light_.size, light_.colour.Get(), readOnlyDepth_.Get());
        const auto views = buffer_.views();
        context_.VSSetShaderResources(3, 1, &views.back());
        context_.PSSetShaderResources(0, views.size(), views.data());
        lighting_.bind(context_);
        volume_.bind(context_);
        volume_.drawInstances(context_, buffer_.lampCount());
        buffer_.compose(light_.view);
    }

private:
    Context& context_;
    GBuffer buffer_;
    Target light_;
    Com<ID3D11DepthStencilView> readOnlyDepth_;
    Pipeline lighting_;
    Mesh volume_;
};

const Registration<GBufferScene> kRegistration("gbuffer");

} // namespace
} // namespace bench
