#include "api/gpu.h"

#include "platform/windows/default_floats.h"
#include "support/assembler.h"

#include <algorithm>
#include <cmath>

namespace weft::test {
namespace {

constexpr std::string_view kCover = R"(vs_4_0
    dcl_input_sgv v0.x, vertex_id
    dcl_output_siv o0.xyzw, position
    dcl_temps 1
    and r0.xy, v0.xxxx, l(2, 1, 0, 0)
    utof r0.xy, r0.xyxx
    mad o0.xy, r0.xyxx, l(2.0, 4.0, 0, 0), l(-1.0, -1.0, 0, 0)
    mov o0.zw, l(0, 0, 0.5, 1.0)
    ret)";

constexpr std::string_view kFlat = R"(ps_4_0
    dcl_constantbuffer cb0[1], immediateIndexed
    dcl_output o0.xyzw
    mov o0, cb0[0]
    ret)";

/// The assembler reads numbers, which some cases' floating-point modes would trap or round.
std::vector<std::byte> assembled(std::string_view listing) {
    const DefaultFloats floats;
    return assemble(listing);
}

} // namespace

uint32_t packed(const Color& color) {
    uint32_t texel = 0;
    for (size_t i = 0; i < color.size(); ++i) texel |= static_cast<uint32_t>(std::lround(color[i] * 255)) << 8 * i;
    return texel;
}

void succeed(HRESULT result, const char* file, int line) {
    INFO("called from " << file << ':' << line);
    REQUIRE(result == S_OK);
}

ULONG referenceCount(IUnknown* object) {
    object->AddRef();
    return object->Release();
}

Gpu::Gpu(D3D_FEATURE_LEVEL level, UINT flags) {
    ComPtr<ID3D11Device> first;
    ComPtr<ID3D11DeviceContext> immediate;
    succeed(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, flags, &level, 1, D3D11_SDK_VERSION, &first,
                              nullptr, &immediate));
    device = as<ID3D11Device5>(first);
    context = as<ID3D11DeviceContext4>(immediate);
    target = texture(textureDesc(D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE));
    view = targetView(target.Get());
    if (level < D3D_FEATURE_LEVEL_10_0) return;
    const std::vector<std::byte> code = assembled(kCover);
    succeed(device->CreateVertexShader(code.data(), code.size(), nullptr, &cover_));
    flat_ = pixelShader(kFlat);
}

ComPtr<ID3D11DeviceContext> Gpu::deferred() const {
    ComPtr<ID3D11DeviceContext> made;
    succeed(device->CreateDeferredContext(0, &made));
    return made;
}

ComPtr<ID3D11Buffer> Gpu::buffer(const D3D11_BUFFER_DESC& desc, const void* data) const {
    const D3D11_SUBRESOURCE_DATA initial{data};
    ComPtr<ID3D11Buffer> made;
    succeed(device->CreateBuffer(&desc, data ? &initial : nullptr, &made));
    return made;
}

ComPtr<ID3D11Buffer> Gpu::constants(const Color& color, D3D11_USAGE usage) const {
    const UINT access = usage == D3D11_USAGE_DYNAMIC ? D3D11_CPU_ACCESS_WRITE : 0;
    return buffer({sizeof(color), usage, D3D11_BIND_CONSTANT_BUFFER, access}, &color);
}

ComPtr<ID3D11Texture2D> Gpu::texture(const D3D11_TEXTURE2D_DESC& desc, const void* data, UINT rowPitch) const {
    const D3D11_SUBRESOURCE_DATA initial{data, rowPitch};
    ComPtr<ID3D11Texture2D> made;
    succeed(device->CreateTexture2D(&desc, data ? &initial : nullptr, &made));
    return made;
}

ComPtr<ID3D11RenderTargetView> Gpu::targetView(ID3D11Resource* resource) const {
    ComPtr<ID3D11RenderTargetView> made;
    succeed(device->CreateRenderTargetView(resource, nullptr, &made));
    return made;
}

