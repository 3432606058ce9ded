#pragma once

#include "kit/maths.h"

#include <windows.h>

namespace kit {

/// A resizable window, hidden until it is shown.
class Window {
public:
    Window(const char* title, ivec2 size);
    ~Window() { DestroyWindow(handle_); }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    void show() const { ShowWindow(handle_, SW_SHOW); }
    /// Returns false once the user has closed the window or pressed Escape.
    bool handleMessages();

    [[nodiscard]] HWND handle() const { return handle_; }
    /// Of the client area. A minimised window keeps its last size.
    [[nodiscard]] ivec2 size() const { return size_; }

private:
    HWND handle_;
    ivec2 size_;
};

} // namespace kit
