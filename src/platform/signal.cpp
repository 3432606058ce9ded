#include "platform/signal.h"

#ifdef _WIN32

#include <windows.h>

namespace weft {

void Signal::sleep(uint32_t seen) {
    auto* lock = reinterpret_cast<SRWLOCK*>(&lock_);
    AcquireSRWLockExclusive(lock);
    if (changes_ == seen)
        SleepConditionVariableSRW(reinterpret_cast<CONDITION_VARIABLE*>(&condition_), lock, INFINITE, 0);
    ReleaseSRWLockExclusive(lock);
}

void Signal::wake() {
    auto* lock = reinterpret_cast<SRWLOCK*>(&lock_);
    AcquireSRWLockExclusive(lock);
    ++changes_;
    ReleaseSRWLockExclusive(lock);
    WakeAllConditionVariable(reinterpret_cast<CONDITION_VARIABLE*>(&condition_));
}

} // namespace weft

#else

namespace weft {

void Signal::sleep(uint32_t seen) { changes_.wait(seen); }

void Signal::wake() {
    ++changes_;
    changes_.notify_all();
}

} // namespace weft

#endif
