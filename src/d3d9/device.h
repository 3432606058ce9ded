#pragma once

#include "d3d9/base.h"
#include "platform/windows/monitor.h"

namespace weft::d3d9 {

struct DeviceOrigin {
    IDirect3D9Ex& direct3d;
    Ref<const RefCounted> kept; ///< The same object, which must outlive the device however often it is released.
    bool extended;
    Monitor monitor;
    D3DDEVICE_CREATION_PARAMETERS creation;
};

/// With one reference for the program. Fills in the parameters that are left to the device.
IDirect3DDevice9Ex* createDevice(const DeviceOrigin& origin, D3DPRESENT_PARAMETERS& parameters);
/// The extra rule of CreateDeviceEx and ResetEx.
void checkFullscreenMode(const D3DPRESENT_PARAMETERS& parameters, const D3DDISPLAYMODEEX* mode);

} // namespace weft::d3d9
