#pragma once

#include <d3d9.h>
#include <wrl/client.h>

#include <catch2/catch.hpp>

#include <vector>

namespace weft::test::d3d9 {

using Microsoft::WRL::ComPtr;

constexpr D3DCOLOR kBlack = 0xff000000;
constexpr D3DCOLOR kRed = 0xffff0000;
constexpr D3DCOLOR kGreen = 0xff00ff00;
constexpr D3DCOLOR kBlue = 0xff0000ff;
constexpr D3DCOLOR kWhite = 0xffffffff;

struct Vertex {
    static constexpr DWORD kFvf = D3DFVF_XYZ | D3DFVF_DIFFUSE | D3DFVF_TEX1;
    float x = 0;
    float y = 0;
    float z = 0;
    D3DCOLOR color = kWhite;
    float u = 0;
    float v = 0;
};

/// A strip that covers the viewport.
std::vector<Vertex> quad(D3DCOLOR color, float depth = 0.5F);
D3DMATRIX translation(float x, float y, float z);
/// Whether no channel is further off than `tolerance`.
bool isNear(D3DCOLOR a, D3DCOLOR b, int tolerance = 1);

/// A windowed device with a small back buffer, cleared to black, with no lighting or culling.
class Gpu {
public:
    static constexpr UINT kSize = 32;

    /// Without a window, it makes one.
    explicit Gpu(DWORD behavior = D3DCREATE_HARDWARE_VERTEXPROCESSING, HWND window = nullptr);
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    IDirect3DDevice9* operator->() const { return device_.Get(); }
    [[nodiscard]] D3DPRESENT_PARAMETERS parameters() const;

    void setFloat(D3DRENDERSTATETYPE state, float value) const;
    void clear(D3DCOLOR color = kBlack) const;
    void draw(const std::vector<Vertex>& vertices, D3DPRIMITIVETYPE type = D3DPT_TRIANGLESTRIP) const;
    /// A managed texture of one level, whose rows are packed in `texels`.
    [[nodiscard]] ComPtr<IDirect3DTexture9> texture(UINT width, UINT height, D3DFORMAT format, const void* texels,
                                                    size_t rowBytes) const;
    [[nodiscard]] ComPtr<IDirect3DSurface9> target() const;
    /// Of an A8R8G8B8 render target; by default the first that is bound.
    [[nodiscard]] D3DCOLOR pixel(UINT x = kSize / 2, UINT y = kSize / 2, IDirect3DSurface9* surface = nullptr) const;

private:
    bool ownsWindow_;
    HWND window_;
    ComPtr<IDirect3DDevice9> device_;
};

} // namespace weft::test::d3d9
