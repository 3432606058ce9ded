/* What Direct3D has no call for. This needs no library to link, and works whichever Direct3D the program has loaded. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is also C. */
#include <windows.h>

#include <stdint.h>
#include <unknwn.h>

/* The version of Weft, such as "0.1.0", if the loaded DLL of that name, such as "d3d11.dll", is Weft's. Otherwise NULL.
 * The text lasts as long as the DLL stays loaded. */
static inline const char* weftVersionOf(const char* dllName) {
    HMODULE dll = GetModuleHandleA(dllName);
    FARPROC function = dll ? GetProcAddress(dll, "WeftGetVersion") : NULL;
    return function ? ((const char* (*)(void))(void (*)(void))function)() : NULL;
}

typedef enum WeftSpan {
    WEFT_LAST_FRAME, /* Between the latest two calls of Present. */
    WEFT_TOTAL       /* Since the device was created. */
} WeftSpan;

typedef struct WeftStatistics {
    uint64_t frames;
    uint64_t draws; /* Direct3D 9 also draws for some clears and copies. */
    uint64_t dispatches;
    uint64_t primitives;
    uint64_t pixelsShaded; /* In whole 2x2 or 4x4 blocks. */
    uint64_t compiles;
    uint64_t compileMicroseconds;
    uint32_t threads;
    char isa[12]; /* As the setting spells it. */
} WeftStatistics;

/* What a device of Weft's answers QueryInterface with. Programs use weftGetStatistics instead. */
static const GUID kWeftStatisticsId = {0x6d0f5b1e, 0x93a4, 0x4c57, {0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x01, 0x01}};
typedef struct WeftStatisticsMethods {
    HRESULT(STDMETHODCALLTYPE* queryInterface)(void* self, const GUID* id, void** object);
    ULONG(STDMETHODCALLTYPE* addRef)(void* self);
    ULONG(STDMETHODCALLTYPE* release)(void* self);
    HRESULT(STDMETHODCALLTYPE* getStatistics)(void* self, WeftSpan span, WeftStatistics* statistics);
} WeftStatisticsMethods;

/* Waits for the work so far of an ID3D11Device's immediate context, or of an IDirect3DDevice9, and counts it. It is a
 * call on that context or device, as far as threads go. Gives E_NOINTERFACE if the device is not Weft's. */
static inline HRESULT weftGetStatistics(IUnknown* device, WeftSpan span, WeftStatistics* statistics) {
    void* source = NULL;
#if defined(__cplusplus) && !defined(CINTERFACE)
    HRESULT result = device->QueryInterface(kWeftStatisticsId, &source);
#elif defined(__cplusplus)
    HRESULT result = device->lpVtbl->QueryInterface(device, kWeftStatisticsId, &source);
#else
    HRESULT result = device->lpVtbl->QueryInterface(device, &kWeftStatisticsId, &source);
#endif
    if (SUCCEEDED(result)) {
        const WeftStatisticsMethods* methods = *(const WeftStatisticsMethods**)source;
        result = methods->getStatistics(source, span, statistics);
        methods->release(source);
    }
    return result;
}
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
