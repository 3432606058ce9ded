#pragma once

#include "jit/kernel.h"

#include <asmjit/x86.h>

namespace weft::jit {

/// Emits `void kernel(std::byte* frame)` and returns how many bytes its frame needs.
uint32_t lower(const Function& function, Isa isa, asmjit::x86::Assembler& assembler);

} // namespace weft::jit
