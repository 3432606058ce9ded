#pragma once

#include "dxgi/alt_enter.h"
#include "dxgi/object.h"

namespace weft::dxgi {

// CreateSwapChain and CreateSwapChainForHwnd, for any factory. `associations` must live as long as that does.
HRESULT createSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device,
                        const DXGI_SWAP_CHAIN_DESC* desc, IDXGISwapChain** swapChain);
HRESULT createSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device, HWND window,
                        const DXGI_SWAP_CHAIN_DESC1* desc, const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                        IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain);

} // namespace weft::dxgi
