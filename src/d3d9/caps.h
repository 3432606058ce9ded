#pragma once

#include "d3d9/base.h"

namespace weft::d3d9 {

/// Each monitor is an adapter of its own.
D3DCAPS9 capabilities(UINT adapter, D3DDEVTYPE type);

} // namespace weft::d3d9
