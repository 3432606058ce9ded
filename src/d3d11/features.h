#pragma once

#include <d3d11_4.h>

#include <gsl/span>

namespace weft::d3d11 {

/// What grows with the feature level.
struct Limits {
    UINT textureSize;
    UINT cubeSize;
    UINT volumeSize;
    UINT layers;
    UINT colorTargets;
    UINT vertexElements;
    UINT uavSlots;
};
const Limits& limitsOf(D3D_FEATURE_LEVEL level);

/// The first of the levels that Weft has. Refuses the call if there is none.
D3D_FEATURE_LEVEL chooseLevel(gsl::span<const D3D_FEATURE_LEVEL> wanted);

HRESULT checkFeatureSupport(D3D_FEATURE_LEVEL level, D3D11_FEATURE feature, void* data, UINT size);

} // namespace weft::d3d11
