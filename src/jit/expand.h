#pragma once

#include "jit/values.h"

#include <optional>

namespace weft::jit {

/// For the algorithms that fail if a product is rounded before it is added. `op` is one of MulAdd to NegatedMulAdd.
/// SSE4.1 goes through doubles for it, which is several times slower than `mulAdd`.
Float roundedOnce(Op op, Float a, Float b, Float c);

/// For an operation that SSE4.1 lacks, its value in terms of others. A plain multiply-add is rounded twice.
std::optional<Value> expandForSse(Op op, std::initializer_list<Value> arguments, int32_t immediate);

} // namespace weft::jit
