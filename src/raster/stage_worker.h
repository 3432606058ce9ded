#pragma once

#include "raster/assembly.h"
#include "raster/projector.h"
#include "raster/stages.h"

namespace weft::raster {

/// One thread's means to take batches from the vertex shader, through a pipeline's Stages, to stream output and the
/// sink. Each stage hands on what it has made as soon as it has a batch of it, so all stays in the cache.
class StageWorker {
public:
    StageWorker(PrimitiveSink& sink, BatchVertices& vertices)
        : sink_(sink), vertices_(vertices), projector_(sink, vertices) {}

    void start(const Piece& piece);
    /// For the vertex shader's records.
    std::byte* roomForVertices(uint32_t count);
    void run(const RecordPrimitives& input);

private:
    void tessellate(const Stages::Tessellation& stage, const RecordPrimitives& input);
    void queuePatch(const Pattern& pattern, uint32_t patchOffset, uint32_t id);
    void shadePatches(const Stages::Tessellation& stage);
    /// Calls `visit(count)` each time it has put that many of the queued patches' primitives in `tessellated_`.
    template <class Visit>
    void listPatchPrimitives(uint32_t cornerCount, Visit visit);

    void afterTessellation(const RecordPrimitives& input);
    void runGeometryShader(const Stages::Geometry& stage, const RecordPrimitives& input);
    /// Makes primitives of one stream's vertices, as emitted by the invocations from `first` on.
    template <uint32_t CornerCount>
    void assembleEmitted(const GeometryLayout& layout, const RecordPrimitives& input, uint32_t first, uint32_t count,
                         uint32_t stream);
    void deliver(uint32_t stream, const RecordPrimitives& primitives);

    struct QueuedPatch {
        const Pattern* pattern;
        uint32_t firstPoint;
        uint32_t id;
    };

    PrimitiveSink& sink_;
    BatchVertices& vertices_;
    Projector projector_;
    jit::Frame frame_;
    const Draw* draw_ = nullptr;
    const Stages* stages_ = nullptr;
    StagedOutput* output_ = nullptr;
    Scratch vertexRecords_;

    Tessellator tessellator_;
    Scratch patches_;
    std::vector<QueuedPatch> queued_;
    uint32_t queuedPoints_ = 0; ///< With the padding between patches.
    DomainPoints points_{};
    Scratch domainRecords_;
    BatchPrimitives tessellated_{};

    Scratch emittedRecords_;
    BatchPrimitives::Each emittedCounts_{};
    BatchPrimitives emitted_{};
};

} // namespace weft::raster
