#include "kit/gpu.h"

#include <gsl/narrow>

#include <algorithm>

namespace kit {
namespace {

class Mapping {
public:
    Mapping(Context& context, ID3D11Resource* resource, D3D11_MAP kind) : context_(context), resource_(resource) {
        check(context.Map(resource, 0, kind, 0, &mapped_), "Map");
    }
    ~Mapping() { context_.Unmap(resource_, 0); }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(mapped_.pData); }
    [[nodiscard]] size_t pitch() const { return mapped_.RowPitch; }

private:
    Context& context_;
    ID3D11Resource* resource_;
    D3D11_MAPPED_SUBRESOURCE mapped_{};
};

} // namespace

Gpu::Gpu() {
    const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, &level, 1, D3D11_SDK_VERSION,
                            device_.GetAddressOf(), nullptr, context_.GetAddressOf()),
          "D3D11CreateDevice");
}

Buffer Gpu::buffer(const D3D11_BUFFER_DESC& description, const void* contents) const {
    const D3D11_SUBRESOURCE_DATA data{contents};
    Buffer buffer;
    check(device_->CreateBuffer(&description, contents ? &data : nullptr, buffer.GetAddressOf()), "CreateBuffer");
    return buffer;
}

Buffer Gpu::immutableBuffer(std::span<const std::byte> contents, UINT bindFlags) const {
    return buffer({gsl::narrow<UINT>(contents.size()), D3D11_USAGE_IMMUTABLE, bindFlags}, contents.data());
}

Buffer Gpu::dynamicBuffer(size_t size, UINT bindFlags) const {
    return buffer({gsl::narrow<UINT>(size), D3D11_USAGE_DYNAMIC, bindFlags, D3D11_CPU_ACCESS_WRITE});
}

Com<ID3D11Texture2D> Gpu::texture(const D3D11_TEXTURE2D_DESC& description,
                                  const D3D11_SUBRESOURCE_DATA* contents) const {
    Com<ID3D11Texture2D> texture;
    check(device_->CreateTexture2D(&description, contents, texture.GetAddressOf()), "CreateTexture2D");
    return texture;
}

TextureView Gpu::view(ID3D11Resource* texture, const D3D11_SHADER_RESOURCE_VIEW_DESC* description) const {
    TextureView view;
    check(device_->CreateShaderResourceView(texture, description, view.GetAddressOf()), "CreateShaderResourceView");
    return view;
}

Com<ID3D11RenderTargetView> Gpu::colourView(ID3D11Resource* texture,
                                            const D3D11_RENDER_TARGET_VIEW_DESC* description) const {
    Com<ID3D11RenderTargetView> view;
    check(device_->CreateRenderTargetView(texture, description, view.GetAddressOf()), "CreateRenderTargetView");
    return view;
}

Target Gpu::colourTarget(ivec2 size, DXGI_FORMAT format, UINT samples) const {
    Target target{
        size, texture(describeTexture(size, format, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE, samples))};
    target.colour = colourView(target.texture.Get());
    target.view = view(target.texture.Get());
    return target;
}

Target Gpu::depthTarget(ivec2 size, UINT samples) const {
    Target target{size, texture(describeTexture(size, DXGI_FORMAT_R24G8_TYPELESS,
                                                D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE, samples))};
    target.depth = depthView(target);
    const D3D11_SHADER_RESOURCE_VIEW_DESC sampled{.Format = DXGI_FORMAT_R24_UNORM_X8_TYPELESS,
                                                  .ViewDimension = D3D11_SRV_DIMENSION_TEXTURE2D,
                                                  .Texture2D = {0, 1}};
    if (samples == 1) target.view = view(target.texture.Get(), &sampled);
    return target;
}

