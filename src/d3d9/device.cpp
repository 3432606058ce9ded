#include "d3d9/caps.h"
#include "d3d9/cursor.h"
#include "d3d9/device_transfers.h"
#include "d3d9/swap_chain.h"

namespace weft::d3d9 {
namespace {

constexpr UINT kDefaultFrameLatency = 3;
constexpr UINT kMaxFrameLatency = 30;
constexpr INT kMaxThreadPriority = 7;

D3DFORMAT displayFormatOf(const D3DPRESENT_PARAMETERS& parameters) {
    const bool isNarrow = !parameters.Windowed && findFormat(parameters.BackBufferFormat)->bytes == 2;
    return !isNarrow ? D3DFMT_X8R8G8B8 : parameters.BackBufferFormat == D3DFMT_R5G6B5 ? D3DFMT_R5G6B5 : D3DFMT_X1R5G5B5;
}

/// Adds the methods for swap chains and the display.
class Device final : public DeviceTransfers {
public:
    Device(const DeviceOrigin& origin, D3DPRESENT_PARAMETERS& parameters)
        : DeviceTransfers(origin), display_{origin.monitor, origin.creation.hFocusWindow} {
        for (auto& channel : gamma_) {
            for (size_t i = 0; i < channel.size(); ++i) channel[i] = static_cast<WORD>(i * 0x101);
        }
        configure(parameters, true);
    }

    HRESULT STDMETHODCALLTYPE GetDirect3D(IDirect3D9** direct3d) override {
        return guard([&] { handOut(direct3d, &origin_.direct3d); });
    }
    HRESULT STDMETHODCALLTYPE GetCreationParameters(D3DDEVICE_CREATION_PARAMETERS* parameters) override {
        return get(parameters, origin_.creation);
    }
    HRESULT STDMETHODCALLTYPE GetDeviceCaps(D3DCAPS9* caps) override {
        return guard([&] {
            given(caps) = capabilities(origin_.creation.AdapterOrdinal, origin_.creation.DeviceType);
            if (backend_.softwareOnly) caps->MaxVertexShaderConst = legacy::kSoftwareConstants;
        });
    }

    HRESULT STDMETHODCALLTYPE TestCooperativeLevel() override {
        return call([&] {
            if (backend_.extended) return D3D_OK;
            return FAILED(backend_.failure()) ? backend_.failure() : display_.status();
        });
    }
    HRESULT STDMETHODCALLTYPE CheckDeviceState(HWND window) override {
        return call([&]() -> HRESULT {
            if (FAILED(backend_.failure())) return backend_.failure();
            const bool isOwn = window == swapChain_->parameters().hDeviceWindow;
            return display_.fullscreen && display_.fullscreen->isActive() != isOwn ? S_PRESENT_OCCLUDED : D3D_OK;
        });
    }

    HRESULT STDMETHODCALLTYPE Reset(D3DPRESENT_PARAMETERS* parameters) override {
        return call([&]() -> HRESULT {
            backend_.requireWorking();
            if (!backend_.extended) {
                if (display_.status() == D3DERR_DEVICELOST) return D3DERR_DEVICELOST;
                display_.resetFailed = true;
                bool blocked = false;
                backend_.forEachTracked([&](Tracked& object) {
                    if (!object.blocksReset()) return;
                    report("the program still holds a resource in the default pool, or a swap chain",
                           D3DERR_INVALIDCALL, {"Reset", backend_.debug.get(), {&object.label()}});
                    blocked = true;
                });
                if (blocked) return D3DERR_INVALIDCALL;
            }
            configure(given(parameters), !backend_.extended);
            display_.resetFailed = false;
            return D3D_OK;
        });
    }
    HRESULT STDMETHODCALLTYPE ResetEx(D3DPRESENT_PARAMETERS* parameters, D3DDISPLAYMODEEX* mode) override {
        return guard([&] {
            checkFullscreenMode(given(parameters), mode);
            return Reset(parameters);
        });
    }

