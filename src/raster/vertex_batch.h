#pragma once

#include "raster/draw.h"

namespace weft::raster {

constexpr uint32_t kBatchPrimitives = 512;
/// With room for a whole vector past the last.
constexpr uint32_t kBatchVertices = kBatchPrimitives * 3 + 16;
constexpr uint32_t kDistances = 8;

/// Which planes a vertex is outside of. A primitive with all its vertices outside one is rejected.
enum Outside : uint32_t {
    kLeft = 1U << 0,
    kRight = 1U << 1,
    kTop = 1U << 2,
    kBottom = 1U << 3,
    kNear = 1U << 4,
    kFar = 1U << 5,
    kFirstDistance = 1U << 8,
    kRejecting = 0xffff,
    kSides = kLeft | kRight | kTop | kBottom,
    kNeedsClipping = 1U << 16, ///< Not a plane: one such vertex sends the primitive to the clipper.
};

/// The vertex elements that a shader reads, and the buffers that they come from.
struct VertexFetch {
    struct Stream {
        uint8_t slot = 0;
        bool perInstance = false;
        uint32_t instanceStep = 0;
        uint32_t bytes = 0; ///< How far its elements reach into a vertex.
    };

    VertexFetch(const InputLayout* layout, const shader::Program& program);

    std::vector<Stream> streams;
    std::vector<VertexElement> elements; ///< Here `slot` is an index of `streams`.
};

/// How a pixel shader's inputs are packed after a Vertex: with perspective, then without, then flat.
struct VaryingLayout {
    uint8_t firstScreenLinear = 0;
    uint8_t firstFlat = 0;
    uint8_t count = 0;
    std::array<uint8_t, size_t{shader::kIoRegisters} * 4> sources{}; ///< Each is a register * 4 + a component.

    [[nodiscard]] uint32_t vertexBytes() const { return sizeof(Vertex) + (count + 3U) / 4 * 16; }
};

/// Which components of a shader's outputs the rasterizer reads, each as a register * 4 + a component.
struct RasterizerOutputs {
    explicit RasterizerOutputs(const shader::Program& program);

    std::optional<uint8_t> position;
    std::vector<uint8_t> distances; ///< Those that clip, then those that only cull.
    uint32_t clipDistanceCount = 0;
};

struct alignas(16) CullVertex {
    int32_t x; ///< In 256ths of a pixel.
    int32_t y;
    uint32_t outside;
    uint32_t unused;
};

/// What is known of a batch's vertices until its primitives are binned.
struct alignas(64) BatchVertices {
    template <class T>
    using Each = std::array<T, kBatchVertices>;

    Each<CullVertex> cull;
    std::array<Each<float>, 4 + kDistances> clip; ///< The position, then the distances.
};

/// What a vertex shader runs on.
struct alignas(64) BatchInputs {
    BatchVertices::Each<uint32_t> vertexIds;
    BatchVertices::Each<uint32_t> instanceIds;
};

struct alignas(64) BatchPrimitives {
    using Each = std::array<uint32_t, kBatchPrimitives + 16>;
    static constexpr uint32_t kCounterClockwise = 1U << 16;
    static constexpr uint32_t kClipped = 1U << 17;

    std::array<Each, 3> corners; ///< Indices of the batch's vertices.
    Each ids;
    Each survivors; ///< Indices of the triangles that culling leaves, with the two flags above.
    Each tiles;     ///< For each of those, a byte each for the first column and row of tiles, and the last.
    uint32_t* survivorsEnd;
};

} // namespace weft::raster
