// The `lit` scene with 4x multisampling, resolved, and 8x anisotropic filtering.

#include "world.h"

namespace bench {
namespace {

constexpr UINT kSamples = 4;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

class MsaaScene final : public Scene {
public:
    explicit MsaaScene(const Stage& stage)
        : stage_(stage), world_(stage, D3D11_FILTER_ANISOTROPIC), court_(stage.gpu, stage.scale),
          colour_(stage.gpu.colourTarget(stage.size, kFormat, kSamples)),
          depth_(stage.gpu.depthTarget(stage.size, kSamples)) {}

    void draw(float seconds) override {
        Context& context = stage_.gpu.context();
        world_.beginFrame(courtCamera(seconds), seconds, colour_, depth_);
        world_.lit().bind(context);
        world_.draw(context, court_, seconds);
        context.ResolveSubresource(stage_.colour.texture.Get(), 0, colour_.texture.Get(), 0, kFormat);
    }

private:
    const Stage& stage_;
    World world_;
    Court court_;
    Target colour_, depth_;
};

const Registration<MsaaScene> kRegistration("msaa");

} // namespace
} // namespace bench
