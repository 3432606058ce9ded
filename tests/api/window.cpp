#include "api/window.h"

namespace weft::test {
namespace {

void handleMessages() {
    for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);) DispatchMessageW(&message);
}

} // namespace

Window::Window()
    : handle(CreateWindowExW(WS_EX_TOPMOST, L"static", L"", WS_POPUP, 0, 0, kSize, kSize, nullptr, nullptr, nullptr,
                             nullptr)) {
    // Wine waits for a window manager to let go of an active window, and there may be none.
    ShowWindow(handle, SW_SHOWNOACTIVATE);
    handleMessages();
}

COLORREF Window::color() const {
    HDC dc = GetDC(handle);
    const COLORREF result = GetPixel(dc, kSize - 1, kSize - 1);
    ReleaseDC(handle, dc);
    return result;
}

LONG Window::pressAltEnter() const {
    PostMessageW(handle, WM_SYSKEYDOWN, VK_RETURN, MAKELPARAM(1, KF_ALTDOWN));
    handleMessages();
    RECT area{};
    GetClientRect(handle, &area);
    return area.right;
}

DXGI_SWAP_CHAIN_DESC1 chainDesc(DXGI_SWAP_EFFECT effect, DXGI_FORMAT format) {
    return {.Format = format,
            .SampleDesc = {1, 0},
            .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
            .BufferCount = 2,
            .SwapEffect = effect};
}

ComPtr<IDXGIFactory2> factoryOf(ID3D11Device* device) {
    ComPtr<IDXGIAdapter> adapter;
    ComPtr<IDXGIFactory2> factory;
    succeed(as<IDXGIDevice>(ComPtr<ID3D11Device>(device))->GetAdapter(&adapter));
    succeed(adapter->GetParent(IID_PPV_ARGS(&factory)));
    return factory;
}

ComPtr<IDXGISwapChain1> makeChain(ID3D11Device* device, HWND window, IDXGIFactory2* factory) {
    const DXGI_SWAP_CHAIN_DESC1 desc = chainDesc();
    const ComPtr<IDXGIFactory2> maker = factory ? ComPtr<IDXGIFactory2>(factory) : factoryOf(device);
    ComPtr<IDXGISwapChain1> chain;
    succeed(maker->CreateSwapChainForHwnd(device, window, &desc, nullptr, nullptr, &chain));
    return chain;
}

void presentColor(IDXGISwapChain* chain, const Color& color) {
    ComPtr<ID3D11Device> device;
    ComPtr<ID3D11DeviceContext> context;
    ComPtr<ID3D11Texture2D> buffer;
    ComPtr<ID3D11RenderTargetView> view;
    succeed(chain->GetDevice(IID_PPV_ARGS(&device)));
    succeed(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)));
    succeed(device->CreateRenderTargetView(buffer.Get(), nullptr, &view));
    device->GetImmediateContext(&context);
    context->ClearRenderTargetView(view.Get(), color.data());
    succeed(chain->Present(0, 0));
}

} // namespace weft::test
