#pragma once

#include "platform/windows/com.h"

#include <dxgi1_6.h>

namespace weft::dxgi {

/// A DXGI object keeps its parent alive.
template <class Interface, class... Ancestors>
class Object : public WithPrivateData<ComObject<RefCounted, Interface, IDXGIObject, Ancestors...>> {
public:
    explicit Object(IUnknown* parent) : Object::WithPrivateData(parent) {}

    HRESULT STDMETHODCALLTYPE GetParent(REFIID iid, void** parent) final {
        if (this->owner()) return this->owner()->QueryInterface(iid, parent);
        setIfWanted(parent, nullptr);
        return E_NOINTERFACE;
    }
};

template <class T, class... Args>
ComPtr<T> makeObject(Args&&... args) {
    return ComPtr<T>(new T(std::forward<Args>(args)...));
}

/// Registers for a notice of something that never happens to a CPU, such as its removal.
inline HRESULT registerForNothing(const void* receiver, DWORD* cookie, const char* call = __builtin_FUNCTION()) {
    static std::atomic<DWORD> lastCookie{0};
    if (!receiver || !cookie) return report("a receiver and a cookie are needed", DXGI_ERROR_INVALID_CALL, call);
    *cookie = ++lastCookie;
    return S_OK;
}

inline HRESULT unsupported(const char* reason, const char* call = __builtin_FUNCTION()) {
    return report(reason, DXGI_ERROR_UNSUPPORTED, call);
}

template <class Out>
HRESULT unsupported(Out** out, const char* reason, const char* call = __builtin_FUNCTION()) {
    setIfWanted(out, nullptr);
    return unsupported(reason, call);
}

} // namespace weft::dxgi
