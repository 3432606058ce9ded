#include "dxgi/fullscreen.h"

#include "dxgi/output.h"

#include <gsl/util>

namespace weft::dxgi {

ComPtr<IDXGIOutput> Fullscreen::output() const {
    const std::lock_guard lock(outputMutex_);
    return output_;
}

void Fullscreen::setOutput(const ComPtr<IDXGIOutput>& output) {
    const std::lock_guard lock(outputMutex_);
    output_ = output;
}

template <class Change>
HRESULT Fullscreen::transition(const Change& change) {
    if (changing_.exchange(true)) return DXGI_STATUS_MODE_CHANGE_IN_PROGRESS;
    const auto done = gsl::finally([&] { changing_ = false; });
    change();
    return S_OK;
}

void Fullscreen::cover(Session& session, const std::optional<DisplayMode>& mode) {
    require(!mode || session.window.setMode(session.monitor.closestMode(*mode)), "the display refused the mode",
            DXGI_ERROR_NOT_CURRENTLY_AVAILABLE);
    session.window.cover();
    hadFocus_ = GetForegroundWindow() == window_;
}

HRESULT Fullscreen::enter(const ComPtr<IDXGIOutput>& output, const std::optional<DisplayMode>& mode) {
    return transition([&] {
        require(IsWindow(window_), "the window is gone", DXGI_ERROR_NOT_CURRENTLY_AVAILABLE);
        const Monitor monitor = monitorOf(*output.Get());
        if (!session_ || session_->monitor.handle() != monitor.handle()) {
            setOutput(nullptr);
            session_.reset();
            auto session = std::make_unique<Session>(window_, monitor);
            cover(*session, mode);
            session_ = std::move(session);
        }
        setOutput(output);
    });
}

HRESULT Fullscreen::leave() {
    if (!output()) return S_OK;
    return transition([&] {
        setOutput(nullptr);
        session_.reset();
    });
}

HRESULT Fullscreen::changeMode(const DisplayMode& mode) {
    return transition([&] {
        if (session_) cover(*session_, mode);
    });
}

void Fullscreen::leaveIfDeactivated() {
    if (changing_ || !output() || !IsWindow(window_)) return;
    HWND foreground = GetForegroundWindow();
    if (foreground == window_)
        hadFocus_ = true;
    else if (foreground && hadFocus_)
        leave();
}

} // namespace weft::dxgi
