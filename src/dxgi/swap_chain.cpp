#include "dxgi/swap_chain.h"

#include "dxgi/adapter.h"
#include "dxgi/fullscreen.h"
#include "dxgi/output.h"
#include "dxgi/swap_device.h"
#include "platform/windows/handle.h"

#include <algorithm>
#include <cmath>

namespace weft::dxgi {
namespace {

constexpr UINT kMaxSyncInterval = 4;
constexpr UINT kSizeInEmptyWindow = 8;
constexpr UINT kFlagsFixedAtCreation =
    DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT | DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING;

struct SwapChainRequest {
    HWND window = nullptr;
    DXGI_SWAP_CHAIN_DESC1 desc{};
    DXGI_SWAP_CHAIN_FULLSCREEN_DESC fullscreen{};
    IDXGIOutput* restrictTo = nullptr;
};

void requireValidCall(bool holds, const char* rule) { require(holds, rule, DXGI_ERROR_INVALID_CALL); }

bool isFlipModel(const DXGI_SWAP_CHAIN_DESC1& desc) {
    return desc.SwapEffect == DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL || desc.SwapEffect == DXGI_SWAP_EFFECT_FLIP_DISCARD;
}

/// What depends on the device, such as the format, is the device's to check.
void validate(const DXGI_SWAP_CHAIN_DESC1& desc) {
    require(desc.Format != DXGI_FORMAT_UNKNOWN, "a swap chain needs a format");
    requireValidCall(desc.BufferCount >= 1 && desc.BufferCount <= DXGI_MAX_SWAP_CHAIN_BUFFERS,
                     "a swap chain has 1 to 16 buffers");
    requireValidCall(!desc.Stereo, "Weft has no stereo display");
    if (!isFlipModel(desc)) {
        requireValidCall(desc.SwapEffect == DXGI_SWAP_EFFECT_DISCARD || desc.SwapEffect == DXGI_SWAP_EFFECT_SEQUENTIAL,
                         "the swap effect is unknown");
        requireValidCall(desc.Scaling == DXGI_SCALING_STRETCH, "only the flip model can do without stretching");
        return;
    }
    requireValidCall(desc.BufferCount >= 2, "the flip model needs two buffers");
    requireValidCall(desc.SampleDesc.Count == 1, "the flip model has no multisampling");
    requireValidCall(desc.Format == DXGI_FORMAT_R8G8B8A8_UNORM || desc.Format == DXGI_FORMAT_B8G8R8A8_UNORM ||
                         desc.Format == DXGI_FORMAT_R10G10B10A2_UNORM || desc.Format == DXGI_FORMAT_R16G16B16A16_FLOAT,
                     "the flip model does not take this format");
}

DXGI_SWAP_CHAIN_DESC1 sizedToWindow(DXGI_SWAP_CHAIN_DESC1 desc, HWND window) {
    const Size client = clientSize(window);
    if (desc.Width == 0) desc.Width = client.width != 0 ? client.width : kSizeInEmptyWindow;
    if (desc.Height == 0) desc.Height = client.height != 0 ? client.height : kSizeInEmptyWindow;
    return desc;
}

COLORREF toColorRef(const DXGI_RGBA& color) {
    const auto toByte = [](float value) { return static_cast<BYTE>(std::lround(value * 255)); };
    return RGB(toByte(color.r), toByte(color.g), toByte(color.b));
}

class SwapChain final : public Object<IDXGISwapChain4, IDXGISwapChain3, IDXGISwapChain2, IDXGISwapChain1,
                                      IDXGISwapChain, IDXGIDeviceSubObject> {
public:
    SwapChain(IDXGIFactory* factory, const WindowAssociations& associations, ISwapDevice& device,
              const SwapChainRequest& request)
        : Object(factory), adapter_(makeAdapter(factory)), restrictTo_(request.restrictTo), window_(request.window),
          desc_(sizedToWindow(request.desc, window_)), fullscreenDesc_(request.fullscreen), fullscreen_(window_),
          altEnter_(window_, *this, associations) {
        if (desc_.Flags & DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT) {
            frameLatency_ = 1;
            frameSemaphore_ = adoptHandle(CreateSemaphoreW(nullptr, 1, DXGI_MAX_SWAP_CHAIN_BUFFERS, nullptr));
        }
        // Without a display the swap chain stays windowed.
        if (!fullscreenDesc_.Windowed && SetFullscreenState(TRUE, nullptr) == S_OK)
            desc_ = sizedToWindow(request.desc, window_);
        const HRESULT result = device.CreateSwapBuffers(window_, desc_, buffers_.GetAddressOf());
        require(SUCCEEDED(result), "the device refused the buffers", result);
        source_ = {desc_.Width, desc_.Height};
    }

    HRESULT STDMETHODCALLTYPE GetDevice(REFIID iid, void** device) override { return buffers_->GetDevice(iid, device); }

    HRESULT STDMETHODCALLTYPE Present(UINT syncInterval, UINT flags) override {
        return guard([&] {
            requireValidCall(syncInterval <= kMaxSyncInterval, "the sync interval is at most 4");
            requireValidCall(!(flags & DXGI_PRESENT_ALLOW_TEARING) ||
                                 (syncInterval == 0 && (desc_.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING)),
                             "tearing needs the swap chain's flag and a sync interval of 0");
            fullscreen_.leaveIfDeactivated();
            const bool occluded = !isFlipModel(desc_) && IsIconic(window_);
            const HRESULT result = buffers_->Present({.source = source_,
                                                      .syncInterval = syncInterval,
                                                      .flags = flags,
                                                      .frameLatency = frameLatency_,
                                                      .background = toColorRef(background_),
                                                      .shownSemaphore = frameSemaphore_.get()});
            if (result != S_OK) return result;
            if (occluded) return DXGI_STATUS_OCCLUDED;
            if (!(flags & DXGI_PRESENT_TEST)) ++presentCount_;
            return S_OK;
        });
    }

    /// Dirty rectangles are a hint: the whole buffer is shown.
    HRESULT STDMETHODCALLTYPE Present1(UINT syncInterval, UINT flags,
                                       const DXGI_PRESENT_PARAMETERS* parameters) override {
        if (parameters && parameters->pScrollRect)
            announce({Severity::Warning}, "Weft does not scroll, and shows the buffer as it is", {"Present1"});
        return Present(syncInterval, flags);
    }

    HRESULT STDMETHODCALLTYPE GetBuffer(UINT index, REFIID iid, void** buffer) override {
        return buffers_->GetBuffer(index, iid, buffer);
    }
    /// Direct3D 11 always draws to buffer 0.
    UINT STDMETHODCALLTYPE GetCurrentBackBufferIndex() override { return 0; }

    HRESULT STDMETHODCALLTYPE ResizeBuffers(UINT count, UINT width, UINT height, DXGI_FORMAT format,
                                            UINT flags) override {
        return guard([&] {
            DXGI_SWAP_CHAIN_DESC1 desc = desc_;
            desc.Width = width;
            desc.Height = height;
            desc.Flags = (flags & ~kFlagsFixedAtCreation) | (desc_.Flags & kFlagsFixedAtCreation);
            if (count != 0) desc.BufferCount = count;
            if (format != DXGI_FORMAT_UNKNOWN) desc.Format = format;
            desc = sizedToWindow(desc, window_);
            validate(desc);
            const HRESULT result = buffers_->Resize(desc);
            if (FAILED(result)) return result;
            desc_ = desc;
            source_ = {desc.Width, desc.Height};
            return S_OK;
        });
    }

    HRESULT STDMETHODCALLTYPE ResizeBuffers1(UINT, UINT, UINT, DXGI_FORMAT, UINT, const UINT*,
                                             IUnknown* const*) override {
        return report("only Direct3D 12 has this call", DXGI_ERROR_INVALID_CALL);
    }

    HRESULT STDMETHODCALLTYPE ResizeTarget(const DXGI_MODE_DESC* target) override {
        return guard([&] {
            const DXGI_MODE_DESC& mode = required(target, DXGI_ERROR_INVALID_CALL);
            if (!fullscreen_.output()) {
                resizeClientArea(window_, {mode.Width, mode.Height});
                return S_OK;
            }
            if (!switchesMode()) return S_OK;
            return fullscreen_.changeMode({mode.Width, mode.Height, toHertz(mode.RefreshRate)});
        });
    }

    HRESULT STDMETHODCALLTYPE SetFullscreenState(BOOL fullscreen, IDXGIOutput* target) override {
        return guard([&] {
            requireValidCall(fullscreen || !target, "a windowed swap chain has no target output");
            if (!fullscreen) return fullscreen_.leave();
            if (!target && fullscreen_.output()) return S_OK;
            std::optional<DisplayMode> mode;
            if (switchesMode()) mode = {desc_.Width, desc_.Height, toHertz(fullscreenDesc_.RefreshRate)};
            return fullscreen_.enter(target ? ComPtr<IDXGIOutput>(target) : containingOutput(), mode);
        });
    }

    HRESULT STDMETHODCALLTYPE GetFullscreenState(BOOL* fullscreen, IDXGIOutput** target) override {
        return guard([&] {
            fullscreen_.leaveIfDeactivated();
            ComPtr<IDXGIOutput> output = fullscreen_.output();
            setIfWanted(fullscreen, output ? TRUE : FALSE);
            if (target) *target = output.Detach();
        });
    }

    HRESULT STDMETHODCALLTYPE GetContainingOutput(IDXGIOutput** output) override {
        return guard([&] {
            required(output) = nullptr;
            *output = containingOutput().Detach();
        });
    }

    HRESULT STDMETHODCALLTYPE GetRestrictToOutput(IDXGIOutput** output) override {
        return guard([&] { required(output) = ComPtr<IDXGIOutput>(restrictTo_).Detach(); });
    }

    HRESULT STDMETHODCALLTYPE GetDesc(DXGI_SWAP_CHAIN_DESC* desc) override {
        return guard([&] {
            required(desc) = {.BufferDesc = {desc_.Width, desc_.Height, fullscreenDesc_.RefreshRate, desc_.Format,
                                             fullscreenDesc_.ScanlineOrdering, fullscreenDesc_.Scaling},
                              .SampleDesc = desc_.SampleDesc,
                              .BufferUsage = desc_.BufferUsage,
                              .BufferCount = desc_.BufferCount,
                              .OutputWindow = window_,
                              .Windowed = !fullscreen_.output(),
                              .SwapEffect = desc_.SwapEffect,
                              .Flags = desc_.Flags};
        });
    }
    HRESULT STDMETHODCALLTYPE GetDesc1(DXGI_SWAP_CHAIN_DESC1* desc) override {
        return guard([&] { required(desc) = desc_; });
    }
    HRESULT STDMETHODCALLTYPE GetFullscreenDesc(DXGI_SWAP_CHAIN_FULLSCREEN_DESC* desc) override {
        return guard([&] {
            required(desc) = fullscreenDesc_;
            desc->Windowed = !fullscreen_.output();
        });
    }
    HRESULT STDMETHODCALLTYPE GetHwnd(HWND* window) override {
        return guard([&] { required(window) = window_; });
    }
    HRESULT STDMETHODCALLTYPE GetCoreWindow(REFIID /*iid*/, void** window) override {
        setIfWanted(window, nullptr);
        announce({Severity::Info}, "the swap chain is on a window handle", {"GetCoreWindow"});
        return DXGI_ERROR_INVALID_CALL;
    }

    HRESULT STDMETHODCALLTYPE GetFrameStatistics(DXGI_FRAME_STATISTICS* statistics) override {
        return guard([&] {
            buffers_->GetStatistics(required(statistics));
            return statistics->PresentCount == 0 ? DXGI_ERROR_FRAME_STATISTICS_DISJOINT : S_OK;
        });
    }
    HRESULT STDMETHODCALLTYPE GetLastPresentCount(UINT* count) override {
        return guard([&] { required(count) = presentCount_; });
    }

    BOOL STDMETHODCALLTYPE IsTemporaryMonoSupported() override { return FALSE; }

    HRESULT STDMETHODCALLTYPE SetBackgroundColor(const DXGI_RGBA* color) override {
        return guard([&] {
            for (const float value : {required(color).r, color->g, color->b, color->a})
                require(value >= 0 && value <= 1, "a colour's channels are from 0 to 1");
            background_ = *color;
        });
    }
    HRESULT STDMETHODCALLTYPE GetBackgroundColor(DXGI_RGBA* color) override {
        return guard([&] { required(color) = background_; });
    }

    HRESULT STDMETHODCALLTYPE SetRotation(DXGI_MODE_ROTATION rotation) override {
        return guard([&] {
            requireValidCall(isFlipModel(desc_), "only the flip model has a rotation");
            require(rotation == DXGI_MODE_ROTATION_IDENTITY || rotation == DXGI_MODE_ROTATION_UNSPECIFIED,
                    "outputs are never rotated, so neither are buffers", DXGI_ERROR_UNSUPPORTED);
        });
    }
    HRESULT STDMETHODCALLTYPE GetRotation(DXGI_MODE_ROTATION* rotation) override {
        return guard([&] { required(rotation) = DXGI_MODE_ROTATION_IDENTITY; });
    }

    HRESULT STDMETHODCALLTYPE SetSourceSize(UINT width, UINT height) override {
        return guard([&] {
            require(width >= 1 && width <= desc_.Width && height >= 1 && height <= desc_.Height,
                    "the source must be a part of the buffer");
            source_ = {width, height};
        });
    }
    HRESULT STDMETHODCALLTYPE GetSourceSize(UINT* width, UINT* height) override {
        setIfWanted(width, source_.width);
        setIfWanted(height, source_.height);
        return S_OK;
    }

    HRESULT STDMETHODCALLTYPE SetMaximumFrameLatency(UINT latency) override {
        return guard([&] {
            requireWaitable();
            requireValidCall(latency >= 1 && latency <= DXGI_MAX_SWAP_CHAIN_BUFFERS, "the latency is from 1 to 16");
            if (latency > frameLatency_)
                ReleaseSemaphore(frameSemaphore_.get(), static_cast<LONG>(latency - frameLatency_), nullptr);
            for (UINT i = latency; i < frameLatency_; ++i) WaitForSingleObject(frameSemaphore_.get(), 0);
            frameLatency_ = latency;
        });
    }
    HRESULT STDMETHODCALLTYPE GetMaximumFrameLatency(UINT* latency) override {
        return guard([&] {
            requireWaitable();
            required(latency, DXGI_ERROR_INVALID_CALL) = frameLatency_;
        });
    }
    HANDLE STDMETHODCALLTYPE GetFrameLatencyWaitableObject() override {
        return frameSemaphore_ ? duplicateHandle(frameSemaphore_.get()) : nullptr;
    }

    HRESULT STDMETHODCALLTYPE SetMatrixTransform(const DXGI_MATRIX_3X2_F* /*matrix*/) override {
        return report("only a composition swap chain has a transform", DXGI_ERROR_INVALID_CALL);
    }
    HRESULT STDMETHODCALLTYPE GetMatrixTransform(DXGI_MATRIX_3X2_F* matrix) override {
        return SetMatrixTransform(matrix);
    }

    HRESULT STDMETHODCALLTYPE CheckColorSpaceSupport(DXGI_COLOR_SPACE_TYPE space, UINT* support) override {
        return guard(
            [&] { required(support) = space == colorSpace() ? DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG_PRESENT : 0; });
    }
    HRESULT STDMETHODCALLTYPE SetColorSpace1(DXGI_COLOR_SPACE_TYPE space) override {
        return space == colorSpace() ? S_OK : report("Weft shows only the format's own colour space");
    }
    /// A display without HDR ignores the metadata.
    HRESULT STDMETHODCALLTYPE SetHDRMetaData(DXGI_HDR_METADATA_TYPE /*type*/, UINT size, void* data) override {
        return size != 0 && !data ? report("the metadata has a size and no data") : S_OK;
    }

private:
    [[nodiscard]] bool switchesMode() const { return desc_.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_MODE_SWITCH; }
    void requireWaitable() const { requireValidCall(frameSemaphore_ != nullptr, "the swap chain is not waitable"); }

    [[nodiscard]] DXGI_COLOR_SPACE_TYPE colorSpace() const {
        return desc_.Format == DXGI_FORMAT_R16G16B16A16_FLOAT ? DXGI_COLOR_SPACE_RGB_FULL_G10_NONE_P709
                                                              : DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709;
    }

    [[nodiscard]] ComPtr<IDXGIOutput> containingOutput() const {
        if (ComPtr<IDXGIOutput> output = fullscreen_.output()) return output;
        const Monitor monitor = Monitor::of(window_);
        require(monitor.handle() != nullptr, "the window is on no display", DXGI_ERROR_NOT_CURRENTLY_AVAILABLE);
        return makeOutput(adapter_.Get(), monitor);
    }

    ComPtr<IDXGIAdapter> adapter_;
    ComPtr<IDXGIOutput> restrictTo_;
    HWND window_;
    DXGI_SWAP_CHAIN_DESC1 desc_;
    DXGI_SWAP_CHAIN_FULLSCREEN_DESC fullscreenDesc_;
    Size source_;
    DXGI_RGBA background_{0, 0, 0, 1};
    UINT presentCount_ = 0;
    UINT frameLatency_ = 0;
    Handle frameSemaphore_; ///< Before the buffers, whose thread releases it.
    ComPtr<ISwapBuffers> buffers_;
    Fullscreen fullscreen_;
    AltEnterHook altEnter_;
};

ComPtr<IDXGISwapChain4> makeSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device,
                                      const SwapChainRequest& request) {
    requireValidCall(device != nullptr, "a swap chain needs a device");
    requireValidCall(IsWindow(request.window) || !hasWindowSystem(), "a swap chain needs a window");
    validate(request.desc);
    const auto swapDevice = query<ISwapDevice>(device);
    require(swapDevice.Get() != nullptr, "the device is not from this version of Weft", DXGI_ERROR_UNSUPPORTED);
    return makeObject<SwapChain>(factory, associations, *swapDevice.Get(), request);
}

} // namespace

