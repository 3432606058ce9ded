#pragma once

#include <string_view>

namespace weft {

/// Writes a line to standard error and to the log file, if there is one, unless the same line was written before.
/// Control characters become question marks, so a program's text cannot forge a line or steer a terminal.
void logOnce(std::string_view message) noexcept;

} // namespace weft
