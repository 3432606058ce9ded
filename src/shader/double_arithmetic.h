#pragma once

#include "shader/machine.h"

namespace weft::shader {

/// Whether the opcode reads or writes doubles.
bool usesDoubles(Opcode opcode);
void executeWithDoubles(const Instruction& instruction, Machine& machine);

} // namespace weft::shader
