#pragma once

#include "raster/depth_stencil.h"
#include "raster/sample_pattern.h"
#include "raster/vertex_batch.h"

namespace weft::raster {

/// What a pixel kernel depends on, beside its shader.
struct PixelKey {
    TargetFormats formats;
    std::array<TargetBlend, kColorTargets> blends{};
    DepthTest lateTest;
    bool testsLate = false; ///< Depth and stencil are then tested, and samples counted, after the shader.
    bool deferred = false;  ///< No fragments overlap, and they only overwrite colours.
    bool alphaToCoverage = false;
    uint8_t sampleMask = 1;
    CoverageRule coverage;

    [[nodiscard]] uint32_t rasterizerSamples() const { return coverage.forced ? coverage.pattern : formats.samples; }
};

/// Whether the shader gives one result for all of a triangle whose corners have the same varyings.
bool dependsOnVaryingsAlone(const ShaderCode& code, const PixelKey& key);

VaryingLayout findVaryings(const shader::Program& program);

/// kernel(const Draw*, const Fragment*, const Fragment* end, TileState*, planes), with a builder of kBlockLanes,
/// or of twice as many if no fragments overlap and nothing but colours is written.
/// Quads are taken four at a time, and those four must not share a sample if the target is read. Blocks must
/// be followed by a fragment of another primitive, or of none.
void buildPixelKernel(jit::Builder& builder, const BoundShader& shader, const PixelKey& key, Fragments fragments);

} // namespace weft::raster
