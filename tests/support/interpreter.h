#pragma once

#include "jit/ir.h"

#include <gsl/span>

namespace weft::test {

/// Runs a function one node and one lane at a time, on real memory. It is the oracle for the optimiser and the
/// lowerings. Each argument is a pointer or a 32-bit number.
void interpret(const jit::Function& function, gsl::span<const uintptr_t> arguments);

} // namespace weft::test
