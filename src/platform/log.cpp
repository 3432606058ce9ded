#include "platform/log.h"

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace weft {

void logOnce(std::string_view message) noexcept {
    try {
        // Never destroyed: workers may still log while the process exits.
        static auto& mutex = *new std::mutex;
        static auto& seen = *new std::set<std::string, std::less<>>;
        const std::lock_guard lock(mutex);
        if (seen.contains(message)) return;
        seen.emplace(message);
    } catch (const std::bad_alloc&) {
        // The line may then appear again.
    }
    std::fprintf(stderr, "weft: %.*s\n", static_cast<int>(message.size()), message.data());
}

} // namespace weft
