#pragma once

#include "raster/shader.h"

#include <d3d11.h>

#include <gsl/span>

namespace weft::d3d11 {

struct StreamOutputRequest {
    gsl::span<const D3D11_SO_DECLARATION_ENTRY> entries;
    gsl::span<const UINT> strides; ///< Without any, vertices are packed.
    UINT rasterizedStream = 0;
};

/// Validates the request, and finds its semantics in the program's outputs.
raster::StreamOutputDesc resolve(const StreamOutputRequest& request, const shader::Program& program,
                                 D3D_FEATURE_LEVEL level);

} // namespace weft::d3d11
