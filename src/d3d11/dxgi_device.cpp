#include "d3d11/dxgi_device.h"

#include "d3d11/context.h"
#include "d3d11/resource.h"

#include <dxgi1_5.h>

#include <algorithm>

namespace weft::d3d11 {
namespace {

constexpr UINT kMaxFrameLatency = 16;
constexpr INT kMaxThreadPriority = 7;

class DxgiDevice final
    : public WithPrivateData<
          ExtensionFor<IDXGIDevice4, IDXGIDevice3, IDXGIDevice2, IDXGIDevice1, IDXGIDevice, IDXGIObject>> {
public:
    DxgiDevice(Device& device, IDXGIAdapter& adapter) : WithPrivateData(&device), device_(device), adapter_(&adapter) {}

    HRESULT STDMETHODCALLTYPE GetParent(REFIID iid, void** parent) override {
        return adapter_->QueryInterface(iid, parent);
    }
    HRESULT STDMETHODCALLTYPE GetAdapter(IDXGIAdapter** adapter) override {
        return guard([&] { required(adapter) = share(adapter_.Get()); });
    }

    HRESULT STDMETHODCALLTYPE CreateSurface(const DXGI_SURFACE_DESC* desc, UINT count, DXGI_USAGE usage,
                                            const DXGI_SHARED_RESOURCE* shared, IDXGISurface** surfaces) override {
        return guard([&] {
            std::fill_n(&required(surfaces), count, nullptr);
            require(!shared, "a shared surface is opened with OpenSharedResource");
            ResourceInfo info{.width = required(desc).Width,
                              .height = desc->Height,
                              .format = desc->Format,
                              .samples = desc->SampleDesc,
                              .bind = toBindFlags(usage)};
            if (const UINT access = usage & DXGI_CPU_ACCESS_FIELD; access != DXGI_CPU_ACCESS_NONE) {
                const bool dynamic = access == DXGI_CPU_ACCESS_DYNAMIC;
                info.usage = dynamic ? D3D11_USAGE_DYNAMIC : D3D11_USAGE_STAGING;
                info.cpuAccess = D3D11_CPU_ACCESS_WRITE | (dynamic ? 0 : D3D11_CPU_ACCESS_READ);
            }
            std::vector<Ref<Resource>> made(count);
            std::ranges::generate(made, [&] { return makeResource(device_, info, nullptr); });
            for (UINT i = 0; i < count; ++i) surfaces[i] = query<IDXGISurface>(made[i].get()).Detach();
        });
    }

    HRESULT STDMETHODCALLTYPE SetGPUThreadPriority(INT priority) override {
        if (!isBetween(priority, -kMaxThreadPriority, kMaxThreadPriority))
            return report("the priority is from -7 to 7");
        threadPriority_ = priority;
        return S_OK;
    }
    HRESULT STDMETHODCALLTYPE GetGPUThreadPriority(INT* priority) override {
        return guard([&] { required(priority, E_POINTER) = threadPriority_; });
    }

    HRESULT STDMETHODCALLTYPE SetMaximumFrameLatency(UINT latency) override {
        if (latency > kMaxFrameLatency) return report("the latency is at most 16", DXGI_ERROR_INVALID_CALL);
        device_.frameLatency = latency != 0 ? latency : Device::kDefaultFrameLatency;
        return S_OK;
    }
    HRESULT STDMETHODCALLTYPE GetMaximumFrameLatency(UINT* latency) override {
        return guard([&] { required(latency, DXGI_ERROR_INVALID_CALL) = device_.frameLatency; });
    }

    HRESULT STDMETHODCALLTYPE EnqueueSetEvent(HANDLE event) override {
        return device_.immediate().run([&] {
            device_.immediate().setEventWhenFinished(event);
            return S_OK;
        });
    }
    /// A flush lets go of what is no longer in use.
    void STDMETHODCALLTYPE Trim() override { device_.immediate().Flush(); }

    // Resources are always resident, and offering them never costs them their contents.

    HRESULT STDMETHODCALLTYPE QueryResourceResidency(IUnknown* const* /*resources*/, DXGI_RESIDENCY* residency,
                                                     UINT count) override {
        return guard([&] { std::fill_n(&required(residency), count, DXGI_RESIDENCY_FULLY_RESIDENT); });
    }
    HRESULT STDMETHODCALLTYPE OfferResources(UINT count, IDXGIResource* const* resources,
                                             DXGI_OFFER_RESOURCE_PRIORITY /*priority*/) override {
        return count == 0 || resources ? S_OK : report("there is a count and no array");
    }
    HRESULT STDMETHODCALLTYPE OfferResources1(UINT count, IDXGIResource* const* resources,
                                              DXGI_OFFER_RESOURCE_PRIORITY priority, UINT /*flags*/) override {
        return OfferResources(count, resources, priority);
    }
    HRESULT STDMETHODCALLTYPE ReclaimResources(UINT count, IDXGIResource* const* /*resources*/,
                                               BOOL* discarded) override {
        if (discarded) std::fill_n(discarded, count, FALSE);
        return S_OK;
    }
    HRESULT STDMETHODCALLTYPE ReclaimResources1(UINT count, IDXGIResource* const* /*resources*/,
                                                DXGI_RECLAIM_RESOURCE_RESULTS* results) override {
        return guard([&] { std::fill_n(&required(results), count, DXGI_RECLAIM_RESOURCE_RESULT_OK); });
    }

private:
    Device& device_;
    ComPtr<IDXGIAdapter> adapter_;
    std::atomic<INT> threadPriority_{0};
};

} // namespace

void addDxgiInterface(Device& device, IDXGIAdapter& adapter) { device.extensions().add<DxgiDevice>(device, adapter); }

} // namespace weft::d3d11
