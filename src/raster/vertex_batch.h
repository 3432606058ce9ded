#pragma once

#include "raster/draw.h"

#include <algorithm>
#include <cstring>

namespace weft::raster {

constexpr uint32_t kBatchPrimitives = 512;
/// With room for a whole vector past the last.
constexpr uint32_t kBatchVertices = kBatchPrimitives * 3 + 16;
/// A tessellated patch is shaded whole, so it may have more.
constexpr uint32_t kMostShadedVertices = 4256;
constexpr uint32_t kDistances = 8;

using Registers = std::array<shader::IoRegister, shader::kIoRegisters>;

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

/// About what a primitive leaves in a pass beside its own vertices.
inline uint32_t primitiveBytes(const DrawParameters& parameters, const VaryingLayout& varyings) {
    return sizeof(Primitive) + parameters.outlines * (4 * varyings.vertexBytes() + 2 * sizeof(Primitive));
}

/// A record is a vertex on its way from one stage to the next: just the components that are read later, in rows of 16
/// bytes.
struct RecordLayout {
    /// Appends the components that it lacks.
    void include(uint32_t reg, uint32_t mask);
    void include(const Registers& registers);
    /// Both return a word's number.
    uint32_t append(uint32_t source);
    [[nodiscard]] std::optional<uint32_t> find(uint32_t source) const;
    [[nodiscard]] uint32_t words() const { return static_cast<uint32_t>(sources.size()); }
    [[nodiscard]] uint32_t bytes() const { return (words() + 3) / 4 * 16; }

    std::vector<uint8_t> sources; ///< For each word, a register * 4 + a component.
};

/// What a shader's kernel makes of its outputs: a record if it has a layout for one, or else a projected Vertex.
struct VertexForm {
    VaryingLayout varyings;
    std::optional<RecordLayout> record;
};

/// Which components of a shader's outputs the rasterizer reads, each as a register * 4 + a component.
struct RasterizerOutputs {
    explicit RasterizerOutputs(const Registers& registers);

    std::optional<uint8_t> position;
    std::optional<uint8_t> layer; ///< These three are taken from a primitive's first vertex.
    std::optional<uint8_t> viewport;
    std::optional<uint8_t> primitiveId;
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
    using Each = std::array<T, kMostShadedVertices>;

    Each<CullVertex> cull;
    std::array<Each<float>, 4 + kDistances> clip; ///< The position, then the distances.
};

/// What a vertex shader runs on.
struct alignas(64) BatchInputs {
    std::array<uint32_t, kBatchVertices> vertexIds;
    std::array<uint32_t, kBatchVertices> instanceIds;
};

struct alignas(64) BatchPrimitives {
    using Each = std::array<uint32_t, kBatchPrimitives + 16>;
    static constexpr uint32_t kCounterClockwise = 1U << 16;
    static constexpr uint32_t kClipped = 1U << 17;

    /// Gives the lanes past the last primitive vertices that can be read.
    void pad(uint32_t count, uint32_t cornerCount) {
        for (uint32_t i = 0; i < cornerCount; ++i) std::fill_n(&corners[i][count], 16, 0);
    }

    Each ids;
    Each survivors; ///< Indices of the triangles that culling leaves, with the two flags above.
    Each tiles;     ///< For each of those, a byte each for the first column and row of tiles, and the last.
    std::array<Each, shader::kMaxPrimitiveVertices> corners; ///< Indices of the batch's vertices.
    uint32_t* survivorsEnd;
};

/// Some primitives whose corners are the numbers of records.
struct RecordPrimitives {
    const std::byte* records;
    BatchPrimitives* batch;
    uint32_t count;
    uint32_t cornerCount;
};

inline uint32_t wordOf(const std::byte* record, uint32_t number) {
    uint32_t word = 0;
    std::memcpy(&word, record + size_t{number} * sizeof word, sizeof word);
    return word;
}

} // namespace weft::raster
