#pragma once

#include "command/queue.h"
#include "d3d11/extension.h"
#include "platform/windows/handle.h"
#include "platform/windows/process.h"
#include "platform/windows/task_thread.h"

#include <d3d11_4.h>

#include <map>

namespace weft::d3d11 {

class Context;

/// What a device's children need of it. Its COM methods are in device_interface.cpp.
class Device : public Extensible<LeakedAtExit<RefCounted>, ID3D11Device5, ID3D11Device4, ID3D11Device3, ID3D11Device2,
                                 ID3D11Device1, ID3D11Device> {
public:
    static constexpr UINT kDefaultFrameLatency = 3;

    explicit Device(D3D_FEATURE_LEVEL level);
    ~Device() override;

    /// That of the immediate context's current state object.
    [[nodiscard]] D3D_FEATURE_LEVEL level() const { return level_.load(std::memory_order_relaxed); }
    void setLevel(D3D_FEATURE_LEVEL level) { level_ = level; }

    command::Queue& queue() { return queue_; }
    Context& immediate() { return *immediate_; }

    /// Runs the task on another thread once the ticket is finished. Tasks run in order.
    void whenFinished(command::Ticket ticket, std::function<void()> task);

    /// A device is removed when it loses work for want of memory.
    void remove();
    [[nodiscard]] bool removed();
    void requireNotRemoved() { require(!removed(), "the device was removed", DXGI_ERROR_DEVICE_REMOVED); }

    HRESULT STDMETHODCALLTYPE RegisterDeviceRemovedEvent(HANDLE event, DWORD* cookie) final;
    void STDMETHODCALLTYPE UnregisterDeviceRemoved(DWORD cookie) final;

    std::atomic<UINT> frameLatency{kDefaultFrameLatency};
    /// Then a flush waits, since other devices expect to see its results.
    std::atomic<bool> sharesResources{false};

private:
    std::atomic<D3D_FEATURE_LEVEL> level_;
    std::mutex removalMutex_;
    std::map<DWORD, Handle> removalEvents_;
    DWORD lastCookie_ = 0;
    command::Queue queue_;
    TaskThread notifier_;
    Ref<Context> immediate_;
};

Ref<Device> makeDevice(IDXGIAdapter& adapter, D3D_FEATURE_LEVEL level, UINT flags);

} // namespace weft::d3d11