    HRESULT STDMETHODCALLTYPE CreateAdditionalSwapChain(D3DPRESENT_PARAMETERS* parameters,
                                                        IDirect3DSwapChain9** result) override {
        return call([&] {
            given(result) = nullptr;
            ensure(given(parameters).Windowed && !display_.fullscreen,
                   "only a windowed device has more swap chains, all windowed");
            const Ref<SwapChain> chain = makeRef<SwapChain>(backend_, display_, blitter_, false);
            std::vector<Ref<LoneSurface>> buffers = chain->makeBuffers(*parameters);
            chain->adopt(*parameters, std::move(buffers));
            *result = share(chain.get());
        });
    }
    UINT STDMETHODCALLTYPE GetNumberOfSwapChains() override { return 1; }
    HRESULT STDMETHODCALLTYPE GetSwapChain(UINT index, IDirect3DSwapChain9** result) override {
        return guard([&] {
            given(result) = nullptr;
            *result = share(&chain(index));
        });
    }
    HRESULT STDMETHODCALLTYPE GetBackBuffer(UINT chainIndex, UINT index, D3DBACKBUFFER_TYPE type,
                                            IDirect3DSurface9** buffer) override {
        return guard([&] {
            given(buffer) = nullptr;
            return chain(chainIndex).GetBackBuffer(index, type, buffer);
        });
    }
    HRESULT STDMETHODCALLTYPE Present(const RECT* source, const RECT* target, HWND window,
                                      const RGNDATA* dirty) override {
        return swapChain_->Present(source, target, window, dirty, 0);
    }
    HRESULT STDMETHODCALLTYPE PresentEx(const RECT* source, const RECT* target, HWND window, const RGNDATA* dirty,
                                        DWORD flags) override {
        return swapChain_->Present(source, target, window, dirty, flags);
    }
    HRESULT STDMETHODCALLTYPE GetFrontBufferData(UINT index, IDirect3DSurface9* target) override {
        return guard([&] { return chain(index).GetFrontBufferData(target); });
    }
    HRESULT STDMETHODCALLTYPE GetRasterStatus(UINT index, D3DRASTER_STATUS* status) override {
        return guard([&] { return chain(index).GetRasterStatus(status); });
    }
    HRESULT STDMETHODCALLTYPE GetDisplayMode(UINT index, D3DDISPLAYMODE* mode) override {
        return guard([&] { return chain(index).GetDisplayMode(mode); });
    }
    HRESULT STDMETHODCALLTYPE GetDisplayModeEx(UINT index, D3DDISPLAYMODEEX* mode,
                                               D3DDISPLAYROTATION* rotation) override {
        return guard([&] { return chain(index).GetDisplayModeEx(mode, rotation); });
    }
    HRESULT STDMETHODCALLTYPE WaitForVBlank(UINT index) override {
        return guard([&] {
            chain(index);
            Monitor::waitForRefresh(display_.mode().RefreshRate, 1);
        });
    }
    /// Frames go through GDI, so dialogs always show.
    HRESULT STDMETHODCALLTYPE SetDialogBoxMode(BOOL /*enable*/) override { return D3D_OK; }

    HRESULT STDMETHODCALLTYPE SetMaximumFrameLatency(UINT latency) override {
        return call([&] {
            ensure(latency <= kMaxFrameLatency, "the latency is too large");
            display_.frameLatency = latency == 0 ? kDefaultFrameLatency : latency;
        });
    }
    HRESULT STDMETHODCALLTYPE GetMaximumFrameLatency(UINT* latency) override {
        return get(latency, display_.frameLatency);
    }
    HRESULT STDMETHODCALLTYPE SetGPUThreadPriority(INT priority) override {
        return call([&] {
            ensure(priority >= -kMaxThreadPriority && priority <= kMaxThreadPriority, "the priority is out of range");
            threadPriority_ = priority;
        });
    }
    HRESULT STDMETHODCALLTYPE GetGPUThreadPriority(INT* priority) override { return get(priority, threadPriority_); }

    void STDMETHODCALLTYPE SetGammaRamp(UINT index, DWORD /*flags*/, const D3DGAMMARAMP* ramp) override {
        call([&] {
            chain(index);
            gamma_ = std::bit_cast<GammaRamp::Levels>(given(ramp));
            if (display_.fullscreen) display_.fullscreen->setGamma(gamma_);
        });
    }
    void STDMETHODCALLTYPE GetGammaRamp(UINT index, D3DGAMMARAMP* ramp) override {
        call([&] {
            chain(index);
            given(ramp) = std::bit_cast<D3DGAMMARAMP>(gamma_);
        });
    }

