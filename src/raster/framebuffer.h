#pragma once

#include "raster/pipeline.h"
#include "raster/surface.h"

namespace weft::raster {

struct Attachment {
    Surface surface;
    uint32_t planeOffset = 0;
    std::optional<Fill> clear; ///< Comes before the pass's draws.
};

/// A resolve or a change of format, which each tile does at its end, while its colours are in the cache.
struct Conversion {
    uint32_t source = 0; ///< The attachment.
    const LazyKernel* kernel = nullptr;
    Surface target;
};

/// All that the tiles of a pass work on.
struct Framebuffer {
    TargetFormats formats;
    TileGrid grid;
    Attachments bound = 0;
    Attachments cleared = 0;
    std::array<Attachment, kDepthAttachment + 1> attachments;
    std::optional<Conversion> conversion;
    const LazyKernel* visibilityKernel = nullptr;
    const LazyKernel* depthLimitKernel = nullptr;
    std::vector<const Draw*> draws; ///< By their numbers.
};

} // namespace weft::raster
