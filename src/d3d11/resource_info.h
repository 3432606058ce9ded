#pragma once

#include <d3d11_4.h>

namespace weft::d3d11 {

constexpr UINT kOutputBinds =
    D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_UNORDERED_ACCESS;

/// The description of any kind of resource.
struct ResourceInfo {
    D3D11_RESOURCE_DIMENSION dimension = D3D11_RESOURCE_DIMENSION_TEXTURE2D;
    UINT width = 1; ///< In bytes for a buffer.
    UINT height = 1;
    UINT depth = 1;
    UINT levels = 1;
    UINT layers = 1;
    DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
    DXGI_SAMPLE_DESC samples{1, 0};
    D3D11_USAGE usage = D3D11_USAGE_DEFAULT;
    UINT bind = 0;
    UINT cpuAccess = 0;
    UINT misc = 0;
    UINT stride = 0;
    DXGI_USAGE swapUsage = 0; ///< What only a swap chain's buffer has, such as DXGI_USAGE_BACK_BUFFER.

    [[nodiscard]] bool isBuffer() const { return dimension == D3D11_RESOURCE_DIMENSION_BUFFER; }
    [[nodiscard]] bool isVolume() const { return dimension == D3D11_RESOURCE_DIMENSION_TEXTURE3D; }
    [[nodiscard]] bool isBackBuffer() const { return swapUsage & DXGI_USAGE_BACK_BUFFER; }
    [[nodiscard]] bool isShared() const {
        return misc & (D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX);
    }
    /// Whether its views may have any format of its family.
    [[nodiscard]] bool isCastable() const;
};

ResourceInfo toInfo(const D3D11_BUFFER_DESC& desc);
ResourceInfo toInfo(const D3D11_TEXTURE1D_DESC& desc);
ResourceInfo toInfo(const D3D11_TEXTURE2D_DESC& desc);
ResourceInfo toInfo(const D3D11_TEXTURE2D_DESC1& desc);
ResourceInfo toInfo(const D3D11_TEXTURE3D_DESC& desc);
ResourceInfo toInfo(const D3D11_TEXTURE3D_DESC1& desc);

/// Fills in any of those descriptions, or one of Direct3D 10's.
template <class Desc>
void describe(const ResourceInfo& info, Desc& desc) {
    desc = {};
    if constexpr (requires { desc.ByteWidth; }) {
        desc.ByteWidth = info.width;
    } else {
        desc.Width = info.width;
        desc.MipLevels = info.levels;
        desc.Format = info.format;
    }
    if constexpr (requires { desc.Height; }) desc.Height = info.height;
    if constexpr (requires { desc.Depth; }) desc.Depth = info.depth;
    if constexpr (requires { desc.ArraySize; }) desc.ArraySize = info.layers;
    if constexpr (requires { desc.SampleDesc; }) desc.SampleDesc = info.samples;
    if constexpr (requires { desc.StructureByteStride; }) desc.StructureByteStride = info.stride;
    desc.Usage = static_cast<decltype(desc.Usage)>(info.usage);
    desc.BindFlags = info.bind;
    desc.CPUAccessFlags = info.cpuAccess;
    desc.MiscFlags = info.misc;
}

UINT toBindFlags(DXGI_USAGE usage);
DXGI_USAGE toDxgiUsage(UINT bindFlags);

/// Refuses what Windows refuses, and fills in what the description leaves open.
ResourceInfo validated(ResourceInfo info, D3D_FEATURE_LEVEL level);

} // namespace weft::d3d11
