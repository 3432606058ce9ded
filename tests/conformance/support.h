// Takes the place of wine/debug.h, which wine/test.h includes.

#include <stdio.h>
#include <string.h>
#include <windows.h>

#define __WINE_PRINTF_ATTR(format, args)
#define wine_dbgstr_w(s) wine_dbg_sprintf("L\"%ls\"", s)
#define wine_dbgstr_longlong(n) wine_dbg_sprintf("%I64x", (ULONGLONG)(n))
#define debugstr_w wine_dbgstr_w

static inline const char* wine_dbg_sprintf(const char* format, ...) {
    static char ring[32][256];
    static LONG next;
    char* text = ring[InterlockedIncrement(&next) & 31];
    va_list args;

    va_start(args, format);
    _vsnprintf(text, 255, format, args);
    va_end(args);
    return text;
}

static inline const char* wine_dbgstr_rect(const RECT* r) {
    return r ? wine_dbg_sprintf("(%ld,%ld)-(%ld,%ld)", r->left, r->top, r->right, r->bottom) : "(null)";
}

static LONG broken_count;

static inline int accept_broken(void) {
    InterlockedIncrement(&broken_count);
    return 1;
}

/* Runs the call if the command line names it. Assertions that START_TEST passed do not count. */
#define CASE(name, call)                                                                                               \
    if (!strcmp(__argv[2], name)) {                                                                                    \
        winetest_successes = broken_count = 0;                                                                         \
        call;                                                                                                          \
        printf("\n@broken %ld\n", broken_count);                                                                       \
        return;                                                                                                        \
    }

#ifdef __d3d12_h__ /* the dxgi suite */
/* Wine's d3d10_1.dll loads only if the backend has a d3d10core.dll. */
static inline HRESULT create_d3d10_or_11(IDXGIAdapter* adapter, D3D10_DRIVER_TYPE type, HMODULE software, UINT flags,
                                         D3D10_FEATURE_LEVEL1 level, UINT version, ID3D10Device1** device) {
    __typeof__(D3D10CreateDevice1)* create10 = (void*)GetProcAddress(LoadLibraryA("d3d10_1.dll"), "D3D10CreateDevice1");
    __typeof__(D3D11CreateDevice)* create11 = (void*)GetProcAddress(LoadLibraryA("d3d11.dll"), "D3D11CreateDevice");
    D3D_FEATURE_LEVEL level11 = (D3D_FEATURE_LEVEL)level;

    if (create10) return create10(adapter, type, software, flags, level, version, device);
    if (!create11) return E_FAIL;
    return create11(adapter, adapter ? D3D_DRIVER_TYPE_UNKNOWN : D3D_DRIVER_TYPE_HARDWARE, NULL, flags, &level11, 1,
                    D3D11_SDK_VERSION, (ID3D11Device**)device, NULL, NULL);
}
#define D3D10CreateDevice1 create_d3d10_or_11

/* Never called, and MinGW's C macros for them do not compile. */
#undef ID3D12Device_GetAdapterLuid
#undef ID3D12Resource_GetDesc
#define ID3D12Device_GetAdapterLuid(device) (LUID){0}
#define ID3D12Resource_GetDesc(resource) (D3D12_RESOURCE_DESC){0}
#endif
