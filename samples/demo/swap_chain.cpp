#include "swap_chain.h"

namespace demo {
namespace {

Com<IDXGIFactory> factoryOf(ID3D11Device& device) {
    Com<IDXGIDevice> dxgiDevice;
    check(device.QueryInterface(IID_PPV_ARGS(dxgiDevice.GetAddressOf())), "QueryInterface");
    Com<IDXGIAdapter> adapter;
    check(dxgiDevice->GetAdapter(adapter.GetAddressOf()), "GetAdapter");
    Com<IDXGIFactory> factory;
    check(adapter->GetParent(IID_PPV_ARGS(factory.GetAddressOf())), "GetParent");
    return factory;
}

} // namespace

SwapChain::SwapChain(const Gpu& gpu, const Window& window) : gpu_(gpu), size_(window.size()) {
    DXGI_SWAP_CHAIN_DESC description{.BufferDesc = {.Width = static_cast<UINT>(size_.x),
                                                    .Height = static_cast<UINT>(size_.y),
                                                    .Format = DXGI_FORMAT_B8G8R8A8_UNORM},
                                     .SampleDesc = {1, 0},
                                     .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                     .BufferCount = 2,
                                     .OutputWindow = window.handle(),
                                     .Windowed = TRUE,
                                     .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    const Com<IDXGIFactory> factory = factoryOf(gpu.device());
    check(factory->CreateSwapChain(&gpu.device(), &description, swapChain_.GetAddressOf()), "CreateSwapChain");
    check(factory->MakeWindowAssociation(window.handle(), DXGI_MWA_NO_ALT_ENTER), "MakeWindowAssociation");
    viewBackBuffer();
}

void SwapChain::resize(ivec2 size) {
    if (size == size_) return;
    size_ = size;
    gpu_.context().ClearState();
    backBuffer_.Reset();
    check(swapChain_->ResizeBuffers(0, size.x, size.y, DXGI_FORMAT_UNKNOWN, 0), "ResizeBuffers");
    viewBackBuffer();
}

void SwapChain::present() const { check(swapChain_->Present(1, 0), "Present"); }

void SwapChain::viewBackBuffer() {
    Com<ID3D11Texture2D> texture;
    check(swapChain_->GetBuffer(0, IID_PPV_ARGS(texture.GetAddressOf())), "GetBuffer");
    backBuffer_ = gpu_.colourView(texture.Get());
}

} // namespace demo
