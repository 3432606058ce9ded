#include "d3d9/lingering.h"

#include "platform/windows/debug_layer.h"

#include <d3d9.h>

#include <algorithm>

namespace weft::d3d9 {
namespace {

constexpr size_t kMostObjects = 2048;
constexpr size_t kMostBytes = size_t{4} << 20;

HRESULT STDMETHODCALLTYPE queryDestroyed(void* /*self*/, REFIID /*iid*/, void** object) {
    setIfWanted(object, nullptr);
    return report(kWasDestroyed, E_NOINTERFACE, "QueryInterface");
}

ULONG STDMETHODCALLTYPE addRefDestroyed(void* /*self*/) { return report(kWasDestroyed, 0, "AddRef"); }
ULONG STDMETHODCALLTYPE releaseDestroyed(void* /*self*/) { return report(kWasDestroyed, 0, "Release"); }

/// As x86 this cannot pop the caller's arguments, whose number it does not know. It still names the cause of the crash.
HRESULT STDMETHODCALLTYPE callDestroyed(void* /*self*/) {
    return report(kWasDestroyed, D3DERR_INVALIDCALL, "a method of Direct3D 9");
}

struct Methods {
    static constexpr size_t kOthers = 131; ///< As many as IDirect3DDevice9Ex has.

    constexpr Methods() { others.fill(callDestroyed); }

    decltype(&queryDestroyed) query = queryDestroyed;
    decltype(&addRefDestroyed) addRef = addRefDestroyed;
    decltype(&releaseDestroyed) release = releaseDestroyed;
    std::array<decltype(&callDestroyed), kOthers> others{};
};
constexpr Methods kMethods;

/// A ring, oldest first. It needs no constructor and no destructor, so objects may go at any time.
struct Kept {
    SRWLOCK lock;
    std::array<std::pair<void*, size_t>, kMostObjects> objects;
    size_t first;
    size_t count;
    size_t bytes;
};
constinit Kept kept{};

} // namespace

const void* const kDestroyedMethods = &kMethods;

void* Lingering::operator new(size_t size) { return ::operator new(size); }

void Lingering::operator delete(void* memory, size_t size) noexcept {
    std::fill_n(static_cast<const void**>(memory), size / sizeof(void*), kDestroyedMethods);
    AcquireSRWLockExclusive(&kept.lock);
    while (kept.count == kMostObjects || (kept.count != 0 && kept.bytes + size > kMostBytes)) {
        const auto [oldest, bytes] = kept.objects[kept.first];
        ::operator delete(oldest);
        kept.first = (kept.first + 1) % kMostObjects;
        kept.bytes -= bytes;
        --kept.count;
    }
    kept.objects[(kept.first + kept.count++) % kMostObjects] = {memory, size};
    kept.bytes += size;
    ReleaseSRWLockExclusive(&kept.lock);
}

} // namespace weft::d3d9
