#pragma once

#include "platform/windows/refusal.h"

#include <memory>

namespace weft {

/// A kernel handle, closed with its last copy.
using Handle = std::shared_ptr<void>;

/// Takes over what a Windows function returned, and refuses the call if that is null.
inline Handle adoptHandle(HANDLE handle, HRESULT ifNull = E_OUTOFMEMORY) {
    require(handle != nullptr, "Windows gave no handle", ifNull);
    return {handle, [](HANDLE owned) { CloseHandle(owned); }};
}

/// Null if `handle` is not valid.
inline HANDLE duplicateHandle(HANDLE handle) noexcept {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return copy;
}

/// Keeps an event of the program's, which may close its own handle before the event is set.
inline Handle keepEvent(HANDLE event) { return adoptHandle(duplicateHandle(event), E_INVALIDARG); }

} // namespace weft
