#include "support/guarded_memory.h"

#include <asmjit/core.h>

#include <algorithm>
#include <cstring>

namespace weft::test {
namespace {

namespace Pages = asmjit::VirtMem;

constexpr size_t kPageBytes = 4096;
constexpr size_t kGuardBytes = sizeof(void*) == 8 ? static_cast<size_t>(uint64_t{1} << 32) : 1 << 20;
constexpr unsigned char kCanary = 0xa5;

size_t roundedUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

} // namespace

void* GuardedMemory::do_allocate(size_t bytes, size_t alignment) {
    const size_t used = roundedUp(bytes, alignment) + 2 * slack_;
    const size_t open = roundedUp(used, kPageBytes);
    void* whole = nullptr;
    if (Pages::alloc(&whole, open + 2 * kGuardBytes, Pages::MemoryFlags::kNone)) throw std::bad_alloc();
    unsigned char* const first = static_cast<unsigned char*>(whole) + kGuardBytes;
    if (Pages::protect(first, open, Pages::MemoryFlags::kAccessRW)) throw std::bad_alloc();
    std::memset(first, kCanary, open);
    return first + slack_ + (count_++ % 2 ? open - used : 0);
}

void GuardedMemory::do_deallocate(void* start, size_t bytes, size_t alignment) {
    const size_t open = roundedUp(roundedUp(bytes, alignment) + 2 * slack_, kPageBytes);
    auto* const data = static_cast<unsigned char*>(start);
    unsigned char* const first = data - slack_ - reinterpret_cast<uintptr_t>(data - slack_) % kPageBytes;
    const auto isChanged = [](unsigned char byte) { return byte != kCanary; };
    overruns_ += std::any_of(first, data, isChanged) || std::any_of(data + bytes, first + open, isChanged);
    Pages::release(first - kGuardBytes, open + 2 * kGuardBytes);
}

} // namespace weft::test
