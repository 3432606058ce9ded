#pragma once

#include "d3d11/context.h"

// The calls that bind things: their validation, and the rule that nothing is both read and written, or written twice.
// What is bound as an output is unbound everywhere else, and an input that is bound as an output is bound as null.
// A null array stands for one of nulls.

namespace weft::d3d11 {

using command::Recorder;
using shader::Stage;

void bindShader(Recorder& recorder, Stage stage, ID3D11DeviceChild* shader, ID3D11ClassInstance* const* instances,
                UINT instanceCount);
void bindConstantBuffers(Context& context, Stage stage, UINT first, UINT count, ID3D11Buffer* const* buffers,
                         const UINT* firstConstants, const UINT* constantCounts);
void bindViews(Context& context, Stage stage, UINT first, UINT count, ID3D11ShaderResourceView* const* views);
void bindSamplers(Recorder& recorder, Stage stage, UINT first, UINT count, ID3D11SamplerState* const* samplers);

void bindVertexBuffers(Context& context, UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                       const UINT* offsets);
void bindIndexBuffer(Context& context, ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset);
void bindTopology(Recorder& recorder, D3D11_PRIMITIVE_TOPOLOGY topology);
void bindStreamOutputs(Context& context, UINT count, ID3D11Buffer* const* buffers, const UINT* offsets);

void bindViewports(Recorder& recorder, UINT count, const D3D11_VIEWPORT* viewports, D3D_FEATURE_LEVEL level);
void bindScissors(Recorder& recorder, UINT count, const D3D11_RECT* rects);

struct TargetRange {
    UINT count; ///< Or D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL.
    ID3D11RenderTargetView* const* colors;
    ID3D11DepthStencilView* depthStencil;
};
struct UavRange {
    UINT first = 0;
    UINT count = 0; ///< For the output merger, also D3D11_KEEP_UNORDERED_ACCESS_VIEWS.
    ID3D11UnorderedAccessView* const* views = nullptr;
    const UINT* counters = nullptr;
};
void bindOutputs(Context& context, const TargetRange& targets, const UavRange& uavs, const char* call);
void bindComputeUavs(Context& context, const UavRange& uavs);

void unbindAsOutput(Recorder& recorder, const raster::Resource& resource);

} // namespace weft::d3d11
