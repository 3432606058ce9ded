#pragma once

#include "jit/builder.h"
#include "jit/kernel.h"

#include <functional>

namespace weft::test {

/// The instruction sets that this CPU can run, or the one in WEFT_ISA. The first call says on standard error which ones
/// are skipped.
const std::vector<jit::Isa>& lowerings();

using Row = std::array<uint32_t, 4>;
/// Compiles `function` and applies it to each row, a row a lane.
std::vector<Row> mapRows(jit::Isa isa, std::vector<Row> rows,
                         const std::function<jit::Int4(const jit::Int4&)>& function);

inline uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }
inline float floatOf(uint32_t bits) { return std::bit_cast<float>(bits); }

} // namespace weft::test
