#pragma once

namespace weft::d3d11 {

class Device;

/// ID3D11InfoQueue, which receives the messages of the device's debug layer.
void addInfoQueue(Device& device);

} // namespace weft::d3d11
