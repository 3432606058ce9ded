#include "api/window.h"

#include <dxgi1_4.h>

namespace weft::test {
namespace {

class Presenting : public Gpu {
public:
    HRESULT create(const DXGI_SWAP_CHAIN_DESC1& desc) {
        return factoryOf(device.Get())
            ->CreateSwapChainForHwnd(device.Get(), window.handle, &desc, nullptr, nullptr, &chain);
    }

    [[nodiscard]] ComPtr<ID3D11Texture2D> backBuffer(UINT index = 0) const {
        ComPtr<ID3D11Texture2D> buffer;
        succeed(chain->GetBuffer(index, IID_PPV_ARGS(&buffer)));
        return buffer;
    }

    void present(const Color& color) { presentColor(chain.Get(), color); }

    /// Releasing the swap chain waits for its frames.
    COLORREF lastShown() {
        chain.Reset();
        return window.color();
    }

    Window window;
    ComPtr<IDXGISwapChain1> chain;
};

} // namespace

TEST_CASE_METHOD(Presenting, "Each format reaches the window, stretched and resolved", "[swap]") {
    // Linear light is encoded for the display; the other formats are shown as they are stored.
    const auto [format, red] = GENERATE(table<DXGI_FORMAT, int>({{DXGI_FORMAT_R8G8B8A8_UNORM, 51},
                                                                 {DXGI_FORMAT_B8G8R8A8_UNORM, 51},
                                                                 {DXGI_FORMAT_R10G10B10A2_UNORM, 51},
                                                                 {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, 124},
                                                                 {DXGI_FORMAT_R16G16B16A16_FLOAT, 124}}));
    const auto [size, samples] = GENERATE(table<UINT, UINT>({{0, 1}, {24, 1}, {0, 4}}));
    CAPTURE(format, size, samples);
    DXGI_SWAP_CHAIN_DESC1 desc = chainDesc(DXGI_SWAP_EFFECT_DISCARD, format);
    desc.Width = desc.Height = size;
    desc.SampleDesc.Count = samples;
    succeed(create(desc));
    for (int frame = 0; frame < 5; ++frame) present(kBlue);
    present({0.2F, 1, 0, 1});
    CHECK(lastShown() == RGB(red, 255, 0));
}

TEST_CASE_METHOD(Presenting, "Buffers are resized once the program has let go of them", "[swap]") {
    succeed(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD)));
    const auto resize = [&] { return chain->ResizeBuffers(0, 40, 20, DXGI_FORMAT_B8G8R8A8_UNORM, 0); };
    auto buffer = backBuffer();
    auto bufferView = targetView(buffer.Get());
    context->OMSetRenderTargets(1, bufferView.GetAddressOf(), nullptr);
    CHECK(resize() == DXGI_ERROR_INVALID_CALL);
    buffer.Reset();
    CHECK(resize() == DXGI_ERROR_INVALID_CALL);
    bufferView.Reset();
    CHECK(resize() == S_OK);

    D3D11_TEXTURE2D_DESC desc{};
    backBuffer()->GetDesc(&desc);
    CHECK(desc.Width == 40);
    CHECK(desc.Height == 20);
    present(kRed);
    CHECK(lastShown() == RGB(255, 0, 0));
}

TEST_CASE_METHOD(Presenting, "A sequential flip rotates the buffers and unbinds the first", "[swap]") {
    succeed(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL)));
    const auto second = backBuffer(1);
    CHECK(device->CreateRenderTargetView(second.Get(), nullptr, nullptr) == E_INVALIDARG);
    present(kRed);
    context->OMSetRenderTargets(1, targetView(backBuffer().Get()).GetAddressOf(), nullptr);
    present(kGreen);
    CHECK(uniform(backBuffer().Get()) == packed(kRed));
    CHECK(uniform(second.Get()) == packed(kGreen));
    ComPtr<ID3D11RenderTargetView> bound;
    context->OMGetRenderTargets(1, &bound, nullptr);
    CHECK(!bound);
}

