#include "platform/log.h"

#include "platform/host.h"
#include "platform/settings.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <set>
#include <string>

namespace weft {
namespace {

constexpr size_t kLongestLine = 1000;
/// Lines hold the names of objects, of which a program may make any number.
constexpr size_t kMostRemembered = 4096;

bool isNew(std::string_view line) {
    // Never destroyed: workers may still log while the process exits.
    static auto& mutex = *new std::mutex;
    static auto& seen = *new std::set<std::string, std::less<>>;
    const std::lock_guard lock(mutex);
    if (seen.contains(line)) return false;
    if (seen.size() == kMostRemembered) seen.clear();
    seen.emplace(line);
    return true;
}

/// The file is opened for each line, since each DLL of a process has a log of its own.
void appendToFile(const char* line) {
    const std::string& name = processSettings().logFile;
    if (name.empty()) return;
    std::ofstream file(toPath(name), std::ios::app);
    if (!(file << "weft: " << line << std::endl)) logOnce("the log file cannot be written");
}

} // namespace

void logOnce(std::string_view message) noexcept {
    std::array<char, kLongestLine + 1> line{}; // On the stack, since memory may be what ran out.
    std::ranges::replace_copy_if(
        message.substr(0, kLongestLine), line.begin(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    try {
        if (!isNew(line.data())) return;
        appendToFile(line.data());
    } catch (const std::exception&) {
        // Standard error still gets the line, and may get it again.
    }
    std::fprintf(stderr, "weft: %s\n", line.data());
}

} // namespace weft
