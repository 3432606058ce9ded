// The `lit` scene with the sun's shadows: three cascades, and nine bilinear comparisons a pixel.

#include "shadow_map.h"

namespace bench {
namespace {

class ShadowsScene final : public Scene {
public:
    explicit ShadowsScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), court_(stage.gpu, stage.scale), shadows_(stage) {}

    void draw(float seconds) override {
        const Camera camera = courtCamera(seconds);
        world_.beginFrame(camera, seconds);
        shadows_.draw(world_, camera, [&] { world_.draw(context_, court_, seconds); });
    }

private:
    Context& context_;
    World world_;
    Court court_;
    ShadowMap shadows_;
};

const Registration<ShadowsScene> kRegistration("shadows");

} // namespace
} // namespace bench
