#pragma once

#include <dxgi.h>

#include <map>
#include <mutex>

namespace weft::dxgi {

/// What a factory was told by MakeWindowAssociation.
class WindowAssociations {
public:
    /// A null window forgets them all.
    void set(HWND window, UINT flags);
    [[nodiscard]] bool allowsAltEnter(HWND window) const;

private:
    mutable std::mutex mutex_;
    std::map<HWND, UINT> flags_;
};

/// While it lives, Alt+Enter in the window switches the swap chain to and from fullscreen.
/// It hooks the message queue, because programs notice when their window procedure is replaced.
class AltEnterHook {
public:
    AltEnterHook(HWND window, IDXGISwapChain& swapChain, const WindowAssociations& associations);
    ~AltEnterHook();
    AltEnterHook(const AltEnterHook&) = delete;
    AltEnterHook& operator=(const AltEnterHook&) = delete;

private:
    static LRESULT CALLBACK onMessage(int code, WPARAM removal, LPARAM message);
    static bool toggle(HWND window);

    HWND window_;
    IDXGISwapChain* swapChain_;
    const WindowAssociations* associations_;
    HHOOK hook_ = nullptr;
};

} // namespace weft::dxgi
