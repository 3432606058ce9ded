#pragma once

#include <string_view>

namespace weft {

/// Writes a line to standard error, unless the same line was written before.
void logOnce(std::string_view message) noexcept;

} // namespace weft
