#include "raster/compute.h"

#include "raster/stage_environment.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::File;
using Shape = ComputeKernel::Shape;

enum Argument : uint32_t { kSlots, kSharedMemory, kFirstX, kEndX, kY, kZ, kTurn };

/// The threads of one vector.
struct Threads {
    std::array<Int, 3> group;
    std::array<Int, 3> inGroup;
    Int flat;
    Mask real;
};

class ComputeEnvironment final : public StageEnvironment {
public:
    ComputeEnvironment(Builder& builder, const BoundShader& shader, const Shape& shape, const Threads& threads)
        : StageEnvironment(builder, shader, builder.argument(kSlots)), shape_(shape), threads_(threads) {}

    Int input(File file, Int /*vertex*/, uint32_t /*reg*/, uint32_t component) override {
        if (file == File::FlatThreadIdInGroup) return threads_.flat;
        if (component == 3) return 0;
        switch (file) {
        case File::GroupId: return threads_.group[component];
        case File::ThreadIdInGroup: return threads_.inGroup[component];
        case File::ThreadId:
            return threads_.group[component] * program().threadGroupSize[component] + threads_.inGroup[component];
        default: return 0;
        }
    }

    void execute(const shader::Instruction& instruction, shader::Machine& machine) override {
        StageEnvironment::execute(instruction, machine);
        if (shape_.takesTurns && shader::waitsForGroup(instruction)) builder().yield();
    }

private:
    Pointer sharedMemory() override { return builder().argument(kSharedMemory); }

    const Shape& shape_;
    const Threads& threads_;
};

class ComputeBuilder {
public:
    ComputeBuilder(const BoundShader& shader, const Shape& shape, Isa isa)
        : builder_(lanesOf(isa), shape.lanes), shader_(shader), shape_(shape) {}

    Function build() {
        const auto firstX = builder_.argument<Scalar>(kFirstX);
        builder_.forRange(builder_.argument<Scalar>(kEndX) - firstX, shape_.groupsPerVector, [&](Scalar done) {
            if (shape_.takesTurns) {
                runVector(firstX + done, builder_.argument<Scalar>(kTurn));
                builder_.yield(); // The next group must not overwrite shared memory that is still being read.
            } else if (shape_.vectorsPerGroup == 1) {
                runVector(firstX + done, 0);
            } else {
                builder_.forRange(shape_.vectorsPerGroup, 1, [&](Scalar vector) { runVector(firstX + done, vector); });
            }
        });
        return builder_.finish();
    }

private:
    /// `valueOf(thread)` for each lane of one of the group's vectors, known to be uniform where it is.
    template <class ValueOf>
    Int perThread(Scalar vector, ValueOf valueOf) {
        std::vector<uint32_t> values(size_t{shape_.vectorsPerGroup} * shape_.lanes);
        bool uniform = true;
        for (uint32_t i = 0; i < values.size(); ++i) {
            values[i] = valueOf(i);
            uniform = uniform && values[i] == values[i - i % shape_.lanes];
        }
        if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
        const Pointer address = builder_.data(values) + vector * (shape_.lanes * 4);
        return uniform ? builder_.loadSplat<Int>(address) : builder_.load<Int>(address);
    }

    void runVector(Scalar groupX, Scalar vector) {
        const std::array<uint32_t, 3>& size = shader_.code->program.threadGroupSize;
        const uint32_t count = shape_.groupThreads;
        Threads threads;
        threads.group = {splat(groupX), splat(builder_.argument<Scalar>(kY)), splat(builder_.argument<Scalar>(kZ))};
        threads.inGroup = {perThread(vector, [&](uint32_t i) { return i % size[0]; }),
                           perThread(vector, [&](uint32_t i) { return i / size[0] % size[1]; }),
                           perThread(vector, [&](uint32_t i) { return i / (size[0] * size[1]) % size[2]; })};
        threads.flat = perThread(vector, [&](uint32_t i) { return i % count; });
        threads.real = perThread(vector, [&](uint32_t i) { return i < count * shape_.groupsPerVector; }) > 0;
        if (shape_.groupsPerVector > 1) {
            threads.group[0] = threads.group[0] + perThread(vector, [&](uint32_t i) { return i / count; });
            threads.real = threads.real & (threads.group[0] < splat(builder_.argument<Scalar>(kEndX)));
        }
        ComputeEnvironment environment(builder_, shader_, shape_, threads);
        shader::Machine machine(builder_, shader_.code->program, environment);
        machine.setActive(threads.real);
        translate(machine, environment);
    }

    Builder builder_;
    const BoundShader& shader_;
    const Shape& shape_;
};

} // namespace

Shape::Shape(const ShaderCode& code, Isa isa) {
    const auto [x, y, z] = code.program.threadGroupSize;
    groupThreads = x * y * z;
    lanes = groupThreads % 32 == 0 && hasTightLoop(code.program) ? mostLanesOf(isa) : 16;
    for (const shader::SharedMemory& memory : code.program.sharedMemory) sharedBytes += memory.bytes;
    vectorsPerGroup = (groupThreads + lanes - 1) / lanes;
    groupsPerVector = sharedBytes ? 1 : std::max(lanes / groupThreads, 1U);
    takesTurns = vectorsPerGroup > 1 && std::ranges::any_of(code.program.instructions, shader::waitsForGroup);
}

ComputeKernel::ComputeKernel(const BoundShader& shader, Isa isa)
    : shape_(*shader.code, isa), kernel_(ComputeBuilder(shader, shape_, isa).build(), isa, "compute") {}

void ComputeKernel::run(Workspace& workspace, const Slot* slots, const std::array<uint32_t, 3>& groups, uint64_t first,
                        uint64_t end) const {
    std::byte* const shared = workspace.sharedMemory.reserve(shape_.sharedBytes + Block::kSlack);
    while (first < end) {
        const auto x = static_cast<uint32_t>(first % groups[0]);
        const auto row = static_cast<uint32_t>(first / groups[0]);
        const auto count = static_cast<uint32_t>(std::min<uint64_t>(groups[0] - x, end - first));
        kernel_.runTogether(workspace.frame, shape_.takesTurns ? shape_.vectorsPerGroup : 1, slots, shared, x,
                            x + count, row % groups[1], row / groups[1]);
        first += count;
    }
}

} // namespace weft::raster
