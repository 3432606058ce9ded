#pragma once

#include "d3d11/resource.h"
#include "d3d11/shared_handle.h"

namespace weft::d3d11 {

class KeyedMutex {
public:
    /// Returns as IDXGIKeyedMutex::AcquireSync does.
    HRESULT acquire(const Resource* user, UINT64 key, DWORD milliseconds);
    void release(const Resource* user, UINT64 key);
    void abandonIfHeldBy(const Resource* user);

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    const Resource* holder_ = nullptr;
    UINT64 key_ = 0;
    bool abandoned_ = false;
};

/// The memory that the devices' resources have in common.
class SharedResource final : public Shareable {
public:
    /// Shares a new resource.
    static void publish(Resource& resource);
    /// `kernelHandle` says through which kind of handle the object was found.
    static Ref<Resource> open(Device& device, const std::shared_ptr<Shareable>& object, bool kernelHandle);

    KeyedMutex& keyedMutex() { return keyedMutex_; }

private:
    ResourceInfo info_;
    std::vector<raster::Storage> planes_;
    KeyedMutex keyedMutex_;
};

} // namespace weft::d3d11
