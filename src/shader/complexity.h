#pragma once

#include "shader/program.h"

namespace weft::shader {

/// In units of one simple instruction on four components.
constexpr uint64_t kMaxCost = 1U << 19;
/// Of blocks, counted through calls. The compiler recurses this deep, perhaps on a program's own small stack.
constexpr uint32_t kMaxInlinedNesting = 2 * kMaxNesting;

/// About how much time and memory a program takes to compile, with its calls inlined and its hull phases unrolled. Its
/// blocks must nest. Throws InvalidShader past the limits, or if a label is missing or repeated, or calls recurse.
uint64_t checkComplexity(const Program& program);

} // namespace weft::shader
