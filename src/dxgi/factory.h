#pragma once

#include "dxgi/object.h"

namespace weft::dxgi {

/// One from CreateDXGIFactory hides IDXGIFactory1, as on Windows, though it has the later versions.
ComPtr<IDXGIFactory7> makeFactory(UINT flags = 0, bool hidesFactory1 = false);

} // namespace weft::dxgi
