// Tiled lighting: for each 16x16 pixels of a G-buffer, a compute shader finds the range of depths, culls 512 lamps into
// a list in shared memory, and shades with that list.

#include "g_buffer.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kTileSide = 16; // shaders/tiledLightsCs.asm has this too.

class ComputeScene final : public Scene {
public:
    explicit ComputeScene(const Stage& stage)
        : context_(stage.gpu.context()), buffer_(stage, stage.scale / 10, stage.scaled(512)),
          tiles_((stage.size + kTileSide - 1) / kTileSide) {
        ID3D11Device& device = stage.gpu.device();
        const Com<ID3D11Texture2D> light = stage.gpu.texture(
            describeTexture(stage.size, kHdrFormat, D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE));
        light_ = stage.gpu.view(light.Get());
        check(device.CreateUnorderedAccessView(light.Get(), nullptr, output_.GetAddressOf()),
              "CreateUnorderedAccessView");
        check(device.CreateComputeShader(bytecode::tiledLightsCs, sizeof bytecode::tiledLightsCs, nullptr,
                                         shader_.GetAddressOf()),
              "CreateComputeShader");
    }

    void draw(float seconds) override {
        buffer_.fill(seconds);
        context_.CSSetShader(shader_.Get(), nullptr, 0);
        context_.CSSetConstantBuffers(0, 1, buffer_.world().frameConstants());
        bindViews(buffer_.views(), output_.Get());
        context_.Dispatch(tiles_.x, tiles_.y, 1);
        bindViews({}, nullptr);
        buffer_.compose(light_);
    }

private:
    void bindViews(const std::array<ID3D11ShaderResourceView*, 4>& inputs, ID3D11UnorderedAccessView* output) {
        context_.CSSetShaderResources(0, inputs.size(), inputs.data());
        context_.CSSetUnorderedAccessViews(0, 1, &output, nullptr);
    }

    Context& context_;
    GBuffer buffer_;
    ivec2 tiles_;
    TextureView light_;
    Com<ID3D11UnorderedAccessView> output_;
    Com<ID3D11ComputeShader> shader_;
};

const Registration<ComputeScene> kRegistration("compute");

} // namespace
} // namespace bench
