// A geometry shader grows 30,000 points into blades of grass, of fewer triangles with distance, and streams them to a
// buffer. DrawAuto draws that into three shadow cascades and then the view. Wine 10's own Direct3D draws no blades.

#include "shadow_map.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kBlades = 30'000;
constexpr int kMostVerticesPerBlade = 15;

struct Seed {
    vec3 root;
    vec3 traits; ///< Angle, height and phase.
};

constexpr std::array kSeedLayout{attribute("POSITION", DXGI_FORMAT_R32G32B32_FLOAT),
                                 attribute("TRAITS", DXGI_FORMAT_R32G32B32_FLOAT)};

/// A kit::Vertex.
constexpr std::array<D3D11_SO_DECLARATION_ENTRY, 4> kStreamed{
    {{0, "POSITION", 0, 0, 3}, {0, "NORMAL", 0, 0, 3}, {0, "TANGENT", 0, 0, 3}, {0, "TEXCOORD", 0, 0, 2}}};

class GrassScene final : public Scene {
public:
    explicit GrassScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), shadows_(stage, D3D11_CULL_NONE), rock_(stage.gpu, rock),
          fibres_(stage.gpu, planks, 128), ground_(stage.gpu, plane(200, 6, {8, 8})), count_(stage.scaled(kBlades)),
          growing_(stage.gpu, {.vertexShader = bytecode::seedVs,
                               .layout = kSeedLayout,
                               .depth = Depth::Off,
                               .topology = D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,
                               .geometryShader = bytecode::bladeGs,
                               .streamed = kStreamed}),
          blades_(stage.gpu.buffer({count_ * kMostVerticesPerBlade * UINT{sizeof(Vertex)}, D3D11_USAGE_DEFAULT,
                                    D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER})) {
        Random random(10);
        std::vector<Seed> seeds(count_);
        for (Seed& seed : seeds)
            seed = {random.between({-16, 0, -16}, {16, 0, 16}), random.between({0, 0.4F, 0}, {kTurn, 1, 1})};
        seeds_ = stage.gpu.immutableBuffer(std::as_bytes(std::span(seeds)), D3D11_BIND_VERTEX_BUFFER);
    }

    void draw(float seconds) override {
        const Camera camera{onCircle(0.1F * seconds + 0.6F, 16, 3.5F), {0, -3, 0}};
        world_.beginFrame(camera, seconds);
        growing_.bind(context_);
        bindVertices(context_, seeds_, sizeof(Seed));
        const UINT start = 0;
        context_.SOSetTargets(1, blades_.GetAddressOf(), &start);
        context_.Draw(count_, 0);
        context_.SOSetTargets(0, nullptr, nullptr);

        shadows_.draw(world_, camera, [&] {
            world_.setPose(context_, {.tint = {0.5F, 1.7F, 0.4F, 1}});
            fibres_.bind(context_);
            bindVertices(context_, blades_, sizeof(Vertex));
            context_.DrawAuto();
            world_.draw(context_, {&ground_, &rock_, {}});
        });
    }

private:
    Context& context_;
    World world_;
    ShadowMap shadows_;
    Material rock_, fibres_;
    Mesh ground_;
    UINT count_;
    Pipeline growing_;
    Buffer blades_, seeds_;
};

const Registration<GrassScene> kRegistration("grass");

} // namespace
} // namespace bench
