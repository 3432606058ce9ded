#pragma once

#include "jit/builder.h"

#include <random>

namespace weft::test {

constexpr uint32_t kRandomMemoryWords = 2048;

/// Builds `void(const uint32_t* input, uint32_t* output, uint32_t number)` from every operation of the builder, with
/// branches, loops, variables and many live values. Both arrays have kRandomMemoryWords words. What it computes
/// depends only on the seed and the builder's lanes.
void buildRandomFunction(jit::Builder& builder, uint32_t seed);

/// Often a number at the edge of some range, as an integer or as a float.
uint32_t randomWord(std::mt19937& random);

} // namespace weft::test
