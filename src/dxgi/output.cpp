#include "dxgi/output.h"

#include "dxgi/gamma.h"

#include <gsl/span>

#include <algorithm>

namespace weft::dxgi {
namespace {

constexpr const char* kNoDuplication = "Weft cannot read the desktop";

bool isDisplayFormat(DXGI_FORMAT format) {
    switch (format) {
    case DXGI_FORMAT_R8G8B8A8_UNORM:
    case DXGI_FORMAT_R8G8B8A8_UNORM_SRGB:
    case DXGI_FORMAT_B8G8R8A8_UNORM:
    case DXGI_FORMAT_B8G8R8A8_UNORM_SRGB:
    case DXGI_FORMAT_R10G10B10A2_UNORM:
    case DXGI_FORMAT_R10G10B10_XR_BIAS_A2_UNORM:
    case DXGI_FORMAT_R16G16B16A16_FLOAT: return true;
    default: return false;
    }
}

template <class ModeDesc>
ModeDesc describeMode(const DisplayMode& mode, DXGI_FORMAT format) {
    ModeDesc desc{};
    desc.Width = mode.width;
    desc.Height = mode.height;
    desc.RefreshRate = {mode.refreshRate, 1};
    desc.Format = format;
    desc.ScanlineOrdering = DXGI_MODE_SCANLINE_ORDER_PROGRESSIVE;
    return desc;
}

class Output final
    : public Object<IDXGIOutput6, IDXGIOutput5, IDXGIOutput4, IDXGIOutput3, IDXGIOutput2, IDXGIOutput1, IDXGIOutput> {
public:
    Output(IDXGIAdapter* adapter, Monitor monitor) : Object(adapter), monitor_(monitor) {}

    HRESULT STDMETHODCALLTYPE GetDesc(DXGI_OUTPUT_DESC* desc) override {
        return guard([&] { describe(required(desc)); });
    }

    /// GDI shows 8-bit sRGB, whatever the monitor could do.
    HRESULT STDMETHODCALLTYPE GetDesc1(DXGI_OUTPUT_DESC1* desc) override {
        return guard([&] {
            required(desc) = {.DeviceName = {},
                              .DesktopCoordinates = {},
                              .AttachedToDesktop = {},
                              .Rotation = {},
                              .Monitor = {},
                              .BitsPerColor = 8,
                              .ColorSpace = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709,
                              .RedPrimary = {0.64F, 0.33F},
                              .GreenPrimary = {0.30F, 0.60F},
                              .BluePrimary = {0.15F, 0.06F},
                              .WhitePoint = {0.3127F, 0.3290F},
                              .MinLuminance = 0.2F,
                              .MaxLuminance = 80,
                              .MaxFullFrameLuminance = 80};
            describe(*desc);
        });
    }

    HRESULT STDMETHODCALLTYPE GetDisplayModeList(DXGI_FORMAT format, UINT /*flags*/, UINT* count,
                                                 DXGI_MODE_DESC* modes) override {
        return guard([&] { return listModes(format, count, modes); });
    }
    HRESULT STDMETHODCALLTYPE GetDisplayModeList1(DXGI_FORMAT format, UINT /*flags*/, UINT* count,
                                                  DXGI_MODE_DESC1* modes) override {
        return guard([&] { return listModes(format, count, modes); });
    }
    HRESULT STDMETHODCALLTYPE FindClosestMatchingMode(const DXGI_MODE_DESC* wanted, DXGI_MODE_DESC* closest,
                                                      IUnknown* device) override {
        return guard([&] { findMode(wanted, closest, device); });
    }
    HRESULT STDMETHODCALLTYPE FindClosestMatchingMode1(const DXGI_MODE_DESC1* wanted, DXGI_MODE_DESC1* closest,
                                                       IUnknown* device) override {
        return guard([&] { findMode(wanted, closest, device); });
    }

    HRESULT STDMETHODCALLTYPE WaitForVBlank() override {
        Monitor::waitForRefresh(monitor_.currentMode().refreshRate, 1);
        return S_OK;
    }

    /// As on Windows 10, where the desktop's compositor stays in charge, ownership has no effect.
    HRESULT STDMETHODCALLTYPE TakeOwnership(IUnknown* device, BOOL /*exclusive*/) override {
        return device ? S_OK : report("the owner must be a device", DXGI_ERROR_INVALID_CALL);
    }
    void STDMETHODCALLTYPE ReleaseOwnership() override {}

    HRESULT STDMETHODCALLTYPE GetGammaControlCapabilities(DXGI_GAMMA_CONTROL_CAPABILITIES* capabilities) override {
        return guard([&] { required(capabilities) = GammaControl::capabilities(monitor_); });
    }
    HRESULT STDMETHODCALLTYPE SetGammaControl(const DXGI_GAMMA_CONTROL* curve) override {
        return guard([&] { GammaControl::set(monitor_, required(curve)); });
    }
    HRESULT STDMETHODCALLTYPE GetGammaControl(DXGI_GAMMA_CONTROL* curve) override {
        return guard([&] { required(curve) = GammaControl::get(monitor_); });
    }

    HRESULT STDMETHODCALLTYPE SetDisplaySurface(IDXGISurface* /*surface*/) override {
        return unsupported("only swap chains can present");
    }
    HRESULT STDMETHODCALLTYPE GetFrameStatistics(DXGI_FRAME_STATISTICS* /*statistics*/) override {
        return unsupported("only swap chains have statistics");
    }
    HRESULT STDMETHODCALLTYPE GetDisplaySurfaceData(IDXGISurface* /*surface*/) override {
        return unsupported(kNoDuplication);
    }
    HRESULT STDMETHODCALLTYPE GetDisplaySurfaceData1(IDXGIResource* /*resource*/) override {
        return unsupported(kNoDuplication);
    }
    HRESULT STDMETHODCALLTYPE DuplicateOutput(IUnknown* /*device*/, IDXGIOutputDuplication** duplication) override {
        return unsupported(duplication, kNoDuplication);
    }
    HRESULT STDMETHODCALLTYPE DuplicateOutput1(IUnknown* device, UINT /*flags*/, UINT /*formatCount*/,
                                               const DXGI_FORMAT* /*formats*/,
                                               IDXGIOutputDuplication** duplication) override {
        return DuplicateOutput(device, duplication);
    }

    BOOL STDMETHODCALLTYPE SupportsOverlays() override { return FALSE; }
    HRESULT STDMETHODCALLTYPE CheckOverlaySupport(DXGI_FORMAT /*format*/, IUnknown* /*device*/, UINT* flags) override {
        return CheckHardwareCompositionSupport(flags);
    }
    HRESULT STDMETHODCALLTYPE CheckOverlayColorSpaceSupport(DXGI_FORMAT /*format*/, DXGI_COLOR_SPACE_TYPE /*space*/,
                                                            IUnknown* /*device*/, UINT* flags) override {
        return CheckHardwareCompositionSupport(flags);
    }
    HRESULT STDMETHODCALLTYPE CheckHardwareCompositionSupport(UINT* flags) override {
        return guard([&] { required(flags) = 0; });
    }

private:
    template <class Desc>
    void describe(Desc& desc) const {
        const MONITORINFOEXW info = monitor_.info();
        std::ranges::copy(info.szDevice, std::begin(desc.DeviceName));
        desc.DesktopCoordinates = info.rcMonitor;
        desc.AttachedToDesktop = TRUE;
        desc.Rotation = DXGI_MODE_ROTATION_IDENTITY;
        desc.Monitor = monitor_.handle();
    }

    template <class ModeDesc>
    HRESULT listModes(DXGI_FORMAT format, UINT* count, ModeDesc* list) const {
        const UINT room = required(count, DXGI_ERROR_INVALID_CALL);
        const auto modes = isDisplayFormat(format) ? monitor_.modes() : std::vector<DisplayMode>{};
        if (list) {
            const gsl::span out(list, std::min<size_t>(room, modes.size()));
            for (size_t i = 0; i < out.size(); ++i) out[i] = describeMode<ModeDesc>(modes[i], format);
            if (room < modes.size()) return DXGI_ERROR_MORE_DATA;
        }
        *count = static_cast<UINT>(modes.size());
        return S_OK;
    }

    template <class ModeDesc>
    void findMode(const ModeDesc* request, ModeDesc* closest, const IUnknown* device) const {
        const ModeDesc wanted = required(request, DXGI_ERROR_INVALID_CALL);
        require((wanted.Width == 0) == (wanted.Height == 0), "give both the width and the height, or neither",
                DXGI_ERROR_INVALID_CALL);
        require(wanted.Format != DXGI_FORMAT_UNKNOWN || device, "give a format or a device", DXGI_ERROR_INVALID_CALL);
        const DXGI_FORMAT format = wanted.Format == DXGI_FORMAT_UNKNOWN ? DXGI_FORMAT_R8G8B8A8_UNORM : wanted.Format;
        require(isDisplayFormat(format), "the format cannot be displayed", DXGI_ERROR_NOT_FOUND);
        required(closest, DXGI_ERROR_INVALID_CALL) = describeMode<ModeDesc>(
            monitor_.closestMode({wanted.Width, wanted.Height, toHertz(wanted.RefreshRate)}), format);
    }

    Monitor monitor_;
};

} // namespace

ComPtr<IDXGIOutput6> makeOutput(IDXGIAdapter* adapter, Monitor monitor) { return makeObject<Output>(adapter, monitor); }

Monitor monitorOf(IDXGIOutput& output) {
    DXGI_OUTPUT_DESC desc{};
    output.GetDesc(&desc);
    for (const Monitor& monitor : Monitor::all())
        if (monitor.handle() == desc.Monitor) return monitor;
    refuse("the output is no longer attached", DXGI_ERROR_NOT_CURRENTLY_AVAILABLE);
}

uint32_t toHertz(DXGI_RATIONAL rate) {
    if (rate.Denominator == 0) return 0;
    return static_cast<uint32_t>((uint64_t{rate.Numerator} + rate.Denominator / 2) / rate.Denominator);
}

} // namespace weft::dxgi
