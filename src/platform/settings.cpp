#include "platform/settings.h"

#include "platform/log.h"

#include <charconv>
#include <cstdlib>

namespace weft {
namespace {

std::string readText(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

uint32_t readNumber(const char* name, uint32_t most) {
    const std::string text = readText(name);
    if (text.empty()) return 0;
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && number >= 1 && number <= most) return number;
    logOnce(std::string(name) + " is ignored: it must be a whole number from 1 to " + std::to_string(most));
    return 0;
}

} // namespace

Settings readSettings() {
    return {.isa = readText("WEFT_ISA"),
            .threads = readNumber("WEFT_THREADS", 256),
            .memoryLimit = uint64_t{readNumber("WEFT_MEMORY_MB", 1U << 24)} << 20,
            .dumpFolder = readText("WEFT_DUMP")};
}

} // namespace weft
