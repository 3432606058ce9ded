#pragma once

#include "raster/geometry_kernel.h"
#include "raster/kernel_cache.h"
#include "raster/stream_output.h"
#include "raster/tessellation_kernels.h"

namespace weft::raster {

/// What one piece of a draw may leave in a pass and stage for stream output, unless it is a single primitive.
constexpr uint64_t kMostPieceBytes = sizeof(void*) == 8 ? 16 << 20 : 8 << 20;

/// What the rasterizer gets from whichever stage comes before it.
RasterizerOutputs findRasterizerOutputs(const State& state);
/// Of the primitives that are rasterized, when those of the topology have `assembled`.
uint32_t rasterizedCornerCount(const State& state, uint32_t assembled);
/// Whether vertices cannot go straight from the vertex shader to the rasterizer.
bool needsStages(const State& state, const RasterizerOutputs& outputs);

CacheKey keyOf(const RecordLayout& layout);
CacheKey keyOf(const VertexForm& form);

/// The part of a Pipeline that lies between the vertex shader and the rasterizer.
struct Stages {
    struct Tessellation {
        shader::Tessellator mode;
        PatchLayout layout;
        const LazyKernel* hullKernel = nullptr;
        const LazyKernel* domainKernel = nullptr;
        uint32_t recordBytes = 0;
        bool projects = false; ///< Nothing but the rasterizer follows, so the domain kernel makes no records.
    };
    struct Geometry {
        GeometryLayout layout;
        const LazyKernel* kernel = nullptr;
        std::array<uint32_t, shader::kStreams> cornerCounts{}; ///< 0 for a stream that it does not have.
    };

    /// Of each primitive that is assembled.
    struct Cost {
        uint64_t mostBytes = 0;       ///< That it may leave in a pass.
        uint64_t mostStagedBytes = 0; ///< For stream output.
        uint32_t weight = 1;          ///< In plain triangles. A power of two, at most a chunk's worth.
    };

    /// Without `rasterizes`, nothing that the rasterizer does could be seen.
    Stages(KernelCache& cache, const State& state, const RasterizerOutputs& outputs, const VaryingLayout& varyings,
           bool rasterizes);

    [[nodiscard]] bool readsAdjacent() const { return !tessellation && geometry && geometry->layout.inputCount > 3; }
    [[nodiscard]] Cost cost(const DrawParameters& parameters, const VaryingLayout& varyings) const;

    RecordLayout first; ///< What the vertex shader leaves.
    std::optional<Tessellation> tessellation;
    std::optional<Geometry> geometry;
    RecordLayout last; ///< What stream output and projection read.
    StreamOutputPlan streamOutput;

    std::optional<uint32_t> rasterizedStream;
    const LazyKernel* projectionKernel = nullptr;
    std::optional<uint32_t> layerWord; ///< These three are words of `last`.
    std::optional<uint32_t> viewportWord;
    std::optional<uint32_t> primitiveIdWord;

private:
    void planRasterization(const RasterizerOutputs& outputs, const VaryingLayout& varyings);
    void planGeometry(KernelCache& cache, const State& state);
    void planTessellation(KernelCache& cache, const State& state, const VertexForm& form);
};

/// What a draw with Stages has beside its Draw.
struct StagedDraw {
    const Slot* hullSlots = nullptr;
    const Slot* domainSlots = nullptr;
    const Slot* geometrySlots = nullptr;
    std::array<const Draw*, kViewports> viewports{}; ///< A draw for each that can be chosen and has pixels.
    bool viewportsOverlap = false;
    uint32_t layerCount = 1;
    Stages::Cost cost;
};

} // namespace weft::raster
