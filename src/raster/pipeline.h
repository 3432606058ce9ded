#pragma once

#include "raster/sample_pattern.h"
#include "raster/stages.h"
#include "raster/tile_layout.h"

namespace weft::raster {

/// A bit for each colour target, and one for depth and stencil.
using Attachments = uint32_t;
constexpr uint32_t kDepthAttachment = kColorTargets;
constexpr Attachments kDepthBit = 1U << kDepthAttachment;

/// When a draw's pixel shader runs.
enum class Shading : uint8_t {
    Never,
    Deferred, ///< On what is still visible at the end of a run of such draws, which overwrite every target.
    Ordered,  ///< On each triangle in turn.
};

/// How a tile treats a pipeline's triangles, up to their shading.
struct Rasterization {
    const LazyKernel* setup = nullptr;
    /// By whether it lists blocks rather than quads, and by DrawParameters::cutsBlocks.
    std::array<std::array<const LazyKernel*, 2>, 2> kernels{};
    Shading shading = Shading::Never;
    bool testsLate = false;
    bool readsTargets = false; ///< The pixel kernel does.
    int8_t limitDirection = 0; ///< Of the depth limits that it rejects blocks by, as DepthTest::direction.
    int8_t writeDirection = 0; ///< Which way it moves depths, if it writes them.
    bool writesDepth = false;
    Attachments used = 0;
    Attachments written = 0;

    bool operator==(const Rasterization&) const = default;
};

/// What a pipeline depends on, beside the bound state.
struct PipelineContext {
    TargetFormats formats;
    bool counts = false;
    CoverageRule coverage;
};

/// The kernels for one combination of state. Pipelines that agree in a part of it share that part's kernels.
struct Pipeline {
    Pipeline(KernelCache& cache, const State& state, const PipelineContext& context);

    VertexFetch fetch;
    RasterizerOutputs outputs;
    VaryingLayout varyings;
    std::array<const LazyKernel*, 2> vertexKernels{}; ///< By whether it checks bounds.
    std::unique_ptr<const Stages> stages;             ///< Null if the vertex shader feeds the rasterizer.
    const LazyKernel* cullKernel = nullptr;
    Rasterization rasterization;
    std::array<const LazyKernel*, 3> pixelKernels{}; ///< By Fragments. The last may be null.
    bool pairsOrderedBlocks = false; ///< Its kernel takes two blocks at once, which must not be in the same place.
    /// How many more blocks may be shaded as quads, which spares a single frame the compile of their own kernel.
    mutable int32_t blocksAsQuads = 0;
};

/// Appends what a Pipeline depends on, except for what is bound to its shaders.
void appendPipelineKey(CacheKey& key, const State& state, const PipelineContext& context);

} // namespace weft::raster
