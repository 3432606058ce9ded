#pragma once

#include "raster/primitive_sink.h"
#include "raster/vertex_table.h"

namespace weft::raster {

/// Takes primitives whose vertices are records to the sink, each in the viewport and the layer that it chooses.
class Projector {
public:
    Projector(PrimitiveSink& sink, BatchVertices& vertices) : sink_(sink), vertices_(vertices) {}

    /// The draw must have Stages that rasterize.
    void add(const Draw& draw, const RecordPrimitives& source);

private:
    /// Fills `routes_` and `order_`.
    void sortByRoute(const Draw& draw, const RecordPrimitives& source);
    /// Projects and adds the primitives numbered `numberOf(i)`, for each `i` below `count`.
    template <class NumberOf>
    void project(const Draw& draw, const RecordPrimitives& source, uint32_t count, NumberOf numberOf);

    PrimitiveSink& sink_;
    BatchVertices& vertices_;
    jit::Frame frame_;
    VertexTable table_;
    Buckets buckets_;
    std::array<uint32_t, kBatchPrimitives> routes_{}; ///< Each is a layer * kViewports + a viewport.
    std::array<uint32_t, kBatchPrimitives> order_{};
    alignas(64) std::array<uint32_t, kBatchVertices> records_{};
    BatchPrimitives primitives_{};
};

} // namespace weft::raster
