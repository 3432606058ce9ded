#pragma once

#include "d3d11/context.h"

// What the debug layer says of the bound state before a draw or a dispatch. The work goes ahead either way, as it does
// without the layer. Both functions return whether they found no error.
namespace weft::d3d11 {

/// The call has no vertices if its numbers are not known before replay.
bool checkDraw(Context& context, const raster::DrawCall& call, const Site& site);
bool checkDispatch(Context& context, const Site& site);

} // namespace weft::d3d11
