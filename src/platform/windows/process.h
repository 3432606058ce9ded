#pragma once

namespace weft {

/// Keeps this DLL loaded for good, as threads and hooks that run its code need.
void pinModule() noexcept;

/// True once ExitProcess has killed the other threads. Waiting for them would then never end.
bool processIsExiting() noexcept;

/// A RefCounted whose destructor waits for other threads, and which is therefore leaked while the process exits.
template <class Base>
class LeakedAtExit : public Base {
protected:
    void destroy() const noexcept override {
        if (!processIsExiting()) Base::destroy();
    }
};

} // namespace weft
