#include "raster/geometry.h"

#include "raster/pipeline.h"

namespace weft::raster {
namespace {

bool fetchesWithinBuffers(const Draw& draw, const Batch& batch) {
    const VertexStream* bound = draw.streams;
    for (const VertexFetch::Stream& stream : draw.pipeline->fetch.streams) {
        const uint64_t last =
            stream.perInstance
                ? uint64_t{draw.baseInstance} + (stream.instanceStep ? batch.highestInstance / stream.instanceStep : 0)
                : uint64_t{draw.baseVertex + batch.lowestVertex} + (batch.highestVertex - batch.lowestVertex);
        if (last > UINT32_MAX || last * bound->stride + stream.bytes > bound->size) return false;
        ++bound;
    }
    return true;
}

} // namespace

gsl::span<Segment> GeometryWorker::run(gsl::span<const Piece> pieces, const TileGrid& grid, Arena& memory) {
    sink_.start(grid, memory);
    for (const Piece& piece : pieces) {
        if (piece.draw->staged) {
            runStages(piece);
            continue;
        }
        assembler_.start(piece, false);
        while (assembler_.next(batch_)) drawBatch(*piece.draw);
    }
    return sink_.finish();
}

void GeometryWorker::shadeVertices(const Draw& draw, std::byte* target) {
    draw.count(&Statistics::inputPrimitives, batch_.primitiveCount);
    draw.count(&Statistics::vertexInvocations, batch_.vertexCount);
    (*draw.pipeline->vertexKernels[!fetchesWithinBuffers(draw, batch_)])(frame_, &draw, &batch_.inputs,
                                                                         batch_.vertexCount, target, &vertices_);
}

void GeometryWorker::drawBatch(const Draw& draw) {
    const Pipeline& pipeline = *draw.pipeline;
    std::byte* shaded = sink_.allocateVertices(batch_.vertexCount, pipeline.varyings);
    shadeVertices(draw, shaded);
    const ShadedVertices vertices{shaded, &vertices_, &pipeline.varyings, pipeline.outputs.clipDistanceCount};
    if (!sink_.add(draw, vertices, batch_.primitives, batch_.primitiveCount, batch_.cornerCount))
        sink_.freeVertices(shaded);
}

void GeometryWorker::runStages(const Piece& piece) {
    if (!stages_) stages_ = std::make_unique<StageWorker>(sink_, vertices_);
    assembler_.start(piece, piece.draw->pipeline->stages->readsAdjacent());
    stages_->start(piece);
    while (assembler_.next(batch_)) {
        std::byte* records = stages_->roomForVertices(batch_.vertexCount);
        shadeVertices(*piece.draw, records);
        stages_->run({records, &batch_.primitives, batch_.primitiveCount, batch_.cornerCount});
    }
}

} // namespace weft::raster
