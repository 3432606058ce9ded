#pragma once

namespace weft::d3d11 {

class Device;

/// Lets dxgi.dll make swap chains on the device.
void addSwapInterface(Device& device);

} // namespace weft::d3d11
