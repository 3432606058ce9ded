#pragma once

#include "raster/depth_stencil.h"
#include "raster/sample_pattern.h"

namespace weft::raster {

/// What becomes of the samples that pass.
enum class RasterOutput : uint8_t {
    None,
    Visibility, ///< They get their triangle's number, and are shaded later if they keep it.
    Quads,
    Blocks,
};
constexpr uint32_t kRasterOutputs = 4;

struct RasterKey {
    DepthTest test;
    uint8_t samples = 1;
    uint8_t sampleMask = 1;
    RasterOutput output = RasterOutput::None;
    bool cutsBlocks = false;
    bool counts = false;
    CoverageRule coverage;
};

/// kernel(const DrawParameters*, const Primitive* const*, uint32_t count, TileState*), which reads whole vectors and
/// fills the state's triangles.
void buildSetupKernel(jit::Builder& builder, Format depthFormat);

// The rest need a builder of kBlockLanes.

/// kernel(const DrawParameters*, const Primitive* const*, uint32_t count, TileState*, planes, uint32_t firstNumber),
/// from the state's next triangle on.
void buildRasterKernel(jit::Builder& builder, const RasterKey& key);

/// kernel(TileState*, depthPlanes, Cells, uint32_t depthBits, uint32_t complement), which updates the depth limits.
void buildDepthLimitKernel(jit::Builder& builder, uint32_t samples);

/// kernel(VisibleList*, planes, Cells), which advances the list's pointers and empties the planes of numbers.
void buildVisibilityKernel(jit::Builder& builder, uint32_t samples);

} // namespace weft::raster
