// 10,000 small draws on the immediate context, each after a Map with DISCARD and a change of texture.

#include "debris.h"

namespace bench {
namespace {

class DrawsScene final : public Scene {
public:
    explicit DrawsScene(const Stage& stage) : context_(stage.gpu.context()), debris_(stage) {}

    void draw(float seconds) override {
        debris_.beginFrame(seconds);
        debris_.draw(context_, 0, 1);
    }

private:
    Context& context_;
    Debris debris_;
};

const Registration<DrawsScene> kRegistration("draws");

} // namespace
} // namespace bench
