#pragma once

#include "shader/dxbc_reader.h"

namespace weft::shader {

/// Reads an operand whose file and number of indices suit `program.stage`, and adds its relative indices to
/// `program.relatives`. `mask` holds the components that it names, even in a swizzle. Indices are not checked.
Operand readOperand(WordReader& reader, Program& program);

} // namespace weft::shader
