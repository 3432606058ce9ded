#pragma once

#include "format/texel.h"
#include "raster/state_objects.h"

namespace weft::raster {

/// A target's blend state, reduced to what has an effect on its format.
TargetBlend effectiveBlend(TargetBlend blend, const format::FormatInfo& format);
/// Whether the result depends on what the target holds.
bool readsTarget(const TargetBlend& blend);

struct BlendInputs {
    jit::Int4 source;
    jit::Int4 secondSource;
    jit::Int4 factor;
    jit::Int4 stored; ///< The target's words.
};

/// The words to store.
jit::Int4 blend(const TargetBlend& blend, const format::FormatInfo& format, const BlendInputs& inputs);

} // namespace weft::raster
