#pragma once

#include "support/lowerings.h"

#include <string_view>

namespace weft::test {

/// Runs the body of a pixel shader, which has r0 to r7 and whose quads are four neighbouring rows. Each row is its v0
/// and becomes its o0; a discarded pixel gives kDiscarded. cb0[i] holds `100 * i + component` for `i` below 8.
std::vector<Row> runShader(jit::Isa isa, std::string_view body, const std::vector<Row>& rows);
/// The same for one row, which the translator is given as constants.
Row foldShader(std::string_view body, const Row& row);

constexpr Row kDiscarded{0xd15c, 0xd15c, 0xd15c, 0xd15c};

} // namespace weft::test
