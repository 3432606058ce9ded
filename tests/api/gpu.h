#pragma once

#include <d3d11_4.h>
#include <wrl/client.h>

#include <catch2/catch.hpp>

#include <array>
#include <string_view>
#include <vector>

namespace weft::test {

using Microsoft::WRL::ComPtr;
using Color = std::array<float, 4>;

constexpr Color kRed{1, 0, 0, 1};
constexpr Color kGreen{0, 1, 0, 1};
constexpr Color kBlue{0, 0, 1, 1};

/// As an R8G8B8A8_UNORM texel.
uint32_t packed(const Color& color);

/// Fails the test unless the result is S_OK.
void succeed(HRESULT result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

template <class Interface, class From>
ComPtr<Interface> as(const ComPtr<From>& object) {
    ComPtr<Interface> result;
    succeed(object->QueryInterface(IID_PPV_ARGS(result.GetAddressOf())));
    return result;
}

ULONG referenceCount(IUnknown* object);

/// A device with a small target, and a pipeline that covers it with the colour in a constant buffer.
class Gpu {
public:
    static constexpr UINT kSize = 32;
    static constexpr UINT kPixels = kSize * kSize;

    explicit Gpu(D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_1, UINT flags = 0);

    [[nodiscard]] ComPtr<ID3D11DeviceContext> deferred() const;
    [[nodiscard]] ComPtr<ID3D11Buffer> buffer(const D3D11_BUFFER_DESC& desc, const void* data = nullptr) const;
    [[nodiscard]] ComPtr<ID3D11Buffer> constants(const Color& color, D3D11_USAGE usage = D3D11_USAGE_DEFAULT) const;
    [[nodiscard]] ComPtr<ID3D11Texture2D> texture(const D3D11_TEXTURE2D_DESC& desc, const void* data = nullptr,
                                                  UINT rowPitch = 0) const;
    [[nodiscard]] ComPtr<ID3D11RenderTargetView> targetView(ID3D11Resource* resource) const;
    [[nodiscard]] ComPtr<ID3D11ShaderResourceView> shaderView(ID3D11Resource* resource) const;
    [[nodiscard]] ComPtr<ID3D11Query> query(D3D11_QUERY kind) const;
    [[nodiscard]] ComPtr<ID3D11PixelShader> pixelShader(std::string_view listing) const;

    /// Binds the pipeline, after which Draw(3, 0) covers the target.
    void bind(ID3D11DeviceContext* context, ID3D11Buffer* color) const;
    void draw(ID3D11DeviceContext* context, const Color& color) const;

    /// The words of a buffer, or of the first subresource of a texture with four bytes a texel.
    [[nodiscard]] std::vector<uint32_t> read(ID3D11Resource* resource) const;
    /// The one value that all those words have. The test fails if they differ.
    [[nodiscard]] uint32_t uniform(ID3D11Resource* resource) const;
    [[nodiscard]] uint32_t shown() const { return uniform(target.Get()); }

    /// Polls until the data is there.
    template <class Data>
    Data data(ID3D11Asynchronous* query, UINT flags = 0) const {
        Data result{};
        HRESULT status = S_FALSE;
        while (status == S_FALSE) status = context->GetData(query, &result, sizeof(result), flags);
        succeed(status);
        return result;
    }

    ComPtr<ID3D11Device5> device;
    ComPtr<ID3D11DeviceContext4> context;
    ComPtr<ID3D11Texture2D> target;
    ComPtr<ID3D11RenderTargetView> view;

private:
    ComPtr<ID3D11VertexShader> cover_;
    ComPtr<ID3D11PixelShader> flat_;
};

D3D11_TEXTURE2D_DESC textureDesc(UINT bind, DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM, UINT size = Gpu::kSize);
ComPtr<ID3D11CommandList> finish(const ComPtr<ID3D11DeviceContext>& deferred, BOOL keepState = FALSE);
/// The pixel shader's first constant buffer, without a reference.
ID3D11Buffer* boundColor(ID3D11DeviceContext* context);

} // namespace weft::test
