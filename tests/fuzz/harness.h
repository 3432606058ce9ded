#pragma once

#include "shader/program.h"

#include <gsl/span>

/// What the two fuzzers share. Each supplies `instructionStarts` and LLVMFuzzerTestOneInput.
namespace weft::fuzz {

using Words = std::vector<uint32_t>;

Words wordsOf(const uint8_t* data, size_t size);
/// Follows from all of an input, for the choices that its shader leaves open.
uint32_t seedOf(const Words& words);

/// Where the instructions of an input seem to begin, and the last ends. Mutations move whole ones.
std::vector<size_t> instructionStarts(const Words& words);

/// Generates a program's code on every lowering and, if it has no loop, runs it in a HostileScene.
void exercise(shader::Program program, uint32_t seed);

} // namespace weft::fuzz
