#pragma once

#include <string_view>

namespace weft::jit {

/// Whether WEFT_DUMP named a folder when this was first asked.
bool dumpsCode();
/// Writes the code to ADDRESS.bin in that folder, and adds its line to kernels.map, which is in the form of a perf map.
void dumpCode(std::string_view name, std::string_view code);

} // namespace weft::jit
