#include "kit/window.h"

#include <stdexcept>

namespace kit {
namespace {

LRESULT CALLBACK handleMessage(HWND window, UINT message, WPARAM word, LPARAM parameter) {
    if (message != WM_CLOSE && (message != WM_KEYDOWN || word != VK_ESCAPE))
        return DefWindowProcA(window, message, word, parameter);
    PostQuitMessage(0);
    return 0;
}

} // namespace

Window::Window(const char* title, ivec2 size) : size_(size) {
    const WNDCLASSA kind{.lpfnWndProc = handleMessage,
                         .hInstance = GetModuleHandleA(nullptr),
                         .hCursor = LoadCursor(nullptr, IDC_ARROW),
                         .lpszClassName = title};
    RegisterClassA(&kind);
    RECT frame{0, 0, size.x, size.y};
    AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
    handle_ = CreateWindowA(title, title, WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT, frame.right - frame.left,
                            frame.bottom - frame.top, nullptr, nullptr, kind.hInstance, nullptr);
    if (!handle_) throw std::runtime_error("cannot open a window");
}

bool Window::handleMessages() {
    for (MSG message; PeekMessageA(&message, nullptr, 0, 0, PM_REMOVE);) {
        if (message.message == WM_QUIT) return false;
        DispatchMessageA(&message);
    }
    RECT client{};
    GetClientRect(handle_, &client);
    if (client.right > 0 && client.bottom > 0) size_ = {client.right, client.bottom};
    return true;
}

} // namespace kit
