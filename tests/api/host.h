#pragma once

#include <windows.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

// The process that the DLLs live in, as programs treat it.
namespace weft::test {

using Variables = std::map<std::string, std::string>;

/// Sets variables while it lives. A device reads its settings when it is made.
class Environment {
public:
    explicit Environment(const Variables& variables);
    ~Environment();
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;

private:
    Variables old_;
};

struct ChildResult {
    DWORD status;
    std::string output; ///< Standard output and standard error.
};

/// Runs a hidden test case in a process of its own, for what is read once or ends the process.
ChildResult runChild(const std::string& testCase, const Variables& variables = {});

std::filesystem::path programPath();
/// A name in the temporary folder that no other run has, with nothing there.
std::filesystem::path temporaryPath(const std::string& name);
std::string readFile(const std::filesystem::path& path);

/// Unmasks every floating-point exception of SSE and the x87, and sets their rounding, while it lives.
class HostileFloats {
public:
    /// 0 to 3: to nearest, down, up, towards zero.
    explicit HostileFloats(uint32_t rounding);
    ~HostileFloats();
    HostileFloats(const HostileFloats&) = delete;
    HostileFloats& operator=(const HostileFloats&) = delete;

    /// Whether the mode is still this one. It also raises any exception that the x87 has pending.
    [[nodiscard]] bool isIntact() const;

private:
    uint32_t sse_;
    uint16_t x87_;
    uint32_t oldSse_ = 0;
    uint16_t oldX87_ = 0;
};

/// Checks under each kind of HostileFloats that `holds` does, and that it leaves the mode as it was.
void checkInEachRounding(const std::function<bool()>& holds);

uint16_t x87Mode();
void setX87Mode(uint16_t mode);

} // namespace weft::test
