#pragma once

#include "dxgi/gamma.h"
#include "dxgi/object.h"
#include "platform/windows/window.h"

#include <memory>

namespace weft::dxgi {

/// Whether a swap chain is fullscreen, and its transitions. The window's procedure may call back in during one,
/// from any thread, so no lock is held while the window changes.
class Fullscreen {
public:
    explicit Fullscreen(HWND window) : window_(window) {}

    /// Null while windowed.
    [[nodiscard]] ComPtr<IDXGIOutput> output() const;

    /// With a mode, the monitor is switched to the closest that it has.
    HRESULT enter(const ComPtr<IDXGIOutput>& output, const std::optional<DisplayMode>& mode);
    HRESULT leave();
    HRESULT changeMode(const DisplayMode& mode);
    /// Leaves if another window has taken the focus, which a topmost window would otherwise hide.
    void leaveIfDeactivated();

private:
    struct Session {
        Session(HWND handle, Monitor where) : monitor(where), window(handle, where), gamma(where) {}
        Monitor monitor;
        FullscreenWindow window;
        GammaControl gamma;
    };

    template <class Change>
    HRESULT transition(const Change& change);
    void setOutput(const ComPtr<IDXGIOutput>& output);
    void cover(Session& session, const std::optional<DisplayMode>& mode);

    HWND window_;
    std::atomic<bool> changing_{false};
    std::atomic<bool> hadFocus_{false};
    std::unique_ptr<Session> session_; ///< Only touched by the thread that set `changing_`.
    mutable std::mutex outputMutex_;
    ComPtr<IDXGIOutput> output_;
};

} // namespace weft::dxgi
