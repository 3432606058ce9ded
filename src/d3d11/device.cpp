#include "d3d11/device.h"

#include "d3d11/context.h"

namespace weft::d3d11 {

Device::Device(D3D_FEATURE_LEVEL level)
    : Extensible(nullptr), level_(level), queue_(readSettings()), immediate_(makeContext(*this, &queue_)) {}

Device::~Device() = default;

void Device::whenFinished(command::Ticket ticket, std::function<void()> task) {
    notifier_.post([this, ticket, task = std::move(task)] {
        queue_.wait(ticket);
        task();
    });
}

void Device::remove() {
    queue_.fail();
    const std::lock_guard lock(removalMutex_);
    for (const auto& [cookie, event] : std::exchange(removalEvents_, {})) SetEvent(event.get());
}

bool Device::removed() {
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
