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
        assembler_.start(piece);
        while (assembler_.next(batch_)) shadeBatch(*piece.draw, memory);
    }
    return sink_.finish();
}

void GeometryWorker::shadeBatch(const Draw& draw, Arena& memory) {
    const Pipeline& pipeline = *draw.pipeline;
    draw.count(&Statistics::inputPrimitives, batch_.primitiveCount);
    draw.count(&Statistics::vertexInvocations, batch_.vertexCount);

    const size_t vertexBytes = pipeline.varyings.vertexBytes();
    std::byte* shaded = memory.allocate((batch_.vertexCount + kBlockLanes) * vertexBytes);
    memory.shrink(shaded + batch_.vertexCount * vertexBytes);
    (*pipeline.vertexKernels[!fetchesWithinBuffers(draw, batch_)])(frame_, &draw, &batch_.inputs, batch_.vertexCount,
                                                                   shaded, &vertices_);
    const ShadedVertices vertices{shaded, &vertices_, &pipeline.varyings, pipeline.outputs.clipDistanceCount};
    if (!sink_.add(draw, vertices, batch_.primitives, batch_.primitiveCount, Shape(draw.topology).cornerCount))
        memory.shrink(shaded);
}

} // namespace weft::raster
