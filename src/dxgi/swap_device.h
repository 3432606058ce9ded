#pragma once

#include "platform/windows/window.h"

#include <dxgi1_2.h>

// What dxgi.dll asks of a device in d3d11.dll. Change the GUIDs with the methods, so that DLLs of two versions refuse
// each other.

namespace weft::dxgi {

struct PresentRequest {
    Size source; ///< The part of the buffer to show.
    UINT syncInterval = 0;
    UINT flags = 0;        ///< DXGI_PRESENT_*.
    UINT frameLatency = 0; ///< 0 for the device's.
    COLORREF background = 0;
    HANDLE shownSemaphore = nullptr; ///< If any, released when the frame is on the screen.
};

/// The buffers of one swap chain, and their way to its window. Each desc has its size filled in.
struct ISwapBuffers : IUnknown {
    virtual HRESULT STDMETHODCALLTYPE GetBuffer(UINT index, REFIID iid, void** buffer) = 0;
    virtual HRESULT STDMETHODCALLTYPE Resize(const DXGI_SWAP_CHAIN_DESC1& desc) = 0;
    virtual HRESULT STDMETHODCALLTYPE Present(const PresentRequest& request) = 0;
    virtual void STDMETHODCALLTYPE GetStatistics(DXGI_FRAME_STATISTICS& statistics) = 0;
    virtual HRESULT STDMETHODCALLTYPE GetDevice(REFIID iid, void** device) = 0;
};

struct ISwapDevice : IUnknown {
    virtual HRESULT STDMETHODCALLTYPE CreateSwapBuffers(HWND window, const DXGI_SWAP_CHAIN_DESC1& desc,
                                                        ISwapBuffers** buffers) = 0;
};

} // namespace weft::dxgi

__CRT_UUID_DECL(weft::dxgi::ISwapBuffers, 0x6d0f5b1e, 0x93a4, 0x4c57, 0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x00, 0x01)
__CRT_UUID_DECL(weft::dxgi::ISwapDevice, 0x6d0f5b1e, 0x93a4, 0x4c57, 0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x00, 0x02)
