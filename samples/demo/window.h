#pragma once

#include "kit/gpu.h"

#include <memory>

namespace demo {

using namespace kit;

/// A resizable window with a flip-model swap chain.
class Window {
public:
    Window(const Gpu& gpu, const char* title, ivec2 size);

    /// Follows changes of size. Returns false once the user has closed the window or pressed Escape.
    bool handleMessages();
    void present() const;

    [[nodiscard]] ID3D11RenderTargetView* backBuffer() const { return backBuffer_.Get(); }
    [[nodiscard]] ivec2 size() const { return size_; }

private:
    struct Destroy {
        void operator()(HWND window) const { DestroyWindow(window); }
    };

    void viewBackBuffer();

    const Gpu& gpu_;
    ivec2 size_;
    std::unique_ptr<std::remove_pointer_t<HWND>, Destroy> handle_;
    Com<IDXGISwapChain> swapChain_;
    Com<ID3D11RenderTargetView> backBuffer_;
};

} // namespace demo
