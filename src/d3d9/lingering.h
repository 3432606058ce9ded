#pragma once

#include <cstddef>

namespace weft::d3d9 {

/// Games release Direct3D 9's objects once too often, and get away with it on Windows while the memory is not reused.
/// So the memory of the latest objects to be destroyed is kept, and each interface in it answers as one with no count.
struct Lingering {
    static void* operator new(size_t size);
    static void operator delete(void* memory, size_t size) noexcept;
};

constexpr const char* kWasDestroyed = "the object was destroyed by an earlier Release";
extern const void* const kDestroyedMethods;

/// Whether an interface pointer of the program's points into such memory.
inline bool isDestroyed(const void* object) { return *static_cast<const void* const*>(object) == kDestroyedMethods; }

} // namespace weft::d3d9
