#include "d3d9/caps.h"
#include "d3d9/device.h"
#include "d3d9/swap_chain.h"
#include "platform/windows/identity.h"

namespace weft::d3d9 {
namespace {

constexpr GUID kDeviceIdentifier{0x6d0f5b1e, 0x93a4, 0x4c57, {0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x00, 0x09}};

/// Modes of 16 bits are those of 32, with frames converted as they are shown.
bool hasModes(D3DFORMAT format) { return format == D3DFMT_X8R8G8B8 || format == D3DFMT_R5G6B5; }
bool isDisplayFormat(D3DFORMAT format) { return hasModes(format) || format == D3DFMT_X1R5G5B5; }
HRESULT availableIf(bool available) { return available ? D3D_OK : D3DERR_NOTAVAILABLE; }

/// A new device changes a 32-bit program's x87 mode unless it is told not to, and games depend on the results.
HRESULT withX87SetUp(HRESULT result, DWORD behavior) {
    if (sizeof(void*) == 4 && SUCCEEDED(result) && !(behavior & D3DCREATE_FPU_PRESERVE))
        DefaultFloats::setSinglePrecision();
    return result;
}

class Direct3D final : public ComObject<RefCounted, IDirect3D9Ex, IDirect3D9>, public Lingering {
public:
    explicit Direct3D(bool extended) : ComObject(nullptr), extended_(extended) {
        pinModule();
        // With no display, programs can still render to textures.
        if (monitors_.empty()) monitors_.push_back(Monitor::of(nullptr));
    }

    HRESULT STDMETHODCALLTYPE RegisterSoftwareDevice(void* /*initialize*/) override {
        return report("other rasterizers cannot be plugged in", D3DERR_NOTAVAILABLE);
    }
    UINT STDMETHODCALLTYPE GetAdapterCount() override { return static_cast<UINT>(monitors_.size()); }
    HMONITOR STDMETHODCALLTYPE GetAdapterMonitor(UINT adapter) override {
        return adapter < monitors_.size() ? monitors_[adapter].handle() : nullptr;
    }

    HRESULT STDMETHODCALLTYPE GetAdapterIdentifier(UINT adapter, DWORD /*flags*/,
                                                   D3DADAPTER_IDENTIFIER9* result) override {
        return guard([&] {
            const MONITORINFOEXW info = monitor(adapter).info();
            const AdapterIdentity identity = adapterIdentity();
            given(result) = {.VendorId = identity.vendorId,
                             .DeviceId = identity.deviceId,
                             .DeviceIdentifier = kDeviceIdentifier,
                             .WHQLLevel = 0};
            result->DriverVersion.QuadPart = kDriverVersion;
            std::ranges::copy(std::string_view("d3d9.dll"), std::begin(result->Driver));
            identity.name.copy(std::data(result->Description), std::size(result->Description) - 1);
            std::ranges::transform(info.szDevice, std::begin(result->DeviceName),
                                   [](wchar_t letter) { return static_cast<char>(letter); });
        });
    }
    HRESULT STDMETHODCALLTYPE GetAdapterLUID(UINT adapter, LUID* luid) override {
        return guard([&] {
            monitor(adapter);
            given(luid) = kAdapterLuid;
        });
    }

