#include "debris.h"

namespace bench {
namespace {

constexpr int kPieces = 10'000;
constexpr int kTumbles = 128;
constexpr size_t kPiecesPerMesh = 50;

} // namespace

Debris::Debris(const Stage& stage)
    : world_(stage), meshes_{Mesh(stage.gpu, box(vec3(1.4F), 1.4F)), Mesh(stage.gpu, box({2.4F, 0.5F, 1}, 2)),
                             Mesh(stage.gpu, sphere({4, 3}, 0.4F))} {
    for (const Pattern pattern : {planks, bricks, rock, tiles, marble, wovenMetal}) {
        const Image plain = bake(pattern, 128).colour;
        for (const float hue : {0.0F, 0.2F, 0.4F, 0.6F, 0.8F}) {
            const vec4 dye = vec4(0.6F + 0.4F * rainbow(hue), 1) / 255.0F;
            const Image dyed = paint(plain.size, [&](ivec2 texel) { return vec4(plain.clamped(texel)) * dye; });
            textures_.push_back(makeTexture(stage.gpu, dyed, DXGI_FORMAT_BC1_UNORM_SRGB));
        }
    }
    Random random(3);
    for (int i = 0; i < kTumbles; ++i)
        tumbles_.push_back({random.direction(), random.between(0.5F, 3), random.between(0.1F, 0.24F)});
    for (int i = 0; i < stage.scaled(kPieces); ++i) {
        const vec3 polar = random.between({0, 4, -2.5F}, {kTurn, 21, 2.5F});
        pieces_.push_back({onCircle(polar.x, polar.y, polar.z), vec4(random.between(vec3(0.8F), vec3(1.3F)), 1),
                           random.below(tumbles_.size()), random.below(textures_.size())});
    }
}

void Debris::beginFrame(float seconds) {
    for (Tumble& tumble : tumbles_) tumble.now = placement({}, tumble.size, tumble.speed * (seconds + 10), tumble.axis);
    world_.beginFrame({onCircle(0.2F * seconds, 27, 19), {0, -5, 0}}, seconds);
}

void Debris::draw(Context& context, size_t part, size_t parts) const {
    world_.bind(context);
    world_.plain().bind(context);
    const Mesh* bound = nullptr;
    const size_t end = pieces_.size() * (part + 1) / parts;
    for (size_t i = pieces_.size() * part / parts; i < end; ++i) {
        const Mesh& mesh = meshes_.at(i / kPiecesPerMesh % meshes_.size());
        if (&mesh != bound) mesh.bind(context);
        bound = &mesh;
        const Piece& piece = pieces_[i];
        Pose pose{tumbles_[piece.tumble].now, piece.tint};
        pose.world[3] = vec4(piece.position, 1);
        world_.setPose(context, pose);
        bindTextures(context, 0, {textures_[piece.texture].Get()});
        mesh.draw(context);
    }
}

} // namespace bench
