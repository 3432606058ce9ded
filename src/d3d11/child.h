#pragma once

#include "d3d11/device.h"

namespace weft::d3d11 {

template <class Core, class Interface, class... Ancestors>
class Child : public Extensible<Core, Interface, Ancestors..., ID3D11DeviceChild> {
public:
    template <class... Args>
    explicit Child(Device& device, Args&&... args) : Child::Extensible(device.asOwner(), std::forward<Args>(args)...) {}

    void STDMETHODCALLTYPE GetDevice(ID3D11Device** device) final {
        if (device) *device = share(&this->device());
    }
    /// Valid while the program holds this object or the device.
    [[nodiscard]] Device& device() const { return static_cast<Device&>(*this->owner()); }
};

/// The object behind an interface pointer of the program's, or null. `T::Face` is what all its interfaces extend.
template <class T>
T* unwrap(typename T::Face* face) {
    return static_cast<T*>(face);
}

/// What names an object in a message. Null for null.
template <class T>
auto named(T* object) -> decltype(&std::as_const(*object).privateData()) {
    return object ? &object->privateData() : nullptr;
}

/// Each device has a queue of its own, and only that may touch its resources, views and queries. Null passes.
template <class T>
T* ownedBy(const Device& device, T* object) {
    if (object && &object->device() != &device) refuse("the object belongs to another device", {named(object)});
    return object;
}

/// Gives the program a reference, if it asked for one. The object's table of methods must be that of `Interface`.
template <class Interface>
void handOut(Interface** out, IUnknown* object) {
    if (out) *out = reinterpret_cast<Interface*>(share(object));
}

/// Whether `count` items from `first` on lie below `limit`.
constexpr bool fits(uint64_t first, uint64_t count, uint64_t limit) { return first + count <= limit; }

template <class Enum>
constexpr bool isBetween(Enum value, Enum lowest, Enum highest) {
    return value >= lowest && value <= highest;
}

} // namespace weft::d3d11
