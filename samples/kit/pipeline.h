#pragma once

#include "kit/gpu.h"

namespace kit {

enum class Blend { Opaque, Alpha, Additive, NoColour };
/// `Behind` passes where something nearer is already drawn, as the far side of a light's volume needs.
enum class Depth { Off, Test, TestAndWrite, Behind };

struct PipelineDescription {
    std::span<const uint8_t> vertexShader;
    std::span<const uint8_t> pixelShader; ///< Empty draws depth only.
    std::span<const D3D11_INPUT_ELEMENT_DESC> layout;
    Blend blend = Blend::Opaque;
    Depth depth = Depth::TestAndWrite;
    D3D11_CULL_MODE cull = D3D11_CULL_BACK;
    D3D11_PRIMITIVE_TOPOLOGY topology = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST;
    bool scissor = false;
    float slopeBias = 0;
    std::span<const uint8_t> hullShader;
    std::span<const uint8_t> domainShader;
    /// A geometry shader whose `streamed` outputs go to a buffer, with no gaps, and are not rasterized.
    std::span<const uint8_t> geometryShader;
    std::span<const D3D11_SO_DECLARATION_ENTRY> streamed;
};

/// Shaders with the fixed-function state that goes with them.
class Pipeline {
public:
    Pipeline(const Gpu& gpu, const PipelineDescription& description);

    void bind(Context& context) const;

private:
    Com<ID3D11VertexShader> vertexShader_;
    Com<ID3D11HullShader> hullShader_;
    Com<ID3D11DomainShader> domainShader_;
    Com<ID3D11GeometryShader> geometryShader_;
    Com<ID3D11PixelShader> pixelShader_;
    Com<ID3D11InputLayout> layout_;
    Com<ID3D11BlendState> blend_;
    Com<ID3D11DepthStencilState> depth_;
    Com<ID3D11RasterizerState> rasterizer_;
    D3D11_PRIMITIVE_TOPOLOGY topology_;
};

/// The next attribute of a vertex, or of an instance, in the buffer at slot 0.
constexpr D3D11_INPUT_ELEMENT_DESC attribute(const char* semantic, DXGI_FORMAT format,
                                             D3D11_INPUT_CLASSIFICATION rate = D3D11_INPUT_PER_VERTEX_DATA) {
    return {
        semantic, 0, format, 0, D3D11_APPEND_ALIGNED_ELEMENT, rate, rate == D3D11_INPUT_PER_INSTANCE_DATA ? 1U : 0U};
}

} // namespace kit
