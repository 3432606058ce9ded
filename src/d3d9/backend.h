#pragma once

#include "command/recorder.h"
#include "d3d9/base.h"
#include "inspect/inspector.h"

#include <mutex>
#include <unordered_set>

namespace weft::d3d9 {

/// What has changed since the latest draw, grouped by what must then be worked out again.
enum Dirty : uint64_t {
    kDirtyTexture = 1, ///< These two are shifted left by the sampler's slot.
    kDirtySampler = kDirtyTexture << kSamplers,
    kDirtyTextures = kDirtySampler - 1,
    kDirtyTargets = kDirtySampler << kSamplers,
    kDirtyBlend = kDirtyTargets << 1,
    kDirtyDepthStencil = kDirtyTargets << 2,
    kDirtyRasterizer = kDirtyTargets << 3,
    kDirtyViewport = kDirtyTargets << 4,
    kDirtyStreams = kDirtyTargets << 5,
    kDirtyIndices = kDirtyTargets << 6,
    kDirtyLayout = kDirtyTargets << 7,
    kDirtyVertexProgram = kDirtyTargets << 8,
    kDirtyPixelProgram = kDirtyTargets << 9,
    kDirtyVertexFloats = kDirtyTargets << 10,
    kDirtyVertexFlow = kDirtyTargets << 11,
    kDirtyVertexParameters = kDirtyTargets << 12,
    kDirtyObject = kDirtyTargets << 13,
    kDirtyLights = kDirtyTargets << 14,
    kDirtyPalette = kDirtyTargets << 15,
    kDirtyPixelFloats = kDirtyTargets << 16,
    kDirtyPixelFlow = kDirtyTargets << 17,
    kDirtyPixelParameters = kDirtyTargets << 18,
    kDirtyCamera = kDirtyTargets << 19,
    kDirtyEverything = (kDirtyTargets << 20) - 1,
    kDirtyConstants = kDirtyEverything & ~(kDirtyVertexFloats - 1),
};

using Palette = std::array<PALETTEENTRY, 256>;

/// What the device keeps a list of.
class Tracked : public RefCounted {
public:
    /// Where its debug name is kept.
    [[nodiscard]] virtual const PrivateData& label() const = 0;
    /// Whether it is in the default pool and the program still holds it.
    [[nodiscard]] virtual bool blocksReset() const = 0;
    [[nodiscard]] virtual uint64_t videoBytes() const { return 0; }
    virtual void evict() {}
};

class Buffer;

/// What a device shares with its objects.
class Backend {
public:
    Backend(IDirect3DDevice9Ex& owner, const RefCounted& core, DWORD behavior, bool isExtended,
            const Settings& settings);
    ~Backend();
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;

    /// Runs the body of a COM method, under the device's lock if it is MULTITHREADED.
    template <class Body>
    HRESULT call(const Body& body, const Subjects& subjects = {}, const char* name = __builtin_FUNCTION()) noexcept {
        const DefaultFloats floats;
        return callQuickly(body, subjects, name);
    }

    /// For the calls that go with each draw. They must do no floating-point work, since the mode stays the program's.
    template <class Body>
    HRESULT callQuickly(const Body& body, const Subjects& subjects = {},
                        const char* name = __builtin_FUNCTION()) noexcept {
        if (multithreaded_) EnterCriticalSection(&lock_);
        const HRESULT result = attempt(body, [&] { return Site{name, debug.get(), subjects}; });
        if (multithreaded_) LeaveCriticalSection(&lock_);
        return result;
    }

    Owner asOwner() { return {&device, &core_, debug.get()}; }

    /// D3D_OK, or why the device renders no more. It does not recover.
    [[nodiscard]] HRESULT failure() const;
    void requireWorking() const { require(failure() == D3D_OK, "the device renders no more", failure()); }

    // Programs release objects on any thread, even without MULTITHREADED, so the list has a lock of its own.
    void track(Tracked& object);
    void forget(Tracked& object) noexcept;
    template <class Visit>
    void forEachTracked(const Visit& visit) {
        const std::lock_guard lock(trackedMutex_);
        for (Tracked* object : tracked_) visit(*object);
    }

    /// Waits for a subresource, and copies it.
    void readBack(raster::Resource& source, uint32_t subresource, raster::Pixels target);

