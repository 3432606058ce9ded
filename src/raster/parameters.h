#pragma once

#include "raster/framebuffer.h"

namespace weft::raster {

/// For primitives with this many corners, on targets with this many samples.
CoverageRule coverageRuleOf(const RasterizerDesc& rasterizer, uint32_t samples, uint32_t cornerCount);

/// For primitives with this many corners, in one of the viewports.
DrawParameters makeParameters(const State& state, const Framebuffer& framebuffer, uint32_t cornerCount,
                              uint32_t viewportIndex);

} // namespace weft::raster
