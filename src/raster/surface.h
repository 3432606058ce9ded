#pragma once

#include "raster/tile_layout.h"

namespace weft::raster {

/// One level of a resource as memory to draw in. Its layers are array layers or depth slices.
struct Surface {
    Surface() = default;
    Surface(const Layout& layout, const ViewDesc& view, std::byte* base);

    std::byte* data = nullptr;
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t layers = 0;
    uint32_t samples = 0;
    uint32_t texelBytes = 0;
    uint32_t rowPitch = 0;
    uint32_t samplePitch = 0;
    uint32_t layerPitch = 0;
    bool hasApron = false;

    [[nodiscard]] uint32_t words() const { return (texelBytes + 3) / 4; }
    [[nodiscard]] Rect bounds() const { return {0, 0, static_cast<int32_t>(width), static_cast<int32_t>(height)}; }
};

/// The corner of a tile, in pixels.
struct TilePlace {
    uint32_t x = 0;
    uint32_t y = 0;
    uint32_t layer = 0;
};

/// Numbers the tiles of some layers, in rows.
struct TileGrid {
    TileGrid() = default;
    TileGrid(uint32_t width, uint32_t height, uint32_t layers)
        : width(width), height(height), layers(layers), across((width + kTileSize - 1) / kTileSize),
          perLayer(across * ((height + kTileSize - 1) / kTileSize)) {}

    [[nodiscard]] uint32_t size() const { return perLayer * layers; }
    [[nodiscard]] TilePlace place(uint32_t tile) const {
        return {tile % perLayer % across * kTileSize, tile % perLayer / across * kTileSize, tile / perLayer};
    }
    /// The cells of a tile that have pixels.
    [[nodiscard]] Cells cellsAt(const TilePlace& place) const;

    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t layers = 0;
    uint32_t across = 0;
    uint32_t perLayer = 0;
};

/// Copies the first texel of some rows to their ends.
void mendApron(const Surface& surface, std::byte* firstRow, uint32_t rows);

// These move cells between a surface and its planes in a tile. Each cell must have a pixel in the surface.
void loadCells(const Surface& surface, const TilePlace& place, Cells cells, std::byte* planes);
void storeCells(const Surface& surface, const TilePlace& place, Cells cells, const std::byte* planes);
void fillCells(const Surface& surface, const Fill& fill, Cells cells, std::byte* planes);

/// Fills all samples of a rectangle, which must lie within the surface.
void fillRect(const Surface& surface, uint32_t layer, const Rect& rect, const Fill& fill);

} // namespace weft::raster
