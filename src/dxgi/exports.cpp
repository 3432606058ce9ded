#include "dxgi/factory.h"

namespace {

HRESULT createFactory(UINT flags, bool hidesFactory1, REFIID iid, void** factory) {
    const auto make = [&] { return weft::dxgi::makeFactory(flags, hidesFactory1); };
    return weft::createAs(iid, factory, DXGI_ERROR_INVALID_CALL, make, "CreateDXGIFactory");
}

constexpr const char* kNoDirect3D10 = "Weft has no Direct3D 10 device";
constexpr const char* kNoCapture = "Weft has no PIX capture";

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): Windows' names.
extern "C" {

HRESULT WINAPI CreateDXGIFactory(REFIID iid, void** factory) { return createFactory(0, true, iid, factory); }
HRESULT WINAPI CreateDXGIFactory1(REFIID iid, void** factory) { return createFactory(0, false, iid, factory); }
HRESULT WINAPI CreateDXGIFactory2(UINT flags, REFIID iid, void** factory) {
    return createFactory(flags, false, iid, factory);
}

/// Answers as Windows does without its graphics tools.
HRESULT WINAPI DXGIGetDebugInterface1(UINT /*flags*/, REFIID /*iid*/, void** debug) {
    weft::setIfWanted(debug, nullptr);
    weft::announce({weft::Severity::Info}, "Weft has no DXGI debug interface", {"DXGIGetDebugInterface1"});
    return E_NOINTERFACE;
}

HRESULT WINAPI DXGIDeclareAdapterRemovalSupport() {
    static std::atomic<bool> declared{false};
    return declared.exchange(true) ? DXGI_ERROR_ALREADY_EXISTS : S_OK;
}

/// Weft paces by the display's real rate anyway.
HRESULT WINAPI DXGIDisableVBlankVirtualization() { return S_OK; }

// The rest serve other parts of Windows, and are here so that no import fails. A 32-bit function pops its arguments, so
// each has the right number of them.

HRESULT WINAPI DXGID3D10CreateDevice(HMODULE, IDXGIFactory*, IDXGIAdapter*, UINT, void*, void**) {
    return weft::dxgi::unsupported(kNoDirect3D10);
}
HRESULT WINAPI DXGID3D10CreateLayeredDevice(void*, void*, void*, void*, void*) {
    return weft::dxgi::unsupported(kNoDirect3D10);
}
SIZE_T WINAPI DXGID3D10GetLayeredDeviceSize(const void* /*layers*/, UINT /*count*/) { return 0; }
HRESULT WINAPI DXGID3D10RegisterLayers(const void* /*layers*/, UINT /*count*/) {
    return weft::dxgi::unsupported(kNoDirect3D10);
}

// No compatibility shim applies, and no capture tool is attached.
void WINAPI ApplyCompatResolutionQuirking(void*, void*) {}
BOOL WINAPI CompatString(const char* /*name*/, ULONG* /*size*/, char* /*value*/, BOOL) { return FALSE; }
BOOL WINAPI CompatValue(const char* /*name*/, UINT64* /*value*/) { return FALSE; }
void WINAPI SetAppCompatStringPointer(SIZE_T /*size*/, const char* /*text*/) {}
void WINAPI UpdateHMDEmulationStatus(BOOL /*enabled*/) {}
void WINAPI DXGIDumpJournal(void* /*callback*/) {}
HRESULT WINAPI DXGIReportAdapterConfiguration(void*) { return weft::report("Weft has no driver interface", E_NOTIMPL); }
HRESULT WINAPI PIXBeginCapture(DWORD /*flags*/, const void* /*parameters*/) {
    return weft::report(kNoCapture, E_NOTIMPL);
}
HRESULT WINAPI PIXEndCapture(BOOL /*discard*/) { return weft::report(kNoCapture, E_NOTIMPL); }
DWORD WINAPI PIXGetCaptureState() { return 0; }
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
