#pragma once

#include <atomic>
#include <memory_resource>

namespace weft::test {

/// Sanitizers cannot see into generated code, so this puts each allocation between pages that fault when touched. In a
/// 64-bit process they reach as far as any 32-bit offset does. Allocations take turns to lie against the lower guard
/// and the upper.
class GuardedMemory final : public std::pmr::memory_resource {
public:
    /// `slack` bytes on either side of an allocation may be read, but not written.
    explicit GuardedMemory(size_t slack = 0) : slack_(slack) {}

    /// How many of the allocations that have been freed had a write just outside them, short of the guards.
    [[nodiscard]] size_t overruns() const { return overruns_; }

private:
    void* do_allocate(size_t bytes, size_t alignment) override;
    void do_deallocate(void* start, size_t bytes, size_t alignment) override;
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    size_t slack_;
    std::atomic<size_t> count_ = 0;
    std::atomic<size_t> overruns_ = 0;
};

} // namespace weft::test