Com<ID3D11DepthStencilView> Gpu::depthView(const Target& target, UINT flags) const {
    D3D11_TEXTURE2D_DESC texture{};
    target.texture->GetDesc(&texture);
    const D3D11_DEPTH_STENCIL_VIEW_DESC description{
        DXGI_FORMAT_D24_UNORM_S8_UINT,
        texture.SampleDesc.Count == 1 ? D3D11_DSV_DIMENSION_TEXTURE2D : D3D11_DSV_DIMENSION_TEXTURE2DMS, flags};
    Com<ID3D11DepthStencilView> view;
    check(device_->CreateDepthStencilView(target.texture.Get(), &description, view.GetAddressOf()),
          "CreateDepthStencilView");
    return view;
}

Com<ID3D11SamplerState> Gpu::sampler(D3D11_TEXTURE_ADDRESS_MODE address, D3D11_FILTER filter) const {
    const D3D11_SAMPLER_DESC description{.Filter = filter,
                                         .AddressU = address,
                                         .AddressV = address,
                                         .AddressW = address,
                                         .MaxAnisotropy = filter == D3D11_FILTER_ANISOTROPIC ? 8U : 1U,
                                         .ComparisonFunc = D3D11_COMPARISON_LESS_EQUAL,
                                         .MaxLOD = D3D11_FLOAT32_MAX};
    Com<ID3D11SamplerState> sampler;
    check(device_->CreateSamplerState(&description, sampler.GetAddressOf()), "CreateSamplerState");
    return sampler;
}

D3D11_TEXTURE2D_DESC describeTexture(ivec2 size, DXGI_FORMAT format, UINT bindFlags, UINT samples) {
    return {.Width = gsl::narrow<UINT>(size.x),
            .Height = gsl::narrow<UINT>(size.y),
            .MipLevels = 1,
            .ArraySize = 1,
            .Format = format,
            .SampleDesc = {samples, 0},
            .BindFlags = bindFlags};
}

void upload(Context& context, const Buffer& buffer, std::span<const std::byte> contents) {
    const Mapping mapping(context, buffer.Get(), D3D11_MAP_WRITE_DISCARD);
    std::copy(contents.begin(), contents.end(), mapping.data());
}

void drawTo(Context& context, ivec2 size, ID3D11RenderTargetView* colour, ID3D11DepthStencilView* depth) {
    context.OMSetRenderTargets(colour ? 1 : 0, &colour, depth);
    const D3D11_VIEWPORT viewport{0, 0, static_cast<float>(size.x), static_cast<float>(size.y), 0, 1};
    context.RSSetViewports(1, &viewport);
}

void bindTextures(Context& context, UINT firstSlot, std::initializer_list<ID3D11ShaderResourceView*> views) {
    context.PSSetShaderResources(firstSlot, gsl::narrow_cast<UINT>(views.size()), views.begin());
}

void bindVertices(Context& context, const Buffer& buffer, UINT stride) {
    const UINT offset = 0;
    context.IASetVertexBuffers(0, 1, buffer.GetAddressOf(), &stride, &offset);
}

Table::Table(const Gpu& gpu, size_t rows)
    : buffer_(gpu.dynamicBuffer(rows * sizeof(vec4), D3D11_BIND_SHADER_RESOURCE)) {
    D3D11_SHADER_RESOURCE_VIEW_DESC description{DXGI_FORMAT_R32G32B32A32_FLOAT, D3D11_SRV_DIMENSION_BUFFER};
    description.Buffer.NumElements = gsl::narrow<UINT>(rows);
    view_ = gpu.view(buffer_.Get(), &description);
}

Readback::Readback(const Gpu& gpu, ivec2 size) : context_(gpu.context()), size_(size) {
    D3D11_TEXTURE2D_DESC description = describeTexture(size, DXGI_FORMAT_R8G8B8A8_UNORM, 0);
    description.Usage = D3D11_USAGE_STAGING;
    description.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    staging_ = gpu.texture(description);
}

void Readback::request(const Target& target) const {
    context_.CopyResource(staging_.Get(), target.texture.Get());
    context_.Flush();
}

void Readback::wait() const { const Mapping mapping(context_, staging_.Get(), D3D11_MAP_READ); }

Image Readback::image() const {
    const Mapping mapping(context_, staging_.Get(), D3D11_MAP_READ);
    return {size_, mapping.data(), mapping.pitch()};
}

} // namespace kit