    UINT STDMETHODCALLTYPE GetAdapterModeCount(UINT adapter, D3DFORMAT format) override {
        size_t count = 0;
        if (hasModes(format) && adapter < monitors_.size()) guard([&] { count = modesOf(adapter).size(); });
        return static_cast<UINT>(count);
    }
    HRESULT STDMETHODCALLTYPE EnumAdapterModes(UINT adapter, D3DFORMAT format, UINT index,
                                               D3DDISPLAYMODE* mode) override {
        return guard([&] {
            const std::vector<DisplayMode>& modes = modesOf(adapter);
            ensure(hasModes(format) && index < modes.size(), "there is no such mode");
            given(mode) = {modes[index].width, modes[index].height, modes[index].refreshRate, format};
        });
    }
    UINT STDMETHODCALLTYPE GetAdapterModeCountEx(UINT adapter, const D3DDISPLAYMODEFILTER* filter) override {
        return filter && filter->ScanLineOrdering != D3DSCANLINEORDERING_INTERLACED
                   ? GetAdapterModeCount(adapter, filter->Format)
                   : 0;
    }
    HRESULT STDMETHODCALLTYPE EnumAdapterModesEx(UINT adapter, const D3DDISPLAYMODEFILTER* filter, UINT index,
                                                 D3DDISPLAYMODEEX* mode) override {
        return guard([&] {
            D3DDISPLAYMODE plain{};
            ensure(given(filter).ScanLineOrdering != D3DSCANLINEORDERING_INTERLACED &&
                       SUCCEEDED(EnumAdapterModes(adapter, filter->Format, index, &plain)),
                   "there is no such mode");
            given(mode) = {sizeof(*mode),     plain.Width,  plain.Height,
                           plain.RefreshRate, plain.Format, D3DSCANLINEORDERING_PROGRESSIVE};
        });
    }
    HRESULT STDMETHODCALLTYPE GetAdapterDisplayMode(UINT adapter, D3DDISPLAYMODE* mode) override {
        return guard([&] { given(mode) = Display{monitor(adapter)}.mode(); });
    }
    HRESULT STDMETHODCALLTYPE GetAdapterDisplayModeEx(UINT adapter, D3DDISPLAYMODEEX* mode,
                                                      D3DDISPLAYROTATION* rotation) override {
        return guard([&] { describeMode(monitor(adapter), D3DFMT_X8R8G8B8, mode, rotation); });
    }

    HRESULT STDMETHODCALLTYPE CheckDeviceType(UINT adapter, D3DDEVTYPE type, D3DFORMAT display, D3DFORMAT backBuffer,
                                              BOOL windowed) override {
        return guard([&] {
            checkDevice(adapter, type);
            if (windowed && backBuffer == D3DFMT_UNKNOWN) backBuffer = display;
            const Format* format = findFormat(backBuffer);
            if (!isDisplayFormat(display) || !format || !format->has(Format::kDisplayable)) return D3DERR_NOTAVAILABLE;
            return availableIf(
                windowed || (hasModes(display) &&
                             (backBuffer == display || (display == D3DFMT_X8R8G8B8 && backBuffer == D3DFMT_A8R8G8B8))));
        });
    }
    HRESULT STDMETHODCALLTYPE CheckDeviceFormat(UINT adapter, D3DDEVTYPE type, D3DFORMAT display, DWORD usage,
                                                D3DRESOURCETYPE resource, D3DFORMAT format) override {
        return guard([&] {
            ensure(display != D3DFMT_UNKNOWN && resource >= D3DRTYPE_SURFACE && resource <= D3DRTYPE_CUBETEXTURE,
                   "the display's format or the kind of resource is not valid");
            checkDevice(adapter, type);
            return isDisplayFormat(display) ? checkFormat(format, usage, resource) : D3DERR_NOTAVAILABLE;
        });
    }
    HRESULT STDMETHODCALLTYPE CheckDeviceMultiSampleType(UINT adapter, D3DDEVTYPE type, D3DFORMAT name,
                                                         BOOL /*windowed*/, D3DMULTISAMPLE_TYPE multisample,
                                                         DWORD* qualities) override {
        return guard([&] {
            checkDevice(adapter, type);
            ensure(name != D3DFMT_UNKNOWN && static_cast<DWORD>(multisample) <= D3DMULTISAMPLE_16_SAMPLES,
                   "the format or the kind of multisampling is not valid");
            const Format* format = findFormat(name);
            const DWORD count = multisampleQualities(format ? *format : Format{}, multisample);
            setIfWanted(qualities, std::max<DWORD>(count, 1));
            return availableIf(count != 0);
        });
    }
    HRESULT STDMETHODCALLTYPE CheckDepthStencilMatch(UINT adapter, D3DDEVTYPE type, D3DFORMAT /*display*/,
                                                     D3DFORMAT target, D3DFORMAT depth) override {
        return guard([&] {
            checkDevice(adapter, type);
            return availableIf(SUCCEEDED(checkFormat(target, D3DUSAGE_RENDERTARGET, D3DRTYPE_SURFACE)) &&
                               SUCCEEDED(checkFormat(depth, D3DUSAGE_DEPTHSTENCIL, D3DRTYPE_SURFACE)));
        });
    }
    HRESULT STDMETHODCALLTYPE CheckDeviceFormatConversion(UINT adapter, D3DDEVTYPE type, D3DFORMAT source,
                                                          D3DFORMAT target) override {
        return guard([&] {
            checkDevice(adapter, type);
            return availableIf(converts(source, target));
        });
    }
    HRESULT STDMETHODCALLTYPE GetDeviceCaps(UINT adapter, D3DDEVTYPE type, D3DCAPS9* caps) override {
        return guard([&] {
            checkDevice(adapter, type);
            given(caps) = capabilities(adapter, type);
        });
    }

