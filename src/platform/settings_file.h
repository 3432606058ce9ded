#pragma once

#include "platform/settings_table.h"

namespace weft {

/// The keys of a TOML file in any encoding that Notepad saves, each with its value as a variable would spell it.
/// Throws std::runtime_error if the file is not TOML.
std::vector<NamedValue> parseSettingsFile(std::string_view bytes);

} // namespace weft
