#include "d3d9/fullscreen.h"

#include "platform/windows/refusal.h"

#include <d3d9.h>
#include <gsl/util>

namespace weft::d3d9 {
namespace {

// Properties of a hooked window. The procedure's stays for as long as the hook is in the window's chain.
constexpr const wchar_t* kOwner = L"Weft.Direct3D9.Owner";
constexpr const wchar_t* kProcedure = L"Weft.Direct3D9.Procedure";

LONG_PTR procedureOf(HWND window) {
    return IsWindowUnicode(window) ? GetWindowLongPtrW(window, GWLP_WNDPROC) : GetWindowLongPtrA(window, GWLP_WNDPROC);
}

void setProcedure(HWND window, LONG_PTR procedure) {
    (IsWindowUnicode(window) ? SetWindowLongPtrW : SetWindowLongPtrA)(window, GWLP_WNDPROC, procedure);
}

[[nodiscard]] auto raise(std::atomic<bool>& flag) {
    return gsl::finally([&flag, old = flag.exchange(true)] { flag = old; });
}

} // namespace

Fullscreen::Fullscreen(Monitor monitor, const Options& options) : monitor_(monitor), options_(options) {
    HWND focus = options.focusWindow;
    if (!GetPropW(focus, kProcedure)) {
        SetPropW(focus, kProcedure, reinterpret_cast<HANDLE>(procedureOf(focus)));
        setProcedure(focus, reinterpret_cast<LONG_PTR>(&hook));
    }
    if (GetForegroundWindow() != focus) SetWindowPos(focus, nullptr, 0, 0, 0, 0, SWP_NOSIZE | SWP_NOMOVE);
    SetPropW(focus, kOwner, this);
}

Fullscreen::~Fullscreen() {
    HWND focus = options_.focusWindow;
    silencing_ = true;
    releaseMonitor();
    cover_.reset();
    if (GetPropW(focus, kOwner) != this) return;
    RemovePropW(focus, kOwner);
    if (procedureOf(focus) == reinterpret_cast<LONG_PTR>(&hook))
        setProcedure(focus, reinterpret_cast<LONG_PTR>(RemovePropW(focus, kProcedure)));
}

LRESULT Fullscreen::hook(HWND window, UINT message, WPARAM wide, LPARAM longer) {
    const bool unicode = IsWindowUnicode(window);
    const auto defaultProcedure = unicode ? DefWindowProcW : DefWindowProcA;
    const auto procedure = reinterpret_cast<WNDPROC>(GetPropW(window, kProcedure));
    if (auto* owner = static_cast<Fullscreen*>(GetPropW(window, kOwner))) {
        if (owner->silencing_) {
            if (message != WM_DISPLAYCHANGE) return defaultProcedure(window, message, wide, longer);
        } else if (message == WM_ACTIVATEAPP) {
            owner->onActivation(wide != 0);
        } else if (message == WM_DISPLAYCHANGE && owner->monitor_.currentMode() != owner->mode_) {
            owner->disturbed_ = true;
        } else if (message == WM_SYSCOMMAND && wide == SC_RESTORE) {
            defaultProcedure(window, message, wide, longer);
        }
    }
    return (unicode ? CallWindowProcW : CallWindowProcA)(procedure, window, message, wide, longer);
}

void Fullscreen::show(HWND window, const DisplayMode& mode) {
    const auto silence = raise(silencing_);
    require(monitor_.setMode(mode), "the display did not take the mode", D3DERR_NOTAVAILABLE);
    mode_ = mode;
    if (std::exchange(window_, window) != window && options_.changesWindows)
        cover_.emplace(window, monitor_).keepPlacement();
    takeMonitor();
    if (cover_ && !IsWindowVisible(window)) ShowWindow(window, SW_SHOW);
    active_ = true;
    disturbed_ = false;
}

void Fullscreen::setGamma(const GammaRamp::Levels& levels) {
    levels_ = levels;
    if (active_) (ramp_ ? *ramp_ : ramp_.emplace(monitor_)).set(levels);
}

void Fullscreen::takeMonitor() {
    if (cover_) cover_->cover();
    if (levels_ && !ramp_) ramp_.emplace(monitor_).set(*levels_);
}

void Fullscreen::releaseMonitor() {
    ramp_.reset();
    monitor_.restoreMode();
}

void Fullscreen::onActivation(bool active) {
    if (active == active_) return;
    const auto silence = raise(silencing_);
    if (active) {
        disturbed_ = !options_.recovers || !monitor_.setMode(mode_);
        takeMonitor();
    } else {
        disturbed_ = true;
        releaseMonitor();
        if (cover_ && IsWindowVisible(window_)) ShowWindow(window_, SW_MINIMIZE);
    }
    active_ = active;
}

} // namespace weft::d3d9