    HRESULT STDMETHODCALLTYPE CreateDevice(UINT adapter, D3DDEVTYPE type, HWND focus, DWORD behavior,
                                           D3DPRESENT_PARAMETERS* parameters, IDirect3DDevice9** device) override {
        const HRESULT result = guard([&] {
            given(device) = nullptr;
            *device = create({adapter, type, focus, behavior}, given(parameters));
        });
        return withX87SetUp(result, behavior);
    }
    HRESULT STDMETHODCALLTYPE CreateDeviceEx(UINT adapter, D3DDEVTYPE type, HWND focus, DWORD behavior,
                                             D3DPRESENT_PARAMETERS* parameters, D3DDISPLAYMODEEX* mode,
                                             IDirect3DDevice9Ex** device) override {
        const HRESULT result = guard([&] {
            given(device) = nullptr;
            if (!given(parameters).Windowed && mode) checkFullscreenMode(*parameters, mode);
            *device = create({adapter, type, focus, behavior}, *parameters);
        });
        return withX87SetUp(result, behavior);
    }

private:
    IUnknown* findInterface(REFIID iid) override {
        return isOneOf<IDirect3D9Ex>(iid) && !extended_ ? nullptr : ComObject::findInterface(iid);
    }
    const Monitor& monitor(UINT adapter) {
        ensure(adapter < monitors_.size(), "there is no such adapter");
        return monitors_[adapter];
    }
    /// Programs ask for them one by one, and the system is slow to list them.
    const std::vector<DisplayMode>& modesOf(UINT adapter) {
        const std::lock_guard lock(modesMutex_);
        if (!modes_.contains(adapter)) modes_.emplace(adapter, monitor(adapter).modes());
        return modes_.at(adapter);
    }
    /// Every type of device is the same one.
    void checkDevice(UINT adapter, D3DDEVTYPE type) {
        monitor(adapter);
        ensure(type >= D3DDEVTYPE_HAL && type <= D3DDEVTYPE_NULLREF, "the type of device is unknown");
    }
    IDirect3DDevice9Ex* create(const D3DDEVICE_CREATION_PARAMETERS& creation, D3DPRESENT_PARAMETERS& parameters) {
        checkDevice(creation.AdapterOrdinal, creation.DeviceType);
        return createDevice({*this, this, extended_, monitor(creation.AdapterOrdinal), creation}, parameters);
    }

    bool extended_;
    std::vector<Monitor> monitors_ = Monitor::all();
    std::mutex modesMutex_;
    std::map<UINT, std::vector<DisplayMode>> modes_;
};

} // namespace

extern "C" {

IDirect3D9* WINAPI Direct3DCreate9(UINT /*version*/) {
    IDirect3D9* result = nullptr;
    guard([&] { result = share(new Direct3D(false)); });
    return result;
}

HRESULT WINAPI Direct3DCreate9Ex(UINT /*version*/, IDirect3D9Ex** result) {
    return guard([&] {
        given(result) = nullptr;
        *result = share(new Direct3D(true));
    });
}

} // extern "C"

} // namespace weft::d3d9
