#include "platform/bulk_memory.h"

#ifdef _WIN32

#include <windows.h>
#include <winternl.h>

namespace weft {
namespace {

/// A heap that outgrows its addresses may reserve 64 MB more at once, which a 32-bit process cannot spare. So this one
/// starts with room for most programs, and larger blocks get pages of their own.
constexpr size_t kHeapAddresses = 16 << 20;
constexpr size_t kLeastForPages = 256 << 10;

HANDLE heap() {
    static HANDLE const kHeap = RtlCreateHeap(HEAP_GROWABLE, nullptr, kHeapAddresses, 0, nullptr, nullptr);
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
