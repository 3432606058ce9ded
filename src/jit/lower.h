#pragma once

#include "jit/kernel.h"

#include <asmjit/x86.h>

namespace weft::jit {

struct Layout {
    uint32_t frameBytes = 0;
    uint32_t codeBytes = 0; ///< Without the constants that follow.
};

/// Emits `void kernel(std::byte* frame)`.
Layout lower(const Function& function, Isa isa, asmjit::x86::Assembler& assembler);

} // namespace weft::jit
