#pragma once

#include "raster/buckets.h"
#include "raster/surface.h"

#include <gsl/span>

namespace weft::raster {

/// The primitives of one chunk of geometry that may touch one tile, in order.
struct Segment {
    const Primitive** primitives;
    uint32_t count;
    uint32_t tile;
    const Segment* next; ///< The tile's next.
};

/// Sorts a chunk's primitives into the tiles that they touch.
class Binner {
public:
    void start(const TileGrid& grid);
    /// For the primitives from here on.
    void setLayer(uint32_t layer);

    /// `tiles` is as in BatchPrimitives.
    void add(const Primitive& primitive, uint32_t tiles) {
        if ((tiles & 0xffff) == tiles >> 16)
            addToTile(primitive, tiles & 0xff, tiles >> 24);
        else
            addToTiles(primitive, tiles);
    }
    gsl::span<Segment> finish(Arena& memory);

private:
    struct Entry {
        const Primitive* primitive;
        uint32_t tile;
    };

    void addToTile(const Primitive& primitive, uint32_t column, uint32_t row) {
        const uint32_t tile = firstTile_ + row * grid_.across + column;
        buckets_.count(tile);
        Entry& entry = entries_.emplace_back();
        entry.primitive = &primitive;
        entry.tile = tile;
    }
    void addToTiles(const Primitive& primitive, uint32_t tiles);

    TileGrid grid_;
    uint32_t firstTile_ = 0;
    Buckets buckets_;
    std::vector<Entry> entries_;
};

} // namespace weft::raster
