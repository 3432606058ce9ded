#pragma once

namespace weft::d3d11 {

class Device;

/// Lets a DXGI factory make swap chains on the device.
void addSwapInterface(Device& device);

} // namespace weft::d3d11
