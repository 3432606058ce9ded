#pragma once

#include <gsl/span>

#include <cstddef>

namespace weft::inspect {

/// If the setting `dump` names a folder, writes a valid shader's bytecode there, and its listing if the system's
/// D3DDisassemble gives one. The name is a hash of the bytecode.
void dumpShader(gsl::span<const std::byte> bytecode);

} // namespace weft::inspect
