// What each case of a test suite begins and ends with: a frame creates 10 devices, clears and reads a small target on
// each, and releases them. The picture shows the colours that were read.

#include "swatches.h"

namespace bench {
namespace {

class DevicesScene final : public Scene {
public:
    explicit DevicesScene(const Stage& stage) : stage_(stage), swatches_(stage) {}

    void draw(float seconds) override {
        swatches_.draw(stage_.scaled(10), seconds, [](vec4 colour) {
            const Gpu gpu;
            const Target target = gpu.colourTarget(ivec2(16));
            gpu.context().ClearRenderTargetView(target.colour.Get(), &colour.x);
            const Readback readback(gpu, target.size);
            readback.request(target);
            return readback.image().at({8, 8});
        });
    }

private:
    const Stage& stage_;
    Swatches swatches_;
};

const Registration<DevicesScene> kRegistration("devices");

} // namespace
} // namespace bench
