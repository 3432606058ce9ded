#include "raster/projection.h"

#include "raster/kernel_support.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::SystemValue;

Int flag(Mask mask, uint32_t bits) { return select(mask, Int(bits), 0); }

std::function<Pointer(uint32_t)> placesOf(const VertexVector& vector, uint32_t vertexBytes, uint32_t offset = 0) {
    return [target = vector.vertices + vector.first * vertexBytes, vertexBytes, offset](uint32_t lane) {
        return target + (lane * vertexBytes + offset);
    };
}

/// Stores all that the rasterizer needs of a vector of vertices, but for their varyings.
void project(Builder& builder, const RasterizerOutputs& outputs, const WordOf& output, uint32_t vertexBytes,
             const VertexVector& vector) {
    const Parameters parameters(builder, vector.parameters);
    const Pointer batch = vector.batch;
    const Scalar first = vector.first;
    const auto keepForClipping = [&](size_t index, Float value) {
        builder.store(batch + first * 4 + (offsetof(BatchVertices, clip) + index * sizeof(BatchVertices::Each<float>)),
                      value);
        return value;
    };

    Float4 position;
    for (uint32_t i = 0; i < 4; ++i)
        position[i] = keepForClipping(i, outputs.position ? Float{output(*outputs.position + i)} : 0.0F);
    const auto& [x, y, z, w] = position;
    const Float reciprocalW = 1.0F / w;
    std::array<Float, 3> screen;
    for (size_t i = 0; i < 3; ++i) {
        // Dividing, as opposed to multiplying, puts z = w exactly on the far plane.
        const Float normalized = i == 2 ? z / w : position[i] * reciprocalW;
        screen[i] = mulAdd(normalized, parameters.real(offsetof(DrawParameters, scale), i),
                           parameters.real(offsetof(DrawParameters, offset), i));
    }

    const Int depthPlanes =
        (flag(z < 0.0F, kNear) | flag(z > w, kFar)) & parameters.integer(offsetof(DrawParameters, depthPlanes));
    Int outside = flag(x < -w, kLeft) | flag(x > w, kRight) | flag(y > w, kTop) | flag(y < -w, kBottom) | depthPlanes;
    constexpr float kCentre = (kGuardBandLow + kGuardBandHigh) / 2;
    const auto inGuardBand = [](Float value) { return abs(value - kCentre) < kGuardBandHigh - kCentre; };
    Mask unclipped =
        inGuardBand(screen[0]) & inGuardBand(screen[1]) & (w > 0.0F) & (screen[2] == screen[2]) & (depthPlanes == 0);
    for (uint32_t i = 0; i < outputs.distances.size(); ++i) {
        const Mask inside = keepForClipping(4 + i, Float{output(outputs.distances[i])}) >= 0.0F;
        outside = outside | flag(~inside, kFirstDistance << i);
        if (i < outputs.clipDistanceCount) unclipped = unclipped & inside;
    }

    const Int fixedX = toInt(screen[0] * 256.0F);
    const Int fixedY = toInt(screen[1] * 256.0F);
    const Pointer cull = batch + first * sizeof(CullVertex) + offsetof(BatchVertices, cull);
    outside = outside | flag(~unclipped, kNeedsClipping);
    builder.storeRows([&](uint32_t lane) { return cull + lane * sizeof(CullVertex); },
                      {fixedX, fixedY, outside, outside});

    builder.storeRows(
        placesOf(vector, vertexBytes),
        {Int{toFloat(fixedX) * (1 / 256.0F)}, Int{toFloat(fixedY) * (1 / 256.0F)}, Int{screen[2]}, Int{reciprocalW}});
}

} // namespace

RasterizerOutputs::RasterizerOutputs(const Registers& registers) {
    for (const SystemValue kind : {SystemValue::ClipDistance, SystemValue::CullDistance}) {
        clipDistanceCount = static_cast<uint32_t>(distances.size());
        for (uint8_t source = 0; source < shader::kIoRegisters * 4; ++source) {
            const SystemValue value = registers[source / 4].systemValue[source % 4];
            if (value == SystemValue::Position) position = source / 4 * 4;
            if (value == SystemValue::RenderTargetArrayIndex) layer = source;
            if (value == SystemValue::ViewportArrayIndex) viewport = source;
            if (value == SystemValue::PrimitiveId) primitiveId = source;
            if (value == kind && distances.size() < kDistances) distances.push_back(source);
        }
    }
}

WordOf outputsOf(const shader::Machine& machine) {
    return [&machine](uint32_t source) { return machine.output(source / 4, source % 4); };
}

