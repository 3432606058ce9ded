#pragma once

#include "api/gpu.h"

namespace weft::test {

/// A small window, on top of all others. Its handle is null where there is no display.
class Window {
public:
    static constexpr LONG kSize = 64;

    Window();
    ~Window() { DestroyWindow(handle); }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// Of its last pixel.
    [[nodiscard]] COLORREF color() const;
    /// Returns its width afterwards.
    [[nodiscard]] LONG pressAltEnter() const;

    HWND handle;
};

DXGI_SWAP_CHAIN_DESC1 chainDesc(DXGI_SWAP_EFFECT effect = DXGI_SWAP_EFFECT_DISCARD,
                                DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM);
/// The parent of the device's adapter.
ComPtr<IDXGIFactory2> factoryOf(ID3D11Device* device);
ComPtr<IDXGISwapChain1> makeChain(ID3D11Device* device, HWND window, IDXGIFactory2* factory = nullptr);
void presentColor(IDXGISwapChain* chain, const Color& color);

} // namespace weft::test
