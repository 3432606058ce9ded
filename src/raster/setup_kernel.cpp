#include "raster/raster_kernel.h"

namespace weft::raster {
namespace {

using namespace jit;
using Edge = TileTriangles::Edge;

/// The 4x4 squares of kCellSize, in rows, that a rectangle of pixels touches.
Int squaresTouched(Int left, Int top, Int right, Int bottom) {
    const Int columns = (Int(2) << (right >> 4)) - (Int(1) << (left >> 4));
    const Int rows = ((Int(16) << ((bottom >> 4) * 4)) - (Int(1) << ((top >> 4) * 4))) & 0x1111;
    return mul16(columns, rows);
}

template <class Store>
void setUpEdge(Store store, const std::array<Int, 2>& from, const std::array<Int, 2>& to,
               const std::array<Int, 2>& origin) {
    const std::array<Int, 2> step{from[1] - to[1], to[0] - from[0]};
    // Only top and left edges own the samples that lie on them.
    Int fraction = toInt(~((step[0] > 0) | ((step[0] == 0) & (step[1] > 0))));
    Int whole = 0;
    Float estimate = 0.0F;
    for (size_t axis = 0; axis < 2; ++axis) {
        const Int pixels = origin[axis] - shiftRightSigned(from[axis], 8);
        fraction = fraction + step[axis] * (Int(128) - (from[axis] & 0xff));
        whole = whole + step[axis] * pixels;
        estimate = mulAdd(toFloat(step[axis]), toFloat(pixels), estimate);
    }
    // The sum wraps only where the edge is too far away to change sign within a tile.
    constexpr float kFar = 0x1.f8p29F;
    store(offsetof(Edge, stepX), step[0]);
    store(offsetof(Edge, stepY), step[1]);
    store(offsetof(Edge, value), select(abs(estimate) < kFar, whole + shiftRightSigned(fraction, 8),
                                        toInt(clamp(estimate, -0x1p30F, 0x1p30F))));
    const Int rise = max(step[0], 0) + max(step[1], 0);
    store(offsetof(Edge, gain), rise + rise + rise);
    store(offsetof(Edge, sixteenths), (fraction >> 4) & 15);
}

} // namespace

void buildSetupKernel(Builder& builder, Format depthFormat) {
    const Parameters parameters(builder, builder.argument(0));
    const Pointer state = builder.argument(3);
    builder.forRange(builder.argument<Scalar>(2), builder.lanes(), [&](Scalar first) {
        const Pointer primitives = builder.argument(1) + first * sizeof(void*);
        const auto store = [&](size_t field, const Value& value) {
            builder.store(state + first * 4 + (offsetof(TileState, triangles) + field), Int{value});
        };

        std::array<Int4, 3> corners;
        std::array<std::array<Int, 3>, 2> fixed;
        for (size_t i = 0; i < 3; ++i) {
            // Loading a pointer again is cheaper than keeping it.
            corners[i] = builder.loadRows([&](uint32_t lane) {
                return builder.load<Pointer>(builder.load<Pointer>(primitives + lane * sizeof(void*), Memory::Mutable) +
                                             i * sizeof(void*));
            });
            for (size_t axis = 0; axis < 2; ++axis) fixed[axis][i] = toInt(Float{corners[i][axis]} * 256.0F);
        }

        std::array<Int, 2> low;
        std::array<Int, 2> high;
        std::array<Int, 2> origin;
        std::array<Int, 2> screenOrigin;
        for (size_t axis = 0; axis < 2; ++axis) {
            const Int tile = builder.loadSplat<Int>(state + (offsetof(TileState, x) + axis * 4));
            const auto [firstPixel, lastPixel] = pixelRange(parameters, axis, fixed[axis]);
            low[axis] = max(firstPixel - tile, 0);
            high[axis] = min(lastPixel - tile, kTileSize - 1);
            origin[axis] = low[axis] & -kBlockSize;
            screenOrigin[axis] = origin[axis] + tile;
        }
        store(offsetof(TileTriangles, originX), origin[0]);
        store(offsetof(TileTriangles, originY), origin[1]);
        store(offsetof(TileTriangles, lastX), high[0] - origin[0]);
        store(offsetof(TileTriangles, lastY), high[1] - origin[1]);
        store(offsetof(TileTriangles, windows), squaresTouched(0, 0, high[0] - origin[0], high[1] - origin[1]));
        store(offsetof(TileTriangles, cells), squaresTouched(low[0], low[1], high[0], high[1]));
        store(offsetof(TileTriangles, area), mul16(high[0] - low[0] + 1, high[1] - low[1] + 1));

        for (size_t i = 0; i < 3; ++i) {
            const size_t next = (i + 1) % 3;
            setUpEdge([&](size_t field,
                          Int value) { store(offsetof(TileTriangles, edges) + i * sizeof(Edge) + field, value); },
                      {fixed[0][i], fixed[1][i]}, {fixed[0][next], fixed[1][next]}, screenOrigin);
        }
        if (depthFormat == Format::UNKNOWN) return;

        const auto toCorner = [&](size_t i) {
            const auto along = [&](size_t axis) { return Float{corners[i][axis]} - Float{corners[0][axis]}; };
            return std::array{along(0), along(1), along(2)};
        };
        const DepthPlane plane =
            DepthPlane::through(Float{corners[0][2]}, toCorner(1), toCorner(2), depthFormat, parameters);
        store(offsetof(TileTriangles, depth), plane.depth);
        store(offsetof(TileTriangles, depthStepX), plane.stepX);
        store(offsetof(TileTriangles, depthStepY), plane.stepY);

        // Rounding is monotonic, so the same formula at the corners of the bounds bounds every sample.
        const Float reach = toFloat(parameters.integer(offsetof(DrawParameters, sampleReach))) * (1 / 256.0F);
        std::array<Float, 2> nearest;
        std::array<Float, 2> furthest;
        for (size_t axis = 0; axis < 2; ++axis) {
            const Float toOrigin = toFloat(screenOrigin[axis]) + 0.5F - Float{corners[0][axis]};
            store(axis ? offsetof(TileTriangles, cornerToOriginY) : offsetof(TileTriangles, cornerToOriginX), toOrigin);
            const Float start = toOrigin + toFloat(low[axis] - origin[axis]) - reach;
            const Float end = toOrigin + toFloat(high[axis] - origin[axis]) + reach;
            const Mask falls = (axis ? plane.stepY : plane.stepX) < 0.0F;
            nearest[axis] = select(falls, end, start);
            furthest[axis] = select(falls, start, end);
        }
        store(offsetof(TileTriangles, nearest),
              quantizeDepth(plane.at(nearest[0], nearest[1]), depthFormat, parameters));
        store(offsetof(TileTriangles, furthest),
              quantizeDepth(plane.at(furthest[0], furthest[1]), depthFormat, parameters));
    });
}

} // namespace weft::raster
