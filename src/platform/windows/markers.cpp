#include "platform/windows/markers.h"

#include "platform/host.h"
#include "platform/trace.h"

namespace weft::markers {
namespace {

void add(void (*event)(std::string_view), const wchar_t* name) noexcept {
    if (!trace::enabled()) return;
    try {
        event(narrowed(name ? name : L""));
    } catch (const std::bad_alloc&) {
        event({}); // So that beginnings and ends still pair up.
    }
}

} // namespace

void begin(const wchar_t* name) noexcept { add(trace::beginEvent, name); }
void end() noexcept { trace::endEvent(); }
void set(const wchar_t* name) noexcept { add(trace::mark, name); }

} // namespace weft::markers
