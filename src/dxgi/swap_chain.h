#pragma once

#include "dxgi/alt_enter.h"
#include "dxgi/object.h"

namespace weft::dxgi {

struct SwapChainRequest {
    HWND window = nullptr;
    DXGI_SWAP_CHAIN_DESC1 desc{};
    DXGI_SWAP_CHAIN_FULLSCREEN_DESC fullscreen{};
    IDXGIOutput* restrictTo = nullptr;
};

/// `associations` must be the factory's.
ComPtr<IDXGISwapChain4> makeSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device,
                                      const SwapChainRequest& request);

} // namespace weft::dxgi
