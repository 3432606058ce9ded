#pragma once

namespace weft::d3d11 {

class BlendState;
class Resource;
class SamplerState;
class View;

// On Windows these objects have their Direct3D 10 interfaces even without a Direct3D 10 device.

void addD3d10Interface(Resource& resource);
/// For a depth-stencil view.
void addD3d10Interface(View& view);
void addD3d10Interface(BlendState& state);
void addD3d10Interface(SamplerState& state);

} // namespace weft::d3d11
