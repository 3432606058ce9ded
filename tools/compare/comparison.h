#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace compare {

constexpr int kSame = 0;
constexpr int kDifferent = 1;
constexpr int kTrouble = 2;

/// All of weft-compare. The arguments are UTF-8, and the result is the exit status.
int run(std::vector<std::string> arguments, std::ostream& output, std::ostream& errors);

} // namespace compare
