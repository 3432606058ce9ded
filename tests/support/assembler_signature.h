#pragma once

#include "support/assembler_operand.h"

namespace weft::test {

/// Reads a name such as `position`, and gives its number in DXBC.
uint32_t scanSystemValue(Scanner& scanner);

/// Adds a declared register to `signature`, with the annotation that follows it, if any.
void addToSignature(Scanner& scanner, shader::Signature& signature, const AssembledOperand& operand,
                    uint32_t systemValue, uint32_t stream, bool isRenderTarget);

} // namespace weft::test
