#pragma once

#include <windows.h>

#include <cstdint>
#include <memory>

namespace weft::d3d11 {

/// What the devices of a process can open through a handle, for as long as one of them has it.
class Shareable {
public:
    Shareable() = default;
    virtual ~Shareable();
    Shareable(const Shareable&) = delete;
    Shareable& operator=(const Shareable&) = delete;

    /// Lets the object be found. Call it once, before asking for a handle.
    static void enrol(const std::shared_ptr<Shareable>& object);

    /// The older kind of handle, which is no kernel object.
    [[nodiscard]] HANDLE globalHandle() const;
    /// A kernel handle, which the program closes. The name is optional.
    [[nodiscard]] HANDLE createHandle(const SECURITY_ATTRIBUTES* attributes, const WCHAR* name) const;

    // Null if there is no such object.
    static std::shared_ptr<Shareable> fromGlobalHandle(HANDLE handle);
    static std::shared_ptr<Shareable> fromHandle(HANDLE handle);
    static std::shared_ptr<Shareable> fromName(const WCHAR* name);

private:
    uint32_t id_ = 0;
};

} // namespace weft::d3d11
