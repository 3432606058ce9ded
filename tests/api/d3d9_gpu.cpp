#include "api/d3d9_gpu.h"

#include <bit>
#include <cstring>

namespace weft::test::d3d9 {

std::vector<Vertex> quad(D3DCOLOR color, float depth) {
    return {{-1, 1, depth, color, 0, 0},
            {1, 1, depth, color, 1, 0},
            {-1, -1, depth, color, 0, 1},
            {1, -1, depth, color, 1, 1}};
}

D3DMATRIX translation(float x, float y, float z) {
    return std::bit_cast<D3DMATRIX>(std::array<float, 16>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1});
}

bool isNear(D3DCOLOR a, D3DCOLOR b, int tolerance) {
    for (int shift = 0; shift < 32; shift += 8) {
        if (std::abs(static_cast<int>(a >> shift & 0xff) - static_cast<int>(b >> shift & 0xff)) > tolerance)
            return false;
    }
    return true;
}

Gpu::Gpu(DWORD behavior, HWND window)
    : ownsWindow_(!window), window_(window ? window
                                           : CreateWindowW(L"static", L"Weft", WS_POPUP, 0, 0, kSize, kSize, nullptr,
                                                           nullptr, nullptr, nullptr)) {
    ComPtr<IDirect3D9> direct3d;
    *direct3d.GetAddressOf() = Direct3DCreate9(D3D_SDK_VERSION); // MinGW's Attach adds a reference.
    REQUIRE(direct3d.Get());
    D3DPRESENT_PARAMETERS wanted = parameters();
    REQUIRE(direct3d->CreateDevice(0, D3DDEVTYPE_HAL, window_, behavior | D3DCREATE_FPU_PRESERVE, &wanted,
                                   device_.GetAddressOf()) == D3D_OK);
    device_->SetRenderState(D3DRS_LIGHTING, FALSE);
    device_->SetRenderState(D3DRS_CULLMODE, D3DCULL_NONE);
    device_->SetFVF(Vertex::kFvf);
    clear();
}

Gpu::~Gpu() {
    CHECK(device_.Reset() == 0);
    if (ownsWindow_) DestroyWindow(window_);
}

D3DPRESENT_PARAMETERS Gpu::parameters() const {
    return {.BackBufferWidth = kSize,
            .BackBufferHeight = kSize,
            .BackBufferFormat = D3DFMT_A8R8G8B8,
            .SwapEffect = D3DSWAPEFFECT_COPY,
            .hDeviceWindow = window_,
            .Windowed = TRUE,
            .EnableAutoDepthStencil = TRUE,
            .AutoDepthStencilFormat = D3DFMT_D24S8,
            .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE};
}

void Gpu::setFloat(D3DRENDERSTATETYPE state, float value) const {
    device_->SetRenderState(state, std::bit_cast<DWORD>(value));
}

void Gpu::clear(D3DCOLOR color) const {
    REQUIRE(device_->Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, color, 1, 0) == D3D_OK);
}

void Gpu::draw(const std::vector<Vertex>& vertices, D3DPRIMITIVETYPE type) const {
    const size_t primitives = type == D3DPT_POINTLIST ? vertices.size() : vertices.size() - 2;
    REQUIRE(device_->DrawPrimitiveUP(type, static_cast<UINT>(primitives), vertices.data(), sizeof(Vertex)) == D3D_OK);
}

ComPtr<IDirect3DTexture9> Gpu::texture(UINT width, UINT height, D3DFORMAT format, const void* texels,
                                       size_t rowBytes) const {
    ComPtr<IDirect3DTexture9> result;
    REQUIRE(device_->CreateTexture(width, height, 1, 0, format, D3DPOOL_MANAGED, result.GetAddressOf(), nullptr) ==
            D3D_OK);
    D3DLOCKED_RECT locked{};
    REQUIRE(result->LockRect(0, &locked, nullptr, 0) == D3D_OK);
    for (size_t y = 0; y < height; ++y)
        std::memcpy(static_cast<char*>(locked.pBits) + y * locked.Pitch,
                    static_cast<const char*>(texels) + y * rowBytes, rowBytes);
    REQUIRE(result->UnlockRect(0) == D3D_OK);
    return result;
}

ComPtr<IDirect3DSurface9> Gpu::target() const {
    ComPtr<IDirect3DSurface9> result;
    REQUIRE(device_->GetRenderTarget(0, result.GetAddressOf()) == D3D_OK);
    return result;
}

D3DCOLOR Gpu::pixel(UINT x, UINT y, IDirect3DSurface9* surface) const {
    const ComPtr<IDirect3DSurface9> source = surface ? ComPtr<IDirect3DSurface9>(surface) : target();
    D3DSURFACE_DESC desc{};
    source->GetDesc(&desc);
    ComPtr<IDirect3DSurface9> copy;
    REQUIRE(device_->CreateOffscreenPlainSurface(desc.Width, desc.Height, desc.Format, D3DPOOL_SYSTEMMEM,
                                                 copy.GetAddressOf(), nullptr) == D3D_OK);
    REQUIRE(device_->GetRenderTargetData(source.Get(), copy.Get()) == D3D_OK);
    D3DLOCKED_RECT locked{};
    REQUIRE(copy->LockRect(&locked, nullptr, D3DLOCK_READONLY) == D3D_OK);
    return static_cast<const D3DCOLOR*>(locked.pBits)[y * locked.Pitch / sizeof(D3DCOLOR) + x];
}

} // namespace weft::test::d3d9
