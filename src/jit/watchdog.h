#pragma once

#include "jit/ir.h"

#include <atomic>

namespace weft::jit {

/// Ends the loops of shaders that never end. It fires when one run of one watched loop, for one vector of lanes, takes
/// longer than the limit. From then on, every kernel that it watches leaves such loops at once, and otherwise runs as
/// usual on whatever values they left.
class Watchdog {
public:
    /// With a limit of zero it never fires. It is a plain number, since <chrono> would double most files' compile time.
    explicit Watchdog(uint64_t milliseconds) : milliseconds_(milliseconds) {}

    [[nodiscard]] bool fired() const { return fired_.load(std::memory_order_relaxed); }

    /// Generated code calls this when a frame's `workLeft` has run out. Returns whether to leave the loop.
    static bool poll(FrameHeader* frame) noexcept;
    /// The most that one round of a loop may take from `workLeft`.
    static constexpr uint32_t kMostWork = 1U << 20;

private:
    void measure(LoopWatch& watch);

    uint64_t milliseconds_;
    std::atomic<bool> fired_{false};
};

} // namespace weft::jit
