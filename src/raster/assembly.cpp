#include "raster/assembly.h"

#include "raster/number_runs.h"

#include <algorithm>
#include <cstring>

namespace weft::raster {
namespace {

uint32_t indexAt(const Draw& draw, uint32_t position) {
    if (draw.indexBytes == 0) return position;
    if (position >= draw.indicesInBuffer) return 0;
    uint32_t index = 0;
    std::memcpy(&index, draw.indices + size_t{position} * draw.indexBytes, sizeof index);
    return draw.indexBytes == 2 ? index & 0xffff : index;
}

bool canBeCut(const Draw& draw, const Shape& shape) {
    return draw.indexBytes != 0 && draw.cutsStrips && shape.isStrip() && draw.topology != Topology::TriangleFan;
}

uint32_t cutIndexOf(const Draw& draw) { return draw.indexBytes == 2 ? 0xffff : ~0U; }

/// Calls `visit(cursor)` for up to `limit` primitives, and returns how many there were.
template <class Visit>
uint32_t walk(const Piece& piece, const Shape& shape, Cursor& cursor, uint32_t limit, Visit visit) {
    const Draw& draw = *piece.draw;
    const uint32_t cut = cutIndexOf(draw);
    const bool cuts = canBeCut(draw, shape);
    uint32_t count = 0;
    while (count < limit && piece.end - cursor.position >= shape.span) {
        uint32_t afterCut = cuts ? shape.span : 0;
        while (afterCut > 0 && indexAt(draw, cursor.position + afterCut - 1) != cut) --afterCut;
        if (afterCut > 0) {
            cursor.stripStart = cursor.position += afterCut;
            continue;
        }
        visit(cursor);
        cursor.position += shape.step;
        ++cursor.primitiveId;
        ++count;
    }
    return count;
}

uint32_t skip(const Piece& piece, const Shape& shape, Cursor& cursor, uint32_t limit) {
    if (canBeCut(*piece.draw, shape)) return walk(piece, shape, cursor, limit, [](const Cursor&) {});
    const uint32_t count = std::min(limit, shape.primitivesIn(piece.end - cursor.position));
    cursor.position += count * shape.step;
    cursor.primitiveId += count;
    return count;
}

/// Lists a triangle of a strip with adjacency: each corner, and after it the vertex across the edge to the next.
void listWithAdjacent(const Piece& piece, const Cursor& at, uint32_t* listed) {
    const Draw& draw = *piece.draw;
    const uint32_t first = at.position;
    const auto cuts = [&](uint32_t position) { return draw.indexBytes && indexAt(draw, position) == cutIndexOf(draw); };
    const bool isLast = piece.end - first < 8 || cuts(first + 6) || cuts(first + 7);
    const uint32_t behind = first == at.stripStart ? first + 1 : first - 2;
    std::array positions{first, behind, first + 2, first + (isLast ? 5 : 6), first + 4, first + 3};
    if ((first - at.stripStart) & 2) std::reverse(positions.begin() + 1, positions.end());
    for (const uint32_t position : positions) *listed++ = indexAt(draw, position);
}

/// The lowest and the highest of at least one index.
template <class Index>
std::pair<uint32_t, uint32_t> rangeOf(const Index* indices, uint32_t count) {
    constexpr uint32_t kLanes = 16 / sizeof(Index);
    if (count < kLanes) {
        const auto [lowest, highest] = std::minmax_element(indices, indices + count);
        return {*lowest, *highest};
    }
    // SSE2 compares only signed numbers.
    constexpr Index kSign = Index{1} << (sizeof(Index) * 8 - 1);
    using Signed = std::make_signed_t<Index>;
    using Vector [[gnu::vector_size(16)]] = Signed;
    const auto load = [&](uint32_t first) {
        Vector vector;
        std::memcpy(&vector, indices + std::min(first, count - kLanes), sizeof vector);
        return vector ^ static_cast<Signed>(kSign);
    };
    Vector low = load(0);
    Vector high = low;
    for (uint32_t first = kLanes; first < count; first += kLanes) {
        const Vector next = load(first);
        low = next < low ? next : low;
        high = next > high ? next : high;
    }
    Signed lowest = low[0];
    Signed highest = high[0];
    for (uint32_t i = 1; i < kLanes; ++i) {
        lowest = std::min<Signed>(lowest, low[i]);
        highest = std::max<Signed>(highest, high[i]);
    }
    return {static_cast<Index>(lowest ^ kSign), static_cast<Index>(highest ^ kSign)};
}

void takeRange(Batch& batch, uint32_t lowest, uint32_t highest) {
    batch.lowestVertex = lowest;
    batch.highestVertex = highest;
    batch.vertexCount = highest - lowest + 1;
    writeSequence(batch.inputs.vertexIds.data(), batch.vertexCount, lowest, 1);
}

/// Sets each corner of `count` primitives to `slotOf` its index.
template <class Index, class SlotOf>
void writeCorners(Batch& batch, const Index* indices, uint32_t count, uint32_t cornerCount, SlotOf slotOf) {
    auto& corners = batch.primitives.corners;
    if (cornerCount > 3) {
        for (uint32_t i = 0; i < count; ++i) {
            for (uint32_t j = 0; j < cornerCount; ++j) corners[j][i] = slotOf(*indices++);
        }
        return;
    }
    for (uint32_t i = 0; i < count; ++i, indices += cornerCount) {
        corners[0][i] = slotOf(indices[0]);
        if (cornerCount > 1) corners[1][i] = slotOf(indices[1]);
        if (cornerCount > 2) corners[2][i] = slotOf(indices[2]);
    }
}

} // namespace

Shape::Shape(Topology topology, bool keepsAdjacent) {
    const auto set = [&](uint8_t newSpan, uint8_t newStep) {
        span = cornerCount = newSpan;
        step = newStep;
    };
    const uint32_t patchIndex = static_cast<uint32_t>(topology) - static_cast<uint32_t>(Topology::PatchList1);
    switch (topology) {
    case Topology::PointList: set(1, 1); break;
    case Topology::LineList: set(2, 2); break;
    case Topology::LineStrip: set(2, 1); break;
    case Topology::TriangleList: set(3, 3); break;
    case Topology::TriangleStrip:
    case Topology::TriangleFan: set(3, 1); break;
    case Topology::LineListAdjacency: set(4, 4); break;
    case Topology::LineStripAdjacency: set(4, 1); break;
    case Topology::TriangleListAdjacency: set(6, 6); break;
    case Topology::TriangleStripAdjacency: set(6, 2); break;
    default:
        if (patchIndex < shader::kMaxPrimitiveVertices) set(patchIndex + 1, patchIndex + 1);
        return;
    }
    if (span <= 3 || keepsAdjacent) return;
    cornerCount = span / 2;
    firstCorner = span == 4 ? 1 : 0;
    cornerStep = span == 4 ? 1 : 2;
}

Cursor cursorAfter(const Piece& piece) {
    Cursor cursor = piece.start;
    skip(piece, Shape(piece.draw->topology), cursor, piece.primitiveLimit);
    return cursor;
}

void Assembler::start(const Piece& piece, bool keepsAdjacent) {
    piece_ = piece;
    shape_ = Shape(piece.draw->topology, keepsAdjacent);
    batchLimit_ = shape_.cornerCount <= 3 ? kBatchPrimitives : kBatchPrimitives * 3 / shape_.cornerCount;
    cursor_ = piece.start;
    instance_ = 0;
}

bool Assembler::next(Batch& batch) {
    while (instance_ < piece_.instanceCount) {
        const uint32_t firstId = cursor_.primitiveId;
        const uint32_t left = piece_.primitiveLimit - (firstId - piece_.start.primitiveId);
        batch.primitiveCount = assemble(batch, std::min(left, batchLimit_));
        batch.cornerCount = shape_.cornerCount;
        batch.highestInstance = piece_.firstInstance + instance_;
        const bool hasAny = batch.primitiveCount > 0;
        const bool endsInstance = batch.primitiveCount == left || batch.primitiveCount < batchLimit_;
        if (hasAny) {
            writeSequence(batch.primitives.ids.data(), batch.primitiveCount, firstId, 1);
            writeSequence(batch.inputs.instanceIds.data(), batch.vertexCount, batch.highestInstance, 0);
        }
        if (endsInstance) {
            const bool whole = hasAny && firstId == piece_.start.primitiveId;
            instance_ += whole ? repeatInstances(batch) : 1;
            cursor_ = piece_.start;
        }
        if (!hasAny) continue;
        writeSequence(&batch.inputs.vertexIds[batch.vertexCount], 16, batch.lowestVertex, 0);
        writeSequence(&batch.inputs.instanceIds[batch.vertexCount], 16, batch.highestInstance, 0);
        batch.primitives.pad(batch.primitiveCount, shape_.cornerCount);
        return true;
    }
    return false;
}

uint32_t Assembler::assemble(Batch& batch, uint32_t limit) {
    const Draw& draw = *piece_.draw;
    const uint32_t first = cursor_.position;
    if (shape_.span == shape_.cornerCount && !shape_.isStrip()) {
        Cursor after = cursor_;
        const uint32_t count = skip(piece_, shape_, after, limit);
        if (count == 0) return 0;
        const bool aligned = draw.indexBytes && reinterpret_cast<uintptr_t>(draw.indices) % draw.indexBytes == 0;
        if (draw.indexBytes == 0) {
            takeRange(batch, first, after.position - 1);
            for (uint32_t i = 0; i < shape_.cornerCount; ++i)
                writeSequence(batch.primitives.corners[i].data(), count, i, shape_.step);
            cursor_ = after;
            return count;
        }
        if (aligned && after.position <= draw.indicesInBuffer) {
            if (draw.indexBytes == 2)
                share(batch, reinterpret_cast<const uint16_t*>(draw.indices) + first, count);
            else
                share(batch, reinterpret_cast<const uint32_t*>(draw.indices) + first, count);
            cursor_ = after;
            return count;
        }
    }

    uint32_t* next = listed_.data();
    const uint32_t count = walk(piece_, shape_, cursor_, limit, [&](const Cursor& at) {
        for (uint32_t i = 0; i < shape_.cornerCount; ++i)
            next[i] = indexAt(draw, at.position + shape_.firstCorner + i * shape_.cornerStep);
        if (shape_.cornerCount == 6 && shape_.isStrip()) {
            listWithAdjacent(piece_, at, next);
        } else if (draw.topology == Topology::TriangleFan) {
            std::tie(next[0], next[1], next[2]) = std::tuple(next[1], next[2], indexAt(draw, 0));
        } else if (shape_.cornerCount == 3 && shape_.isStrip() && (at.position - at.stripStart) & shape_.step) {
            std::swap(next[1], next[2]);
        }
        next += shape_.cornerCount;
    });
    if (count > 0) share(batch, listed_.data(), count);
    return count;
}

template <class Index>
void Assembler::share(Batch& batch, const Index* indices, uint32_t count) {
    const uint32_t indexCount = count * shape_.cornerCount;
    const auto [lowest, highest] = rangeOf(indices, indexCount);
    // Shading a few vertices that are not used costs less than finding out which are.
    const bool isWholeDraw = indexCount == piece_.end;
    if (highest - lowest < (isWholeDraw ? indexCount : std::min(indexCount, count + 8))) {
        takeRange(batch, lowest, highest);
        writeCorners(batch, indices, count, shape_.cornerCount, [base = lowest](uint32_t id) { return id - base; });
    } else {
        batch.lowestVertex = lowest;
        batch.highestVertex = highest;
        batch.vertexCount = table_.makeList(batch.inputs.vertexIds.data(), [&](auto slotOf) {
            writeCorners(batch, indices, count, shape_.cornerCount, slotOf);
        });
    }
}

uint32_t Assembler::repeatInstances(Batch& batch) const {
    if (piece_.instanceCount - instance_ == 1) return 1;
    const uint32_t vertices = batch.vertexCount;
    const uint32_t primitives = batch.primitiveCount;
    const uint32_t copies =
        std::min({piece_.instanceCount - instance_, kBatchPrimitives / primitives, kBatchPrimitives * 3 / vertices});
    for (uint32_t copy = 1; copy < copies; ++copy) {
        BatchInputs& inputs = batch.inputs;
        writeShifted(&inputs.vertexIds[batch.vertexCount], inputs.vertexIds.data(), vertices, 0);
        writeSequence(&inputs.instanceIds[batch.vertexCount], vertices, ++batch.highestInstance, 0);
        for (uint32_t i = 0; i < shape_.cornerCount; ++i) {
            BatchPrimitives::Each& corners = batch.primitives.corners[i];
            writeShifted(&corners[batch.primitiveCount], corners.data(), primitives, batch.vertexCount);
        }
        writeShifted(&batch.primitives.ids[batch.primitiveCount], batch.primitives.ids.data(), primitives, 0);
        batch.vertexCount += vertices;
        batch.primitiveCount += primitives;
    }
    return copies;
}

} // namespace weft::raster
