#include "raster/primitive_sink.h"

#include "raster/pipeline.h"

namespace weft::raster {
namespace {

constexpr uint32_t kIndexBits = 0xffff;

/// 1 for a counter-clockwise survivor.
uint32_t windingOf(uint32_t survivor) { return survivor / BatchPrimitives::kCounterClockwise & 1; }

} // namespace

void PrimitiveSink::start(const TileGrid& grid, Arena& memory) {
    memory_ = &memory;
    made_.triangleCount = made_.vertexCount = 0;
    binner_.start(grid);
}

std::byte* PrimitiveSink::allocateVertices(uint32_t count, const VaryingLayout& varyings) {
    const size_t vertexBytes = varyings.vertexBytes();
    std::byte* first = memory_->allocate((count + kBlockLanes) * vertexBytes);
    memory_->shrink(first + count * vertexBytes);
    return first;
}

bool PrimitiveSink::add(const Draw& draw, const ShadedVertices& vertices, BatchPrimitives& primitives, uint32_t count,
                        uint32_t cornerCount) {
    draw_ = &draw;
    if (draw.counters) {
        uint32_t passed = 0;
        for (uint32_t i = 0; i < count; ++i) {
            uint32_t outside = kRejecting;
            for (uint32_t j = 0; j < cornerCount; ++j)
                outside &= vertices.batch->cull[primitives.corners[j][i]].outside;
            passed += outside == 0;
        }
        draw.count(&Statistics::clipperInvocations, count);
        draw.count(&Statistics::clipperPrimitives, passed);
    }
    if (cornerCount == 3 && !draw.parameters->rasterizer.wireframe) return addTriangles(vertices, primitives, count);
    addOutlines(vertices, primitives, count, cornerCount);
    return true;
}

uint32_t PrimitiveSink::cull(const DrawParameters& parameters, const CullVertex* vertices, BatchPrimitives& primitives,
                             uint32_t count) {
    (*draw_->pipeline->cullKernel)(frame_, &parameters, vertices, &primitives, count);
    return static_cast<uint32_t>(primitives.survivorsEnd - primitives.survivors.data());
}

bool PrimitiveSink::addTriangles(const ShadedVertices& vertices, BatchPrimitives& primitives, uint32_t count) {
    const uint32_t survivors = cull(*draw_->parameters, vertices.batch->cull.data(), primitives, count);
    if (survivors == 0) return false;
    auto* next = memory_->allocate<Primitive>(survivors);
    const uint32_t backWinding = draw_->parameters->rasterizer.frontCounterClockwise ? 0 : 1;
    const uint32_t number = draw_->number;
    const std::byte* first = vertices.first;
    const uint32_t vertexBytes = vertices.varyings->vertexBytes();
    for (uint32_t i = 0; i < survivors; ++i) {
        const uint32_t survivor = primitives.survivors[i];
        const uint32_t index = survivor & kIndexBits;
        if (survivor & BatchPrimitives::kClipped) [[unlikely]] {
            ClippedCorners corners;
            if (const uint32_t left = clipped(vertices, primitives, index, 3, corners)) {
                addPolygon({corners.data(), left}, primitives.ids[index], std::nullopt);
                binPolygons();
            }
            continue;
        }
        const uint32_t winding = windingOf(survivor);
        const auto corner = [&](uint32_t which) {
            return reinterpret_cast<const Vertex*>(first + size_t{primitives.corners[which][index] * vertexBytes});
        };
        *next = {{corner(0), corner(1 + winding), corner(2 - winding)},
                 number | (winding ^ backWinding) * Primitive::kFrontFacing,
                 primitives.ids[index]};
        binner_.add(*next++, primitives.tiles[i]);
    }
    return true;
}

uint32_t PrimitiveSink::clipped(const ShadedVertices& vertices, const BatchPrimitives& primitives, uint32_t index,
                                uint32_t cornerCount, ClippedCorners& result) {
    std::array<uint32_t, 3> corners{};
    // A point or a line that is just off the viewport's side may still reach into it.
    uint32_t allOutside = kRejecting & ~kSides;
    uint32_t anyOutside = 0;
    for (uint32_t i = 0; i < cornerCount; ++i) {
        corners[i] = primitives.corners[i][index];
        result[i] = &vertices[corners[i]];
        allOutside &= vertices.batch->cull[corners[i]].outside;
        anyOutside |= vertices.batch->cull[corners[i]].outside;
    }
    if (allOutside) return 0;
    if (!(anyOutside & kNeedsClipping)) return cornerCount;
    return cornerCount == 1 ? 0 : clip(vertices, {corners.data(), cornerCount}, *draw_->parameters, *memory_, result);
}

void PrimitiveSink::addOutlines(const ShadedVertices& vertices, const BatchPrimitives& primitives, uint32_t count,
                                uint32_t cornerCount) {
    const VaryingLayout& varyings = *vertices.varyings;
    for (uint32_t i = 0; i < count; ++i) {
        ClippedCorners corners;
        const uint32_t left = clipped(vertices, primitives, i, cornerCount, corners);
        if (left == 1) {
            addPolygon(outlinePoint(*corners[0], varyings, *memory_), primitives.ids[i], true);
        } else if (left == 2) {
            const auto outline =
                outlineLine(*corners[0], *corners[1], *corners[0], varyings, draw_->parameters->rasterizer, *memory_);
            if (outline) addPolygon(*outline, primitives.ids[i], true);
        } else if (left > 2) {
            addWireframe({corners.data(), left}, varyings, primitives.ids[i]);
        }
    }
    binPolygons();
}

void PrimitiveSink::addWireframe(gsl::span<const Vertex* const> polygon, const VaryingLayout& varyings, uint32_t id) {
    const RasterizerDesc& rasterizer = draw_->parameters->rasterizer;
    const auto after = [&](size_t i) -> const Vertex& { return *polygon[(i + 1) % polygon.size()]; };
    double area = 0;
    for (size_t i = 0; i < polygon.size(); ++i)
        area += double{polygon[i]->x} * after(i).y - double{polygon[i]->y} * after(i).x;
    const bool front = area != 0 && (area < 0) == rasterizer.frontCounterClockwise;
    if (rasterizer.cull == (front ? Cull::Front : Cull::Back)) return;
    for (size_t i = 0; i < polygon.size(); ++i) {
        if (const auto outline = outlineLine(*polygon[i], after(i), *polygon[0], varyings, rasterizer, *memory_))
            addPolygon(*outline, id, front);
    }
}

void PrimitiveSink::addPolygon(gsl::span<const Vertex* const> corners, uint32_t id, std::optional<bool> frontFacing) {
    if (made_.triangleCount + corners.size() > kBatchPrimitives) binPolygons();
    const uint32_t first = made_.vertexCount;
    for (const Vertex* corner : corners) {
        const uint32_t index = made_.vertexCount++;
        made_.vertices[index] = corner;
        made_.cull[index] = {toFixed(corner->x), toFixed(corner->y), 0, 0};
        if (index < first + 2) continue;
        const uint32_t triangle = made_.triangleCount++;
        made_.triangles.corners[0][triangle] = first;
        made_.triangles.corners[1][triangle] = index - 1;
        made_.triangles.corners[2][triangle] = index;
        made_.triangles.ids[triangle] = id;
        made_.frontFacing[triangle] = frontFacing;
    }
}

void PrimitiveSink::binPolygons() {
    made_.vertexCount = 0;
    const uint32_t count = std::exchange(made_.triangleCount, 0);
    if (count == 0) return;
    const DrawParameters& parameters = *draw_->parameters;
    const BatchPrimitives& triangles = made_.triangles;
    const uint32_t survivors = cull(parameters, made_.cull.data(), made_.triangles, count);
    auto* next = memory_->allocate<Primitive>(survivors);
    for (uint32_t i = 0; i < survivors; ++i) {
        const uint32_t index = triangles.survivors[i] & kIndexBits;
        const uint32_t winding = windingOf(triangles.survivors[i]);
        const bool front =
            made_.frontFacing[index].value_or((winding == 1) == parameters.rasterizer.frontCounterClockwise);
        const auto corner = [&](uint32_t which) { return made_.vertices[triangles.corners[which][index]]; };
        *next = {{corner(0), corner(1 + winding), corner(2 - winding)},
                 draw_->number | (front ? Primitive::kFrontFacing : 0),
                 triangles.ids[index]};
        binner_.add(*next++, triangles.tiles[i]);
    }
}

} // namespace weft::raster
