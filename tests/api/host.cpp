#include "api/host.h"

#include <catch2/catch.hpp>

#include <array>
#include <fstream>
#include <xmmintrin.h>

namespace weft::test {

Environment::Environment(const Variables& variables) {
    for (const auto& [name, value] : variables) {
        std::array<char, MAX_PATH> old{};
        GetEnvironmentVariableA(name.c_str(), old.data(), MAX_PATH);
        old_[name] = old.data();
        SetEnvironmentVariableA(name.c_str(), value.c_str());
    }
}

Environment::~Environment() {
    for (const auto& [name, value] : old_)
        SetEnvironmentVariableA(name.c_str(), value.empty() ? nullptr : value.c_str());
}

std::filesystem::path programPath() {
    std::array<wchar_t, MAX_PATH> name{};
    GetModuleFileNameW(nullptr, name.data(), MAX_PATH);
    return name.data();
}

std::filesystem::path temporaryPath(const std::string& name) {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("weft-" + std::to_string(GetCurrentProcessId()) + '-' + name);
    remove_all(path); // Wine gives each run the same process numbers, and an earlier one may have been cut short.
    return path;
}

std::string readFile(const std::filesystem::path& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

ChildResult runChild(const std::string& testCase, const Variables& variables) {
    constexpr DWORD kPatience = 120'000;
    const Environment environment(variables);
    const std::filesystem::path output = temporaryPath("child.txt");
    SECURITY_ATTRIBUTES inherited{sizeof(inherited), nullptr, TRUE};
    HANDLE file = CreateFileW(output.c_str(), GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, nullptr);
    STARTUPINFOA startup{.cb = sizeof(startup), .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = file, .hStdError = file};
    std::string command = '"' + programPath().string() + "\" --warn NoTests \"" + testCase + '"';
    PROCESS_INFORMATION child{};
    REQUIRE(CreateProcessA(nullptr, command.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child));
    if (WaitForSingleObject(child.hProcess, kPatience) != WAIT_OBJECT_0) TerminateProcess(child.hProcess, WAIT_TIMEOUT);
    WaitForSingleObject(child.hProcess, INFINITE);
    ChildResult result{};
    GetExitCodeProcess(child.hProcess, &result.status);
    for (HANDLE handle : {child.hProcess, child.hThread, file}) CloseHandle(handle);
    result.output = readFile(output);
    DeleteFileW(output.c_str());
    UNSCOPED_INFO(result.output);
    return result;
}

uint16_t x87Mode() {
    uint16_t mode = 0;
    asm volatile("fstcw %0" : "=m"(mode));
    return mode;
}

void setX87Mode(uint16_t mode) { asm volatile("fnclex; fldcw %0" : : "m"(mode)); }

HostileFloats::HostileFloats(uint32_t rounding)
    : sse_(rounding << 13), x87_(static_cast<uint16_t>(0x40 | rounding << 10)), oldSse_(_mm_getcsr()),
      oldX87_(x87Mode()) {
    _mm_setcsr(sse_);
    setX87Mode(x87_);
}

HostileFloats::~HostileFloats() {
    _mm_setcsr(oldSse_);
    setX87Mode(oldX87_);
}

bool HostileFloats::isIntact() const { return _mm_getcsr() == sse_ && x87Mode() == x87_; }

void checkInEachRounding(const std::function<bool()>& holds) {
    for (uint32_t rounding = 0; rounding < 4; ++rounding) {
        bool held = false;
        bool intact = false;
        {
            const HostileFloats floats(rounding);
            held = holds();
            intact = floats.isIntact();
        }
        CAPTURE(rounding);
        CHECK(held);
        CHECK(intact);
    }
}

} // namespace weft::test
