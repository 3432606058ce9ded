#include "platform/bulk_memory.h"

#ifdef _WIN32

#include <windows.h>

namespace weft {
namespace {

/// From this size on a block gets pages of its own. A heap that held those too would reserve addresses in steps of
/// tens of megabytes, which a 32-bit process cannot spare.
constexpr size_t kLeastForPages = 256 << 10;

HANDLE heap() {
    static HANDLE const kHeap = HeapCreate(0, 0, 0);
    return kHeap;
}

} // namespace

void FreeBulk::operator()(std::byte* bytes) const noexcept {
    if (size >= kLeastForPages)
        VirtualFree(bytes, 0, MEM_RELEASE);
    else
        HeapFree(heap(), 0, bytes);
}

BulkMemory allocateBulk(size_t bytes, bool zeroed) noexcept {
    void* start = nullptr;
    if (bytes >= kLeastForPages)
        start = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    else if (heap())
        start = HeapAlloc(heap(), zeroed ? HEAP_ZERO_MEMORY : 0, bytes);
    return {static_cast<std::byte*>(start), {bytes}};
}

} // namespace weft

#else

#include <cstdlib>

namespace weft {

void FreeBulk::operator()(std::byte* bytes) const noexcept { std::free(bytes); }

BulkMemory allocateBulk(size_t bytes, bool zeroed) noexcept {
    return BulkMemory(static_cast<std::byte*>(zeroed ? std::calloc(bytes, 1) : std::malloc(bytes)));
}

} // namespace weft

#endif
