// A DLL that is linked as Weft's are, and says when a thread's variable is destroyed.

#include <cstdio>

namespace {

struct Variable {
    ~Variable() {
        std::fputs("destroyed;", stdout);
        std::fflush(stdout);
    }
};

} // namespace

extern "C" __declspec(dllexport) void makeThreadVariable() { thread_local const Variable kVariable; }
