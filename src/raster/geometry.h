#pragma once

#include "raster/stage_worker.h"

namespace weft::raster {

/// One thread's means to take pieces of draws from their buffers to the bins.
class GeometryWorker {
public:
    /// The segments, and all that they refer to, are in `memory`.
    gsl::span<Segment> run(gsl::span<const Piece> pieces, const TileGrid& grid, Arena& memory);

private:
    void shadeVertices(const Draw& draw, std::byte* target);
    void drawBatch(const Draw& draw);
    void runStages(const Piece& piece);

    jit::Frame frame_;
    Assembler assembler_;
    Batch batch_{};
    BatchVertices vertices_{};
    PrimitiveSink sink_;
    std::unique_ptr<StageWorker> stages_; ///< Made when it is first needed.
};

} // namespace weft::raster
