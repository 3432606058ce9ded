#include "raster/surface.h"

#include "raster/streaming.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::raster {
namespace {

/// Four texels of a row, a vector for each of their words.
template <uint32_t Bytes>
struct Row {
    static constexpr uint32_t kWords = (Bytes + 3) / 4;
    __m128i words[kWords]; // NOLINT(modernize-avoid-c-arrays): std::array would drop the vector type's attributes.
};

Row<16> transposed(__m128i a, __m128i b, __m128i c, __m128i d) {
    const __m128i low = _mm_unpacklo_epi32(a, b);
    const __m128i high = _mm_unpackhi_epi32(a, b);
    const __m128i nextLow = _mm_unpacklo_epi32(c, d);
    const __m128i nextHigh = _mm_unpackhi_epi32(c, d);
    return {{_mm_unpacklo_epi64(low, nextLow), _mm_unpackhi_epi64(low, nextLow), _mm_unpacklo_epi64(high, nextHigh),
             _mm_unpackhi_epi64(high, nextHigh)}};
}

template <uint32_t Bytes>
Row<Bytes> loadRow(const std::byte* texels) {
    const __m128i zero = _mm_setzero_si128();
    __m128i first = zero;
    std::memcpy(&first, texels, std::min(Bytes, 4U) * 4); // What follows may be another tile's.
    if constexpr (Bytes == 1) {
        return {{_mm_unpacklo_epi16(_mm_unpacklo_epi8(first, zero), zero)}};
    } else if constexpr (Bytes == 2) {
        return {{_mm_unpacklo_epi16(first, zero)}};
    } else if constexpr (Bytes == 4) {
        return {{first}};
    } else if constexpr (Bytes == 8) {
        const __m128 low = _mm_castsi128_ps(first);
        const __m128 high = _mm_castsi128_ps(loadVector(texels + 16));
        return {{_mm_castps_si128(_mm_shuffle_ps(low, high, 0x88)), _mm_castps_si128(_mm_shuffle_ps(low, high, 0xdd))}};
    } else {
        return transposed(first, loadVector(texels + 16), loadVector(texels + 32), loadVector(texels + 48));
    }
}

template <uint32_t Bytes, bool Streams>
void storeRow(std::byte* texels, const Row<Bytes>& row) {
    const auto& words = row.words;
    if constexpr (Bytes <= 2) {
        // Packing saturates, so each texel is first made a number that fits.
        constexpr int kSpare = 32 - Bytes * 8;
        const __m128i fitting = _mm_srai_epi32(_mm_slli_epi32(words[0], kSpare), kSpare);
        const __m128i halves = _mm_packs_epi32(fitting, fitting);
        const __m128i packed = Bytes == 2 ? halves : _mm_packs_epi16(halves, halves);
        std::memcpy(texels, &packed, Bytes * 4);
    } else if constexpr (Bytes == 4) {
        storeVector<Streams>(texels, words[0]);
    } else if constexpr (Bytes == 8) {
        storeVector<Streams>(texels, _mm_unpacklo_epi32(words[0], words[1]));
        storeVector<Streams>(texels + 16, _mm_unpackhi_epi32(words[0], words[1]));
    } else {
        const Row<16> each = transposed(words[0], words[1], words[2], words[3]);
        for (size_t i = 0; i < 4; ++i) storeVector<Streams>(texels + i * 16, each.words[i]);
    }
}

/// Swaps between two rows and the two quads that they make.
template <uint32_t Bytes>
void interleave(Row<Bytes>& first, Row<Bytes>& second) {
    for (uint32_t word = 0; word < Row<Bytes>::kWords; ++word) {
        const __m128i low = _mm_unpacklo_epi64(first.words[word], second.words[word]);
        second.words[word] = _mm_unpackhi_epi64(first.words[word], second.words[word]);
        first.words[word] = low;
    }
}

constexpr size_t planeOffset(uint32_t x, uint32_t y) {
    return x / 4 * kBlockBytes + y / 4 * kBlockRowBytes + (x & 2) * 8 + (y & 2) * 16 + (x & 1) * 4 + (y & 1) * 8;
}

/// A rectangle of cells, of one sample, cut to the surface.
struct Strip {
    std::byte* texels;
    std::byte* planes;
    uint32_t width;
    uint32_t height;
    size_t rowPitch;
    size_t wordBytes;
};

constexpr uint32_t kRowsAhead = 6;

enum class Move : uint8_t { Load, Store, Stream };

template <uint32_t Bytes, Move How>
[[gnu::flatten]] void moveQuads(const Strip strip) {
    // The rows are too short for the CPU to see what comes next.
    const auto prefetchRows = [&](uint32_t first, uint32_t end) {
        for (uint32_t y = first; y < std::min(end, strip.height) && How != Move::Stream; ++y) {
            for (uint32_t byte = 0; byte < strip.width * Bytes; byte += kLineBytes)
                prefetch(strip.texels + y * strip.rowPitch + byte);
        }
    };
    prefetchRows(0, kRowsAhead);
    for (uint32_t y = 0; y + 2 <= strip.height; y += 2) {
        prefetchRows(y + kRowsAhead, y + kRowsAhead + 2);
        std::byte* texels = strip.texels + y * strip.rowPitch;
        std::byte* quads = strip.planes + planeOffset(0, y);
        for (uint32_t x = 0; x + 4 <= strip.width; x += 4, texels += 4 * Bytes, quads += kBlockBytes) {
            Row<Bytes> first;
            Row<Bytes> second;
            if constexpr (How != Move::Load) {
                for (uint32_t word = 0; word < Row<Bytes>::kWords; ++word) {
                    first.words[word] = loadVector(quads + word * strip.wordBytes);
                    second.words[word] = loadVector(quads + word * strip.wordBytes + 16);
                }
                interleave(first, second);
                storeRow<Bytes, How == Move::Stream>(texels, first);
                storeRow<Bytes, How == Move::Stream>(texels + strip.rowPitch, second);
            } else {
                first = loadRow<Bytes>(texels);
                second = loadRow<Bytes>(texels + strip.rowPitch);
                interleave(first, second);
                for (uint32_t word = 0; word < Row<Bytes>::kWords; ++word) {
                    storeVector(quads + word * strip.wordBytes, first.words[word]);
                    storeVector(quads + word * strip.wordBytes + 16, second.words[word]);
                }
            }
        }
    }
}

template <bool Stores>
void moveTexel(const Strip& strip, uint32_t bytes, uint32_t x, uint32_t y) {
    std::byte* texel = strip.texels + y * strip.rowPitch + size_t{x} * bytes;
    for (uint32_t first = 0; first < bytes; first += 4) {
        std::byte* word = strip.planes + planeOffset(x, y) + first / 4 * strip.wordBytes;
        if constexpr (!Stores) std::memset(word, 0, 4);
        std::memcpy(Stores ? texel + first : word, Stores ? word : texel + first, std::min(bytes, 4U));
    }
}

template <Move How>
void moveStrip(const Strip& strip, uint32_t bytes) {
    uint32_t movedWidth = strip.width & ~3U;
    switch (bytes) {
    case 1: moveQuads<1, How>(strip); break;
    case 2: moveQuads<2, How>(strip); break;
    case 4: moveQuads<4, How>(strip); break;
    case 8: moveQuads<8, How>(strip); break;
    case 16: moveQuads<16, How>(strip); break;
    default: movedWidth = 0;
    }
    if (movedWidth == strip.width && strip.height % 2 == 0) return;
    for (uint32_t y = 0; y < strip.height; ++y) {
        for (uint32_t x = (y | 1) < strip.height ? movedWidth : 0; x < strip.width; ++x)
            moveTexel<How != Move::Load>(strip, bytes, x, y);
    }
}

/// Calls `visit(x, y, width, height)`, in pixels, for some rectangles that make up the cells.
template <class Visit>
void forEachRectangle(Cells cells, Visit visit) {
    while (cells) {
        const int first = std::countr_zero(cells);
        const int across = std::min(std::countr_one(cells >> first), 4 - first % 4);
        int down = 0;
        for (Cells run = ((1U << across) - 1) << first; (cells & run) == run; run <<= 4, ++down) cells &= ~run;
        visit(first % 4 * kCellSize, first / 4 * kCellSize, across * kCellSize, down * kCellSize);
    }
}

std::byte* texelAt(const Surface& surface, uint32_t layer, uint32_t sample, uint32_t x, uint32_t y) {
    return surface.data +
           (layer * surface.layerPitch + sample * surface.samplePitch + y * surface.rowPitch + x * surface.texelBytes);
}

template <Move How>
void moveCells(const Surface& surface, const TilePlace& place, Cells cells, std::byte* planes) {
    forEachRectangle(cells, [&](uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
        for (uint32_t sample = 0; sample < surface.samples; ++sample) {
            const Strip strip{texelAt(surface, place.layer, sample, place.x + x, place.y + y),
                              planes + sample * kPlaneBytes + planeOffset(x, y),
                              std::min(width, surface.width - place.x - x),
                              std::min(height, surface.height - place.y - y),
                              surface.rowPitch,
                              size_t{surface.samples} * kPlaneBytes};
            moveStrip<How>(strip, surface.texelBytes);
            if (How != Move::Load && surface.hasApron && place.x + x == 0)
                mendApron(surface, strip.texels, strip.height);
        }
    });
}

/// Whether the surface is this large, and each row of each of its cells is whole cache lines.
bool canStream(const Surface& surface, size_t leastBytes) {
    return surface.texelBytes % 4 == 0 &&
           (reinterpret_cast<uintptr_t>(surface.data) | surface.rowPitch) % kLineBytes == 0 &&
           size_t{surface.samplePitch} * surface.samples >= leastBytes;
}

void fillVectors(std::byte* target, size_t bytes, __m128i value, __m128i mask, bool masked) {
    if (masked) {
        for (size_t i = 0; i < bytes; i += 16)
            storeVector(target + i, _mm_or_si128(_mm_andnot_si128(mask, loadVector(target + i)), value));
    } else {
        for (size_t i = 0; i < bytes; i += 16) storeVector(target + i, value);
    }
}

} // namespace