HRESULT createSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device,
                        const DXGI_SWAP_CHAIN_DESC* desc, IDXGISwapChain** swapChain) {
    const auto create = [&] {
        required(swapChain, DXGI_ERROR_INVALID_CALL) = nullptr;
        const DXGI_MODE_DESC& mode = required(desc, DXGI_ERROR_INVALID_CALL).BufferDesc;
        const SwapChainRequest request{
            .window = desc->OutputWindow,
            .desc = {mode.Width, mode.Height, mode.Format, FALSE, desc->SampleDesc, desc->BufferUsage,
                     desc->BufferCount, DXGI_SCALING_STRETCH, desc->SwapEffect, DXGI_ALPHA_MODE_IGNORE, desc->Flags},
            .fullscreen = {mode.RefreshRate, mode.ScanlineOrdering, mode.Scaling, desc->Windowed}};
        *swapChain = makeSwapChain(factory, associations, device, request).Detach();
    };
    return guard(create, "CreateSwapChain");
}

HRESULT createSwapChain(IDXGIFactory* factory, const WindowAssociations& associations, IUnknown* device, HWND window,
                        const DXGI_SWAP_CHAIN_DESC1* desc, const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                        IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain) {
    const auto create = [&] {
        required(swapChain, DXGI_ERROR_INVALID_CALL) = nullptr;
        SwapChainRequest request{window, required(desc, DXGI_ERROR_INVALID_CALL), {}, restrictTo};
        request.fullscreen.Windowed = TRUE;
        if (fullscreen) request.fullscreen = *fullscreen;
        *swapChain = makeSwapChain(factory, associations, device, request).Detach();
    };
    return guard(create, "CreateSwapChainForHwnd");
}

} // namespace weft::dxgi
