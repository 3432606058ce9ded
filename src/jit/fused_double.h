#pragma once

#include <cstdint>

namespace weft::jit {

/// a * b + c on the bits of doubles, rounded once to the nearest, for CPUs without FMA. Denormals must not be flushed.
/// MinGW's `fma` is not exact.
uint64_t fusedDouble(uint64_t a, uint64_t b, uint64_t c);

} // namespace weft::jit
