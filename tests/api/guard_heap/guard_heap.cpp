// The heap of the DLLs in bin/guarded, to which the linker sends their malloc, calloc, realloc and free. Each block
// ends at a page that cannot be touched, and a freed one stays untouchable for as long as there is room. It can also
// make one allocation fail.
//
// The renderer's own allocations go to the usual heap: they are many, and the sanitizers cover them natively.

#include "platform/bulk_memory.h"

#include <windows.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <xmmintrin.h>

extern "C" {
void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* block, size_t size);
void __real_free(void* block);
}

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kAlignment = 16;
constexpr uint8_t kFiller = 0xa5;

/// Slots of one size, each followed by a guard page. They are used in turn, so a freed one rests as long as it can.
class Slots {
public:
    constexpr Slots(size_t bytes, size_t count) : bytes_(bytes), count_(count) {}

    [[nodiscard]] bool holds(const void* block) const {
        return base_ && reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(base_) < count_ * pitch();
    }
    [[nodiscard]] size_t sizeOf(const void* block) const { return sizes_[indexOf(block)] - 1; }

    /// Null if the size does not fit, or no slot is free.
    void* allocate(size_t size) {
        if (size > bytes_ || used_ == count_) return nullptr;
        if (!base_) {
            base_ = static_cast<uint8_t*>(VirtualAlloc(nullptr, count_ * pitch(), MEM_RESERVE, PAGE_NOACCESS));
            sizes_ = static_cast<size_t*>(__real_calloc(count_, sizeof(size_t)));
            if (!base_ || !sizes_) std::abort();
        }
        while (sizes_[next_ %= count_] != 0) ++next_;
        uint8_t* end = base_ + next_ * pitch() + bytes_;
        const size_t padded = (size + kAlignment - 1) / kAlignment * kAlignment;
        if (padded != 0 && !VirtualAlloc(end - padded, padded, MEM_COMMIT, PAGE_READWRITE)) return nullptr;
        std::memset(end - padded, kFiller, padded);
        sizes_[next_++] = size + 1;
        ++used_;
        return end - padded;
    }

    void release(void* block) {
        const size_t index = indexOf(block);
        if (sizes_[index] == 0) __builtin_trap(); // It was freed before.
        uint8_t* slot = base_ + index * pitch();
        for (const uint8_t* spare = static_cast<uint8_t*>(block) + sizeOf(block); spare < slot + bytes_; ++spare)
            if (*spare != kFiller) __builtin_trap(); // It was overrun by less than its alignment.
        VirtualFree(slot, bytes_, MEM_DECOMMIT);
        sizes_[index] = 0;
        --used_;
    }

    [[nodiscard]] size_t used() const { return used_; }

private:
    [[nodiscard]] size_t pitch() const { return bytes_ + kPage; }
    [[nodiscard]] size_t indexOf(const void* block) const {
        return static_cast<size_t>(static_cast<const uint8_t*>(block) - base_) / pitch();
    }

    size_t bytes_;
    size_t count_;
    uint8_t* base_ = nullptr;
    size_t* sizes_ = nullptr; ///< One more than each block's size, or 0 for a free slot.
    size_t next_ = 0;
    size_t used_ = 0;
};

// Together under 200 MB of addresses, so that the three DLLs fit a 32-bit process.
constinit std::array<Slots, 3> pools{{{kPage, 12'000}, {16 * kPage, 600}, {128 * kPage, 64}}};

/// Any other lock could be held by a thread that ExitProcess kills, and the DLLs' destructors would wait for ever.
struct Locked {
    Locked() { HeapLock(GetProcessHeap()); }
    ~Locked() { HeapUnlock(GetProcessHeap()); }
};

std::atomic<DWORD> failingThread{0};
std::atomic<int> untilFailure{0};

/// The renderer flushes denormals while it runs, and nothing else does.
bool isInRenderer() { return _MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON; }

bool failsNow() { return failingThread == GetCurrentThreadId() && !isInRenderer() && --untilFailure == 0; }

/// The C++ run time cannot do without its few small blocks, for mutexes and exceptions.
bool failsNow(size_t size) { return size >= 256 && failsNow(); }

Slots* poolOf(const void* block) {
    for (Slots& pool : pools)
        if (pool.holds(block)) return &pool;
    return nullptr;
}

void* allocateGuarded(size_t size) {
    if (isInRenderer()) return nullptr;
    const Locked locked;
    for (Slots& pool : pools)
        if (void* block = pool.allocate(size)) return block;
    return nullptr;
}

void* allocate(size_t size) {
    void* block = allocateGuarded(size);
    return block ? block : __real_malloc(size);
}

} // namespace

extern "C" {

void* __wrap_malloc(size_t size) { return failsNow(size) ? nullptr : allocate(size); }

void* __wrap_calloc(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || failsNow(bytes)) return nullptr;
    void* block = allocateGuarded(bytes);
    return block ? std::memset(block, 0, bytes) : __real_calloc(count, size);
}

void __wrap_free(void* block) {
    Slots* pool = poolOf(block);
    if (!pool) return __real_free(block);
    const Locked locked;
    pool->release(block);
}

void* __wrap_realloc(void* block, size_t size) {
    const Slots* pool = poolOf(block);
    if (!pool) return __real_realloc(block, size);
    void* moved = allocate(size);
    if (!moved) return nullptr;
    std::memcpy(moved, block, size < pool->sizeOf(block) ? size : pool->sizeOf(block));
    __wrap_free(block);
    return moved;
}

/// Makes the calling thread's `nth` allocation from now fail, or none for 0. Returns whether the last one asked for
/// did.
__declspec(dllexport) BOOL WeftFailAllocation(int nth) {
    const bool failed = failingThread.exchange(nth != 0 ? GetCurrentThreadId() : 0) != 0 && untilFailure <= 0;
    untilFailure = nth;
    return failed;
}

__declspec(dllexport) size_t WeftLiveAllocations() {
    const Locked locked;
    size_t count = 0;
    for (const Slots& pool : pools) count += pool.used();
    return count;
}
}

// These take the place of platform/bulk_memory.cpp.
void weft::FreeBulk::operator()(std::byte* bytes) const noexcept { __wrap_free(bytes); }
weft::BulkMemory weft::allocateBulk(size_t bytes, bool zeroed) noexcept {
    return BulkMemory(static_cast<std::byte*>(zeroed ? __wrap_calloc(bytes, 1) : __wrap_malloc(bytes)));
}

void* operator new(size_t size) {
    void* block = failsNow() ? nullptr : allocate(size);
    if (!block) throw std::bad_alloc();
    return block;
}
void operator delete(void* block) noexcept { __wrap_free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { __wrap_free(block); }
