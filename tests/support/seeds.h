#pragma once

#include <gsl/span>

#include <cstddef>

namespace weft::test {

/// If FUZZ_SEEDS names a folder, writes a shader to a file in its subfolder `kind`. So the tests seed the fuzzers.
void keepAsSeed(const char* kind, gsl::span<const std::byte> shader);

} // namespace weft::test
