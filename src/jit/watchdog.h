#pragma once

#include "jit/ir.h"

#include <atomic>
#include <chrono>

namespace weft::jit {

/// Ends the loops of shaders that never end. It fires when one run of one watched loop, for one vector of lanes, takes
/// longer than the limit. From then on, every kernel that it watches leaves such loops at once, and otherwise runs as
/// usual on whatever values they left.
class Watchdog {
public:
    /// With a limit of zero it never fires.
    explicit Watchdog(std::chrono::milliseconds limit) : limit_(limit) {}

    [[nodiscard]] bool fired() const { return fired_.load(std::memory_order_relaxed); }

    /// Generated code calls this when a frame's `workLeft` has run out. Returns whether to leave the loop.
    static bool poll(FrameHeader* frame) noexcept;
    /// The most that one round of a loop may take from `workLeft`.
    static constexpr uint32_t kMostWork = 1U << 20;

private:
    void measure(LoopWatch& watch);

    std::chrono::milliseconds limit_;
    std::atomic<bool> fired_{false};
};

} // namespace weft::jit
