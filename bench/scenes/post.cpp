// A post-processing chain of 17 passes over a light scene in RGBA16F: ambient occlusion, depth of field, three levels
// of bloom, tone mapping and the smoothing of edges.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

/// A target, and another for between the two halves of a separable blur.
struct Blurred {
    Blurred(const Gpu& gpu, ivec2 size, DXGI_FORMAT format)
        : result(gpu.colourTarget(size, format)), between(gpu.colourTarget(size, format)) {}

    Target result, between;
};

class PostScene final : public Scene {
public:
    explicit PostScene(const Stage& stage)
        : stage_(stage), context_(stage.gpu.context()), world_(stage), court_(stage.gpu, stage.scale / 10),
          radiance_(stage.gpu, {bytecode::worldVs, bytecode::radiancePs, kVertexLayout}),
          occlude_(screenPass(stage.gpu, bytecode::occlusionPs)), shrink_(screenPass(stage.gpu, bytecode::shrinkPs)),
          blur_(screenPass(stage.gpu, bytecode::blurPs)), combine_(screenPass(stage.gpu, bytecode::combinePs)),
          smooth_(screenPass(stage.gpu, bytecode::smoothEdgesPs)), filter_(stage.gpu),
          sampler_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP)),
          picture_(stage.gpu.colourTarget(stage.size, kHdrFormat)), toned_(stage.gpu.colourTarget(stage.size)),
          occlusion_(stage.gpu, stage.size / 2, DXGI_FORMAT_R8_UNORM), soft_(stage.gpu, stage.size / 2, kHdrFormat) {
        for (const int divisor : {4, 8, 16})
            bloom_.emplace_back(stage.gpu, stage.size / divisor, DXGI_FORMAT_R11G11B10_FLOAT);
    }

    void draw(float seconds) override {
        world_.beginFrame(courtCamera(seconds), seconds, picture_, stage_.depth);
        radiance_.bind(context_);
        world_.draw(context_, court_, seconds);

        filter_.bind(context_, 2);
        context_.PSSetSamplers(1, 1, sampler_.GetAddressOf());
        drawScreenPass(context_, occlude_, occlusion_.result, {stage_.depth.view.Get()});
        blur(occlusion_);
        shrink(picture_, soft_, 0);
        const Target* larger = &soft_.result;
        for (const Blurred& level : bloom_) {
            shrink(*larger, level, larger == &soft_.result ? 0.7F : 0);
            larger = &level.result;
        }
        drawScreenPass(context_, combine_, toned_,
                       {picture_.view.Get(), stage_.depth.view.Get(), occlusion_.result.view.Get(),
                        soft_.result.view.Get(), bloom_[0].result.view.Get(), bloom_[1].result.view.Get(),
                        bloom_[2].result.view.Get()});
        drawScreenPass(context_, smooth_, stage_.colour, {toned_.view.Get()});
    }

private:
    /// Keeps what is brighter than the threshold, and blurs it.
    void shrink(const Target& from, const Blurred& to, float threshold) const {
        filter_.set(context_, vec4(1.0F / vec2(from.size), threshold, 0));
        drawScreenPass(context_, shrink_, to.result, {from.view.Get()});
        blur(to);
    }

    void blur(const Blurred& targets) const {
        const vec2 texel = 1.0F / vec2(targets.result.size);
        filter_.set(context_, {texel.x, 0, 0, 0});
        drawScreenPass(context_, blur_, targets.between, {targets.result.view.Get()});
        filter_.set(context_, {0, texel.y, 0, 0});
        drawScreenPass(context_, blur_, targets.result, {targets.between.view.Get()});
    }

    const Stage& stage_;
    Context& context_;
    World world_;
    Court court_;
    Pipeline radiance_, occlude_, shrink_, blur_, combine_, smooth_;
    Constants<vec4> filter_;
    Com<ID3D11SamplerState> sampler_;
    Target picture_, toned_;
    Blurred occlusion_, soft_;
    std::vector<Blurred> bloom_;
};

const Registration<PostScene> kRegistration("post");

} // namespace
} // namespace bench
