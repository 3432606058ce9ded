// A town whose houses hide most of its 400 sculptures. Each sculpture's bounding box is drawn inside an occlusion
// predicate, which then guards the sculpture. A box covers its sculpture, so honouring it never changes the picture.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kSculptures = 400;
constexpr int kBlocksEachWay = 4;
constexpr float kBlockSide = 9;

class OcclusionScene final : public Scene {
public:
    explicit OcclusionScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage),
          boundsTest_(stage.gpu, {bytecode::boundsVs, {}, kVertexLayout, Blend::NoColour, Depth::Test}),
          tiles_(stage.gpu, tiles), bricks_(stage.gpu, bricks), metal_(stage.gpu, wovenMetal),
          ground_(stage.gpu, plane(120, 4, {8, 8})), house_(stage.gpu, box({5, 10, 5}, 3)),
          knot_(stage.gpu, knot({64, 8})), bounds_(stage.gpu, box({2.1F, 1, 2.1F}, 1)) {
        Random random(5);
        for (int x = -kBlocksEachWay; x <= kBlocksEachWay; ++x) {
            for (int z = -kBlocksEachWay; z <= kBlocksEachWay; ++z) {
                const vec3 centre = vec3(x, 0, z) * kBlockSide + kUp * random.between(-1, 3);
                occluders_.push_back(
                    {&house_, &bricks_, {placement(centre), vec4(random.between(vec3(0.7F), vec3(1)), 1)}});
            }
        }
        occluders_.push_back({&ground_, &tiles_, {}});
        for (int i = 0; i < stage.scaled(kSculptures); ++i) addSculpture(stage.gpu.device(), random);
    }

    void draw(float seconds) override {
        // The camera stays out of the town, and so out of every box.
        world_.beginFrame({onCircle(0.05F * seconds + 0.35F, 54, 10), {0, -8, 0}}, seconds);
        world_.lit().bind(context_);
        for (const Prop& prop : occluders_) world_.draw(context_, prop);

        boundsTest_.bind(context_);
        bounds_.bind(context_);
        for (const Sculpture& sculpture : sculptures_) {
            world_.setPose(context_, sculpture.prop.look);
            context_.Begin(sculpture.visible.Get());
            bounds_.draw(context_);
            context_.End(sculpture.visible.Get());
        }

        world_.lit().bind(context_);
        for (const Sculpture& sculpture : sculptures_) {
            context_.SetPredication(sculpture.visible.Get(), FALSE);
            world_.draw(context_, sculpture.prop);
        }
        context_.SetPredication(nullptr, FALSE);
    }

private:
    struct Sculpture {
        Prop prop;
        Com<ID3D11Predicate> visible;
    };

    void addSculpture(ID3D11Device& device, Random& random) {
        const vec3 anywhere =
            random.between({-kBlocksEachWay, 1, -kBlocksEachWay}, {kBlocksEachWay, 3, kBlocksEachWay});
        const vec3 inStreet((std::floor(anywhere.x) + 0.5F) * kBlockSide, anywhere.y, anywhere.z * kBlockSide);
        const vec3 position = random.below(2) == 0 ? inStreet : vec3(inStreet.z, inStreet.y, inStreet.x);
        const vec3 axis = random.direction();
        Sculpture sculpture{{&knot_, &metal_, {placement(position, 1.1F, 1, axis), vec4(rainbow(anywhere.y), 1)}}};
        const D3D11_QUERY_DESC description{D3D11_QUERY_OCCLUSION_PREDICATE};
        check(device.CreatePredicate(&description, sculpture.visible.GetAddressOf()), "CreatePredicate");
        sculptures_.push_back(std::move(sculpture));
    }

    Context& context_;
    World world_;
    Pipeline boundsTest_;
    Material tiles_, bricks_, metal_;
    Mesh ground_, house_, knot_, bounds_;
    std::vector<Prop> occluders_;
    std::vector<Sculpture> sculptures_;
};

const Registration<OcclusionScene> kRegistration("occlusion");

} // namespace
} // namespace bench
