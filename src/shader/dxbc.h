#pragma once

#include "shader/program.h"

#include <gsl/span>

#include <cstddef>
#include <stdexcept>

namespace weft::shader {

struct InvalidShader : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Both throw InvalidShader, which names the fault.
Program parseDxbc(gsl::span<const std::byte> container);
Signature parseInputSignature(gsl::span<const std::byte> container);

} // namespace weft::shader
