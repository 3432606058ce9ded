#include "raster/stage_environment.h"

#include "jit/maths.h"
#include "raster/sample_pattern.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::File;
using shader::Instruction;
using shader::Machine;
using shader::Opcode;
using shader::Operand;

size_t positionOf(const std::vector<uint8_t>& slots, uint32_t slot) {
    return static_cast<size_t>(std::ranges::find(slots, slot) - slots.begin());
}

Float4 asFloats(const Int4& bits) { return {Float{bits[0]}, Float{bits[1]}, Float{bits[2]}, Float{bits[3]}}; }

Int4 describeSize(const Instruction& instruction, const Texture& source, Int4 sizes) {
    enum Form { Floats, Reciprocals, Integers };
    const auto form = static_cast<Form>(instruction.controls & 3);
    for (uint32_t i = 0; i < 4 && form != Integers; ++i)
        sizes[i] = Int{form == Reciprocals && i < source.axes() ? 1.0F / toFloat(sizes[i]) : toFloat(sizes[i])};
    return sizes;
}

} // namespace

std::array<Float, 2> samplePosition(Builder& builder, Int samples, Int index) {
    std::array<uint32_t, kSampleOffsets.size() * 2> positions{};
    for (size_t i = 0; i < kSampleOffsets.size(); ++i) {
        positions[i * 2] = std::bit_cast<uint32_t>(static_cast<float>(kSampleOffsets[i].x) / 16);
        positions[i * 2 + 1] = std::bit_cast<uint32_t>(static_cast<float>(kSampleOffsets[i].y) / 16);
    }
    const Int entry = select(lessUnsigned(index, samples), samples - 1 + index, 0);
    const Int4 words = builder.gather(builder.data(positions), entry * 8, 2);
    return {Float{words[0]}, Float{words[1]}};
}

bool hasTightLoop(const shader::Program& program) {
    // Beyond these, compiling twice the code takes too long.
    constexpr ptrdiff_t kMostInstructions = 1000;
    constexpr ptrdiff_t kMostSamples = 8;
    bool found = false;
    ptrdiff_t samples = 0;
    ptrdiff_t samplesBeforeLoop = 0;
    for (const Instruction& instruction : program.instructions) {
        if (instruction.opcode == Opcode::Loop) samplesBeforeLoop = samples;
        found = found || (instruction.opcode == Opcode::Endloop && samples - samplesBeforeLoop <= 1);
        samples += shader::usesSampler(instruction);
    }
    const ptrdiff_t moves = std::ranges::count(program.instructions, Opcode::Mov, &Instruction::opcode);
    // 32-bit code has too few registers for it.
    return found && samples <= kMostSamples && std::ssize(program.instructions) - moves <= kMostInstructions &&
           sizeof(void*) == 8;
}

StageEnvironment::StageEnvironment(Builder& builder, const BoundShader& shader, Pointer slots,
                                   uint32_t rasterizerSamples)
    : builder_(builder), shader_(shader), slots_(slots), rasterizerSamples_(rasterizerSamples) {}

Int4 StageEnvironment::constant(uint32_t slot, Int index) {
    const size_t position = positionOf(usage().constantBuffers, slot);
    const auto data = builder_.load<Pointer>(slotAt(position));
    if (index.isConstant() && index.constant() < usage().constantBufferBytes[position] / 16)
        return builder_.gather(data, index * 16, 4);

    const Mask inside = lessUnsigned(index, builder_.loadSplat<Int>(slotAt(position) + offsetof(Slot, constantCount)));
    Int4 values = builder_.gather(data, select(inside, index * 16, 0), 4);
    for (Int& value : values) value = select(inside, value, 0);
    return values;
}

const shader::ResourceDeclaration& StageEnvironment::declarationOf(const Operand& operand) const {
    const uint32_t slot = operand.index[0].offset;
    return operand.file == File::Uav ? program().uavs[slot] : program().resources[slot];
}

