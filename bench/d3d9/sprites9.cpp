// A 2D game: a scrolling map of 252 tiles under 3,000 turning, blended sprites. Each is a DrawPrimitiveUP of
// pre-transformed vertices, after a change of texture.

#include "stage.h"

namespace bench::d3d9 {
namespace {

constexpr vec2 kScreen{1280, 720}; ///< The game's own units, which are stretched over the target.
constexpr int kTileSide = 64;

struct Corner {
    vec4 position;
    D3DCOLOR colour;
    vec2 uv;
};

class SpritesScene final : public Scene {
public:
    explicit SpritesScene(const Stage& stage) : device_(stage.gpu.device()), stretch_(vec2(stage.size) / kScreen) {
        for (const Pattern pattern : {bricks, tiles, rock, planks, marble, wovenMetal}) {
            Image image = opaqueImage(pattern, kTileSide);
            tiles_.push_back(stage.gpu.texture(image, Encoding::Bgra8));
            const Image disc = paint(image.size, [&](ivec2 texel) {
                const float inside = kTileSide / 2.0F - glm::distance(vec2(texel) + 0.5F, vec2(kTileSide / 2.0F));
                return vec4(vec3(image.at(texel)) / 255.0F * glm::smoothstep(0.0F, 8.0F, inside), inside / 2);
            });
            faces_.push_back(stage.gpu.texture(disc, Encoding::Bgra8));
        }
        faces_.push_back(stage.gpu.texture(puff(0.3F), Encoding::Bgra8));
        Random random(11);
        for (int i = 0; i < stage.scaled(3000); ++i)
            sprites_.push_back({random.between(vec3(0), {kScreen, kTurn}), random.between({-90, -90, -2}, {90, 90, 2}),
                                random.between(8, 26), toColour(vec4(0.5F + 0.5F * rainbow(random.between(0, 1)), 1)),
                                random.below(faces_.size())});

        setStates(device_, {{D3DRS_ZENABLE, D3DZB_FALSE},
                            {D3DRS_CULLMODE, D3DCULL_NONE},
                            {D3DRS_LIGHTING, FALSE},
                            {D3DRS_SRCBLEND, D3DBLEND_SRCALPHA}});
        setTrilinear(device_, 0);
        device_.SetSamplerState(0, D3DSAMP_MIPFILTER, D3DTEXF_NONE);
        device_.SetSamplerState(0, D3DSAMP_ADDRESSU, D3DTADDRESS_CLAMP);
        device_.SetSamplerState(0, D3DSAMP_ADDRESSV, D3DTADDRESS_CLAMP);
        device_.SetTextureStageState(0, D3DTSS_ALPHAOP, D3DTOP_MODULATE);
        device_.SetFVF(D3DFVF_XYZRHW | D3DFVF_DIFFUSE | D3DFVF_TEX1);
    }

    void draw(float seconds) override {
        device_.SetRenderState(D3DRS_ALPHABLENDENABLE, FALSE);
        const auto scroll = static_cast<int>(50 * seconds);
        for (int row = 0; row < 12; ++row) {
            for (int column = scroll / kTileSide; column <= scroll / kTileSide + 20; ++column) {
                const ivec2 centre = ivec2(column, row) * kTileSide + kTileSide / 2 - ivec2(scroll, 0);
                drawQuad(tiles_[(column / 3 + row / 2 * 5) % tiles_.size()], centre, {kTileSide / 2, 0}, 0xffa0a0a0);
            }
        }
        device_.SetRenderState(D3DRS_ALPHABLENDENABLE, TRUE);
        for (const Sprite& sprite : sprites_) {
            const vec3 now = sprite.start + seconds * sprite.velocity;
            const bool glows = sprite.face + 1 == faces_.size();
            device_.SetRenderState(D3DRS_DESTBLEND, glows ? D3DBLEND_ONE : D3DBLEND_INVSRCALPHA);
            drawQuad(faces_[sprite.face], glm::mod(vec2(now), kScreen),
                     sprite.radius * vec2(std::cos(now.z), std::sin(now.z)), sprite.colour);
        }
    }

private:
    struct Sprite {
        vec3 start; ///< Position and angle.
        vec3 velocity;
        float radius;
        D3DCOLOR colour;
        size_t face;
    };

    void drawQuad(const Texture& texture, vec2 centre, vec2 right, D3DCOLOR colour) const {
        std::array<Corner, 4> corners{};
        for (int i = 0; i < 4; ++i) {
            const vec2 uv(i & 1, i >> 1);
            const vec2 position = centre + (2 * uv.x - 1) * right + (2 * uv.y - 1) * vec2(-right.y, right.x);
            corners.at(i) = {vec4(position * stretch_ - 0.5F, 0, 1), colour, uv};
        }
        device_.SetTexture(0, texture.Get());
        check(device_.DrawPrimitiveUP(D3DPT_TRIANGLESTRIP, 2, corners.data(), sizeof(Corner)), "DrawPrimitiveUP");
    }

    Device& device_;
    vec2 stretch_;
    std::vector<Texture> tiles_, faces_;
    std::vector<Sprite> sprites_;
};

const Registration<SpritesScene> kRegistration("sprites9");

} // namespace
} // namespace bench::d3d9
