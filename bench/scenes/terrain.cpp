// Tessellation: 2,048 patches of a landscape are divided by their distance, fractionally, into some 200,000 triangles,
// which the domain shader displaces from a height map.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr float kSide = 160; // shaders/terrainDs.asm has this too.

/// Each texel is a normal and a height.
TextureView makeHeightMap(const Gpu& gpu) {
    constexpr int kTexels = 256;
    const auto heightAt = [](ivec2 texel) { return 15 * noise(vec2(texel) / vec2(kTexels), 4, 5, 60); };
    std::vector<vec4> texels;
    for (int i = 0; i < kTexels * kTexels; ++i) {
        const ivec2 texel(i % kTexels, i / kTexels);
        const float height = heightAt(texel);
        const vec3 normal(height - heightAt(texel + ivec2(1, 0)), kSide / kTexels,
                          height - heightAt(texel + ivec2(0, 1)));
        texels.emplace_back(glm::normalize(normal), height);
    }
    const D3D11_SUBRESOURCE_DATA contents{texels.data(), kTexels * sizeof(vec4)};
    const auto description =
        describeTexture(ivec2(kTexels), DXGI_FORMAT_R32G32B32A32_FLOAT, D3D11_BIND_SHADER_RESOURCE);
    return gpu.view(gpu.texture(description, &contents).Get());
}

class TerrainScene final : public Scene {
public:
    explicit TerrainScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), rock_(stage.gpu, rock),
          patches_(stage.gpu, plane(kSide, 1, stage.scaled({32, 32}))), heights_(makeHeightMap(stage.gpu)),
          sampler_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_WRAP)),
          pipeline_(stage.gpu, {.vertexShader = bytecode::controlPointVs,
                                .pixelShader = bytecode::litPs,
                                .layout = kVertexLayout,
                                .topology = D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST,
                                .hullShader = bytecode::terrainHs,
                                .domainShader = bytecode::terrainDs}) {}

    void draw(float seconds) override {
        world_.beginFrame({onCircle(0.1F * seconds + 0.7F, 75, 22), {0, -22, 0}}, seconds);
        world_.setPose(context_, {.tint = {1.6F, 1.7F, 1.3F, 1}});
        context_.HSSetConstantBuffers(0, 1, world_.frameConstants());
        context_.DSSetConstantBuffers(0, 1, world_.frameConstants());
        context_.DSSetShaderResources(0, 1, heights_.GetAddressOf());
        context_.DSSetSamplers(0, 1, sampler_.GetAddressOf());
        pipeline_.bind(context_);
        rock_.bind(context_);
        patches_.bind(context_);
        patches_.draw(context_);
    }

private:
    Context& context_;
    World world_;
    Material rock_;
    Mesh patches_;
    TextureView heights_;
    Com<ID3D11SamplerState> sampler_;
    Pipeline pipeline_;
};

const Registration<TerrainScene> kRegistration("terrain");

} // namespace
} // namespace bench
