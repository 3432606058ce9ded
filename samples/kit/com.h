#pragma once

#include <windows.h>

#include <wrl/client.h>

#include <stdexcept>

namespace kit {

template <class Interface>
using Com = Microsoft::WRL::ComPtr<Interface>;

[[noreturn]] void throwFailure(HRESULT result, const char* call);

inline void check(HRESULT result, const char* call) {
    if (FAILED(result)) throwFailure(result, call);
}

} // namespace kit
