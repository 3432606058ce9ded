#include "platform/bulk_memory.h"

#ifdef _WIN32

#include <windows.h>

namespace weft {
namespace {

HANDLE heap() {
    static HANDLE const kHeap = HeapCreate(0, 0, 0);
    return kHeap;
}

} // namespace

void FreeBulk::operator()(std::byte* bytes) const noexcept { HeapFree(heap(), 0, bytes); }

BulkMemory allocateBulk(size_t bytes, bool zeroed) noexcept {
    if (!heap()) return nullptr;
    return BulkMemory(static_cast<std::byte*>(HeapAlloc(heap(), zeroed ? HEAP_ZERO_MEMORY : 0, bytes)));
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
