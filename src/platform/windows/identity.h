#pragma once

#include <windows.h>

#include <cstdint>
#include <string>

// What DXGI and Direct3D 9 say of the adapter.
namespace weft {

constexpr LONGLONG kDriverVersion = 0x001f'0000'000f'270f; // 31.0.15.9999: games turn down old versions.
/// The same in every process, and far from the small numbers that Windows hands out.
constexpr LUID kAdapterLuid{0x54464557, 0x10};

struct AdapterIdentity {
    std::string name; ///< UTF-8.
    UINT vendorId;
    UINT deviceId;
    SIZE_T videoMemory;
};

/// Weft's own, with what the settings override.
AdapterIdentity adapterIdentity();

} // namespace weft
