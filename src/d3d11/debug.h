#pragma once

#include "platform/windows/debug_layer.h"

#include <d3d11_4.h>
#include <d3d11sdklayers.h>

#include <memory>

namespace weft::d3d11 {

class Device;

std::unique_ptr<DebugLayer> makeDebugLayer();
/// ID3D11Debug and ID3D11InfoQueue, for a device that has a debug layer.
void addDebugInterfaces(Device& device);

// With Windows' identifiers, since programs filter by them.
inline MessageKind error(D3D11_MESSAGE_ID id) { return {Severity::Error, id}; }
inline MessageKind hazard(D3D11_MESSAGE_ID id) { return {Severity::Hazard, id}; }
inline MessageKind warning(D3D11_MESSAGE_ID id) { return {Severity::Warning, id}; }

} // namespace weft::d3d11