Pointer StageEnvironment::slotOf(const Operand& operand) const {
    const uint32_t slot = operand.index[0].offset;
    size_t first = usage().constantBuffers.size();
    if (operand.file == File::Resource) return slotAt(first + positionOf(usage().resources, slot));
    first += usage().resources.size();
    if (operand.file == File::Sampler) return slotAt(first + positionOf(usage().samplers, slot));
    return slotAt(first + usage().samplers.size() + positionOf(usage().uavs, slot));
}

Texture StageEnvironment::texture(const Operand& operand) {
    const uint32_t slot = operand.index[0].offset;
    const TextureKey& key = operand.file == File::Uav ? shader_.uavs.at(positionOf(usage().uavs, slot))
                                                      : shader_.textures.at(positionOf(usage().resources, slot));
    return {builder_, key, declarationOf(operand).dimension, builder_.load<Pointer>(slotOf(operand)),
            builder_.load<Pointer>(slotOf(operand) + offsetof(Slot, descriptor))};
}

std::optional<RandomAccess> StageEnvironment::randomAccess(const Operand& operand, Machine& machine) {
    if (operand.file == File::SharedMemory) {
        Pointer start = sharedMemory();
        for (uint32_t i = 0; i < operand.index[0].offset; ++i) start = start + program().sharedMemory[i].bytes;
        return RandomAccess(machine, start, program().sharedMemory[operand.index[0].offset]);
    }
    const Texture view = texture(operand);
    if (!view.isBound()) return std::nullopt;
    const Pointer counter =
        builder_.load<Pointer>(slotOf(operand) + offsetof(Slot, descriptor)) + offsetof(TextureDescriptor, counter);
    return RandomAccess(machine, view, declarationOf(operand),
                        operand.file == File::Uav ? std::optional(counter) : std::nullopt);
}

// x86 keeps every order but that of a store before a load, and any locked instruction keeps that too.
void StageEnvironment::fence() {
    if (std::ranges::any_of(program().uavs, &shader::ResourceDeclaration::globallyCoherent) ||
        program().stage != shader::Stage::Compute)
        builder_.fetchAdd(builder_.local(4), 0);
}

BoundSampler StageEnvironment::sampler(const Operand& operand) {
    return {shader_.samplers.at(positionOf(usage().samplers, operand.index[0].offset)),
            builder_.load<Pointer>(slotOf(operand))};
}

void StageEnvironment::execute(const Instruction& instruction, Machine& machine) {
    if (instruction.opcode == Opcode::Sync && instruction.controls & shader::kSyncUavsGlobally) fence();
    const std::vector<Operand>& operands = instruction.operands;
    const auto resource = std::ranges::find_if(operands, [](const Operand& operand) {
        return operand.file == File::Resource || operand.file == File::Rasterizer || operand.file == File::Uav ||
               operand.file == File::SharedMemory;
    });
    if (resource == operands.end()) return;

    Int4 values;
    if (RandomAccess::handles(instruction.opcode)) {
        if (std::optional<RandomAccess> memory = randomAccess(*resource, machine))
            values = memory->execute(instruction, realLanes_ & machine.active() & machine.alive());
        if (resource == operands.begin()) return;
        if (instruction.opcode >= Opcode::ImmAtomicAlloc) values.fill(values[0]);
    } else if (resource->file == File::Rasterizer) {
        values = sampleQuery(instruction, machine, rasterizerSamples_);
    } else if (const Texture source = texture(*resource); source.isBound()) {
        const bool hasSampler = resource + 1 != operands.end() && resource[1].file == File::Sampler;
        values = hasSampler ? filtered(instruction, machine, source, static_cast<size_t>(resource - operands.begin()))
                            : unfiltered(instruction, machine, source);
    }
    machine.writeSwizzled(instruction, *resource, values);
}

