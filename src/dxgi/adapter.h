#pragma once

#include "dxgi/object.h"
#include "platform/windows/identity.h"

namespace weft::dxgi {

/// The one adapter, the CPU, which drives every monitor. Each call makes a new object, as on Windows.
ComPtr<IDXGIAdapter4> makeAdapter(IDXGIFactory* factory);

} // namespace weft::dxgi
