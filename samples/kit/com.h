#pragma once

#include <windows.h>

#include <wrl/client.h>

#include <sstream>
#include <stdexcept>

namespace kit {

template <class Interface>
using Com = Microsoft::WRL::ComPtr<Interface>;

[[noreturn]] inline void throwFailure(HRESULT result, const char* call) {
    std::ostringstream message;
    message << call << " failed with 0x" << std::hex << static_cast<unsigned long>(result);
    throw std::runtime_error(message.str());
}

inline void check(HRESULT result, const char* call) {
    if (FAILED(result)) throwFailure(result, call);
}

} // namespace kit
