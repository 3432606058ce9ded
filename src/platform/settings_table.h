#pragma once

#include "platform/settings.h"

#include <filesystem>
#include <string_view>

namespace weft {

struct NamedValue {
    std::string name;
    std::string value;
};

/// Settings in the making, with a line for the log about each thing that was ignored.
struct SettingsDraft {
    Settings settings;
    std::vector<std::string> problems;

    /// Takes the bytes of a weft.toml, whose relative paths start from `folder`.
    void applyFile(std::string_view bytes, const std::filesystem::path& folder);
    /// Takes variables whose names begin with WEFT_. An empty one counts as not set.
    void applyVariables(const std::vector<NamedValue>& variables);
};

/// The table of docs/settings.md.
std::string settingsAsMarkdown();

} // namespace weft
