#pragma once

#include "platform/ref.h"
#include "platform/windows/debug_layer.h"
#include "platform/windows/process.h"

namespace weft {

template <class... Interfaces>
bool isOneOf(REFIID iid) {
    return (... || (iid == __uuidof(Interfaces)));
}

/// Adds the reference that a pointer handed to the program carries.
template <class T>
T* share(T* object) noexcept {
    if (object) object->AddRef();
    return object;
}

/// Null if the object is null or lacks the interface.
template <class Interface>
ComPtr<Interface> query(IUnknown* object) noexcept {
    ComPtr<Interface> result;
    if (object) object->QueryInterface(__uuidof(Interface), reinterpret_cast<void**>(result.GetAddressOf()));
    return result;
}

/// What a COM object belongs to.
struct Owner {
    Owner(IUnknown* counted = nullptr, const RefCounted* kept = nullptr, DebugLayer* layer = nullptr)
        : object(counted), core(kept), debug(layer) {}

    IUnknown* object;
    const RefCounted* core; ///< Of a device, which must outlive its objects even if the program releases it too often.
    DebugLayer* debug;
};

/// A COM object that implements `Interface`, which extends `Ancestors`, and is also a `Core`, a kind of RefCounted.
///
/// The program's references together hold one private reference, and one on the owner. So an object that is only
/// bound or in flight lives on with a public count of zero and does not keep its device alive, as on Windows.
template <class Core, class Interface, class... Ancestors>
class ComObject : public Interface, public Core {
public:
    template <class... Args>
    explicit ComObject(const Owner& owner, Args&&... args) : Core(std::forward<Args>(args)...), owner_(owner) {}

    HRESULT STDMETHODCALLTYPE QueryInterface(REFIID iid, void** object) final {
        if (!object) return E_POINTER;
        *object = share(findInterface(iid));
        return *object ? S_OK : E_NOINTERFACE;
    }

    ULONG STDMETHODCALLTYPE AddRef() final {
        const ULONG count = ++publicCount_;
        if (count == 1) {
            this->retain();
            share(owner_.object);
            if (owner_.core) owner_.core->retain();
            if (owner_.debug) owner_.debug->noteHeld(*static_cast<Interface*>(this), privateData_, publicCount_);
        }
        return count;
    }

    ULONG STDMETHODCALLTYPE Release() final {
        if (publicCount_ == 0) return 0; // Programs release Direct3D 9's implicit objects too often.
        const ULONG count = --publicCount_;
        if (count != 0) return count;
        const Owner owner = owner_;
        if (owner.debug) owner.debug->noteReleased(privateData_);
        if (!processIsExiting()) this->release(); // Destructors wait for other threads.
        if (owner.object) owner.object->Release();
        if (owner.core && !processIsExiting()) owner.core->release();
        return 0;
    }

    [[nodiscard]] bool heldByProgram() const { return publicCount_ != 0; }
    PrivateData& privateData() { return privateData_; }
    [[nodiscard]] const PrivateData& privateData() const { return privateData_; }

protected:
    virtual IUnknown* findInterface(REFIID iid) {
        return isOneOf<IUnknown, Interface, Ancestors...>(iid) ? this : nullptr;
    }
    [[nodiscard]] IUnknown* owner() const { return owner_.object; }

private:
    PrivateData privateData_;
    std::atomic<ULONG> publicCount_{0};
    Owner owner_;
};

/// A further interface of a ComObject, held as its member. It shares that object's identity, count and private data.
template <class Interface>
class Facet : public Interface {
public:
    template <class Outer>
    explicit Facet(Outer* outer) : outer_(outer), privateData_(&outer->privateData()) {}

    HRESULT STDMETHODCALLTYPE QueryInterface(REFIID iid, void** object) final {
        return outer_->QueryInterface(iid, object);
    }
    ULONG STDMETHODCALLTYPE AddRef() final { return outer_->AddRef(); }
    ULONG STDMETHODCALLTYPE Release() final { return outer_->Release(); }

    PrivateData& privateData() { return *privateData_; }

private:
    IUnknown* outer_;
    PrivateData* privateData_;
};

/// Adds the three methods that Direct3D 11 and DXGI objects have in common to a ComObject or a Facet.
template <class Base>
class WithPrivateData : public Base {
public:
    using Base::Base;

    HRESULT STDMETHODCALLTYPE GetPrivateData(REFGUID key, UINT* size, void* data) final {
        return this->privateData().get(key, size, data);
    }
    HRESULT STDMETHODCALLTYPE SetPrivateData(REFGUID key, UINT size, const void* data) final {
        return this->privateData().set(key, size, data);
    }
    HRESULT STDMETHODCALLTYPE SetPrivateDataInterface(REFGUID key, const IUnknown* object) final {
        return this->privateData().setInterface(key, object);
    }
};

/// The body of a method that returns an object by IID. `make` returns a smart pointer to it.
template <class Make>
HRESULT createAs(REFIID iid, void** out, HRESULT ifNull, const Make& make, const char* call = __builtin_FUNCTION()) {
    return guard(
        [&] {
            required(out, ifNull) = nullptr;
            return make()->QueryInterface(iid, out);
        },
        call);
}

} // namespace weft
