#pragma once

#include "command/queue.h"
#include "d3d11/extension.h"
#include "inspect/inspector.h"
#include "platform/windows/handle.h"
#include "platform/windows/task_thread.h"

#include <d3d11_4.h>

#include <map>

namespace weft::d3d11 {

class Context;

/// What a device's children need of it. Its COM methods are in device_interface.cpp.
class Device : public Extensible<RefCounted, ID3D11Device5, ID3D11Device4, ID3D11Device3, ID3D11Device2, ID3D11Device1,
                                 ID3D11Device> {
public:
    static constexpr UINT kDefaultFrameLatency = 3;

    Device(D3D_FEATURE_LEVEL level, UINT flags, const Settings& settings);
    ~Device() override;

    /// That of the immediate context's current state object.
    [[nodiscard]] D3D_FEATURE_LEVEL level() const { return level_.load(std::memory_order_relaxed); }
    void setLevel(D3D_FEATURE_LEVEL level) { level_ = level; }

    command::Queue& queue() { return queue_; }
    Context& immediate() { return *immediate_; }
    /// Null unless the settings ask for one.
    inspect::Inspector* inspector() { return inspector_.get(); }

    /// Null unless the debug layer is on.
    [[nodiscard]] DebugLayer* debug() const { return debug_.get(); }
    [[nodiscard]] Site site(const char* call, const Subjects& subjects = {}) const { return {call, debug(), subjects}; }
    Owner asOwner() { return {this, this, debug()}; }

    /// Runs the task on another thread once the ticket is finished. Tasks run in order.
    void whenFinished(command::Ticket ticket, std::function<void()> task);

    /// Starts the immediate context's work. If that removes the device, those who asked to be told are.
    command::Ticket flush();

    /// For a call that has lost work for want of memory. The queue also fails by itself, as when a shader never ends.
    void remove();
    [[nodiscard]] bool removed();
    void requireNotRemoved() { require(!removed(), "the device was removed", DXGI_ERROR_DEVICE_REMOVED); }

    HRESULT STDMETHODCALLTYPE RegisterDeviceRemovedEvent(HANDLE event, DWORD* cookie) final;
    void STDMETHODCALLTYPE UnregisterDeviceRemoved(DWORD cookie) final;

    std::atomic<UINT> frameLatency{kDefaultFrameLatency};
    /// Then a flush waits, since other devices expect to see its results.
    std::atomic<bool> sharesResources{false};

private:
    std::unique_ptr<DebugLayer> debug_;
    std::atomic<D3D_FEATURE_LEVEL> level_;
    std::mutex removalMutex_;
    std::map<DWORD, Handle> removalEvents_;
    DWORD lastCookie_ = 0;
    command::Queue queue_;
    TaskThread notifier_;
    Ref<Context> immediate_;
    std::unique_ptr<inspect::Inspector> inspector_;
};

Ref<Device> makeDevice(IDXGIAdapter& adapter, D3D_FEATURE_LEVEL level, UINT flags);

} // namespace weft::d3d11
