#include "d3d11/fence.h"

#include <chrono>

namespace weft::d3d11 {
namespace {

constexpr UINT kSharedFlags = D3D11_FENCE_FLAG_SHARED | D3D11_FENCE_FLAG_SHARED_CROSS_ADAPTER;
constexpr std::chrono::seconds kPatience{2};

} // namespace

struct Fence::Timeline final : Shareable {
    std::mutex mutex;
    std::condition_variable changed;
    UINT64 value = 0;
    size_t signalsInFlight = 0;
    std::multimap<UINT64, Handle> events;
    bool shared = false;

    void signal(UINT64 reached) {
        const std::lock_guard lock(mutex);
        value = reached;
        --signalsInFlight;
        const auto end = events.upper_bound(value);
        for (auto entry = events.begin(); entry != end; ++entry) SetEvent(entry->second.get());
        events.erase(events.begin(), end);
        changed.notify_all();
    }
};

Fence::Fence(Device& device, UINT64 value, UINT flags) : Child(device), timeline_(std::make_shared<Timeline>()) {
    timeline_->value = value;
    timeline_->shared = flags & kSharedFlags;
    if (timeline_->shared) Shareable::enrol(timeline_);
}

Fence::Fence(Device& device, const std::shared_ptr<Shareable>& object)
    : Child(device), timeline_(std::dynamic_pointer_cast<Timeline>(object)) {
    require(timeline_ != nullptr, "the handle is not one to a fence of this process");
}

void Fence::signalAfter(Device& signaller, command::Ticket ticket, UINT64 value) {
    const std::lock_guard lock(timeline_->mutex);
    signaller.whenFinished(ticket, [timeline = timeline_, value] { timeline->signal(value); });
    ++timeline_->signalsInFlight;
}

void Fence::wait(UINT64 value) {
    std::unique_lock lock(timeline_->mutex);
    while (!timeline_->changed.wait_for(lock, kPatience, [&] { return timeline_->value >= value; }))
        require(timeline_->signalsInFlight != 0, "a wait for a fence must come after the call that signals it", E_FAIL);
}

HRESULT Fence::CreateSharedHandle(const SECURITY_ATTRIBUTES* attributes, DWORD /*access*/, const WCHAR* name,
                                  HANDLE* handle) {
    return guard([&] {
        required(handle) = nullptr;
        require(timeline_->shared, "the fence is not shared");
        *handle = timeline_->createHandle(attributes, name);
    });
}

UINT64 Fence::GetCompletedValue() {
    if (device().removed()) return UINT64_MAX;
    const std::lock_guard lock(timeline_->mutex);
    return timeline_->value;
}

HRESULT Fence::SetEventOnCompletion(UINT64 value, HANDLE event) {
    return guard([&] {
        std::unique_lock lock(timeline_->mutex);
        const auto isReached = [&] { return timeline_->value >= value; };
        if (!event)
            timeline_->changed.wait(lock, isReached);
        else if (isReached())
            SetEvent(event);
        else
            timeline_->events.emplace(value, keepEvent(event));
    });
}

} // namespace weft::d3d11