Surface::Surface(const Layout& layout, const ViewDesc& view, std::byte* base)
    : height(1), layers(1), samples(layout.desc().samples), texelBytes(format::info(view.format).bytes),
      hasApron(layout.hasApron()) {
    if (layout.isBuffer()) {
        data = base + size_t{view.firstElement} * view.elementSize;
        width = view.elementCount;
        texelBytes = view.format == Format::UNKNOWN ? view.elementSize : texelBytes;
        return;
    }
    const Level& level = layout.level(view.firstLevel);
    width = level.width;
    height = level.height;
    layers = view.layerCount;
    rowPitch = level.rowPitch;
    samplePitch = level.slicePitch;
    layerPitch = layout.desc().depth > 1 ? level.slicePitch : layout.layerPitch();
    data = base + level.offset + size_t{view.firstLayer} * layerPitch;
}

Cells TileGrid::cellsAt(const TilePlace& place) const {
    const auto count = [](uint32_t pixels) { return std::min((pixels + kCellSize - 1) / kCellSize, 4U); };
    return ((1U << count(width - place.x)) - 1) * (0x1111U >> (16 - count(height - place.y) * 4));
}

void mendApron(const Surface& surface, std::byte* firstRow, uint32_t rows) {
    const size_t apron = size_t{surface.width} * surface.texelBytes;
    for (std::byte* row = firstRow; rows > 0; --rows, row += surface.rowPitch)
        std::memcpy(row + apron, row, surface.texelBytes);
}

