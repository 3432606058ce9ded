#include "dxgi/factory.h"

#include "dxgi/adapter.h"
#include "dxgi/swap_chain.h"

namespace weft::dxgi {
namespace {

constexpr const char* kOnlyWindows = "Weft presents only to a window handle";

class Factory final : public Object<IDXGIFactory7, IDXGIFactory6, IDXGIFactory5, IDXGIFactory4, IDXGIFactory3,
                                    IDXGIFactory2, IDXGIFactory1, IDXGIFactory> {
public:
    Factory(UINT flags, bool hidesFactory1) : Object(nullptr), flags_(flags), hidesFactory1_(hidesFactory1) {}

    HRESULT STDMETHODCALLTYPE EnumAdapters(UINT index, IDXGIAdapter** adapter) override {
        return findAdapter(index == 0, __uuidof(IDXGIAdapter), reinterpret_cast<void**>(adapter));
    }
    HRESULT STDMETHODCALLTYPE EnumAdapters1(UINT index, IDXGIAdapter1** adapter) override {
        return findAdapter(index == 0, __uuidof(IDXGIAdapter1), reinterpret_cast<void**>(adapter));
    }
    HRESULT STDMETHODCALLTYPE EnumAdapterByLuid(LUID luid, REFIID iid, void** adapter) override {
        return findAdapter(luid.LowPart == kAdapterLuid.LowPart && luid.HighPart == kAdapterLuid.HighPart, iid,
                           adapter);
    }
    HRESULT STDMETHODCALLTYPE EnumWarpAdapter(REFIID iid, void** adapter) override {
        return findAdapter(true, iid, adapter);
    }
    HRESULT STDMETHODCALLTYPE EnumAdapterByGpuPreference(UINT index, DXGI_GPU_PREFERENCE /*preference*/, REFIID iid,
                                                         void** adapter) override {
        return findAdapter(index == 0, iid, adapter);
    }
    HRESULT STDMETHODCALLTYPE CreateSoftwareAdapter(HMODULE /*module*/, IDXGIAdapter** adapter) override {
        return unsupported(adapter, "Weft loads no other driver");
    }
    BOOL STDMETHODCALLTYPE IsCurrent() override { return TRUE; }

    HRESULT STDMETHODCALLTYPE MakeWindowAssociation(HWND window, UINT flags) override {
        return guard([&] {
            require((flags & ~UINT{DXGI_MWA_VALID}) == 0, "a flag is unknown", DXGI_ERROR_INVALID_CALL);
            associations_.set(window, flags);
        });
    }
    /// Windows, too, always answers with no window.
    HRESULT STDMETHODCALLTYPE GetWindowAssociation(HWND* window) override {
        return guard([&] { required(window, DXGI_ERROR_INVALID_CALL) = nullptr; });
    }

    HRESULT STDMETHODCALLTYPE CreateSwapChain(IUnknown* device, DXGI_SWAP_CHAIN_DESC* desc,
                                              IDXGISwapChain** swapChain) override {
        return createSwapChain(this, associations_, device, desc, swapChain);
    }

    HRESULT STDMETHODCALLTYPE CreateSwapChainForHwnd(IUnknown* device, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                                                     const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                                                     IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain) override {
        return createSwapChain(this, associations_, device, window, desc, fullscreen, restrictTo, swapChain);
    }

    HRESULT STDMETHODCALLTYPE CreateSwapChainForCoreWindow(IUnknown*, IUnknown*, const DXGI_SWAP_CHAIN_DESC1*,
                                                           IDXGIOutput*, IDXGISwapChain1** swapChain) override {
        return unsupported(swapChain, kOnlyWindows);
    }
    HRESULT STDMETHODCALLTYPE CreateSwapChainForComposition(IUnknown*, const DXGI_SWAP_CHAIN_DESC1*, IDXGIOutput*,
                                                            IDXGISwapChain1** swapChain) override {
        return unsupported(swapChain, kOnlyWindows);
    }

    HRESULT STDMETHODCALLTYPE GetSharedResourceAdapterLuid(HANDLE resource, LUID* luid) override {
        return guard([&] {
            require(resource != nullptr, "the handle is null", DXGI_ERROR_INVALID_CALL);
            required(luid, DXGI_ERROR_INVALID_CALL) = kAdapterLuid;
        });
    }

    BOOL STDMETHODCALLTYPE IsWindowedStereoEnabled() override { return FALSE; }
    HRESULT STDMETHODCALLTYPE RegisterStereoStatusWindow(HWND window, UINT /*message*/, DWORD* cookie) override {
        return registerForNothing(window, cookie);
    }
    HRESULT STDMETHODCALLTYPE RegisterStereoStatusEvent(HANDLE event, DWORD* cookie) override {
        return registerForNothing(event, cookie);
    }
    void STDMETHODCALLTYPE UnregisterStereoStatus(DWORD /*cookie*/) override {}

    HRESULT STDMETHODCALLTYPE RegisterOcclusionStatusWindow(HWND /*window*/, UINT /*message*/, DWORD* cookie) override {
        return RegisterOcclusionStatusEvent(nullptr, cookie);
    }
    HRESULT STDMETHODCALLTYPE RegisterOcclusionStatusEvent(HANDLE /*event*/, DWORD* /*cookie*/) override {
        return unsupported("Weft sends no notice of occlusion; poll with DXGI_PRESENT_TEST");
    }
    void STDMETHODCALLTYPE UnregisterOcclusionStatus(DWORD /*cookie*/) override {}

    HRESULT STDMETHODCALLTYPE RegisterAdaptersChangedEvent(HANDLE event, DWORD* cookie) override {
        return registerForNothing(event, cookie);
    }
    HRESULT STDMETHODCALLTYPE UnregisterAdaptersChangedEvent(DWORD /*cookie*/) override { return S_OK; }

    UINT STDMETHODCALLTYPE GetCreationFlags() override { return flags_; }

    HRESULT STDMETHODCALLTYPE CheckFeatureSupport(DXGI_FEATURE feature, void* data, UINT size) override {
        if (feature != DXGI_FEATURE_PRESENT_ALLOW_TEARING || !data || size != sizeof(BOOL))
            return report("the feature is unknown, or the data is not of its size", DXGI_ERROR_INVALID_CALL);
        *static_cast<BOOL*>(data) = TRUE;
        return S_OK;
    }

private:
    IUnknown* findInterface(REFIID iid) override {
        return hidesFactory1_ && isOneOf<IDXGIFactory1>(iid) ? nullptr : Object::findInterface(iid);
    }

    HRESULT findAdapter(bool exists, REFIID iid, void** adapter, const char* call = __builtin_FUNCTION()) {
        if (exists || !adapter)
            return createAs(iid, adapter, DXGI_ERROR_INVALID_CALL, [&] { return makeAdapter(this); }, call);
        *adapter = nullptr;
        return DXGI_ERROR_NOT_FOUND;
    }

    UINT flags_;
    bool hidesFactory1_;
    WindowAssociations associations_;
};

} // namespace

ComPtr<IDXGIFactory7> makeFactory(UINT flags, bool hidesFactory1) {
    pinModule();
    return makeObject<Factory>(flags, hidesFactory1);
}

} // namespace weft::dxgi
