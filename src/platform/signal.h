#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

/// Lets threads sleep until a condition on some atomics holds. Those must be read and written with sequential
/// consistency. MinGW's std::condition_variable would cost several calls to Wine's server for each wake-up.
class Signal {
public:
    template <class Condition>
    void wait(const Condition& holds) {
        ++sleepers_;
        for (uint32_t seen = changes_; !holds(); seen = changes_) sleep(seen);
        --sleepers_;
    }
    /// Follows a change to the atomics. It is one load if nobody waits.
    void notify() {
        if (sleepers_ != 0) wake();
    }

private:
    void sleep(uint32_t seen);
    void wake();

    std::atomic<uint32_t> sleepers_{0};
    std::atomic<uint32_t> changes_{0};
#ifdef _WIN32
    void* lock_ = nullptr;
    void* condition_ = nullptr;
#endif
};

} // namespace weft
