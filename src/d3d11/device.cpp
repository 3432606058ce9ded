#include "d3d11/device.h"

#include "d3d11/context.h"
#include "d3d11/debug.h"

namespace weft::d3d11 {

Device::Device(D3D_FEATURE_LEVEL level, UINT flags, const Settings& settings)
    : Extensible(nullptr),
      debug_((flags & D3D11_CREATE_DEVICE_DEBUG) || DebugLayer::isForcedBy(settings) ? makeDebugLayer() : nullptr),
      level_(level), queue_(settings), immediate_(makeContext(*this, &queue_)),
      inspector_(inspect::Inspector::make(settings, queue_, immediate_->recorder())) {}

Device::~Device() = default;

void Device::whenFinished(command::Ticket ticket, std::function<void()> task) {
    notifier_.post([this, ticket, task = std::move(task)] {
        queue_.wait(ticket);
        task();
    });
}

command::Ticket Device::flush() {
    const command::Ticket ticket = immediate_->recorder().flush();
    const std::lock_guard lock(removalMutex_);
    if (!removalEvents_.empty()) whenFinished(ticket, [this] { static_cast<void>(removed()); });
    return ticket;
}

void Device::remove() {
    queue_.fail();
    const std::lock_guard lock(removalMutex_);
    for (const auto& [cookie, event] : std::exchange(removalEvents_, {})) SetEvent(event.get());
}

bool Device::removed() {
    if (processIsExiting()) return true; // The workers are gone.
    if (!queue_.failed()) return false;
    remove(); // The queue may have failed by itself, and then nobody has been told.
    return true;
}

HRESULT Device::RegisterDeviceRemovedEvent(HANDLE event, DWORD* cookie) {
    return guard([&] {
        const std::lock_guard lock(removalMutex_);
        required(cookie) = ++lastCookie_;
        removalEvents_[*cookie] = keepEvent(event);
        if (queue_.failed()) SetEvent(event);
    });
}

void Device::UnregisterDeviceRemoved(DWORD cookie) {
    const std::lock_guard lock(removalMutex_);
    removalEvents_.erase(cookie);
}

} // namespace weft::d3d11
