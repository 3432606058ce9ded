#pragma once

#include "dxgi/object.h"

namespace weft::dxgi {

/// The same in every process, and far from the small numbers that Windows hands out.
constexpr LUID kAdapterLuid{0x54464557, 0x10};

/// The one adapter, the CPU, which drives every monitor. Each call makes a new object, as on Windows.
ComPtr<IDXGIAdapter4> makeAdapter(IDXGIFactory* factory);

} // namespace weft::dxgi
