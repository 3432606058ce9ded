// The court in 100,000 triangles with no shaders: four lights with highlights, a DXT1 texture times a detail map, and
// fog by the pixel.

#include "kit/court.h"
#include "stage.h"

#include <bit>

namespace bench::d3d9 {
namespace {

Image detailMap() {
    constexpr int kSide = 256;
    return paint(ivec2(kSide),
                 [](ivec2 texel) { return vec4(vec3(0.5F + 0.2F * noise(vec2(texel) / vec2(kSide), 8, 4)), 1); });
}

class FixedScene final : public Scene {
public:
    explicit FixedScene(const Stage& stage)
        : device_(stage.gpu.device()), size_(stage.size), court_(stage.gpu, stage.scale / 2),
          detail_(stage.gpu.texture(detailMap(), Encoding::Bgra8)) {
        setStates(device_, {{D3DRS_AMBIENT, D3DCOLOR_XRGB(70, 76, 90)},
                            {D3DRS_SPECULARENABLE, TRUE},
                            {D3DRS_NORMALIZENORMALS, TRUE},
                            {D3DRS_FOGENABLE, TRUE},
                            {D3DRS_FOGCOLOR, toColour(kCourtSky)},
                            {D3DRS_FOGTABLEMODE, D3DFOG_EXP2},
                            {D3DRS_FOGDENSITY, std::bit_cast<DWORD>(0.028F)}});
        setSun(device_, 0, kCourtToSun, {0.8F, 0.72F, 0.6F});
        setTrilinear(device_, 0);
        setTrilinear(device_, 1);
        device_.SetTexture(1, detail_.Get());
        device_.SetTextureStageState(1, D3DTSS_COLOROP, D3DTOP_MODULATE2X);
        device_.SetTextureStageState(1, D3DTSS_ALPHAOP, D3DTOP_SELECTARG2);
        device_.SetTextureStageState(1, D3DTSS_TEXCOORDINDEX, 0);
        device_.SetTextureStageState(1, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_COUNT2);
        setTransform(device_, D3DTS_TEXTURE1, placement({}, 2));
    }

    void draw(float seconds) override {
        device_.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL, toColour(kCourtSky), 1, 0);
        setCamera(device_, courtCamera(seconds), size_);
        for (int lamp = 0; lamp < kCourtLamps; ++lamp)
            setLamp(device_, 1 + lamp, courtLampPosition(lamp, seconds), courtLampColour(lamp));
        court_.draw(device_, seconds, [&](const Pose& pose) {
            setTransform(device_, D3DTS_WORLD, pose.world);
            setMaterial(device_, pose.tint);
        });
    }

private:
    Device& device_;
    ivec2 size_;
    BasicCourt<Mesh, PlainMaterial> court_;
    Texture detail_;
};

const Registration<FixedScene> kRegistration("fixed9");

} // namespace
} // namespace bench::d3d9
