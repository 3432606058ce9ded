#pragma once

#include "d3d11/child.h"
#include "d3d11/shared_handle.h"

namespace weft::d3d11 {

class Fence final : public Child<RefCounted, ID3D11Fence> {
public:
    using Face = ID3D11Fence;

    Fence(Device& device, UINT64 value, UINT flags);
    /// Opens another device's.
    Fence(Device& device, const std::shared_ptr<Shareable>& object);

    /// Sets the value once the signalling device has finished the ticket.
    void signalAfter(Device& signaller, command::Ticket ticket, UINT64 value);
    /// Blocks the caller, since a queue cannot be held up. If no device has been asked to signal the value and none
    /// is within two seconds, it gives up: the caller might be the thread that was going to.
    void wait(UINT64 value);

    HRESULT STDMETHODCALLTYPE CreateSharedHandle(const SECURITY_ATTRIBUTES* attributes, DWORD access, const WCHAR* name,
                                                 HANDLE* handle) override;
    UINT64 STDMETHODCALLTYPE GetCompletedValue() override;
    HRESULT STDMETHODCALLTYPE SetEventOnCompletion(UINT64 value, HANDLE event) override;

private:
    struct Timeline;
    std::shared_ptr<Timeline> timeline_;
};

} // namespace weft::d3d11
