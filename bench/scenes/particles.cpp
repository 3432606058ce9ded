// Bonfires: 3,000 alpha-blended puffs of smoke, sorted back to front, and 7,000 additive sparks. They are instanced,
// textured quads, streamed every frame and depth-tested against the ground.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kPuffs = 3000;
constexpr int kSparks = 7000;
constexpr int kFires = 6;

struct Billboard {
    vec3 position;
    vec2 right; ///< Half the quad's width, turned in the plane of the screen.
    Pixel colour;
};

constexpr std::array kBillboardLayout{attribute("POSITION", DXGI_FORMAT_R32G32B32_FLOAT, D3D11_INPUT_PER_INSTANCE_DATA),
                                      attribute("RIGHT", DXGI_FORMAT_R32G32_FLOAT, D3D11_INPUT_PER_INSTANCE_DATA),
                                      attribute("COLOR", DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_INPUT_PER_INSTANCE_DATA)};

struct Effect {
    Blend blend;
    float lifetime;
    vec3 slowest, fastest; ///< The bounds of the starting velocity.
    vec3 acceleration;
    float firstSize, lastSize;
    vec4 firstColour, lastColour;
};

constexpr Effect kSmoke{.blend = Blend::Alpha,
                        .lifetime = 6,
                        .slowest = {-0.5F, 0.8F, -0.5F},
                        .fastest = {0.5F, 1.7F, 0.5F},
                        .acceleration = {0.15F, 0, 0.1F},
                        .firstSize = 0.2F,
                        .lastSize = 0.8F,
                        .firstColour = {0.2F, 0.16F, 0.14F, 0.9F},
                        .lastColour = {0.8F, 0.8F, 0.8F, 0}};
constexpr Effect kFire{.blend = Blend::Additive,
                       .lifetime = 2,
                       .slowest = {-1.2F, 1, -1.2F},
                       .fastest = {1.2F, 6, 1.2F},
                       .acceleration = {0, -3.5F, 0},
                       .firstSize = 0.22F,
                       .lastSize = 0.05F,
                       .firstColour = {1, 0.55F, 0.15F, 0.6F},
                       .lastColour = {1, 0.15F, 0.02F, 0.7F}};

class Emitter {
public:
    Emitter(const Gpu& gpu, const Effect& effect, int count, const Image& image)
        : effect_(effect), pipeline_(gpu, {bytecode::particleVs, bytecode::spritePs, kBillboardLayout, effect.blend,
                                           Depth::Test, D3D11_CULL_NONE, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP}),
          texture_(makeTexture(gpu, image, DXGI_FORMAT_BC3_UNORM)),
          instances_(gpu.dynamicBuffer(count * sizeof(Billboard), D3D11_BIND_VERTEX_BUFFER)) {
        Random random(count);
        for (int i = 0; i < count; ++i)
            particles_.push_back({onCircle(kTurn * static_cast<float>(i % kFires) / kFires, 6.5F),
                                  random.between(effect.slowest, effect.fastest),
                                  glm::normalize(vec2(random.direction())), random.between(0, 1)});
    }

    void draw(Context& context, const Camera& camera, float seconds) {
        billboards_.clear();
        for (const Particle& particle : particles_) billboards_.push_back(billboard(particle, seconds));
        if (effect_.blend == Blend::Alpha)
            std::ranges::sort(billboards_, {}, [backward = camera.eye - camera.focus](const Billboard& billboard) {
                return glm::dot(billboard.position, backward);
            });
        upload(context, instances_, std::as_bytes(std::span(billboards_)));
        pipeline_.bind(context);
        bindVertices(context, instances_, sizeof(Billboard));
        bindTextures(context, 0, {texture_.Get()});
        context.DrawInstanced(4, static_cast<UINT>(billboards_.size()), 0, 0);
    }

private:
    struct Particle {
        vec3 origin;
        vec3 velocity;
        vec2 right;
        float phase;
    };

    [[nodiscard]] Billboard billboard(const Particle& particle, float seconds) const {
        const float progress = glm::fract(seconds / effect_.lifetime + particle.phase);
        const float age = progress * effect_.lifetime;
        return {particle.origin + age * (particle.velocity + age / 2 * effect_.acceleration),
                particle.right * glm::mix(effect_.firstSize, effect_.lastSize, progress),
                toPixel(glm::mix(effect_.firstColour, effect_.lastColour, progress))};
    }

    Effect effect_;
    Pipeline pipeline_;
    TextureView texture_;
    Buffer instances_;
    std::vector<Particle> particles_;
    std::vector<Billboard> billboards_;
};

class ParticlesScene final : public Scene {
public:
    explicit ParticlesScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), rock_(stage.gpu, rock),
          ground_(stage.gpu, plane(200, 8, {8, 8})), smoke_(stage.gpu, kSmoke, stage.scaled(kPuffs), puff(0.8F)),
          fire_(stage.gpu, kFire, stage.scaled(kSparks), puff(0.1F)) {}

    void draw(float seconds) override {
        const Camera camera{onCircle(0.2F * seconds + 0.2F, 15, 2.5F), {0, 3.5F, 0}};
        world_.beginFrame(camera, seconds);
        world_.plain().bind(context_);
        world_.draw(context_, {&ground_, &rock_, {}});
        smoke_.draw(context_, camera, seconds);
        fire_.draw(context_, camera, seconds);
    }

private:
    Context& context_;
    World world_;
    Material rock_;
    Mesh ground_;
    Emitter smoke_, fire_;
};

const Registration<ParticlesScene> kRegistration("particles");

} // namespace
} // namespace bench
