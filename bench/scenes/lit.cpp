// The court: 200,000 lit, normal-mapped triangles with trilinear BC3 and BC5 textures, not sorted by depth.

#include "world.h"

namespace bench {
namespace {

class LitScene final : public Scene {
public:
    explicit LitScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), court_(stage.gpu, stage.scale) {}

    void draw(float seconds) override {
        world_.beginFrame(courtCamera(seconds), seconds);
        world_.lit().bind(context_);
        world_.draw(context_, court_, seconds);
    }

private:
    Context& context_;
    World world_;
    Court court_;
};

const Registration<LitScene> kRegistration("lit");

} // namespace
} // namespace bench