Int4 StageEnvironment::filtered(const Instruction& instruction, Machine& machine, const Texture& source,
                                size_t resource) {
    if (source.isBuffer()) return {};
    const Operand& samplerOperand = instruction.operands[resource + 1];
    const BoundSampler bound = sampler(samplerOperand);
    const auto extra = [&] { return Float{machine.readScalar(instruction, resource + 2)}; };
    const uint32_t coordinateCount = (source.isCube() ? 3 : source.axes()) + source.isArray();

    SampleRequest request{.coordinates = asFloats(machine.read(instruction, 1, (1U << coordinateCount) - 1)),
                          .packer = packer_};
    std::ranges::copy(instruction.texelOffset, request.offset.begin());
    request.channels = shader::componentsRead(instruction.operands[0].mask, instruction.operands[resource]);
    switch (instruction.opcode) {
    case Opcode::Lod: {
        const auto [clamped, unclamped] = queryLevel(source, bound, request);
        return {Int{clamped}, Int{unclamped}};
    }
    case Opcode::Gather4Po:
    case Opcode::Gather4PoC:
        for (size_t i = 0; i < 2; ++i)
            request.offset[i] = shiftRightSigned(machine.read(instruction, 2, 3)[i] << 26, 26);
        [[fallthrough]];
    case Opcode::Gather4:
    case Opcode::Gather4C:
        if (instruction.operands.size() > resource + 2) request.reference = extra();
        return gatherTexels(source, bound, request, samplerOperand.swizzle[0]);
    case Opcode::SampleCLz: request.level = 0.0F; [[fallthrough]];
    case Opcode::SampleC: request.reference = extra(); break;
    case Opcode::SampleL: request.level = extra(); break;
    case Opcode::SampleB: request.bias = extra(); break;
    case Opcode::SampleD:
        request.gradients.emplace();
        for (size_t i = 0; i < 2; ++i)
            std::copy_n(asFloats(machine.read(instruction, resource + 2 + i, 7)).begin(), 3,
                        (*request.gradients)[i].begin());
        break;
    default: break;
    }
    return sample(source, bound, request);
}

Neighbours StageEnvironment::neighboursAt(const Int4& /*coordinates*/) {
    return program().stage == shader::Stage::Compute ? Neighbours::MayBeInRow : Neighbours::Anywhere;
}

Int4 StageEnvironment::unfiltered(const Instruction& instruction, Machine& machine, const Texture& source) {
    switch (instruction.opcode) {
    case Opcode::Ld:
    case Opcode::LdMs: {
        Int4 coordinates = machine.read(instruction, 1);
        for (uint32_t axis = 0; axis < source.axes(); ++axis)
            coordinates[axis] = coordinates[axis] + instruction.texelOffset[axis];
        const bool multisampled = instruction.opcode == Opcode::LdMs;
        const Int level = multisampled ? Int(0) : coordinates[3];
        const Int sample = multisampled ? machine.readScalar(instruction, 3) : Int(0);
        const bool onePlane = isUniform(level) && isUniform(sample) &&
                              (!source.isArray() || isUniform(coordinates[source.axes()])) && source.axes() < 3;
        return source.load(coordinates, level, sample, onePlane ? neighboursAt(coordinates) : Neighbours::Anywhere);
    }
    case Opcode::Resinfo: return describeSize(instruction, source, source.size(machine.readScalar(instruction, 1)));
    case Opcode::Bufinfo: {
        const bool raw = declarationOf(instruction.operands[1]).dimension == Dimension::RawBuffer;
        const Int size = source.size(0)[0] * (raw ? 4 : 1);
        return {size, size, size, size};
    }
    default: return sampleQuery(instruction, machine, source.samples());
    }
}

Int4 StageEnvironment::sampleQuery(const Instruction& instruction, Machine& machine, Int samples) {
    if (instruction.opcode == Opcode::SampleInfo) return {instruction.controls & 1 ? samples : Int{toFloat(samples)}};
    const auto [x, y] = samplePosition(builder_, samples, machine.readScalar(instruction, 2));
    return {Int{x}, Int{y}};
}

} // namespace weft::raster