    IDirect3DDevice9Ex& device;
    const std::unique_ptr<DebugLayer> debug; ///< Null unless the debug layer is on.
    const bool extended;
    const bool softwareOnly;
    uint64_t dirty = kDirtyEverything;
    uint32_t lockedShadowBuffers = 0;
    Palette palette{};
    uint32_t paletteVersion = 0;

private:
    const RefCounted& core_;
    bool multithreaded_;
    CRITICAL_SECTION lock_{};
    std::mutex trackedMutex_;
    std::unordered_set<Tracked*> tracked_;

public:
    command::Queue queue;
    command::Recorder recorder;
    const std::unique_ptr<inspect::Inspector> inspector; ///< Null unless the settings ask for one.
    /// Buffers with a shadow that were unlocked since the latest draw, which publishes them.
    std::vector<Ref<Buffer>> unlockedBuffers;
};

/// A COM object that a device made. `Core` starts from the backend, and has `backend()`.
template <class Core, class Interface, class... Ancestors>
class Child : public ComObject<Core, Interface, Ancestors...> {
public:
    template <class... Args>
    explicit Child(Backend& backend, Args&&... args)
        : ComObject<Core, Interface, Ancestors...>(backend.asOwner(), backend, std::forward<Args>(args)...) {}

    HRESULT STDMETHODCALLTYPE GetDevice(IDirect3DDevice9** device) final {
        return guard([&] { handOut(device, &this->backend().device); });
    }
};

/// The least that a Child needs of its core.
template <class Base = RefCounted>
class OnBackend : public Base, public Lingering {
public:
    explicit OnBackend(Backend& backend) : backend_(backend) {}
    [[nodiscard]] Backend& backend() const { return backend_; }

private:
    Backend& backend_;
};

/// Refuses an object that the program has destroyed, or that is another device's. Null passes.
template <class Object>
Object* usable(const Backend& backend, const IUnknown* face, Object* object) {
    if (!face) return nullptr;
    ensure(!isDestroyed(face), kWasDestroyed);
    ensure(&object->backend() == &backend, "the object belongs to another device");
    return object;
}

/// The object behind an interface pointer of the program's, as `usable` passes it.
template <class Object, class Interface>
Object* unwrap(const Backend& backend, Interface* face) {
    return usable(backend, face, static_cast<Object*>(face));
}

/// Keeps a complete object in its backend's list. It is the last member of the most derived class.
class Tracking {
public:
    Tracking(Backend& backend, Tracked& object) : backend_(backend), object_(object) { backend.track(object); }
    ~Tracking() { backend_.forget(object_); }
    Tracking(const Tracking&) = delete;
    Tracking& operator=(const Tracking&) = delete;

private:
    Backend& backend_;
    Tracked& object_;
};

HRESULT setPrivateData(PrivateData& store, REFGUID key, const void* data, DWORD size, DWORD flags);
HRESULT getPrivateData(const PrivateData& store, REFGUID key, void* data, DWORD* size);
HRESULT freePrivateData(PrivateData& store, REFGUID key);

/// Adds Direct3D 9's methods for private data to a class that has `privateData()`.
template <class Base>
class WithData : public Base {
public:
    using Base::Base;

    HRESULT STDMETHODCALLTYPE SetPrivateData(REFGUID key, const void* data, DWORD size, DWORD flags) final {
        return setPrivateData(this->privateData(), key, data, size, flags);
    }
    HRESULT STDMETHODCALLTYPE GetPrivateData(REFGUID key, void* data, DWORD* size) final {
        return getPrivateData(this->privateData(), key, data, size);
    }
    HRESULT STDMETHODCALLTYPE FreePrivateData(REFGUID key) final { return freePrivateData(this->privateData(), key); }
};

/// A texture or a buffer. `Core` has `pool()`.
template <class Core, class Interface, class... Ancestors>
class Resource : public WithData<Child<Core, Interface, IDirect3DResource9, Ancestors...>> {
public:
    using WithData<Child<Core, Interface, IDirect3DResource9, Ancestors...>>::WithData;

    DWORD STDMETHODCALLTYPE SetPriority(DWORD priority) final {
        const D3DPOOL prioritized = this->backend().extended ? D3DPOOL_DEFAULT : D3DPOOL_MANAGED;
        return this->pool() == prioritized ? priority_.exchange(priority) : 0;
    }
    DWORD STDMETHODCALLTYPE GetPriority() final { return priority_; }
    [[nodiscard]] const PrivateData& label() const final { return this->privateData(); }
    [[nodiscard]] bool blocksReset() const final { return this->pool() == D3DPOOL_DEFAULT && this->heldByProgram(); }

private:
    std::atomic<DWORD> priority_{0};
};

} // namespace weft::d3d9
