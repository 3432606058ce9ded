#pragma once

namespace weft::d3d11 {

class Resource;

/// IDXGIResource1 and, where the resource is such a thing, IDXGISurface2 and IDXGIKeyedMutex.
void addDxgiInterfaces(Resource& resource);

} // namespace weft::d3d11
