// A walled court of columns, sculptures and boulders: 200,000 lit, normal-mapped triangles with trilinear BC3 and BC5
// textures. The draws are grouped by material and not sorted by depth.

#include "world.h"

namespace bench {
namespace {

class LitScene final : public Scene {
public:
    explicit LitScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), tiles_(stage.gpu, tiles), bricks_(stage.gpu, bricks),
          marble_(stage.gpu, marble), metal_(stage.gpu, wovenMetal), rock_(stage.gpu, rock),
          floor_(stage.gpu, plane(36, 4, stage.scaled({48, 48}))), wall_(stage.gpu, box({36, 12, 1}, 3)),
          column_(stage.gpu, column(5, stage.scaled({64, 8}))), knot_(stage.gpu, knot(stage.scaled({96, 12}))),
          boulder_(stage.gpu, sphere(stage.scaled({32, 18}), 0.35F)) {
        props_.push_back({&floor_, &tiles_, {}});
        for (const float angle : {0.0F, kPi / 2, kPi, -kPi / 2})
            props_.push_back({&wall_, &bricks_, {placement(onCircle(angle, 17, 6), 1, angle + kPi / 2)}});

        Random random(1);
        const auto scatter = [&](int count, const Mesh& mesh, const Material& material, vec3 least, vec3 most) {
            for (int i = 0; i < count; ++i) {
                const vec3 traits = random.between(least, most); // Height, size and colourfulness.
                const float angle = random.between(0, kTurn);
                const vec3 position = onCircle(angle, 10 * std::sqrt(random.between(0, 1)), traits.x);
                const vec3 axis = traits.x > 0 ? random.direction() : kUp;
                props_.push_back({&mesh,
                                  &material,
                                  {placement(position, traits.y, 7 * angle, axis),
                                   vec4(glm::mix(vec3(1), rainbow(angle), traits.z), 1)}});
            }
        };
        scatter(44, column_, marble_, {0, 0.9F, 0}, {0, 1.4F, 0.1F});
        scatter(44, boulder_, rock_, {0.1F, 0.5F, 0}, {0.4F, 1, 0.2F});
        scatter(40, knot_, metal_, {1.5F, 0.8F, 0.6F}, {6, 1.4F, 0.9F});
    }

    void draw(float seconds) override {
        world_.beginFrame({onCircle(0.15F * seconds - 0.6F, 15, 3.5F), {0, 2.5F, 0}}, seconds);
        world_.lit().bind(context_);
        for (Prop prop : props_) {
            if (prop.mesh == &knot_) prop.look.world = glm::rotate(prop.look.world, seconds, kUp);
            world_.draw(context_, prop);
        }
    }

private:
    Context& context_;
    World world_;
    Material tiles_, bricks_, marble_, metal_, rock_;
    Mesh floor_, wall_, column_, knot_, boulder_;
    std::vector<Prop> props_;
};

} // namespace

std::unique_ptr<Scene> makeLitScene(const Stage& stage) { return std::make_unique<LitScene>(stage); }

} // namespace bench
