#include "platform/host.h"

#ifdef _WIN32

#include <windows.h>

#include <gsl/util>

#include <cwchar>

namespace weft {

std::string narrowed(std::wstring_view text) {
    std::string utf8(text.size() * 3, '\0');
    utf8.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), utf8.data(),
                                    static_cast<int>(utf8.size()), nullptr, nullptr));
    return utf8;
}

std::wstring widened(std::string_view utf8) {
    std::wstring wide(utf8.size(), L'\0');
    const auto size = static_cast<int>(utf8.size());
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size));
    return wide;
}

std::string utf8FromUnknown(std::string_view text) {
    const auto size = static_cast<int>(text.size());
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, nullptr, 0)) return std::string(text);
    std::wstring wide(text.size(), L'\0');
    wide.resize(MultiByteToWideChar(CP_ACP, 0, text.data(), size, wide.data(), size));
    return narrowed(wide);
}

std::filesystem::path programFolder() {
    std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
    name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
    return std::filesystem::path(name).parent_path();
}

// The C run time's copy of the environment would miss what the program has set through another run time.
std::vector<std::string> weftVariables() {
    wchar_t* block = GetEnvironmentStringsW();
    if (!block) return {};
    const auto release = gsl::finally([&] { FreeEnvironmentStringsW(block); });
    std::vector<std::string> variables;
    for (const wchar_t* entry = block; *entry; entry += std::wcslen(entry) + 1) {
        if (_wcsnicmp(entry, L"WEFT_", 5) == 0) variables.push_back(narrowed(entry));
    }
    return variables;
}

} // namespace weft

#else

#include <unistd.h>

namespace weft {

std::string utf8FromUnknown(std::string_view text) { return std::string(text); }

std::filesystem::path programFolder() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::vector<std::string> weftVariables() {
    std::vector<std::string> variables;
    for (char** entry = environ; *entry; ++entry) {
        if (std::string_view(*entry).starts_with("WEFT_")) variables.emplace_back(*entry);
    }
    return variables;
}

} // namespace weft

#endif
