#include "platform/windows/refusal.h"

#include "platform/log.h"

#include <array>
#include <atomic>
#include <cstdio>

namespace weft {
namespace {

std::atomic<void (*)(const char*) noexcept> reportObserver{nullptr};

} // namespace

void observeReports(void (*observer)(const char* line) noexcept) noexcept { reportObserver = observer; }

void refuse(const char* rule, HRESULT result) { throw Refusal(rule, result); }

HRESULT report(const char* rule, HRESULT result, const char* call) noexcept {
    std::array<char, 400> line{}; // On the stack, since memory may be what ran out.
    if (std::snprintf(line.data(), line.size(), "%s: %s", call, rule) > 0) logOnce(line.data());
    if (const auto observer = reportObserver.load()) observer(line.data());
    return result;
}

HRESULT reportException(const char* call) noexcept {
    try {
        throw;
    } catch (const Refusal& refusal) {
        return report(refusal.what(), refusal.result(), call);
    } catch (const std::bad_alloc&) {
        return report("out of memory", E_OUTOFMEMORY, call);
    } catch (const std::exception& error) {
        return report(error.what(), E_FAIL, call);
    }
}

} // namespace weft