void storeVertices(const shader::Machine& machine, const VertexForm& form, const VertexVector& vector) {
    Builder& builder = machine.builder();
    if (form.record)
        return storeRegisters(builder, *form.record, placesOf(vector, form.record->bytes()), outputsOf(machine));

    const VaryingLayout& varyings = form.varyings;
    project(builder, RasterizerOutputs(machine.program().outputs), outputsOf(machine), varyings.vertexBytes(), vector);
    storeRegisters(builder, {{varyings.sources.begin(), varyings.sources.begin() + varyings.count}},
                   placesOf(vector, varyings.vertexBytes(), sizeof(Vertex)), outputsOf(machine));
}

RecordLayout projectableLayout(const RasterizerOutputs& outputs, const VaryingLayout& varyings) {
    RecordLayout layout;
    layout.include(outputs.position.value_or(0) / 4, 0xf);
    for (uint32_t i = 0; i < varyings.count; ++i) layout.append(varyings.sources[i]);
    for (const uint8_t source : outputs.distances) layout.include(source / 4U, 1U << source % 4);
    return layout;
}

void buildProjectionKernel(Builder& builder, const RecordLayout& layout, const RasterizerOutputs& outputs,
                           uint32_t vertexBytes) {
    const Pointer records = builder.argument(0);
    builder.forRange(builder.argument<Scalar>(2), builder.lanes(), [&](Scalar first) {
        const VertexVector vector{builder.argument(5), builder.argument(3), builder.argument(4), first};
        const Int offsets = builder.load<Int>(builder.argument(1) + first * 4) * layout.bytes();
        project(
            builder, outputs, [&](uint32_t source) { return loadRegister(layout, records, offsets, source); },
            vertexBytes, vector);
        for (uint32_t i = 0; i < builder.lanes(); ++i) {
            for (uint32_t row = sizeof(Vertex); row < vertexBytes; row += 16)
                builder.storeQuad(placesOf(vector, vertexBytes, row)(i),
                                  builder.loadQuad(records + lane(offsets, i) + row), 0);
        }
    });
}

void buildCullKernel(Builder& builder) {
    const Parameters parameters(builder, builder.argument(0));
    const Pointer primitives = builder.argument(2);
    const auto count = builder.argument<Scalar>(3);
    const Variable<Pointer> end(builder, primitives + offsetof(BatchPrimitives, survivors));
    builder.forRange(count, builder.lanes(), [&](Scalar first) {
        std::array<Int, 3> x;
        std::array<Int, 3> y;
        std::array<Int, 3> outside;
        for (size_t i = 0; i < 3; ++i) {
            const Int corner = builder.load<Int>(
                primitives + first * 4 + (offsetof(BatchPrimitives, corners) + i * sizeof(BatchPrimitives::Each)));
            const Int4 vertex = builder.gather(builder.argument(1), corner * sizeof(CullVertex), 3);
            std::tie(x[i], y[i], outside[i]) = std::tie(vertex[0], vertex[1], vertex[2]);
        }
        const Float area = differenceOfProducts(toFloat(x[1] - x[0]), toFloat(y[2] - y[0]), toFloat(y[1] - y[0]),
                                                toFloat(x[2] - x[0]));
        const Mask counterClockwise = area < 0.0F;
        const Int kept = select(counterClockwise, parameters.integer(offsetof(DrawParameters, keepCounterClockwise)),
                                select(area > 0.0F, parameters.integer(offsetof(DrawParameters, keepClockwise)), 0));
        const auto [left, right] = pixelRange(parameters, 0, x);
        const auto [top, bottom] = pixelRange(parameters, 1, y);
        const Mask hidden = (kept == 0) | (left > right) | (top > bottom);

        const Int index = splat(first) + builder.laneIndex();
        const Mask clipped = (outside[0] | outside[1] | outside[2]) > uint32_t{kRejecting};
        const Mask survives = (clipped | ~hidden) &
                              ((outside[0] & outside[1] & outside[2] & uint32_t{kRejecting}) == 0) &
                              (index < splat(count));
        constexpr int kShift = std::countr_zero(uint32_t{kTileSize});
        const Int tiles = left >> kShift | (top >> kShift) << 8 | (right >> kShift) << 16 | (bottom >> kShift) << 24;
        const Pointer next = end.get();
        end.set(builder.storeCompressed(next,
                                        index | flag(counterClockwise, BatchPrimitives::kCounterClockwise) |
                                            flag(clipped, BatchPrimitives::kClipped),
                                        survives));
        builder.storeCompressed(next + (offsetof(BatchPrimitives, tiles) - offsetof(BatchPrimitives, survivors)), tiles,
                                survives);
    });
    builder.store(primitives + offsetof(BatchPrimitives, survivorsEnd), end.get());
}

} // namespace weft::raster
