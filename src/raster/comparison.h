#pragma once

#include "jit/values.h"
#include "raster/state_objects.h"

namespace weft::raster {

template <jit::Lanes T>
jit::Mask passes(Compare compare, T incoming, T stored) {
    switch (compare) {
    case Compare::Less: return incoming < stored;
    case Compare::Equal: return incoming == stored;
    case Compare::LessEqual: return incoming <= stored;
    case Compare::Greater: return incoming > stored;
    case Compare::NotEqual: return incoming != stored;
    case Compare::GreaterEqual: return incoming >= stored;
    default: return compare == Compare::Always;
    }
}

} // namespace weft::raster
