// What a test does between its assertions: a frame makes 500 tiny draws, and reads each back before the next. The
// picture shows the colours that were read.

#include "swatches.h"
#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

class RoundTripsScene final : public Scene {
public:
    explicit RoundTripsScene(const Stage& stage)
        : stage_(stage), swatches_(stage), target_(stage.gpu.colourTarget(ivec2(16))),
          readback_(stage.gpu, target_.size), pass_(screenPass(stage.gpu, bytecode::tintPs)), pose_(stage.gpu) {}

    void draw(float seconds) override {
        Context& context = stage_.gpu.context();
        drawTo(context, target_.size, target_.colour.Get());
        pose_.bind(context, 1);
        pass_.bind(context);
        swatches_.draw(stage_.scaled(500), seconds, [&](vec4 colour) {
            pose_.set(context, {.tint = colour});
            context.Draw(3, 0);
            readback_.request(target_);
            return readback_.image().at({8, 8});
        });
    }

private:
    const Stage& stage_;
    Swatches swatches_;
    Target target_;
    Readback readback_;
    Pipeline pass_;
    Constants<Pose> pose_;
};

const Registration<RoundTripsScene> kRegistration("roundtrips");

} // namespace
} // namespace bench
