#pragma once

namespace weft::d3d11 {

class Device;

/// ID3D11InfoQueue, which receives what d3d11.dll reports from then on, for any device of the process.
void addInfoQueue(Device& device);

} // namespace weft::d3d11
