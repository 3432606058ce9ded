// The exports that serve other parts of Windows. They are here so that no import fails. A 32-bit function pops its
// arguments, so each has the right number of them.

#include "dxgi/object.h"
#include "platform/trace.h"
#include "platform/windows/markers.h"

#include <d3d11.h>

namespace {

using weft::dxgi::unsupported;

constexpr const char* kNoDirect3D12 = "Weft has no Direct3D 12";
constexpr const char* kNoWindowsRuntime = "Weft has no Windows Runtime objects";
constexpr const char* kNoLayers = "Weft loads no layers; its debug layer is built in";

} // namespace

extern "C" {

/// Windows' other Direct3D DLLs make their devices through this.
HRESULT WINAPI D3D11CoreCreateDevice(IDXGIFactory* /*factory*/, IDXGIAdapter* adapter, D3D_DRIVER_TYPE driver,
                                     HMODULE software, UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                     UINT sdkVersion, ID3D11Device** device, D3D_FEATURE_LEVEL* chosenLevel) {
    // Wine's d3d10core.dll passes other arguments under this name, with its levels here. None may be written through.
    if (software) return unsupported("Weft loads no other driver, and serves no Direct3D 10");
    return D3D11CreateDevice(adapter, adapter ? D3D_DRIVER_TYPE_UNKNOWN : driver, nullptr, flags, levels, levelCount,
                             sdkVersion, device, chosenLevel, nullptr);
}

HRESULT WINAPI D3D11CreateDeviceForD3D12(IUnknown* /*device12*/, UINT /*flags*/, const D3D_FEATURE_LEVEL* /*levels*/,
                                         UINT /*levelCount*/, UINT /*queueCount*/, UINT /*nodeMask*/,
                                         ID3D11Device** /*device*/, ID3D11DeviceContext** /*context*/,
                                         D3D_FEATURE_LEVEL* /*chosenLevel*/) {
    return unsupported(kNoDirect3D12);
}

HRESULT WINAPI D3D11On12CreateDevice(IUnknown* /*device12*/, UINT /*flags*/, const D3D_FEATURE_LEVEL* /*levels*/,
                                     UINT /*levelCount*/, IUnknown* const* /*queues*/, UINT /*queueCount*/,
                                     UINT /*nodeMask*/, ID3D11Device** device, ID3D11DeviceContext** context,
                                     D3D_FEATURE_LEVEL* /*chosenLevel*/) {
    weft::setIfWanted(device, nullptr);
    weft::setIfWanted(context, nullptr);
    return unsupported(kNoDirect3D12);
}

HRESULT WINAPI CreateDirect3D11DeviceFromDXGIDevice(IDXGIDevice* /*device*/, IUnknown** wrapper) {
    return unsupported(wrapper, kNoWindowsRuntime);
}

HRESULT WINAPI CreateDirect3D11SurfaceFromDXGISurface(IDXGISurface* /*surface*/, IUnknown** wrapper) {
    return unsupported(wrapper, kNoWindowsRuntime);
}

HRESULT WINAPI D3D11CoreCreateLayeredDevice(void*, void*, void*, void*, void*) { return unsupported(kNoLayers); }
SIZE_T WINAPI D3D11CoreGetLayeredDeviceSize(const void* /*layers*/, UINT /*count*/) { return 0; }
HRESULT WINAPI D3D11CoreRegisterLayers(const void* /*layers*/, UINT /*count*/) { return unsupported(kNoLayers); }

/// OpenAdapter10 and the D3DKMT functions, through which Windows' run time and a software driver talk.
HRESULT WINAPI RefuseDriverCall(void* /*arguments*/) {
    return weft::report("Weft has no driver interface", E_NOTIMPL, "D3DKMT");
}

/// A compatibility shim's switch for a level that Weft has anyway.
void WINAPI EnableFeatureLevelUpgrade() {}

// Direct3D 11 programs also mark their work with d3d9.dll's D3DPERF functions, which Weft's passes on to these.
int WINAPI D3DPerformance_BeginEvent(void*, const WCHAR* name) { return weft::markers::begin(name), 0; }
int WINAPI D3DPerformance_EndEvent(void*) { return weft::markers::end(), 0; }
BOOL WINAPI D3DPerformance_GetStatus(void*) { return weft::trace::enabled(); }
void WINAPI D3DPerformance_SetMarker(void*, const WCHAR* name) { weft::markers::set(name); }
}
