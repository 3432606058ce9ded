#pragma once

#include "raster/bindings.h"
#include "raster/tile_layout.h"
#include "shader/program.h"

namespace weft::jit {
class Builder;
}

namespace weft::raster {

// All need a builder of kBlockLanes.

/// kernel(sourcePlanes, targetPlanes, Cells), which averages the samples and changes the format.
void buildConversionKernel(jit::Builder& builder, Format source, uint32_t samples, Format target);

/// Where the pixels of a tile lie in a texture.
struct Resampling {
    Slot texture;
    SamplerDesc sampler;
    std::array<float, 2> corner; ///< Of the tile, in pixels.
    std::array<float, 2> scale;
    float depth;
};

/// kernel(const Resampling*, targetPlanes, Cells), which filters the texture's first level.
void buildResamplingKernel(jit::Builder& builder, const TextureKey& source, shader::Dimension dimension, Format target);

/// kernel(source, sourceRowPitch, target, width), which makes a row of kBlockLanes texels or more from two that are
/// twice as wide. It gives what resampling would, but walks through memory in order. Texels have 4, 8 or 16 bytes.
void buildHalvingKernel(jit::Builder& builder, Format source, Format target);

} // namespace weft::raster
