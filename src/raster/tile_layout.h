#pragma once

#include "raster/draw.h"

namespace weft::raster {

// A tile is 4x4 cells, a cell 4x4 blocks, a block 2x2 quads and a quad 2x2 pixels. While it is being drawn, each
// 32-bit word of each sample of each target is a plane, with the blocks in rows and a block's quads side by side.

constexpr int32_t kTileSize = 64;
constexpr int32_t kCellSize = 16;
constexpr int32_t kBlockSize = 4;
constexpr uint32_t kBlockLanes = 16;
constexpr uint32_t kBlockBytes = 64;
constexpr uint32_t kBlocksAcross = kTileSize / kBlockSize;
constexpr uint32_t kBlockRowBytes = kBlocksAcross * kBlockBytes;
constexpr uint32_t kQuadsInTile = kTileSize * kTileSize / 4;
/// The padding keeps one pixel's planes out of the same cache set.
constexpr uint32_t kPlaneBytes = kTileSize * kTileSize * 4 + 5 * 64;
/// A bit for each cell, in rows.
using Cells = uint32_t;
constexpr Cells kAllCells = 0xffff;

constexpr uint32_t laneX(uint32_t lane) { return (lane >> 1 & 2) | (lane & 1); }
constexpr uint32_t laneY(uint32_t lane) { return (lane >> 2 & 2) | (lane >> 1 & 1); }

/// The formats that a pass draws to. First come the planes of visible triangles, then depth, then the colours.
struct TargetFormats {
    std::array<Format, kColorTargets> colors{};
    Format depth = Format::UNKNOWN;
    uint8_t samples = 1;

    [[nodiscard]] uint32_t wordBytes() const { return samples * kPlaneBytes; }
    /// In a quad's mask, the bits of all samples of its first pixel.
    [[nodiscard]] uint32_t firstPixelOfQuad() const { return 0x11111111U >> (32 - samples * 4); }
    [[nodiscard]] uint32_t depthOffset() const { return wordBytes(); }
    /// For kColorTargets, the end of the last.
    [[nodiscard]] uint32_t colorOffset(uint32_t target) const {
        uint32_t words = 3;
        for (uint32_t i = 0; i < target; ++i) words += (format::info(colors[i]).bytes + 3U) / 4;
        return words * wordBytes();
    }
};

/// A quad or a block of one triangle, to be shaded.
struct Fragment {
    const Primitive* primitive;
    uint32_t offset; ///< In a plane.
    uint32_t mask;   ///< Of a quad, 4 bits for each sample. Of a block, a bit for each pixel, for all its samples.
};

/// What a pixel kernel takes.
enum class Fragments : uint8_t {
    Quads,
    Blocks,
    FlatBlocks, ///< Of triangles whose corners have the same varyings. Each triangle is shaded once.
};

/// A group of triangles, set up for one tile. Each field is an array, so that setup needs no transposition.
struct alignas(64) TileTriangles {
    static constexpr uint32_t kCapacity = 128;
    template <class T>
    using Each = std::array<T, kCapacity + 16>;

    /// An edge's function is not negative inside. It is in 256ths of a square pixel, so that it steps by whole numbers.
    struct Edge {
        Each<int32_t> stepX;
        Each<int32_t> stepY;
        Each<int32_t> value;      ///< At the origin's centre.
        Each<int32_t> gain;       ///< The most that it rises from a block's first pixel to another.
        Each<int32_t> sixteenths; ///< What `value` was rounded down by.
    };
    std::array<Edge, 3> edges;
    Each<int32_t> originX; ///< The corner of the first block that the bounds touch, in the tile.
    Each<int32_t> originY;
    Each<int32_t> lastX; ///< From the origin.
    Each<int32_t> lastY;
    Each<uint32_t> windows; ///< Which cell-sized squares, counted from the origin, the bounds touch.
    Each<Cells> cells;
    Each<uint32_t> area; ///< Of the bounds.
    Each<float> depth;   ///< At the first corner.
    Each<float> depthStepX;
    Each<float> depthStepY;
    Each<float> cornerToOriginX;
    Each<float> cornerToOriginY;
    Each<int32_t> nearest; ///< Bounds on the depth, as it would be stored.
    Each<int32_t> furthest;
};

/// What the kernels of one tile share.
struct TileState {
    TileTriangles triangles;
    /// For each block, a depth that none of its samples is behind; complemented while greater depths win.
    alignas(64) std::array<int32_t, size_t{kBlocksAcross} * (kBlocksAcross + 4)> depthLimits;
    Fragment* fragmentEnd;
    Fragment* fragmentLimit; ///< The rasterizer stops before a triangle once it has got this far.
    uint32_t nextTriangle;
    uint32_t x; ///< Of the tile, in pixels.
    uint32_t y;
    uint32_t samplesPassed;
    uint32_t pixelsShaded;
};

/// What is visible in a tile, as found in its planes of triangle numbers.
struct VisibleList {
    static constexpr uint32_t kNumberShift = 10; ///< A place is a quad's index, with the triangle's number above it.
    uint32_t* quadPlaces;
    uint32_t* quadMasks;
    uint32_t* blockPlaces; ///< The blocks that one triangle fills.
};

} // namespace weft::raster
