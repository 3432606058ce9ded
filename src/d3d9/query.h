#pragma once

#include "d3d9/backend.h"

namespace weft::d3d9 {

bool isSupported(D3DQUERYTYPE type);
/// With one reference for the program.
IDirect3DQuery9* createQuery(Backend& backend, D3DQUERYTYPE type);

} // namespace weft::d3d9
