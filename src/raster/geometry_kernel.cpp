#include "raster/geometry_kernel.h"

#include "raster/projection.h"
#include "raster/stage_environment.h"

namespace weft::raster {
namespace {

using namespace jit;
using shader::File;
using shader::Machine;
using shader::Opcode;

class GeometryEnvironment final : public StageEnvironment {
public:
    /// `first` counts from the kernel's first invocation.
    GeometryEnvironment(Builder& builder, const BoundShader& shader, const GeometryLayout& layout, Scalar first)
        : StageEnvironment(builder, shader, builder.argument(0)), layout_(layout),
          inputs_(layout.input, layout.inputCount, builder.argument(1), builder.argument(2),
                  builder.argument<Scalar>(3) + first, layout.instanceCount),
          slots_(builder.argument(5) + first * laneBytes()), emitted_(builder, 0), inStrip_(builder, 0) {}

    Int input(File file, Int vertex, uint32_t reg, uint32_t component) override {
        switch (file) {
        case File::Input: return inputs_.read(vertex, reg * 4 + component);
        case File::PrimitiveId: return inputs_.id();
        case File::GsInstanceId: return inputs_.repeat();
        default: return 0;
        }
    }

    void execute(const shader::Instruction& instruction, Machine& machine) override {
        const Opcode opcode = instruction.opcode;
        const bool both = opcode == Opcode::Emitthencut || opcode == Opcode::EmitthencutStream;
        const bool emits = both || opcode == Opcode::Emit || opcode == Opcode::EmitStream;
        const bool cuts = both || opcode == Opcode::Cut || opcode == Opcode::CutStream;
        if (emits) emit(machine, instruction.operands.empty() ? 0 : instruction.operands[0].index[0].offset);
        if (cuts) inStrip_.set(select(machine.active(), 0, inStrip_.get()));
        if (!emits && !cuts) StageEnvironment::execute(instruction, machine);
    }

    [[nodiscard]] Int emittedCount() const { return emitted_.get(); }

private:
    [[nodiscard]] uint32_t laneBytes() const { return layout_.slotCount * layout_.output.bytes(); }

    void emit(const Machine& machine, uint32_t stream) {
        const RecordLayout& record = layout_.output;
        const Int emitted = emitted_.get();
        const Int inStrip = inStrip_.get();
        const Int offsets = emitted * record.bytes();
        const WordOf output = outputsOf(machine);
        storeRecords(
            builder(), record, [&](uint32_t i) { return slots_ + lane(offsets, i) + i * laneBytes(); },
            [&](uint32_t word) {
                if (word + 1 < record.words()) return output(record.sources[word]);
                return inStrip << GeometryLayout::kStripShift | stream % shader::kStreams;
            });
        const Int taken = toInt(machine.active() & (emitted < layout_.slotCount - 1));
        emitted_.set(emitted - taken);
        inStrip_.set(inStrip - taken);
    }

    const GeometryLayout& layout_;
    InputPrimitives inputs_;
    Pointer slots_;
    Variable<Int> emitted_;
    Variable<Int> inStrip_;
};

} // namespace

GeometryLayout::GeometryLayout(const shader::Program& program, RecordLayout& emitted)
    : inputCount(program.inputVertexCount), instanceCount(program.geometryInstanceCount),
      slotCount(program.maxOutputVertexCount + 1) {
    input.include(program.inputs);
    emitted.append(0);
    output = emitted;
}

void buildGeometryKernel(Builder& builder, const BoundShader& shader, const GeometryLayout& layout) {
    // The streams share the output registers, so an index may reach those of any.
    shader::Program program = shader.code->program;
    for (const shader::OutputStream& stream : program.streams) {
        for (size_t reg = 0; reg < stream.outputs.size(); ++reg) program.outputs[reg].mask |= stream.outputs[reg].mask;
    }

    const auto count = builder.argument<Scalar>(4);
    builder.forRange(count, builder.lanes(), [&](Scalar first) {
        GeometryEnvironment environment(builder, shader, layout, first);
        environment.setRealLanes(splat(first) + builder.laneIndex() < splat(count));
        Machine machine(builder, program, environment);
        translate(machine, environment);
        builder.store(builder.argument(6) + first * 4, environment.emittedCount());
    });
}

} // namespace weft::raster
