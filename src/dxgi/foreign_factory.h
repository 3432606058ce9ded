#pragma once

#include "dxgi/object.h"

// How d3d11.dll lives with a dxgi.dll that is not Weft's. Such a factory cannot present for a Weft device, so its
// methods that make swap chains are replaced: they make Weft's for Weft's devices, and pass all others on.
namespace weft::dxgi {

/// Does that to each foreign dxgi.dll that the process has or may load, and to the adapter's factory, if there is one.
/// Returns that adapter, or else Weft's own.
ComPtr<IDXGIAdapter> prepareForDevice(IDXGIAdapter* adapter);

/// Wine's factory asks the device for the swap chain, through this. That spares making a factory only to patch it,
/// which there starts an OpenGL driver.
struct IWineSwapChainFactory : IUnknown {
    virtual HRESULT STDMETHODCALLTYPE CreateSwapChain(IDXGIFactory* factory, HWND window,
                                                      const DXGI_SWAP_CHAIN_DESC1* desc,
                                                      const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                                                      IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain) = 0;
};

HRESULT createForeignSwapChain(IDXGIFactory* factory, IUnknown* device, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                               const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen, IDXGIOutput* restrictTo,
                               IDXGISwapChain1** swapChain);

} // namespace weft::dxgi

__CRT_UUID_DECL(weft::dxgi::IWineSwapChainFactory, 0x53cb4ff0, 0xc25a, 0x4164, 0xa8, 0x91, 0x0e, 0x83, 0xdb, 0x0a, 0x7a,
                0xac)
