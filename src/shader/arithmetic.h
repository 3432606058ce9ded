#pragma once

#include "shader/machine.h"

namespace weft::shader {

/// Whether each component of the opcode's results depends on the same component of its sources, and nothing else.
bool isComponentwise(Opcode opcode);
bool isArithmetic(Opcode opcode);
void executeArithmetic(const Instruction& instruction, Machine& machine);

} // namespace weft::shader
