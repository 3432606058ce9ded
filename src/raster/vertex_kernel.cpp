#include "raster/vertex_kernel.h"

#include "jit/maths.h"
#include "raster/kernel_support.h"
#include "raster/stage_environment.h"
#include "raster/tile_layout.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::SystemValue;

class VertexEnvironment final : public StageEnvironment {
public:
    VertexEnvironment(Builder& builder, const BoundShader& shader, const VertexFetch& fetch, bool checksBounds,
                      Pointer draw, Int vertexId, Int instanceId)
        : StageEnvironment(builder, shader, builder.load<Pointer>(draw + offsetof(Draw, vertexSlots))), fetch_(fetch),
          checksBounds_(checksBounds), draw_(draw), vertexId_(vertexId), instanceId_(instanceId) {}

    Int input(shader::File /*file*/, Int /*vertex*/, uint32_t reg, uint32_t component) override {
        const SystemValue value = program().inputs[reg].systemValue[component];
        if (value == SystemValue::VertexId) return vertexId_;
        if (value == SystemValue::InstanceId) return instanceId_;
        const auto element = std::ranges::find(fetch_.elements, reg, &VertexElement::reg);
        return element == fetch_.elements.end()
                   ? Int(0)
                   : unpack(format::info(element->format), fetchWords(*element))[component];
    }

private:
    Int indexOf(const VertexFetch::Stream& stream) {
        if (!stream.perInstance) return vertexId_ + builder().loadSplat<Int>(draw_ + offsetof(Draw, baseVertex));
        const Int steps = stream.instanceStep == 0 ? Int(0) : divideUnsigned(instanceId_, stream.instanceStep).first;
        return steps + builder().loadSplat<Int>(draw_ + offsetof(Draw, baseInstance));
    }

    Int4 fetchWords(const VertexElement& element) {
        const VertexFetch::Stream& stream = fetch_.streams[element.slot];
        const format::FormatInfo& format = format::info(element.format);
        const Pointer record =
            builder().load<Pointer>(draw_ + offsetof(Draw, streams)) + element.slot * sizeof(VertexStream);
        const auto data = builder().load<Pointer>(record);
        const Int stride = builder().loadSplat<Int>(record + offsetof(VertexStream, stride));
        const Int index = indexOf(stream);
        const Int offset = index * stride;

        Int4 words;
        if (checksBounds_) {
            const Int room =
                builder().loadSplat<Int>(record + offsetof(VertexStream, size)) - (element.offset + format.bytes);
            const Mask inside = (room >= 0) & ~lessUnsigned(room, offset) & (mulHighUnsigned(index, stride) == 0);
            words = builder().gather(data, select(inside, offset + element.offset, 0), wordsOf(format));
            for (Int& word : words) word = select(inside, word, 0);
        } else if (element.offset % 4 != 0) {
            words = builder().gather(data + element.offset, offset, wordsOf(format));
        } else {
            // Elements that share 16 bytes of the vertex share their loads.
            for (uint32_t i = 0; i < wordsOf(format); ++i) {
                const uint32_t byte = element.offset + i * 4;
                const uint32_t row = byte / 16 * 16;
                words[i] =
                    builder().gather(data + row, offset, std::min((stream.bytes - row + 3) / 4, 4U))[byte % 16 / 4];
            }
        }
        return words;
    }

    const VertexFetch& fetch_;
    bool checksBounds_;
    Pointer draw_;
    Int vertexId_;
    Int instanceId_;
};

Int flag(Mask mask, uint32_t bits) { return select(mask, Int(bits), 0); }

/// Projects and stores a vector of vertices, the first of which is number `first` of the batch.
void storeVertices(Builder& builder, const shader::Machine& machine, const Parameters& parameters,
                   const VaryingLayout& varyings, Pointer vertices, Pointer batch, Scalar first) {
    const RasterizerOutputs outputs(machine.program());
    const auto output = [&](uint32_t source) { return machine.output(source / 4, source % 4); };
    // Transposition needs a value that is not a constant.
    const auto anchored = [&](Int value) {
        return value.isConstant() ? builder.table([&](uint32_t) { return value.constant(); }) : value;
    };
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

    const Pointer target = vertices + first * varyings.vertexBytes();
    const auto storeRow = [&](uint32_t offset, const Int4& row) {
        builder.storeRows([&](uint32_t lane) { return target + (lane * varyings.vertexBytes() + offset); }, row);
    };
    storeRow(0, {Int{toFloat(fixedX) * (1 / 256.0F)}, Int{toFloat(fixedY) * (1 / 256.0F)}, Int{screen[2]},
                 Int{reciprocalW}});
    for (uint32_t i = 0; i < varyings.count; i += 4) {
        Int4 row;
        for (uint32_t j = 0; j < 4; ++j)
            row[j] = anchored(output(varyings.sources[std::min<uint32_t>(i + j, varyings.count - 1)]));
        storeRow(sizeof(Vertex) + i * 4, row);
    }
}

} // namespace

RasterizerOutputs::RasterizerOutputs(const shader::Program& program) {
    for (const SystemValue kind : {SystemValue::ClipDistance, SystemValue::CullDistance}) {
        clipDistanceCount = static_cast<uint32_t>(distances.size());
        for (uint8_t source = 0; source < shader::kIoRegisters * 4; ++source) {
            const SystemValue value = program.outputs[source / 4].systemValue[source % 4];
            if (value == SystemValue::Position) position = source / 4 * 4;
            if (value == kind && distances.size() < kDistances) distances.push_back(source);
        }
    }
}

VertexFetch::VertexFetch(const InputLayout* layout, const shader::Program& program) {
    if (!layout) return;
    for (VertexElement element : layout->desc()) {
        if (element.reg >= shader::kIoRegisters || !program.inputs[element.reg].mask) continue;
        auto stream = std::ranges::find_if(streams, [&](const Stream& known) {
            return known.slot == element.slot && known.perInstance == element.perInstance &&
                   known.instanceStep == element.instanceStep;
        });
        if (stream == streams.end())
            stream = streams.insert(stream, {element.slot, element.perInstance, element.instanceStep});
        stream->bytes = std::max(stream->bytes, element.offset + format::info(element.format).bytes);
        element.slot = static_cast<uint8_t>(stream - streams.begin());
        elements.push_back(element);
    }
}

void buildVertexKernel(Builder& builder, const BoundShader& shader, const VertexFetch& fetch,
                       const VaryingLayout& varyings, bool checksBounds) {
    const Pointer draw = builder.argument(0);
    const Parameters parameters(builder, builder.load<Pointer>(draw + offsetof(Draw, parameters)));
    builder.forRange(builder.argument<Scalar>(2), builder.lanes(), [&](Scalar first) {
        const Pointer inputs = builder.argument(1) + first * 4;
        VertexEnvironment environment(builder, shader, fetch, checksBounds, draw,
                                      builder.load<Int>(inputs + offsetof(BatchInputs, vertexIds)),
                                      builder.load<Int>(inputs + offsetof(BatchInputs, instanceIds)));
        environment.setRealLanes(splat(first) + builder.laneIndex() < splat(builder.argument<Scalar>(2)));
        shader::Machine machine(builder, shader.code->program, environment);
        translate(machine, environment);
        storeVertices(builder, machine, parameters, varyings, builder.argument(3), builder.argument(4), first);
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
