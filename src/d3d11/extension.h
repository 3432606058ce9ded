#pragma once

#include "platform/windows/com.h"

#include <memory>

namespace weft::d3d11 {

/// A further interface of an object, whose class the object need not know.
class Extension {
public:
    virtual ~Extension() = default;
    virtual IUnknown* find(REFIID iid) = 0;
};

template <class Interface, class... Ancestors>
class ExtensionFor : public Facet<Interface>, public Extension {
public:
    using Facet<Interface>::Facet;
    IUnknown* find(REFIID iid) final { return isOneOf<Interface, Ancestors...>(iid) ? this : nullptr; }
};

class Extensions {
public:
    template <class T, class... Args>
    T& add(Args&&... args) {
        auto extension = std::make_unique<T>(std::forward<Args>(args)...);
        T& added = *extension;
        extensions_.push_back(std::move(extension));
        return added;
    }

    /// Of two that have the interface, the one added first.
    [[nodiscard]] IUnknown* find(REFIID iid) const {
        for (const auto& extension : extensions_)
            if (IUnknown* found = extension->find(iid)) return found;
        return nullptr;
    }

private:
    std::vector<std::unique_ptr<Extension>> extensions_;
};

/// A ComObject with private data, which also answers for its extensions.
template <class Core, class... Interfaces>
class Extensible : public WithPrivateData<ComObject<Core, Interfaces...>> {
public:
    using WithPrivateData<ComObject<Core, Interfaces...>>::WithPrivateData;
    Extensions& extensions() { return extensions_; }

protected:
    IUnknown* findInterface(REFIID iid) override {
        IUnknown* own = ComObject<Core, Interfaces...>::findInterface(iid);
        return own ? own : extensions_.find(iid);
    }

private:
    Extensions extensions_;
};

} // namespace weft::d3d11
