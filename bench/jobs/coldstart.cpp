// 40 spheres, each with a pixel shader of its own and little else to prepare. scripts/bench times this from the
// creation of the process to its first pixels, with the peers' shader caches off, and as `warmstart` with them filled.

#include "world.h"

#include <bytecode.h>

#include <cstring>

namespace bench {
namespace {

class ColdStartScene final : public Scene {
public:
    explicit ColdStartScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), bricks_(stage.gpu, bricks, 64),
          ball_(stage.gpu, sphere({16, 8})) {
        constexpr size_t kSizeOffset = 24; // In a DXBC container.
        for (std::span<const uint8_t> rest = bytecode::materialPs; !rest.empty();) {
            uint32_t size = 0;
            std::memcpy(&size, &rest[kSizeOffset], sizeof size);
            materials_.emplace_back(stage.gpu, PipelineDescription{bytecode::worldVs, rest.first(size), kVertexLayout});
            rest = rest.subspan(size);
        }
    }

    void draw(float seconds) override {
        world_.beginFrame({{0, 2, -14}, {0, 0, 0}}, seconds);
        for (size_t i = 0; i < materials_.size(); ++i) {
            const vec2 place = (vec2(i % 8, i / 8) - vec2(3.5F, 2)) * 2.3F;
            const vec4 tint(rainbow(0.13F * static_cast<float>(i)), 0.6F);
            materials_[i].bind(context_);
            world_.draw(context_, {&ball_, &bricks_, {placement(vec3(place, 0), 1, seconds), tint}});
        }
    }

private:
    Context& context_;
    World world_;
    Material bricks_;
    Mesh ball_;
    std::vector<Pipeline> materials_;
};

const Registration<ColdStartScene> kCold("coldstart");
const Registration<ColdStartScene> kWarm("warmstart");

} // namespace
} // namespace bench
