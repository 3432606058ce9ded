#include "kit/pipeline.h"

#include <gsl/narrow>

namespace kit {
namespace {

D3D11_BLEND_DESC describe(Blend blend) {
    const D3D11_BLEND kept = blend == Blend::Additive ? D3D11_BLEND_ONE : D3D11_BLEND_INV_SRC_ALPHA;
    D3D11_BLEND_DESC description{};
    description.RenderTarget[0] = {.BlendEnable = blend == Blend::Alpha || blend == Blend::Additive,
                                   .SrcBlend = D3D11_BLEND_SRC_ALPHA,
                                   .DestBlend = kept,
                                   .BlendOp = D3D11_BLEND_OP_ADD,
                                   .SrcBlendAlpha = D3D11_BLEND_ONE,
                                   .DestBlendAlpha = kept,
                                   .BlendOpAlpha = D3D11_BLEND_OP_ADD,
                                   .RenderTargetWriteMask =
                                       static_cast<UINT8>(blend == Blend::NoColour ? 0 : D3D11_COLOR_WRITE_ENABLE_ALL)};
    return description;
}

D3D11_DEPTH_STENCIL_DESC describe(Depth depth) {
    return {.DepthEnable = depth != Depth::Off,
            .DepthWriteMask = depth == Depth::TestAndWrite ? D3D11_DEPTH_WRITE_MASK_ALL : D3D11_DEPTH_WRITE_MASK_ZERO,
            .DepthFunc = depth == Depth::Behind ? D3D11_COMPARISON_GREATER : D3D11_COMPARISON_LESS_EQUAL};
}

} // namespace

Pipeline::Pipeline(const Gpu& gpu, const PipelineDescription& description) : topology_(description.topology) {
    ID3D11Device& device = gpu.device();
    const auto vertexCode = description.vertexShader;
    const auto pixelCode = description.pixelShader;
    check(device.CreateVertexShader(vertexCode.data(), vertexCode.size(), nullptr, vertexShader_.GetAddressOf()),
          "CreateVertexShader");
    if (!pixelCode.empty())
        check(device.CreatePixelShader(pixelCode.data(), pixelCode.size(), nullptr, pixelShader_.GetAddressOf()),
              "CreatePixelShader");
    if (const auto code = description.hullShader; !code.empty())
        check(device.CreateHullShader(code.data(), code.size(), nullptr, hullShader_.GetAddressOf()),
              "CreateHullShader");
    if (const auto code = description.domainShader; !code.empty())
        check(device.CreateDomainShader(code.data(), code.size(), nullptr, domainShader_.GetAddressOf()),
              "CreateDomainShader");
    if (const auto code = description.geometryShader; !code.empty()) {
        UINT stride = 0;
        for (const D3D11_SO_DECLARATION_ENTRY& entry : description.streamed)
            stride += entry.ComponentCount * sizeof(float);
        check(device.CreateGeometryShaderWithStreamOutput(
                  code.data(), code.size(), description.streamed.data(), gsl::narrow<UINT>(description.streamed.size()),
                  &stride, 1, D3D11_SO_NO_RASTERIZED_STREAM, nullptr, geometryShader_.GetAddressOf()),
              "CreateGeometryShaderWithStreamOutput");
    }
    if (!description.layout.empty())
        check(device.CreateInputLayout(description.layout.data(), gsl::narrow<UINT>(description.layout.size()),
                                       vertexCode.data(), vertexCode.size(), layout_.GetAddressOf()),
              "CreateInputLayout");

    const D3D11_BLEND_DESC blend = describe(description.blend);
    check(device.CreateBlendState(&blend, blend_.GetAddressOf()), "CreateBlendState");
    const D3D11_DEPTH_STENCIL_DESC depth = describe(description.depth);
    check(device.CreateDepthStencilState(&depth, depth_.GetAddressOf()), "CreateDepthStencilState");
    const D3D11_RASTERIZER_DESC rasterizer{.FillMode = D3D11_FILL_SOLID,
                                           .CullMode = description.cull,
                                           .SlopeScaledDepthBias = description.slopeBias,
                                           .DepthClipEnable = TRUE,
                                           .ScissorEnable = description.scissor};
    check(device.CreateRasterizerState(&rasterizer, rasterizer_.GetAddressOf()), "CreateRasterizerState");
}

void Pipeline::bind(Context& context) const {
    context.IASetInputLayout(layout_.Get());
    context.IASetPrimitiveTopology(topology_);
    context.VSSetShader(vertexShader_.Get(), nullptr, 0);
    context.HSSetShader(hullShader_.Get(), nullptr, 0);
    context.DSSetShader(domainShader_.Get(), nullptr, 0);
    context.GSSetShader(geometryShader_.Get(), nullptr, 0);
    context.RSSetState(rasterizer_.Get());
    context.PSSetShader(pixelShader_.Get(), nullptr, 0);
    context.OMSetDepthStencilState(depth_.Get(), 0);
    context.OMSetBlendState(blend_.Get(), nullptr, D3D11_DEFAULT_SAMPLE_MASK);
}

} // namespace kit