    HRESULT STDMETHODCALLTYPE SetCursorProperties(UINT x, UINT y, IDirect3DSurface9* image) override {
        return call([&] {
            const D3DDISPLAYMODE mode = display_.mode();
            cursor_.setImage(surfaceOf(image, backend_), {static_cast<LONG>(x), static_cast<LONG>(y)},
                             {mode.Width, mode.Height});
        });
    }
    void STDMETHODCALLTYPE SetCursorPosition(int x, int y, DWORD /*flags*/) override {
        call([&] { cursor_.move({x, y}); });
    }
    BOOL STDMETHODCALLTYPE ShowCursor(BOOL show) override {
        bool wasShown = false;
        call([&] { wasShown = cursor_.show(show); });
        return wasShown;
    }

private:
    SwapChain& chain(UINT index) {
        ensure(index == 0, "there is no such swap chain");
        return *swapChain_;
    }

    void setUpDisplay(const D3DPRESENT_PARAMETERS& parameters) {
        if (parameters.Windowed) return display_.fullscreen.reset();
        HWND window = parameters.hDeviceWindow ? parameters.hDeviceWindow : display_.focusWindow;
        if (!display_.fullscreen)
            display_.fullscreen.emplace(
                display_.monitor,
                Fullscreen::Options{display_.focusWindow ? display_.focusWindow : window,
                                    !(origin_.creation.BehaviorFlags & D3DCREATE_NOWINDOWCHANGES), backend_.extended});
        display_.fullscreen->show(window,
                                  display_.monitor.closestMode({parameters.BackBufferWidth, parameters.BackBufferHeight,
                                                                parameters.FullScreen_RefreshRateInHz}));
    }

    /// Everything that can be refused comes before the old buffers are let go.
    void configure(D3DPRESENT_PARAMETERS& parameters, bool resetsState) {
        std::vector<Ref<LoneSurface>> buffers = swapChain_->makeBuffers(parameters);
        Ref<LoneSurface> depthStencil;
        if (parameters.EnableAutoDepthStencil) {
            ImageDesc desc = buffers[0]->desc();
            desc.format = parameters.AutoDepthStencilFormat;
            desc.usage = D3DUSAGE_DEPTHSTENCIL;
            desc.lockable = false;
            depthStencil = makeRef<LoneSurface>(backend_, desc);
        }
        setUpDisplay(parameters);
        display_.format = displayFormatOf(parameters);
        swapChain_->adopt(parameters, std::move(buffers));
        depthStencil_ = depthStencil;

        if (resetsState) {
            resetState();
            inScene_ = false;
            values_.render[D3DRS_ZENABLE] = parameters.EnableAutoDepthStencil ? D3DZB_TRUE : D3DZB_FALSE;
        }
        const D3DVIEWPORT9 old = values_.viewport;
        for (uint32_t i = 0; i < kRenderTargets; ++i) setTarget(i, i == 0 ? &swapChain_->backBuffer() : nullptr);
        setDepthStencil(depthStencil ? &depthStencil->surface : nullptr);
        if (!resetsState) std::tie(values_.viewport.MinZ, values_.viewport.MaxZ) = std::tie(old.MinZ, old.MaxZ);
    }

    Display display_;
    Ref<SwapChain> swapChain_ = makeRef<SwapChain>(backend_, display_, blitter_, true);
    Ref<LoneSurface> depthStencil_;
    GammaRamp::Levels gamma_{};
    Cursor cursor_;
    INT threadPriority_ = 0;
};

} // namespace

IDirect3DDevice9Ex* createDevice(const DeviceOrigin& origin, D3DPRESENT_PARAMETERS& parameters) {
    const DWORD behavior = origin.creation.BehaviorFlags;
    ensure(std::has_single_bit(behavior & (D3DCREATE_SOFTWARE_VERTEXPROCESSING | D3DCREATE_HARDWARE_VERTEXPROCESSING |
                                           D3DCREATE_MIXED_VERTEXPROCESSING)),
           "exactly one kind of vertex processing must be chosen");
    static_assert(alignof(Device) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__, "Lingering allocates it as such");
    return share(new Device(origin, parameters));
}

void checkFullscreenMode(const D3DPRESENT_PARAMETERS& parameters, const D3DDISPLAYMODEEX* mode) {
    ensure(parameters.Windowed
               ? !mode
               : mode && mode->Width == parameters.BackBufferWidth && mode->Height == parameters.BackBufferHeight,
           "a mode of the back buffer's size goes with fullscreen, and only with that");
}

} // namespace weft::d3d9
