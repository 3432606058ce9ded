#pragma once

#include <dxgi.h>

namespace weft::d3d11 {

class Device;

/// IDXGIDevice4, which keeps the adapter.
void addDxgiInterface(Device& device, IDXGIAdapter& adapter);

} // namespace weft::d3d11
