#include "raster/binner.h"

namespace weft::raster {

void Binner::start(const TileGrid& grid) {
    grid_ = grid;
    buckets_.clear();
    entries_.clear();
    setLayer(0);
}

void Binner::setLayer(uint32_t layer) {
    firstTile_ = (layer < grid_.layers ? layer : 0) * grid_.perLayer;
    buckets_.reserve(firstTile_ + grid_.perLayer);
}

void Binner::addToTiles(const Primitive& primitive, uint32_t tiles) {
    const uint32_t left = tiles & 0xff;
    const uint32_t top = tiles >> 8 & 0xff;
    const uint32_t right = tiles >> 16 & 0xff;
    const uint32_t bottom = tiles >> 24;
    // Doubles hold these products exactly.
    const auto touches = [&](uint32_t column, uint32_t row) {
        for (size_t i = 0; i < 3; ++i) {
            const Vertex& from = *primitive.corners[i];
            const Vertex& to = *primitive.corners[(i + 1) % 3];
            const double stepX = double{from.y} - to.y;
            const double stepY = double{to.x} - from.x;
            const double x = static_cast<int32_t>(column + (stepX > 0)) * kTileSize;
            const double y = static_cast<int32_t>(row + (stepY > 0)) * kTileSize;
            if (stepX * (x - from.x) + stepY * (y - from.y) < 0) return false;
        }
        return true;
    };
    const bool isThin = left == right || top == bottom;
    for (uint32_t row = top; row <= bottom; ++row) {
        for (uint32_t column = left; column <= right; ++column) {
            if (isThin || touches(column, row)) addToTile(primitive, column, row);
        }
    }
}

gsl::span<Segment> Binner::finish(Arena& memory) {
    if (entries_.empty()) return {};
    const gsl::span segments(memory.allocate<Segment>(buckets_.size()), buckets_.size());
    const auto** sorted = memory.allocate<const Primitive*>(entries_.size());
    Segment* next = segments.data();
    buckets_.layOut([&](uint32_t tile, uint32_t start, uint32_t count) {
        *next++ = {sorted + start, count, tile, nullptr};
        return start + count;
    });
    for (const Entry& entry : entries_) sorted[buckets_.takePlace(entry.tile)] = entry.primitive;
    return segments;
}

} // namespace weft::raster
