#pragma once

#include <cstdint>

namespace weft::raster {

/// Why a device can do no more work.
enum class Loss : uint8_t { None, OutOfMemory, Hung, InternalError };

} // namespace weft::raster
