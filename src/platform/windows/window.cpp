#include "platform/windows/window.h"

#include <utility>

namespace weft {
namespace {

constexpr LONG kFrameStyles = static_cast<LONG>(WS_POPUP | WS_OVERLAPPEDWINDOW);
constexpr LONG kFrameExtendedStyles =
    WS_EX_DLGMODALFRAME | WS_EX_TOOLWINDOW | WS_EX_WINDOWEDGE | WS_EX_CLIENTEDGE | WS_EX_CONTEXTHELP;

void place(HWND window, HWND after, const RECT& area, UINT flags) {
    SetWindowPos(window, after, area.left, area.top, area.right - area.left, area.bottom - area.top,
                 flags | SWP_NOACTIVATE);
}

/// Gives `bits` of a style the values that they have in `values`.
void changeStyle(HWND window, int which, LONG bits, LONG values) {
    SetWindowLongW(window, which, (GetWindowLongW(window, which) & ~bits) | (values & bits));
}

} // namespace

bool hasWindowSystem() {
    HWND window = CreateWindowExW(0, L"static", L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, nullptr, nullptr);
    return window && DestroyWindow(window);
}

Size clientSize(HWND window) {
    RECT area{};
    GetClientRect(window, &area);
    return {static_cast<uint32_t>(area.right), static_cast<uint32_t>(area.bottom)};
}

void resizeClientArea(HWND window, Size size) {
    RECT area{0, 0, static_cast<LONG>(size.width), static_cast<LONG>(size.height)};
    AdjustWindowRectEx(&area, static_cast<DWORD>(GetWindowLongW(window, GWL_STYLE)), FALSE,
                       static_cast<DWORD>(GetWindowLongW(window, GWL_EXSTYLE)));
    place(window, nullptr, area, SWP_NOMOVE | SWP_NOZORDER);
}

FullscreenWindow::FullscreenWindow(HWND window, Monitor monitor)
    : window_(window), monitor_(monitor), windowedStyle_(GetWindowLongW(window, GWL_STYLE)),
      windowedExtendedStyle_(GetWindowLongW(window, GWL_EXSTYLE)) {
    GetWindowRect(window, &windowedArea_);
}

FullscreenWindow::~FullscreenWindow() {
    if (changedMode_ || covering_) monitor_.restoreMode();
    if (!covering_) return;
    // A program that has given the window a frame of its own meanwhile keeps it.
    if ((GetWindowLongW(window_, GWL_STYLE) & kFrameStyles) == 0) {
        changeStyle(window_, GWL_STYLE, kFrameStyles, windowedStyle_);
        changeStyle(window_, GWL_EXSTYLE, kFrameExtendedStyles, windowedExtendedStyle_);
    }
    place(window_, (windowedExtendedStyle_ & WS_EX_TOPMOST) ? HWND_TOPMOST : HWND_NOTOPMOST, windowedArea_,
          SWP_FRAMECHANGED | (keepsPlacement_ ? SWP_NOMOVE | SWP_NOSIZE : 0));
}

bool FullscreenWindow::setMode(const DisplayMode& mode) {
    if (mode == monitor_.currentMode()) return true;
    const bool changed = monitor_.setMode(mode);
    changedMode_ |= changed;
    return changed;
}

void FullscreenWindow::cover() {
    if (!std::exchange(covering_, true)) {
        changeStyle(window_, GWL_STYLE, kFrameStyles, 0);
        changeStyle(window_, GWL_EXSTYLE, kFrameExtendedStyles, 0);
    }
    place(window_, HWND_TOPMOST, monitor_.info().rcMonitor, SWP_FRAMECHANGED);
}

} // namespace weft
