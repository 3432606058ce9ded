#include "platform/windows/identity.h"

#include "platform/settings.h"

#include <algorithm>

namespace weft {
namespace {

/// No real vendor's, since games that see one load that vendor's libraries and count on its driver's extensions.
constexpr UINT kVendorId = 0x5746;
constexpr UINT kDeviceId = 1;

/// Half of the machine's memory, but under 2 GiB, where games' signed 32-bit sums overflow.
uint64_t defaultVideoMemory() {
    constexpr uint64_t kMost = uint64_t{sizeof(void*) == 4 ? 1024 : 2047} << 20;
    MEMORYSTATUSEX status{.dwLength = sizeof(status)};
    return GlobalMemoryStatusEx(&status) ? std::min<uint64_t>(status.ullTotalPhys / 2, kMost) : kMost;
}

} // namespace

AdapterIdentity adapterIdentity() {
    constexpr uint64_t kMostBytes = SIZE_MAX >> 20 << 20;
    const Settings& settings = processSettings();
    const uint64_t memory = settings.videoMemory != 0 ? settings.videoMemory : defaultVideoMemory();
    return {settings.adapterName.empty() ? "Weft" : settings.adapterName, settings.vendorId.value_or(kVendorId),
            settings.deviceId.value_or(kDeviceId), static_cast<SIZE_T>(std::min(memory, kMostBytes))};
}

} // namespace weft
