#pragma once

#include "jit/kernel.h"

#include <asmjit/x86.h>

namespace weft::jit {

/// The values of MXCSR for floats and for doubles.
constexpr uint32_t kFlushingMode = 0x9fc0;
constexpr uint32_t kExactMode = 0x1f80;

struct Layout {
    uint32_t frameBytes = 0;
    uint32_t prologueBytes = 0;
    uint32_t codeBytes = 0; ///< Without the constants that follow.
};

/// Emits `void kernel(std::byte* frame)`.
Layout lower(const Function& function, Isa isa, asmjit::x86::Assembler& assembler);

} // namespace weft::jit