void loadCells(const Surface& surface, const TilePlace& place, Cells cells, std::byte* planes) {
    moveCells<Move::Load>(surface, place, cells, planes);
}

void storeCells(const Surface& surface, const TilePlace& place, Cells cells, const std::byte* planes) {
    if (!streamingPays || !canStream(surface, kBytesOfLargeTarget))
        return moveCells<Move::Store>(surface, place, cells, const_cast<std::byte*>(planes));
    moveCells<Move::Stream>(surface, place, cells, const_cast<std::byte*>(planes));
    finishStreaming();
}

void fillCells(const Surface& surface, const Fill& fill, Cells cells, std::byte* planes) {
    for (uint32_t word = 0; word < surface.words(); ++word) {
        const __m128i value = _mm_set1_epi32(static_cast<int>(fill.words[word] & fill.mask[word]));
        const __m128i mask = _mm_set1_epi32(static_cast<int>(fill.mask[word]));
        for (uint32_t sample = 0; sample < surface.samples; ++sample, planes += kPlaneBytes) {
            forEachRectangle(cells, [&](uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
                for (uint32_t row = 0; row < height; row += kBlockSize)
                    fillVectors(planes + planeOffset(x, y + row), width / kBlockSize * kBlockBytes, value, mask,
                                fill.mask[word] != ~0U);
            });
        }
    }
}

void fillRect(const Surface& surface, uint32_t layer, const Rect& rect, const Fill& fill) {
    // Every texel size divides 48 bytes, and all but one divide 16.
    std::array<std::byte, 48> values{};
    std::array<std::byte, 48> masks{};
    for (size_t i = 0; i < values.size(); ++i) {
        masks[i] = reinterpret_cast<const std::byte*>(fill.mask.data())[i % surface.texelBytes];
        values[i] = reinterpret_cast<const std::byte*>(fill.words.data())[i % surface.texelBytes] & masks[i];
    }
    // Mending the apron would read back what has just left the cache.
    const bool takesApron = surface.hasApron && static_cast<uint32_t>(rect.right - rect.left) == surface.width;
    const size_t rowBytes =
        takesApron ? surface.rowPitch : static_cast<size_t>(rect.right - rect.left) * surface.texelBytes;
    const size_t vectorBytes = 16 % surface.texelBytes == 0 ? rowBytes / 16 * 16 : 0;
    const bool masked = fill.mask != Fill::kAllBits;
    const bool isLong =
        !masked && rect.left == 0 && vectorBytes >= kLeastLongRow && canStream(surface, kBytesWorthStreaming);
    for (uint32_t sample = 0; sample < surface.samples; ++sample) {
        for (int32_t y = rect.top; y < rect.bottom; ++y) {
            std::byte* row = texelAt(surface, layer, sample, rect.left, y);
            if (isLong)
                fillLongRow(row, surface.rowPitch, vectorBytes, loadVector(values.data()));
            else
                fillVectors(row, vectorBytes, loadVector(values.data()), loadVector(masks.data()), masked);
            for (size_t i = vectorBytes; i < rowBytes; ++i) row[i] = (row[i] & ~masks[i % 48]) | values[i % 48];
            if (surface.hasApron && rect.left == 0 && !takesApron) mendApron(surface, row, 1);
        }
    }
    finishStreaming();
}

} // namespace weft::raster
