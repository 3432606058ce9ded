#include "jit/watchdog.h"

#include <algorithm>
#include <chrono>

namespace weft::jit {
namespace {

using std::chrono::nanoseconds;

/// In operations, so about a millisecond.
constexpr int32_t kWorkBetweenPolls = 4 * Watchdog::kMostWork;
/// A longer gap between polls means that the thread was not running: in a debugger, or on a machine that slept.
constexpr nanoseconds kLongestGap = std::chrono::milliseconds(250);

} // namespace

bool Watchdog::poll(FrameHeader* frame) noexcept {
    LoopWatch& watch = frame->watch;
    if (watch.watchdog) watch.watchdog->measure(watch);
    const bool leaves = watch.watchdog && watch.watchdog->fired();
    watch.workLeft = leaves ? 0 : kWorkBetweenPolls;
    return leaves;
}

void Watchdog::measure(LoopWatch& watch) {
    // A kernel polls when it first comes to a loop, so only a second poll is worth reading the clock for.
    if (milliseconds_ == 0 || watch.polls++ == 0) return;
    const int64_t now = nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    watch.spent = watch.polls == 2 ? 0 : watch.spent + std::min<int64_t>(now - watch.lastPoll, kLongestGap.count());
    watch.lastPoll = now;
    if (nanoseconds(watch.spent) > std::chrono::milliseconds(milliseconds_))
        fired_.store(true, std::memory_order_relaxed);
}

} // namespace weft::jit
