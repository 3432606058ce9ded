#pragma once

#include "jit/kernel.h"
#include "raster/binner.h"
#include "raster/outline.h"

namespace weft::raster {

/// Culls and clips shaded primitives, turns points and lines into triangles, and bins what is left.
class PrimitiveSink {
public:
    void start(const TileGrid& grid, Arena& memory);
    void setLayer(uint32_t layer) { binner_.setLayer(layer); }
    /// Room for a batch's vertices, in which a kernel may write whole vectors.
    std::byte* allocateVertices(uint32_t count, const VaryingLayout& varyings);
    /// Gives that room back, if `add` has returned false for all the batch's primitives.
    void freeVertices(std::byte* first) { memory_->shrink(first); }
    /// The corners must be padded to whole vectors. Returns whether anything that is binned refers to the vertices,
    /// or lies after them in memory.
    bool add(const Draw& draw, const ShadedVertices& vertices, BatchPrimitives& primitives, uint32_t count,
             uint32_t cornerCount);
    gsl::span<Segment> finish() { return binner_.finish(*memory_); }

private:
    uint32_t cull(const DrawParameters& parameters, const CullVertex* vertices, BatchPrimitives& primitives,
                  uint32_t count);
    bool addTriangles(const ShadedVertices& vertices, BatchPrimitives& primitives, uint32_t count);
    /// Returns the count of corners that clipping leaves.
    uint32_t clipped(const ShadedVertices& vertices, const BatchPrimitives& primitives, uint32_t index,
                     uint32_t cornerCount, ClippedCorners& result);
    void addOutlines(const ShadedVertices& vertices, const BatchPrimitives& primitives, uint32_t count,
                     uint32_t cornerCount);
    void addWireframe(gsl::span<const Vertex* const> polygon, const VaryingLayout& varyings, uint32_t id);
    /// With no `frontFacing`, its triangles are culled by their winding.
    void addPolygon(gsl::span<const Vertex* const> corners, uint32_t id, std::optional<bool> frontFacing);
    void binPolygons();

    jit::Frame frame_;
    Binner binner_;
    Arena* memory_ = nullptr;
    const Draw* draw_ = nullptr;

    /// The triangles that have been made here wait to be culled together.
    struct Made {
        BatchPrimitives triangles;
        std::array<CullVertex, kBatchVertices> cull;
        std::array<const Vertex*, kBatchVertices> vertices;
        std::array<std::optional<bool>, kBatchPrimitives> frontFacing;
        uint32_t triangleCount = 0;
        uint32_t vertexCount = 0;
    } made_{};
};

} // namespace weft::raster
