#include "window.h"

namespace demo {
namespace {

LRESULT CALLBACK handleMessage(HWND window, UINT message, WPARAM word, LPARAM parameter) {
    if (message != WM_CLOSE && (message != WM_KEYDOWN || word != VK_ESCAPE))
        return DefWindowProcA(window, message, word, parameter);
    PostQuitMessage(0);
    return 0;
}

HWND openWindow(const char* title, ivec2 size) {
    const WNDCLASSA kind{.lpfnWndProc = handleMessage,
                         .hInstance = GetModuleHandleA(nullptr),
                         .hCursor = LoadCursor(nullptr, IDC_ARROW),
                         .lpszClassName = title};
    RegisterClassA(&kind);
    RECT frame{0, 0, size.x, size.y};
    AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
    HWND window =
        CreateWindowA(title, title, WS_OVERLAPPEDWINDOW | WS_VISIBLE, CW_USEDEFAULT, CW_USEDEFAULT,
                      frame.right - frame.left, frame.bottom - frame.top, nullptr, nullptr, kind.hInstance, nullptr);
    if (!window) throw std::runtime_error("cannot open a window");
    return window;
}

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

Window::Window(const Gpu& gpu, const char* title, ivec2 size)
    : gpu_(gpu), size_(size), handle_(openWindow(title, size)) {
    DXGI_SWAP_CHAIN_DESC description{.BufferDesc = {.Width = static_cast<UINT>(size.x),
                                                    .Height = static_cast<UINT>(size.y),
                                                    .Format = DXGI_FORMAT_B8G8R8A8_UNORM},
                                     .SampleDesc = {1, 0},
                                     .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                     .BufferCount = 2,
                                     .OutputWindow = handle_.get(),
                                     .Windowed = TRUE,
                                     .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    const Com<IDXGIFactory> factory = factoryOf(gpu.device());
    check(factory->CreateSwapChain(&gpu.device(), &description, swapChain_.GetAddressOf()), "CreateSwapChain");
    check(factory->MakeWindowAssociation(handle_.get(), DXGI_MWA_NO_ALT_ENTER), "MakeWindowAssociation");
    viewBackBuffer();
}

bool Window::handleMessages() {
    for (MSG message; PeekMessageA(&message, nullptr, 0, 0, PM_REMOVE);) {
        if (message.message == WM_QUIT) return false;
        DispatchMessageA(&message);
    }
    RECT client{};
    GetClientRect(handle_.get(), &client);
    const ivec2 size(client.right, client.bottom);
    if (size == size_ || size.x == 0 || size.y == 0) return true;
    size_ = size;
    gpu_.context().ClearState();
    backBuffer_.Reset();
    check(swapChain_->ResizeBuffers(0, size.x, size.y, DXGI_FORMAT_UNKNOWN, 0), "ResizeBuffers");
    viewBackBuffer();
    return true;
}

void Window::present() const { check(swapChain_->Present(1, 0), "Present"); }

void Window::viewBackBuffer() {
    Com<ID3D11Texture2D> texture;
    check(swapChain_->GetBuffer(0, IID_PPV_ARGS(texture.GetAddressOf())), "GetBuffer");
    backBuffer_ = gpu_.colourView(texture.Get());
}

} // namespace demo
