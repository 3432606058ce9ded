#include "dxgi/adapter.h"

#include "dxgi/output.h"
#include "platform/host.h"

#include <d3d10_1.h>
#include <psapi.h>

#include <algorithm>

namespace weft::dxgi {
namespace {

constexpr const char* kNoSuchSegment = "there is no such node or segment group";

/// The software flag stays off, since many programs pass over an adapter that has it.
template <class Desc>
HRESULT describe(Desc* desc) {
    const auto fill = [&] {
        const AdapterIdentity identity = adapterIdentity();
        required(desc) = {.VendorId = identity.vendorId,
                          .DeviceId = identity.deviceId,
                          .DedicatedVideoMemory = identity.videoMemory,
                          .AdapterLuid = kAdapterLuid};
        widened(identity.name).copy(std::data(desc->Description), std::size(desc->Description) - 1);
    };
    return guard(fill, "GetDesc");
}

bool isSegment(UINT node, DXGI_MEMORY_SEGMENT_GROUP group) {
    return node == 0 && (group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL || group == DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL);
}

/// All memory is local.
UINT64 budget(DXGI_MEMORY_SEGMENT_GROUP group) {
    return group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL ? adapterIdentity().videoMemory : 0;
}

class Adapter final : public Object<IDXGIAdapter4, IDXGIAdapter3, IDXGIAdapter2, IDXGIAdapter1, IDXGIAdapter> {
public:
    using Object::Object;

    HRESULT STDMETHODCALLTYPE EnumOutputs(UINT index, IDXGIOutput** output) override {
        return guard([&] {
            required(output) = nullptr;
            const std::vector<Monitor> monitors = Monitor::all();
            if (index >= monitors.size()) return DXGI_ERROR_NOT_FOUND;
            *output = makeOutput(this, monitors[index]).Detach();
            return S_OK;
        });
    }

    HRESULT STDMETHODCALLTYPE GetDesc(DXGI_ADAPTER_DESC* desc) override { return describe(desc); }
    HRESULT STDMETHODCALLTYPE GetDesc1(DXGI_ADAPTER_DESC1* desc) override { return describe(desc); }
    HRESULT STDMETHODCALLTYPE GetDesc2(DXGI_ADAPTER_DESC2* desc) override { return describe(desc); }
    HRESULT STDMETHODCALLTYPE GetDesc3(DXGI_ADAPTER_DESC3* desc) override { return describe(desc); }

    /// Direct3D 11 programs ask about the Direct3D 10 interfaces to learn the driver's version.
    HRESULT STDMETHODCALLTYPE CheckInterfaceSupport(REFGUID iid, LARGE_INTEGER* version) override {
        if (!isOneOf<IDXGIDevice, ID3D10Device, ID3D10Device1>(iid))
            return unsupported("only IDXGIDevice and the Direct3D 10 devices can be asked about");
        if (version) version->QuadPart = kDriverVersion;
        return S_OK;
    }

    HRESULT STDMETHODCALLTYPE RegisterHardwareContentProtectionTeardownStatusEvent(HANDLE event,
                                                                                   DWORD* cookie) override {
        return registerForNothing(event, cookie);
    }
    void STDMETHODCALLTYPE UnregisterHardwareContentProtectionTeardownStatus(DWORD /*cookie*/) override {}

    /// The usage is that of the whole process, whose memory resources share.
    HRESULT STDMETHODCALLTYPE QueryVideoMemoryInfo(UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                                                   DXGI_QUERY_VIDEO_MEMORY_INFO* info) override {
        return guard([&] {
            require(isSegment(node, group), kNoSuchSegment);
            PROCESS_MEMORY_COUNTERS counters{};
            K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
            const UINT64 bytes = budget(group);
            required(info) = {.Budget = bytes,
                              .CurrentUsage = std::min<UINT64>(counters.WorkingSetSize, bytes),
                              .AvailableForReservation = bytes / 2,
                              .CurrentReservation = std::min<UINT64>(reservation_, bytes)};
        });
    }

    HRESULT STDMETHODCALLTYPE SetVideoMemoryReservation(UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                                                        UINT64 bytes) override {
        return guard([&] {
            require(isSegment(node, group), kNoSuchSegment);
            require(bytes <= budget(group) / 2, "at most half of the budget can be reserved", DXGI_ERROR_INVALID_CALL);
            if (group == DXGI_MEMORY_SEGMENT_GROUP_LOCAL) reservation_ = bytes;
        });
    }

    /// The event announces the first budget, which then never changes.
    HRESULT STDMETHODCALLTYPE RegisterVideoMemoryBudgetChangeNotificationEvent(HANDLE event, DWORD* cookie) override {
        const HRESULT result = registerForNothing(event, cookie);
        if (SUCCEEDED(result)) SetEvent(event);
        return result;
    }
    void STDMETHODCALLTYPE UnregisterVideoMemoryBudgetChangeNotification(DWORD /*cookie*/) override {}

private:
    std::atomic<UINT64> reservation_{0};
};

} // namespace

ComPtr<IDXGIAdapter4> makeAdapter(IDXGIFactory* factory) { return makeObject<Adapter>(factory); }

} // namespace weft::dxgi
