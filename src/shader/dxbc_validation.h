#pragma once

#include "shader/program.h"

namespace weft::shader {

/// These throw InvalidShader. Together they give what Program promises of its instructions.
void validateOperands(const Program& program);
/// Needs valid operands.
void validateControlFlow(const Program& program);

} // namespace weft::shader
