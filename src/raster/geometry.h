#pragma once

#include "raster/assembly.h"
#include "raster/primitive_sink.h"

namespace weft::raster {

/// One thread's means to take pieces of draws from their buffers to the bins.
class GeometryWorker {
public:
    /// The segments, and all that they refer to, are in `memory`.
    gsl::span<Segment> run(gsl::span<const Piece> pieces, const TileGrid& grid, Arena& memory);

private:
    void shadeBatch(const Draw& draw, Arena& memory);

    jit::Frame frame_;
    Assembler assembler_;
    Batch batch_{};
    BatchVertices vertices_{};
    PrimitiveSink sink_;
};

} // namespace weft::raster
