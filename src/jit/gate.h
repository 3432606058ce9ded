#pragma once

#include <atomic>
#include <cstdint>

namespace weft::jit {

/// Lets generated code ask for work that is done on demand. See Builder::await.
struct Gate {
    std::atomic<int32_t> ready; ///< Lanes from here up need not wait.
    /// It runs on the kernel's thread, in its FloatMode, and must not use its Frame.
    void (*open)(Gate* gate, int32_t leastLane) noexcept;
};

} // namespace weft::jit
