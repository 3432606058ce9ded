#pragma once

#include "kit/com.h"
#include "kit/image.h"

#include <d3d11.h>

#include <initializer_list>
#include <span>

namespace kit {

using Context = ID3D11DeviceContext;
using Buffer = Com<ID3D11Buffer>;
using TextureView = Com<ID3D11ShaderResourceView>;

/// A texture that is drawn to and can then be sampled. It has a colour view or a depth view.
struct Target {
    ivec2 size{};
    Com<ID3D11Texture2D> texture;
    Com<ID3D11RenderTargetView> colour;
    Com<ID3D11DepthStencilView> depth;
    TextureView view;
};

/// The default adapter's device at feature level 11_0. Every call throws std::runtime_error if Direct3D fails.
class Gpu {
public:
    Gpu();

    [[nodiscard]] ID3D11Device& device() const { return *device_.Get(); }
    [[nodiscard]] Context& context() const { return *context_.Get(); }

    [[nodiscard]] Buffer buffer(const D3D11_BUFFER_DESC& description, const void* contents = nullptr) const;
    [[nodiscard]] Buffer immutableBuffer(std::span<const std::byte> contents, UINT bindFlags) const;
    [[nodiscard]] Buffer dynamicBuffer(size_t size, UINT bindFlags) const;

    [[nodiscard]] Com<ID3D11Texture2D> texture(const D3D11_TEXTURE2D_DESC& description,
                                               const D3D11_SUBRESOURCE_DATA* contents = nullptr) const;
    [[nodiscard]] TextureView view(ID3D11Resource* texture,
                                   const D3D11_SHADER_RESOURCE_VIEW_DESC* description = nullptr) const;
    [[nodiscard]] Com<ID3D11RenderTargetView>
    colourView(ID3D11Resource* texture, const D3D11_RENDER_TARGET_VIEW_DESC* description = nullptr) const;

    [[nodiscard]] Target colourTarget(ivec2 size, DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                      UINT samples = 1) const;
    /// 24 bits of depth and 8 of stencil. With several samples it has no view to sample.
    [[nodiscard]] Target depthTarget(ivec2 size, UINT samples = 1) const;
    [[nodiscard]] Com<ID3D11DepthStencilView> depthView(const Target& target, UINT flags = 0) const;

    /// A comparison filter compares with "less or equal", as shadow maps need. An anisotropic one is 8x.
    [[nodiscard]] Com<ID3D11SamplerState> sampler(D3D11_TEXTURE_ADDRESS_MODE address,
                                                  D3D11_FILTER filter = D3D11_FILTER_MIN_MAG_MIP_LINEAR) const;

private:
    Com<ID3D11Device> device_;
    Com<Context> context_;
};

/// One level, one layer, default usage.
D3D11_TEXTURE2D_DESC describeTexture(ivec2 size, DXGI_FORMAT format, UINT bindFlags, UINT samples = 1);

/// Replaces a dynamic buffer's contents, through Map with DISCARD.
void upload(Context& context, const Buffer& buffer, std::span<const std::byte> contents);

/// Binds the views, of which either may be null, with a viewport that covers them.
void drawTo(Context& context, ivec2 size, ID3D11RenderTargetView* colour, ID3D11DepthStencilView* depth = nullptr);

void bindTextures(Context& context, UINT firstSlot, std::initializer_list<ID3D11ShaderResourceView*> views);
void bindVertices(Context& context, const Buffer& buffer, UINT stride);

/// A dynamic constant buffer that holds one T, which `bind` gives to the vertex and pixel shaders.
template <class T>
class Constants {
public:
    explicit Constants(const Gpu& gpu) : buffer_(gpu.dynamicBuffer(sizeof(T), D3D11_BIND_CONSTANT_BUFFER)) {}

    void set(Context& context, const T& value) const { upload(context, buffer_, std::as_bytes(std::span(&value, 1))); }
    void bind(Context& context, UINT slot) const {
        context.VSSetConstantBuffers(slot, 1, buffer_.GetAddressOf());
        context.PSSetConstantBuffers(slot, 1, buffer_.GetAddressOf());
    }
    [[nodiscard]] ID3D11Buffer* const* address() const { return buffer_.GetAddressOf(); }

private:
    Buffer buffer_;
};

/// A dynamic buffer that shaders read as `Buffer<float4>`.
class Table {
public:
    Table(const Gpu& gpu, size_t rows);

    void set(Context& context, std::span<const vec4> rows) const { upload(context, buffer_, std::as_bytes(rows)); }
    [[nodiscard]] const TextureView& view() const { return view_; }

private:
    Buffer buffer_;
    TextureView view_;
};

/// A staging texture through which an RGBA8 target reaches the CPU.
class Readback {
public:
    Readback(const Gpu& gpu, ivec2 size);

    /// Sends off a copy of the target, with all the work before it.
    void request(const Target& target) const;
    /// Returns once the copy's pixels are in the CPU's reach.
    void wait() const;
    [[nodiscard]] Image image() const;

private:
    Context& context_;
    ivec2 size_;
    Com<ID3D11Texture2D> staging_;
};

} // namespace kit
