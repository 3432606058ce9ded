#include "platform/settings_file.h"

#include "platform/host.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <sstream>

#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_WINDOWS_COMPAT 0
#define TOML_MAX_NESTED_VALUES 4
#include <toml++/toml.h>

namespace weft {
namespace {

std::string decoded(std::string_view bytes) {
    const bool bigEndian = bytes.starts_with("\xfe\xff");
    if (!bigEndian && !bytes.starts_with("\xff\xfe")) return utf8FromUnknown(bytes);
    std::u16string units(bytes.size() / 2, u'\0');
    std::memcpy(units.data(), bytes.data(), units.size() * 2);
    if (bigEndian) {
        for (char16_t& unit : units) unit = std::byteswap(unit);
    }
    return toUtf8(units);
}

/// toml++ recurses for each part of a dotted key, with no limit, and the stack is the program's.
void refuseDeepKeys(const std::string& text) {
    constexpr int kMostDots = 200;
    std::istringstream lines(text);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (std::ranges::count(line, '.') > kMostDots)
            throw std::runtime_error("line " + std::to_string(number) + ": it has too many dots");
    }
}

std::string spelling(const toml::node& node) {
    std::ostringstream text;
    text << std::boolalpha << std::showpoint;
    node.visit([&](const auto& value) {
        if constexpr (toml::is_array<decltype(value)>) {
            for (size_t i = 0; i < value.size(); ++i) text << (i ? "," : "") << spelling(value[i]);
        } else if constexpr (toml::is_table<decltype(value)>) {
            throw std::runtime_error("line " + std::to_string(node.source().begin.line) +
                                     ": settings have no sections");
        } else {
            text << value.get();
        }
    });
    return text.str();
}

} // namespace

std::vector<NamedValue> parseSettingsFile(std::string_view bytes) {
    try {
        const std::string text = decoded(bytes);
        refuseDeepKeys(text);
        std::vector<NamedValue> entries;
        for (const auto& [key, node] : toml::parse(text)) {
            entries.push_back({std::string(key.str()), spelling(node)});
        }
        return entries;
    } catch (const toml::parse_error& error) {
        throw std::runtime_error("line " + std::to_string(error.source().begin.line) + ": " + error.what());
    }
}

} // namespace weft
