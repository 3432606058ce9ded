#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// What the standard library cannot tell of the process, and its text as UTF-8 whatever the code page.
namespace weft {

inline std::filesystem::path toPath(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

inline std::string toUtf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

/// The text itself if it is UTF-8; otherwise Windows reads it in the machine's code page.
std::string utf8FromUnknown(std::string_view text);

#ifdef _WIN32
/// Between UTF-16 and UTF-8. What is not valid becomes U+FFFD.
std::string narrowed(std::wstring_view text);
std::wstring widened(std::string_view utf8);
#endif

/// Empty if the system does not say.
std::filesystem::path programFolder();

/// NAME=value for each of the environment's variables whose name begins with WEFT_.
std::vector<std::string> weftVariables();

} // namespace weft
