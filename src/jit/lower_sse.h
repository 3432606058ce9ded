#pragma once

#include "jit/registers.h"

namespace weft::jit {

/// Lowers a node that needs a sequence of its own on SSE4.1, and returns whether it was one. For all others, the
/// emitter derives the SSE instruction from the AVX one.
bool lowerForSse(const Function& function, const Node& node, Emitter& emit, Registers& registers);

} // namespace weft::jit