ComPtr<ID3D11ShaderResourceView> Gpu::shaderView(ID3D11Resource* resource) const {
    ComPtr<ID3D11ShaderResourceView> made;
    succeed(device->CreateShaderResourceView(resource, nullptr, &made));
    return made;
}

ComPtr<ID3D11Query> Gpu::query(D3D11_QUERY kind) const {
    const D3D11_QUERY_DESC desc{kind};
    ComPtr<ID3D11Query> made;
    succeed(device->CreateQuery(&desc, &made));
    return made;
}

ComPtr<ID3D11PixelShader> Gpu::pixelShader(std::string_view listing) const {
    const std::vector<std::byte> code = assembled(listing);
    ComPtr<ID3D11PixelShader> made;
    succeed(device->CreatePixelShader(code.data(), code.size(), nullptr, &made));
    return made;
}

void Gpu::bind(ID3D11DeviceContext* context, ID3D11Buffer* color) const {
    const D3D11_VIEWPORT viewport{0, 0, kSize, kSize, 0, 1};
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context->VSSetShader(cover_.Get(), nullptr, 0);
    context->RSSetViewports(1, &viewport);
    context->PSSetShader(flat_.Get(), nullptr, 0);
    context->PSSetConstantBuffers(0, 1, &color);
    context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
}

void Gpu::draw(ID3D11DeviceContext* context, const Color& color) const {
    bind(context, constants(color).Get());
    context->Draw(3, 0);
}

std::vector<uint32_t> Gpu::read(ID3D11Resource* resource) const {
    D3D11_RESOURCE_DIMENSION dimension{};
    resource->GetType(&dimension);
    ComPtr<ID3D11Resource> staging;
    size_t width = 0;
    size_t height = 1;
    if (dimension == D3D11_RESOURCE_DIMENSION_BUFFER) {
        D3D11_BUFFER_DESC desc{};
        static_cast<ID3D11Buffer*>(resource)->GetDesc(&desc);
        staging = buffer({desc.ByteWidth, D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ});
        width = desc.ByteWidth / 4;
    } else {
        D3D11_TEXTURE2D_DESC desc{};
        static_cast<ID3D11Texture2D*>(resource)->GetDesc(&desc);
        staging = texture(
            {desc.Width, desc.Height, 1, 1, desc.Format, {1, 0}, D3D11_USAGE_STAGING, 0, D3D11_CPU_ACCESS_READ});
        width = desc.Width;
        height = desc.Height;
    }
    context->CopySubresourceRegion(staging.Get(), 0, 0, 0, 0, resource, 0, nullptr);
    D3D11_MAPPED_SUBRESOURCE mapped{};
    succeed(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped));
    std::vector<uint32_t> words(width * height);
    for (size_t row = 0; row < height; ++row)
        CopyMemory(&words[row * width], static_cast<std::byte*>(mapped.pData) + row * mapped.RowPitch, 4 * width);
    context->Unmap(staging.Get(), 0);
    return words;
}

uint32_t Gpu::uniform(ID3D11Resource* resource) const {
    const std::vector<uint32_t> words = read(resource);
    REQUIRE(static_cast<size_t>(std::ranges::count(words, words[0])) == words.size());
    return words[0];
}

D3D11_TEXTURE2D_DESC textureDesc(UINT bind, DXGI_FORMAT format, UINT size) {
    return {size, size, 1, 1, format, {1, 0}, D3D11_USAGE_DEFAULT, bind};
}

ComPtr<ID3D11CommandList> finish(const ComPtr<ID3D11DeviceContext>& deferred, BOOL keepState) {
    ComPtr<ID3D11CommandList> list;
    succeed(deferred->FinishCommandList(keepState, &list));
    return list;
}

ID3D11Buffer* boundColor(ID3D11DeviceContext* context) {
    ComPtr<ID3D11Buffer> buffer;
    context->PSGetConstantBuffers(0, 1, &buffer);
    return buffer.Get();
}

} // namespace weft::test
