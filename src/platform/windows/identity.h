#pragma once

#include <windows.h>

#include <algorithm>
#include <string_view>

// What DXGI and Direct3D 9 say of the adapter.
namespace weft {

constexpr std::string_view kAdapterName = "Weft";
constexpr UINT kVendorId = 0x5746;
constexpr UINT kDeviceId = 1;
constexpr LONGLONG kDriverVersion = 0x001f'0000'000f'270f; // 31.0.15.9999: games turn down old versions.
/// The same in every process, and far from the small numbers that Windows hands out.
constexpr LUID kAdapterLuid{0x54464557, 0x10};

/// Half of the machine's memory, but under 2 GiB, where games' signed 32-bit sums overflow.
inline SIZE_T videoMemory() {
    constexpr DWORDLONG kMost = DWORDLONG{sizeof(void*) == 4 ? 1024 : 2047} << 20;
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof(status);
    return static_cast<SIZE_T>(GlobalMemoryStatusEx(&status) ? std::min(status.ullTotalPhys / 2, kMost) : kMost);
}

} // namespace weft
