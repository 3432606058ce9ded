#include "d3d9/base.h"
#include "platform/trace.h"
#include "platform/windows/markers.h"

// The exports that serve tools and other drivers. They behave as Windows' do when no such tool is attached.

namespace {

std::atomic<int> eventDepth{0};

/// Direct3D 11 programs mark their work through this DLL too, and then the trace is d3d11.dll's.
template <class... Args>
void passToDirect3D11(const char* function, Args... args) noexcept {
    weft::guard([&] {
        if (weft::trace::enabled() || weft::processSettings().traceFile.empty()) return;
        HMODULE module = GetModuleHandleW(L"d3d11.dll");
        if (module && GetProcAddress(module, "WeftGetVersion"))
            if (const auto found = GetProcAddress(module, function))
                std::bit_cast<int(WINAPI*)(void*, Args...)>(found)(nullptr, args...);
    });
}

} // namespace

extern "C" {

// Without Direct3D 12 to map to, Windows too gives the ordinary objects.
IDirect3D9* WINAPI Direct3DCreate9On12(UINT version, void* /*overrides*/, UINT /*count*/) {
    return Direct3DCreate9(version);
}
HRESULT WINAPI Direct3DCreate9On12Ex(UINT version, void* /*overrides*/, UINT /*count*/, IDirect3D9Ex** result) {
    return Direct3DCreate9Ex(version, result);
}

int WINAPI D3DPERF_BeginEvent(D3DCOLOR /*color*/, const WCHAR* name) {
    weft::markers::begin(name);
    passToDirect3D11("D3DPerformance_BeginEvent", name);
    return eventDepth++;
}

int WINAPI D3DPERF_EndEvent() {
    weft::markers::end();
    passToDirect3D11("D3DPerformance_EndEvent");
    return --eventDepth;
}

void WINAPI D3DPERF_SetMarker(D3DCOLOR /*color*/, const WCHAR* name) {
    weft::markers::set(name);
    passToDirect3D11("D3DPerformance_SetMarker", name);
}

void WINAPI D3DPERF_SetRegion(D3DCOLOR color, const WCHAR* name) { D3DPERF_SetMarker(color, name); }

/// Programs leave their markers out unless this says that a profiler listens.
DWORD WINAPI D3DPERF_GetStatus() {
    DWORD listens = 0;
    weft::guard([&] { listens = !weft::processSettings().traceFile.empty(); });
    return listens;
}

BOOL WINAPI D3DPERF_QueryRepeatFrame() { return FALSE; }

void WINAPI D3DPERF_SetOptions(DWORD /*options*/) {}

int WINAPI DebugSetLevel() { return 0; }
void WINAPI DebugSetMute() {}
int WINAPI Direct3D9EnableMaximizedWindowedModeShim(BOOL /*enable*/) { return 0; }
// Windows' compatibility shims call these by ordinal, to choose among ways of presenting that Weft does not have.
void WINAPI Direct3D9ForceHybridEnumeration(UINT /*mode*/) {}
void WINAPI Direct3D9SetMaximizedWindowedModeShim(BOOL /*persist*/, BOOL /*enable*/) {}
int WINAPI Direct3D9SetSwapEffectUpgradeShim(BOOL /*enable*/) { return 0; }
void WINAPI Direct3D9Force9On12(UINT /*mode*/) {}
void WINAPI Direct3D9SetMaximizedWindowHwndOverride(BOOL /*enable*/) {}
void WINAPI Direct3D9SetVendorIDLieFor9On12(BOOL /*enable*/) {}

// These two are called back by a processor vendor's geometry pipeline, which is never loaded.
void WINAPI PSGPError(void* /*pipeline*/, UINT /*error*/, UINT /*detail*/) {}
void WINAPI PSGPSampleTexture(void* /*pipeline*/, UINT /*sampler*/, float* /*coordinates*/, UINT /*count*/,
                              float* /*result*/) {}

} // extern "C"
