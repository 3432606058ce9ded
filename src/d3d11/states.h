#pragma once

#include "d3d11/child.h"
#include "raster/state_objects.h"

#include <string>
#include <unordered_map>

namespace weft::d3d11 {

// Each takes a description that is valid, with what has no effect set to its default.

class BlendState final : public Child<raster::BlendState, ID3D11BlendState1, ID3D11BlendState> {
public:
    using Face = ID3D11BlendState;
    BlendState(Device& device, const D3D11_BLEND_DESC1& desc);
    void STDMETHODCALLTYPE GetDesc(D3D11_BLEND_DESC* desc) override;
    void STDMETHODCALLTYPE GetDesc1(D3D11_BLEND_DESC1* desc) override { setIfWanted(desc, described_); }

private:
    D3D11_BLEND_DESC1 described_;
};

class DepthStencilState final : public Child<raster::DepthStencilState, ID3D11DepthStencilState> {
public:
    using Face = ID3D11DepthStencilState;
    DepthStencilState(Device& device, const D3D11_DEPTH_STENCIL_DESC& desc);
    void STDMETHODCALLTYPE GetDesc(D3D11_DEPTH_STENCIL_DESC* desc) override { setIfWanted(desc, described_); }

private:
    D3D11_DEPTH_STENCIL_DESC described_;
};

class RasterizerState final
    : public Child<raster::RasterizerState, ID3D11RasterizerState2, ID3D11RasterizerState1, ID3D11RasterizerState> {
public:
    using Face = ID3D11RasterizerState;
    RasterizerState(Device& device, const D3D11_RASTERIZER_DESC2& desc);
    void STDMETHODCALLTYPE GetDesc(D3D11_RASTERIZER_DESC* desc) override;
    void STDMETHODCALLTYPE GetDesc1(D3D11_RASTERIZER_DESC1* desc) override;
    void STDMETHODCALLTYPE GetDesc2(D3D11_RASTERIZER_DESC2* desc) override { setIfWanted(desc, described_); }

private:
    D3D11_RASTERIZER_DESC2 described_;
};

class SamplerState final : public Child<raster::Sampler, ID3D11SamplerState> {
public:
    using Face = ID3D11SamplerState;
    SamplerState(Device& device, const D3D11_SAMPLER_DESC& desc);
    void STDMETHODCALLTYPE GetDesc(D3D11_SAMPLER_DESC* desc) override { setIfWanted(desc, described_); }

private:
    D3D11_SAMPLER_DESC described_;
};

/// Validates descriptions, and gives equal ones the same object.
class StateCache {
public:
    explicit StateCache(Device& device) : device_(device) {}

    Ref<BlendState> get(const D3D11_BLEND_DESC& desc);
    Ref<BlendState> get(const D3D11_BLEND_DESC1& desc);
    Ref<DepthStencilState> get(const D3D11_DEPTH_STENCIL_DESC& desc);
    Ref<RasterizerState> get(const D3D11_RASTERIZER_DESC& desc);
    Ref<RasterizerState> get(const D3D11_RASTERIZER_DESC1& desc);
    Ref<RasterizerState> get(const D3D11_RASTERIZER_DESC2& desc);
    Ref<SamplerState> get(const D3D11_SAMPLER_DESC& desc);

private:
    template <class State>
    using Table = std::unordered_map<std::string, Ref<State>>;

    template <class State, class Desc>
    Ref<State> findOrAdd(Table<State>& table, const Desc& desc);

    Device& device_;
    std::mutex mutex_;
    Table<BlendState> blendStates_;
    Table<DepthStencilState> depthStencilStates_;
    Table<RasterizerState> rasterizerStates_;
    Table<SamplerState> samplerStates_;
};

} // namespace weft::d3d11
