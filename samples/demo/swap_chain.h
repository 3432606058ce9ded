#pragma once

#include "kit/gpu.h"
#include "kit/window.h"

namespace demo {

using namespace kit;

/// A window's flip-model swap chain.
class SwapChain {
public:
    SwapChain(const Gpu& gpu, const Window& window);

    void resize(ivec2 size);
    void present() const;

    [[nodiscard]] ID3D11RenderTargetView* backBuffer() const { return backBuffer_.Get(); }

private:
    void viewBackBuffer();

    const Gpu& gpu_;
    ivec2 size_;
    Com<IDXGISwapChain> swapChain_;
    Com<ID3D11RenderTargetView> backBuffer_;
};

} // namespace demo
