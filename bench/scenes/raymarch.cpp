// One pixel shader marches rays through a distance field, with soft shadows. Its loops end at different steps in
// neighbouring pixels. There is no geometry to scale.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

class RaymarchScene final : public Scene {
public:
    explicit RaymarchScene(const Stage& stage)
        : stage_(stage), world_(stage), pass_(screenPass(stage.gpu, bytecode::marchPs)) {}

    void draw(float seconds) override {
        world_.beginFrame({onCircle(0.2F * seconds + 0.9F, 9, 4), {0, 0.8F, 0}}, seconds);
        drawScreenPass(stage_.gpu.context(), pass_, stage_.colour, {});
    }

private:
    const Stage& stage_;
    World world_;
    Pipeline pass_;
};

const Registration<RaymarchScene> kRegistration("raymarch");

} // namespace
} // namespace bench
