#pragma once

#include "support/assembler_operand.h"

#include <gsl/span>

namespace weft::test {

struct ShaderParts {
    shader::Stage stage = shader::Stage::Pixel;
    uint32_t major = 0;
    shader::Signature inputs;
    shader::Signature outputs;
    shader::Signature patchConstants;
    Words code; ///< With its version and length.
};

std::vector<std::byte> buildContainer(const ShaderParts& parts);

/// Renews the checksum of a container whose bytes have changed.
void seal(gsl::span<std::byte> container);

} // namespace weft::test
