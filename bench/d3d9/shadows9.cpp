// The court in 100,000 triangles with shaders. Model 2 draws the sun's depth texture, beside a NULL target; model 3
// draws the normal-mapped view, with four hardware shadow comparisons a pixel.

#include "kit/court.h"
#include "stage.h"

#include <bytecode.h>

namespace bench::d3d9 {
namespace {

constexpr int kShadowSide = 2048; // shaders/court.hlsl has this and the registers too.
enum Register : UINT { kWorld = 0, kViewProjection = 4, kSunProjection = 8, kTint = 0, kLighting = 1 };
enum Sampler : DWORD { kColourMap, kNormalMap, kShadowMap };

struct Lighting {
    vec4 eye;
    vec4 toSun;
    vec4 fogColour;
    std::array<vec4, kCourtLamps> lampPositions;
    std::array<vec4, kCourtLamps> lampColours;
};

/// Both maps are DXT5. The normal's x is in alpha, where it keeps more precision.
class BumpyMaterial {
public:
    BumpyMaterial(const Gpu& gpu, Pattern pattern) {
        BakedPattern baked = bake(pattern, 512);
        for (Pixel& normal : baked.normals.pixels) normal = {0, normal.y, 0, normal.x};
        colour_ = gpu.texture(std::move(baked.colour), Encoding::Bc3);
        normals_ = gpu.texture(std::move(baked.normals), Encoding::Bc3);
    }

    void bind(Device& device) const {
        device.SetTexture(kColourMap, colour_.Get());
        device.SetTexture(kNormalMap, normals_.Get());
    }

private:
    Texture colour_, normals_;
};

class ShadowsScene final : public Scene {
public:
    explicit ShadowsScene(const Stage& stage)
        : device_(stage.gpu.device()), size_(stage.size), court_(stage.gpu, stage.scale / 2),
          casting_{.vertexShader = stage.gpu.vertexShader(bytecode::shadowVs2),
                   .pixelShader = stage.gpu.pixelShader(bytecode::shadowPs2)},
          viewing_{.vertexShader = stage.gpu.vertexShader(bytecode::courtVs3),
                   .pixelShader = stage.gpu.pixelShader(bytecode::courtPs3)} {
        check(device_.CreateTexture(kShadowSide, kShadowSide, 1, D3DUSAGE_DEPTHSTENCIL, D3DFMT_D24S8, D3DPOOL_DEFAULT,
                                    shadowMap_.GetAddressOf(), nullptr),
              "CreateTexture");
        check(shadowMap_->GetSurfaceLevel(0, casting_.depth.GetAddressOf()), "GetSurfaceLevel");
        check(device_.CreateRenderTarget(kShadowSide, kShadowSide,
                                         static_cast<D3DFORMAT>(MAKEFOURCC('N', 'U', 'L', 'L')), D3DMULTISAMPLE_NONE, 0,
                                         FALSE, casting_.colour.GetAddressOf(), nullptr),
              "CreateRenderTarget");
        check(device_.GetRenderTarget(0, viewing_.colour.GetAddressOf()), "GetRenderTarget");
        check(device_.GetDepthStencilSurface(viewing_.depth.GetAddressOf()), "GetDepthStencilSurface");
        for (const DWORD sampler : {kColourMap, kNormalMap, kShadowMap}) setTrilinear(device_, sampler);
        device_.SetSamplerState(kColourMap, D3DSAMP_SRGBTEXTURE, TRUE);
        device_.SetSamplerState(kShadowMap, D3DSAMP_MIPFILTER, D3DTEXF_NONE);
    }

    void draw(float seconds) override {
        setMatrix(kSunProjection,
                  glm::orthoLH_ZO(-26.0F, 26.0F, -26.0F, 26.0F, -40.0F, 40.0F) * Camera{{}, -kCourtToSun}.view());
        device_.SetTexture(kShadowMap, nullptr);
        begin(casting_, 0);
        court_.draw(device_, seconds, [&](const Pose& pose) { setMatrix(kWorld, pose.world); });

        const Camera camera = courtCamera(seconds);
        Lighting lighting{vec4(camera.eye, 1), vec4(kCourtToSun, 0), kCourtSky};
        for (int lamp = 0; lamp < kCourtLamps; ++lamp) {
            lighting.lampPositions.at(lamp) = vec4(courtLampPosition(lamp, seconds), 1);
            lighting.lampColours.at(lamp) = vec4(6.0F * courtLampColour(lamp), 1);
        }
        begin(viewing_, D3DCLEAR_TARGET);
        setMatrix(kViewProjection, camera.viewProjection(size_));
        device_.SetPixelShaderConstantF(kLighting, &lighting.eye.x, sizeof lighting / sizeof(vec4));
        device_.SetTexture(kShadowMap, shadowMap_.Get());
        court_.draw(device_, seconds, [&](const Pose& pose) {
            setMatrix(kWorld, pose.world);
            device_.SetPixelShaderConstantF(kTint, &pose.tint.x, 1);
        });
    }

private:
    struct Pass {
        Surface colour, depth;
        Com<IDirect3DVertexShader9> vertexShader;
        Com<IDirect3DPixelShader9> pixelShader;
    };

    void begin(const Pass& pass, DWORD alsoCleared) const {
        check(device_.SetRenderTarget(0, pass.colour.Get()), "SetRenderTarget");
        check(device_.SetDepthStencilSurface(pass.depth.Get()), "SetDepthStencilSurface");
        check(device_.Clear(0, nullptr, D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL | alsoCleared, toColour(kCourtSky), 1, 0),
              "Clear");
        device_.SetVertexShader(pass.vertexShader.Get());
        device_.SetPixelShader(pass.pixelShader.Get());
    }

    void setMatrix(UINT first, const mat4& matrix) const { device_.SetVertexShaderConstantF(first, &matrix[0].x, 4); }

    Device& device_;
    ivec2 size_;
    BasicCourt<Mesh, BumpyMaterial> court_;
    Pass casting_, viewing_;
    Texture shadowMap_;
};

const Registration<ShadowsScene> kRegistration("shadows9");

} // namespace
} // namespace bench::d3d9
