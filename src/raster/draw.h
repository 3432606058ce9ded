#pragma once

#include "raster/bindings.h"
#include "raster/state.h"
#include "raster/statistics.h"

namespace weft::raster {

struct Pipeline;
struct StagedDraw;

/// Screen positions within these limits, in pixels, need no clipping. They keep a tile's edge functions in 32 bits.
constexpr float kGuardBandLow = -8000;
constexpr float kGuardBandHigh = 24000;

/// The state that generated code reads at run time, instead of being specialised on it.
struct DrawParameters {
    std::array<float, 3> scale{}; ///< The viewport's transform.
    std::array<float, 3> offset{};
    float minDepth = 0;
    float maxDepth = 0;
    Rect bounds;                ///< The viewport, the scissor and the target, intersected.
    int32_t sampleReach = 0;    ///< How far a sample may be from its pixel's centre, in 256ths.
    uint32_t depthPlanes = 0;   ///< Those of kNear and kFar that clip.
    uint32_t keepClockwise = 0; ///< These two have all or no bits set.
    uint32_t keepCounterClockwise = 0;
    float depthBias = 0;
    float slopeScaledDepthBias = 0;
    float minDepthBias = 0;
    float maxDepthBias = 0;
    std::array<float, 4> blendFactor{};
    uint32_t stencilReference = 0;
    RasterizerDesc rasterizer;
    uint8_t outlines = 0;    ///< How many quadrilaterals a primitive is drawn as, if it is not a filled triangle.
    bool cutsBlocks = false; ///< Some side of `bounds` runs through the middle of blocks.
};

struct VertexStream {
    const std::byte* data;
    uint32_t stride;
    uint32_t size;
};

/// A draw, with everything that it reads resolved to memory.
struct Draw {
    const Pipeline* pipeline = nullptr;
    const DrawParameters* parameters = nullptr;
    const Slot* vertexSlots = nullptr;
    const Slot* pixelSlots = nullptr;
    const StagedDraw* staged = nullptr;    ///< Set if the pipeline has Stages.
    const VertexStream* streams = nullptr; ///< One for each buffer that the pipeline fetches from.
    const std::byte* indices = nullptr;    ///< The draw's first.
    uint32_t indicesInBuffer = 0;          ///< From there on. Any further ones are zero.
    uint32_t indexBytes = 0;               ///< 0 for a draw that is not indexed.
    bool cutsStrips = true;
    uint32_t baseVertex = 0;
    uint32_t baseInstance = 0;
    uint32_t number = 0; ///< Within its pass.
    uint32_t group = 0;  ///< Neighbours that agree in this are rasterized together.
    Topology topology = Topology::Undefined;
    Statistics* counters = nullptr; ///< Null while no query is counting.

    /// Any worker may call this.
    void count(uint64_t Statistics::* counter, uint64_t amount) const {
        if (counters && amount) std::atomic_ref(counters->*counter).fetch_add(amount, std::memory_order_relaxed);
    }
};

/// A shaded vertex. Its varyings follow, padded to 16 bytes.
struct alignas(16) Vertex {
    float x; ///< In pixels, snapped to 256ths.
    float y;
    float z;
    float reciprocalW;
};

/// A triangle that is ready for the tiles. Points and lines become two each.
struct Primitive {
    static constexpr uint32_t kFrontFacing = 1U << 31;

    std::array<const Vertex*, 3> corners; ///< Clockwise, from the one with the flat varyings.
    uint32_t drawAndFacing;
    uint32_t id; ///< SV_PrimitiveID.

    [[nodiscard]] uint32_t drawNumber() const { return drawAndFacing & ~kFrontFacing; }
};

} // namespace weft::raster
