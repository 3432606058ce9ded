#include "kit/com.h"

#include <format>

namespace kit {

void throwFailure(HRESULT result, const char* call) {
    throw std::runtime_error(std::format("{} failed with {:#x}", call, static_cast<unsigned long>(result)));
}

} // namespace kit