TEST_CASE_METHOD(Presenting, "The program's predicate does not skip presentation", "[swap]") {
    DXGI_SWAP_CHAIN_DESC1 desc = chainDesc(DXGI_SWAP_EFFECT_DISCARD);
    desc.SampleDesc.Count = 2;
    succeed(create(desc));
    const auto nothingPassed = as<ID3D11Predicate>(query(D3D11_QUERY_OCCLUSION_PREDICATE));
    context->ClearRenderTargetView(targetView(backBuffer().Get()).Get(), kGreen.data());
    context->Begin(nothingPassed.Get());
    context->End(nothingPassed.Get());
    context->SetPredication(nothingPassed.Get(), FALSE);
    present(kRed);
    ComPtr<ID3D11Predicate> bound;
    context->GetPredication(&bound, nullptr);
    CHECK(bound.Get() == nothingPassed.Get());
    CHECK(lastShown() == RGB(0, 255, 0));
}

TEST_CASE_METHOD(Presenting, "The waitable object admits a frame for each one shown", "[swap]") {
    DXGI_SWAP_CHAIN_DESC1 desc = chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD);
    desc.Flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
    succeed(create(desc));
    HANDLE admitted = as<IDXGISwapChain2>(chain)->GetFrameLatencyWaitableObject();
    for (int frame = 0; frame < 3; ++frame) {
        CHECK(WaitForSingleObject(admitted, INFINITE) == WAIT_OBJECT_0);
        CHECK(WaitForSingleObject(admitted, 0) == WAIT_TIMEOUT);
        present(kGreen);
    }
    CHECK(WaitForSingleObject(admitted, INFINITE) == WAIT_OBJECT_0);
    DXGI_FRAME_STATISTICS statistics{};
    succeed(chain->GetFrameStatistics(&statistics));
    CHECK(statistics.PresentCount == 3);
    CloseHandle(admitted);
}

TEST_CASE_METHOD(Presenting, "DO_NOT_WAIT turns a frame down only if the display holds it up", "[swap]") {
    succeed(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD)));
    succeed(as<IDXGIDevice1>(device)->SetMaximumFrameLatency(1));
    for (int frame = 0; frame < 10; ++frame) {
        draw(context.Get(), kGreen);
        CHECK(chain->Present(0, DXGI_PRESENT_DO_NOT_WAIT) == S_OK);
    }
    HRESULT result = S_OK;
    for (int frame = 0; frame < 100 && result == S_OK; ++frame) result = chain->Present(4, DXGI_PRESENT_DO_NOT_WAIT);
    CHECK(result == DXGI_ERROR_WAS_STILL_DRAWING);
}

TEST_CASE_METHOD(Presenting, "Alt+Enter goes to fullscreen and back", "[swap]") {
    succeed(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD)));
    for (const BOOL expected : {TRUE, FALSE}) {
        CHECK(window.pressAltEnter() == (expected ? GetSystemMetrics(SM_CXSCREEN) : Window::kSize));
        BOOL fullscreen = FALSE;
        succeed(chain->GetFullscreenState(&fullscreen, nullptr));
        CHECK(fullscreen == expected);
    }
}

TEST_CASE_METHOD(Presenting, "A swap chain refuses what it cannot show", "[swap]") {
    CHECK(create(chainDesc(DXGI_SWAP_EFFECT_DISCARD, DXGI_FORMAT_R32_FLOAT)) == E_INVALIDARG);
    CHECK(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB)) == DXGI_ERROR_INVALID_CALL);
    succeed(create(chainDesc(DXGI_SWAP_EFFECT_FLIP_DISCARD)));
    CHECK(chain->SetRotation(DXGI_MODE_ROTATION_IDENTITY) == S_OK);
    CHECK(chain->Present(5, 0) == DXGI_ERROR_INVALID_CALL);
    ComPtr<ID3D11Texture2D> hidden;
    CHECK(chain->GetBuffer(1, IID_PPV_ARGS(&hidden)) == DXGI_ERROR_INVALID_CALL);
}

} // namespace weft::test
