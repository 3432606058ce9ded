#include "raster/vertex_kernel.h"

#include "jit/maths.h"
#include "raster/projection.h"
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

} // namespace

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

void buildVertexKernel(Builder& builder, const BoundShader& shader, const VertexFetch& fetch, const VertexForm& form,
                       bool checksBounds) {
    const Pointer draw = builder.argument(0);
    const auto parameters = builder.load<Pointer>(draw + offsetof(Draw, parameters));
    builder.forRange(builder.argument<Scalar>(2), builder.lanes(), [&](Scalar first) {
        const Pointer inputs = builder.argument(1) + first * 4;
        VertexEnvironment environment(builder, shader, fetch, checksBounds, draw,
                                      builder.load<Int>(inputs + offsetof(BatchInputs, vertexIds)),
                                      builder.load<Int>(inputs + offsetof(BatchInputs, instanceIds)));
        environment.setRealLanes(splat(first) + builder.laneIndex() < splat(builder.argument<Scalar>(2)));
        shader::Machine machine(builder, shader.code->program, environment);
        translate(machine, environment);
        storeVertices(machine, form, {parameters, builder.argument(3), builder.argument(4), first});
    });
}

} // namespace weft::raster
