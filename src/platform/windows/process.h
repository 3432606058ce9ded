#pragma once

namespace weft {

/// Keeps this DLL loaded for good, as threads and hooks that run its code need, and objects that outlive FreeLibrary.
void pinModule() noexcept;
/// The same for the module that an address lies in, if any.
void pinModuleAt(const void* address) noexcept;

/// True once ExitProcess has killed the other threads. Waiting for them, or for their locks, would then never end.
bool processIsExiting() noexcept;

} // namespace weft
