#pragma once

#include "shader/program.h"
#include "support/assembler_scanner.h"

#include <vector>

namespace weft::test {

using Words = std::vector<uint32_t>;

/// How an operand's letters are read, and what it has without any.
enum class Role : uint8_t { Source, Destination, Declared, Object };

struct AssembledOperand {
    shader::File file = shader::File::Null;
    uint32_t lastIndex = 0;
    uint8_t mask = 0;
};

/// Appends the operand's tokens to `words`.
AssembledOperand assembleOperand(Scanner& scanner, Role role, Words& words);

/// Reads letters such as "xyw".
uint8_t scanMask(Scanner& scanner);

} // namespace weft::test
