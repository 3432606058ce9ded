#include "d3d11/sharing.h"

#include <chrono>

namespace weft::d3d11 {

HRESULT KeyedMutex::acquire(const Resource* user, UINT64 key, DWORD milliseconds) {
    std::unique_lock lock(mutex_);
    require(holder_ != user, "the keyed mutex is already held", DXGI_ERROR_INVALID_CALL);
    const auto isDecided = [&] { return abandoned_ || (!holder_ && key_ == key); };
    if (milliseconds == INFINITE) changed_.wait(lock, isDecided);
    if (!changed_.wait_for(lock, std::chrono::milliseconds(milliseconds), isDecided)) return WAIT_TIMEOUT;
    if (abandoned_) return WAIT_ABANDONED;
    holder_ = user;
    return S_OK;
}

void KeyedMutex::release(const Resource* user, UINT64 key) {
    const std::lock_guard lock(mutex_);
    require(holder_ == user, "the keyed mutex is not held", DXGI_ERROR_INVALID_CALL);
    holder_ = nullptr;
    key_ = key;
    changed_.notify_all();
}

void KeyedMutex::abandonIfHeldBy(const Resource* user) {
    const std::lock_guard lock(mutex_);
    if (holder_ != user) return;
    holder_ = nullptr;
    abandoned_ = true;
    changed_.notify_all();
}

void SharedResource::publish(Resource& resource) {
    auto shared = std::make_shared<SharedResource>();
    shared->info_ = resource.info();
    for (size_t i = 0; i < resource.planes().size(); ++i)
        shared->planes_.push_back(resource.plane(i).replayed().storage);
    enrol(shared);
    resource.shareThrough(std::move(shared));
}

Ref<Resource> SharedResource::open(Device& device, const std::shared_ptr<Shareable>& object, bool kernelHandle) {
    auto shared = std::dynamic_pointer_cast<SharedResource>(object);
    require(shared && kernelHandle == ((shared->info_.misc & D3D11_RESOURCE_MISC_SHARED_NTHANDLE) != 0),
            "the handle is not one of this kind to a resource of this process");
    Ref<Resource> resource = makeRef<Resource>(device, validated(shared->info_, device.level()));
    for (size_t i = 0; i < shared->planes_.size(); ++i) resource->plane(i).replayed().storage = shared->planes_[i];
    resource->shareThrough(std::move(shared));
    return resource;
}

} // namespace weft::d3d11
