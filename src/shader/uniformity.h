#pragma once

#include "shader/machine.h"

namespace weft::shader {

/// For each cell: whether its lanes are equal at the start of every iteration of the loop with this body.
/// A loop counter that is found so lets the loop index constants without a gather.
std::vector<bool> findUniformCells(Machine& machine, gsl::span<const Instruction> body);

} // namespace weft::shader
