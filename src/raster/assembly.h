#pragma once

#include "raster/vertex_batch.h"
#include "raster/vertex_table.h"

namespace weft::raster {

/// How a topology makes primitives of a run of vertices.
struct Shape {
    /// With `keepsAdjacent`, the adjacent vertices count as corners, in the order that a geometry shader has them.
    explicit Shape(Topology topology, bool keepsAdjacent = false);

    uint8_t span = 0;        ///< The vertices of one primitive, with the adjacent ones. 0 if it cannot be drawn.
    uint8_t step = 1;        ///< From one primitive to the next.
    uint8_t cornerCount = 0; ///< More than 3 only for a patch, or with the adjacent vertices.
    uint8_t firstCorner = 0;
    uint8_t cornerStep = 1;

    [[nodiscard]] bool isStrip() const { return step < span; }
    /// Fewer if strips are cut.
    [[nodiscard]] uint32_t primitivesIn(uint32_t vertices) const {
        return vertices < span ? 0 : (vertices - span) / step + 1;
    }
};

/// A place among a draw's vertices or indices, where a primitive may start.
struct Cursor {
    uint32_t position = 0;
    uint32_t stripStart = 0;
    uint32_t primitiveId = 0;
};

class StagedOutput;

/// A part of a draw: the same primitives of each of some instances.
struct Piece {
    const Draw* draw = nullptr;
    Cursor start;
    uint32_t end = 0; ///< The draw's count of vertices or indices.
    uint32_t primitiveLimit = 0;
    uint32_t firstInstance = 0;
    uint32_t instanceCount = 0;
    StagedOutput* output = nullptr; ///< Set if the draw has stream output.
};

/// Where the primitives after those of a piece start.
Cursor cursorAfter(const Piece& piece);

/// Primitives and the vertices that they need, each vertex about once.
struct Batch {
    BatchInputs inputs; ///< Padded to whole vectors.
    BatchPrimitives primitives;
    uint32_t vertexCount = 0;
    uint32_t primitiveCount = 0;
    uint32_t cornerCount = 0;
    uint32_t lowestVertex = 0;
    uint32_t highestVertex = 0;
    uint32_t highestInstance = 0;
};

/// Cuts pieces into batches.
class Assembler {
public:
    void start(const Piece& piece, bool keepsAdjacent);
    /// Returns false once the piece is done.
    bool next(Batch& batch);

private:
    uint32_t assemble(Batch& batch, uint32_t limit);
    template <class Index>
    void share(Batch& batch, const Index* indices, uint32_t count);
    uint32_t repeatInstances(Batch& batch) const;

    Piece piece_;
    Shape shape_{Topology::Undefined};
    Cursor cursor_;
    uint32_t instance_ = 0;   ///< Within the piece.
    uint32_t batchLimit_ = 0; ///< Of primitives.
    VertexTable table_;
    std::array<uint32_t, size_t{kBatchPrimitives} * 3> listed_{};
};

} // namespace weft::raster
