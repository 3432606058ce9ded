#include "d3d9/base.h"

// The exports that serve tools and other drivers. They behave as Windows' do when no such tool is attached.

namespace {
std::atomic<int> eventDepth{0};
}

extern "C" {

// Without Direct3D 12 to map to, Windows too gives the ordinary objects.
IDirect3D9* WINAPI Direct3DCreate9On12(UINT version, void* /*overrides*/, UINT /*count*/) {
    return Direct3DCreate9(version);
}
HRESULT WINAPI Direct3DCreate9On12Ex(UINT version, void* /*overrides*/, UINT /*count*/, IDirect3D9Ex** result) {
    return Direct3DCreate9Ex(version, result);
}

int WINAPI D3DPERF_BeginEvent(D3DCOLOR /*color*/, const WCHAR* /*name*/) { return eventDepth++; }
int WINAPI D3DPERF_EndEvent() { return --eventDepth; }
DWORD WINAPI D3DPERF_GetStatus() { return 0; }
BOOL WINAPI D3DPERF_QueryRepeatFrame() { return FALSE; }
void WINAPI D3DPERF_SetMarker(D3DCOLOR /*color*/, const WCHAR* /*name*/) {}
void WINAPI D3DPERF_SetOptions(DWORD /*options*/) {}
void WINAPI D3DPERF_SetRegion(D3DCOLOR /*color*/, const WCHAR* /*name*/) {}

int WINAPI DebugSetLevel() { return 0; }
void WINAPI DebugSetMute() {}
int WINAPI Direct3D9EnableMaximizedWindowedModeShim(BOOL /*enable*/) { return 0; }
// These two are called back by a processor vendor's geometry pipeline, which is never loaded.
void WINAPI PSGPError(void* /*pipeline*/, UINT /*error*/, UINT /*detail*/) {}
void WINAPI PSGPSampleTexture(void* /*pipeline*/, UINT /*sampler*/, float* /*coordinates*/, UINT /*count*/,
                              float* /*result*/) {}

} // extern "C"
