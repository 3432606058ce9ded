// The destructors of a thread's variables also run when the process exits, by when the other threads have been killed.
// oneTBB's would then wait for ever if one of those held its lock. The linker sends each registration here instead.

#include "platform/windows/process.h"

#include <cxxabi.h>
#include <memory>

namespace {

using Destructor = void(_GLIBCXX_CDTOR_CALLABI*)(void*);

struct Variable {
    Destructor destructor;
    void* object;
};

void _GLIBCXX_CDTOR_CALLABI destroyUnlessExiting(void* registered) {
    if (weft::processIsExiting()) return;
    const std::unique_ptr<Variable> variable(static_cast<Variable*>(registered));
    variable->destructor(variable->object);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker chooses these names.
extern "C" int __real___cxa_thread_atexit(Destructor destructor, void* object, void* module);

extern "C" int __wrap___cxa_thread_atexit(Destructor destructor, void* object, void* module) {
    auto* variable = new (std::nothrow) Variable{destructor, object};
    return variable ? __real___cxa_thread_atexit(destroyUnlessExiting, variable, module) : -1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
