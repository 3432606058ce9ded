#pragma once

#include "d3d9/blitter.h"
#include "d3d9/fullscreen.h"
#include "platform/windows/presenter.h"

namespace weft::d3d9 {

/// What a device's swap chains share.
struct Display {
    /// TestCooperativeLevel's answer, as Direct3D 9 without Ex has it.
    [[nodiscard]] HRESULT status() const;
    [[nodiscard]] D3DDISPLAYMODE mode() const;

    Monitor monitor;
    HWND focusWindow = nullptr;
    std::optional<Fullscreen> fullscreen;
    D3DFORMAT format = D3DFMT_X8R8G8B8;
    bool resetFailed = false;
    UINT frameLatency = 3;
};

/// Fills in the body of the three GetDisplayModeEx methods.
void describeMode(const Monitor& monitor, D3DFORMAT format, D3DDISPLAYMODEEX* mode, D3DDISPLAYROTATION* rotation);

class SwapChain final : public Child<OnBackend<Tracked>, IDirect3DSwapChain9Ex, IDirect3DSwapChain9> {
public:
    SwapChain(Backend& backend, Display& display, Blitter& blitter, bool isImplicit);
    ~SwapChain() override;

    /// The back buffers that the parameters ask for. Checks them, and fills in those that are left to the device.
    [[nodiscard]] std::vector<Ref<LoneSurface>> makeBuffers(D3DPRESENT_PARAMETERS& parameters) const;
    void adopt(const D3DPRESENT_PARAMETERS& parameters, std::vector<Ref<LoneSurface>> buffers);

    [[nodiscard]] const D3DPRESENT_PARAMETERS& parameters() const { return parameters_; }
    [[nodiscard]] Surface& backBuffer() const { return buffers_[0]->surface; }
    [[nodiscard]] const PrivateData& label() const override { return privateData(); }
    [[nodiscard]] bool blocksReset() const override { return !implicit_ && heldByProgram(); }

    HRESULT STDMETHODCALLTYPE Present(const RECT* sourceArea, const RECT* targetArea, HWND window, const RGNDATA* dirty,
                                      DWORD flags) override;
    HRESULT STDMETHODCALLTYPE GetFrontBufferData(IDirect3DSurface9* target) override;
    HRESULT STDMETHODCALLTYPE GetBackBuffer(UINT index, D3DBACKBUFFER_TYPE type, IDirect3DSurface9** buffer) override;
    HRESULT STDMETHODCALLTYPE GetRasterStatus(D3DRASTER_STATUS* status) override;
    HRESULT STDMETHODCALLTYPE GetDisplayMode(D3DDISPLAYMODE* mode) override;
    HRESULT STDMETHODCALLTYPE GetPresentParameters(D3DPRESENT_PARAMETERS* parameters) override;
    HRESULT STDMETHODCALLTYPE GetLastPresentCount(UINT* count) override;
    HRESULT STDMETHODCALLTYPE GetPresentStats(D3DPRESENTSTATS* statistics) override;
    HRESULT STDMETHODCALLTYPE GetDisplayModeEx(D3DDISPLAYMODEEX* mode, D3DDISPLAYROTATION* rotation) override;

private:
    /// More frames in flight would add lag and no speed, since they all share the same cores.
    static constexpr size_t kFrames = 2;

    IUnknown* findInterface(REFIID iid) override;
    void complete(D3DPRESENT_PARAMETERS& parameters) const;
    void disownBuffers();
    void queueFrame(const Rect& source, const RECT* targetArea, HWND window, uint32_t syncInterval);

    Display& display_;
    Blitter& blitter_;
    bool implicit_;
    D3DPRESENT_PARAMETERS parameters_{};
    std::vector<Ref<LoneSurface>> buffers_;
    std::array<Ref<raster::Resource>, kFrames> frames_; ///< The latest is the front buffer.
    UINT presentCount_ = 0;
    std::atomic<UINT> shownCount_ = 0;
    std::atomic<LONGLONG> shownTime_ = 0;
    Presenter presenter_;
    Tracking tracking_{backend(), *this};
};

} // namespace weft::d3d9
