#include "shader/dxbc_declarations.h"

#include "shader/dxbc_operand.h"
#include "shader/dxbc_tokens.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace weft::shader {
namespace {

constexpr uint32_t kLastSystemValue = 22;
constexpr uint32_t kMaxGeometryInstances = 32;
constexpr uint32_t kMaxGroupDepth = 64;
constexpr uint32_t kMaxFunctionTables = 65536;

template <typename Enum>
Enum toEnum(uint32_t value, Enum last, const char* fault) {
    require(value <= static_cast<uint32_t>(last), fault);
    return static_cast<Enum>(value);
}

template <typename T>
T& growTo(std::vector<T>& items, uint32_t index) {
    if (index >= items.size()) items.resize(size_t{index} + 1);
    return items[index];
}

uint32_t readCount(WordReader& reader, uint32_t limit, const char* fault) {
    const uint32_t count = reader.nextAtMost(limit, fault);
    require(count != 0, fault);
    return count;
}

uint32_t readStride(WordReader& reader, uint32_t limit) {
    const uint32_t stride = readCount(reader, limit, "a stride is out of range");
    require(stride % 4 == 0, "a stride is not a multiple of 4");
    return stride;
}

std::vector<uint32_t> readList(WordReader& reader, size_t count) {
    require(count <= reader.remainingWords(), "a list is longer than its declaration");
    std::vector<uint32_t> list(count);
    for (uint32_t& item : list) item = reader.next();
    return list;
}

Dimension typedDimension(uint32_t opcodeToken) {
    const auto dimension =
        toEnum(token::kDimension.get(opcodeToken), Dimension::CubeArray, "unknown resource dimension");
    require(dimension != Dimension::Unknown, "a resource has no dimension");
    return dimension;
}

uint32_t controlPointCount(uint32_t value) {
    require(value <= kMaxPrimitiveVertices, "too many control points");
    return value;
}

bool isIoFile(File file) {
    return file == File::Input || file == File::Output || file == File::InputControlPoint ||
           file == File::OutputControlPoint || file == File::PatchConstant;
}

uint32_t ioRegisterNumber(const Operand& operand, Stage stage) {
    const uint32_t number = operand.index.at(indexCount(operand.file, stage) - 1).offset;
    const bool isTarget = operand.file == File::Output && stage == Stage::Pixel;
    require(number < (isTarget ? kPixelOutputs : kIoRegisters), "an input or output register is out of range");
    return number;
}

void checkInterfaces(const Program& program) {
    for (uint32_t slot = 0, firstFree = 0; slot < program.interfaces.size(); ++slot) {
        const Interface& declared = program.interfaces[slot];
        if (declared.arraySize == 0) continue;
        require(std::exchange(firstFree, slot + declared.arraySize) <= slot, "two interfaces share a slot");
        for (const uint32_t table : declared.functionTables)
            require(table < program.functionTables.size() && program.functionTables[table].size() == declared.callSites,
                    "a function table does not suit its interface");
    }
}

void checkStageIsDescribed(const Program& program) {
    const Tessellator& tessellator = program.tessellator;
    switch (program.stage) {
    case Stage::Geometry: require(program.inputPrimitive != InputPrimitive::Undefined, "no input primitive"); break;
    case Stage::Hull:
        require(tessellator.partitioning != Partitioning::Undefined, "no tessellator partitioning");
        require(tessellator.output != TessellatorOutput::Undefined, "no tessellator output primitive");
        [[fallthrough]];
    case Stage::Domain: require(tessellator.domain != TessellatorDomain::Undefined, "no tessellator domain"); break;
    case Stage::Compute: require(program.threadGroupSize[0] != 0, "no thread group size"); break;
    default: break;
    }
}

} // namespace

DeclarationReader::DeclarationReader(Program& program) : program_(program) {
    if (program.stage == Stage::Geometry) program.streams.resize(1);
}

void DeclarationReader::read(uint32_t opcodeToken, WordReader& reader) {
    using enum Opcode;
    using enum FileAccess;
    const uint32_t value = token::kDeclaredValue.get(opcodeToken);
    const uint32_t interpolation = token::kInterpolation.get(opcodeToken);
    Tessellator& tessellator = program_.tessellator;
    switch (static_cast<Opcode>(token::kOpcode.get(opcodeToken))) {
    case Customdata:
        if (token::kCustomDataClass.get(opcodeToken) == token::kImmediateConstantsClass)
            declareImmediateConstants(reader);
        break;
    case DclGlobalFlags: program_.forceEarlyDepthStencil |= token::kForceEarlyDepthStencil.get(opcodeToken) != 0; break;
    case DclTemps:
        program_.tempCount = std::max(program_.tempCount, reader.nextAtMost(kMaxTemps, "too many temporaries"));
        break;
    case DclIndexableTemp: declareIndexableTemp(reader); break;
    case DclIndexRange: declareIndexRange(reader); break;
    case DclInput: declareIo(reader, Read, 0, false); break;
    case DclInputSgv:
    case DclInputSiv: declareIo(reader, Read, 0, true); break;
    case DclInputPs: declareIo(reader, Read, interpolation, false); break;
    case DclInputPsSgv:
    case DclInputPsSiv: declareIo(reader, Read, interpolation, true); break;
    case DclOutput: declareIo(reader, Write, 0, false); break;
    case DclOutputSgv:
    case DclOutputSiv: declareIo(reader, Write, 0, true); break;
    case DclConstantBuffer: declareConstantBuffer(reader); break;
    case DclSampler: readSlot(reader, File::Sampler, kSamplerSlots); break;
    case DclResource: declareResource(reader, 0, File::Resource, typedDimension(opcodeToken)); break;
    case DclResourceRaw: declareResource(reader, 0, File::Resource, Dimension::RawBuffer); break;
    case DclResourceStructured: declareResource(reader, 0, File::Resource, Dimension::StructuredBuffer); break;
    case DclUnorderedAccessViewTyped:
        declareResource(reader, opcodeToken, File::Uav, typedDimension(opcodeToken));
        break;
    case DclUnorderedAccessViewRaw: declareResource(reader, opcodeToken, File::Uav, Dimension::RawBuffer); break;
    case DclUnorderedAccessViewStructured:
        declareResource(reader, opcodeToken, File::Uav, Dimension::StructuredBuffer);
        break;
    case DclGsInputPrimitive: declareInputPrimitive(value); break;
    case DclGsOutputPrimitiveTopology: declareTopology(value); break;
    case DclMaxOutputVertexCount:
        program_.maxOutputVertexCount = reader.nextAtMost(kMaxEmittedVertices, "too many output vertices");
        break;
    case DclGsInstanceCount:
        program_.geometryInstanceCount = readCount(reader, kMaxGeometryInstances, "an instance count is out of range");
        break;
    case DclStream:
        stream_ = readSlot(reader, File::Stream, kStreams);
        growTo(program_.streams, stream_);
        break;
    case DclInputControlPointCount: program_.inputVertexCount = controlPointCount(value); break;
    case DclOutputControlPointCount: program_.outputControlPointCount = controlPointCount(value); break;
    case DclTessDomain:
        tessellator.domain = toEnum(value, TessellatorDomain::Quad, "unknown tessellator domain");
        break;
    case DclTessPartitioning:
        tessellator.partitioning = toEnum(value, Partitioning::FractionalEven, "unknown partitioning");
        break;
    case DclTessOutputPrimitive:
        tessellator.output = toEnum(value, TessellatorOutput::TriangleCcw, "unknown tessellator output");
        break;
    case DclHsMaxTessfactor: declareMaxTessFactor(reader); break;
    case DclHsForkPhaseInstanceCount: declarePhaseInstances(reader, HsForkPhase); break;
    case DclHsJoinPhaseInstanceCount: declarePhaseInstances(reader, HsJoinPhase); break;
    case DclThreadGroup: declareThreadGroup(reader); break;
    case DclThreadGroupSharedMemoryRaw: declareSharedMemory(reader, false); break;
    case DclThreadGroupSharedMemoryStructured: declareSharedMemory(reader, true); break;
    case DclFunctionTable: declareFunctionTable(reader); break;
    case DclInterface: declareInterface(reader); break;
    default: break; // A function body's label says all that its declaration does.
    }
}

void DeclarationReader::finish() {
    if (program_.stage == Stage::Geometry) program_.outputs = program_.streams.front().outputs;
    const auto& temps = program_.indexableTempSizes;
    require(std::accumulate(temps.begin(), temps.end(), 0U) <= kMaxTemps, "too many indexable temporaries");
    uint32_t sharedBytes = 0;
    for (const SharedMemory& memory : program_.sharedMemory) sharedBytes += memory.bytes;
    require(sharedBytes <= kMaxSharedBytes, "too much shared memory");
    checkInterfaces(program_);
    checkStageIsDescribed(program_);
}

Operand DeclarationReader::readRegister(WordReader& reader) {
    const size_t relatives = program_.relatives.size();
    const Operand operand = readOperand(reader, program_);
    require(program_.relatives.size() == relatives, "a declaration has a relative index");
    return operand;
}

uint32_t DeclarationReader::readSlot(WordReader& reader, File file, uint32_t limit) {
    const Operand operand = readRegister(reader);
    require(operand.file == file, "a declaration names the wrong kind of register");
    require(operand.index[0].offset < limit, "a declared slot is out of range");
    return operand.index[0].offset;
}

IoRegister* DeclarationReader::ioRegister(const Operand& operand) {
    if (!isIoFile(operand.file)) return nullptr;
    const uint32_t number = ioRegisterNumber(operand, program_.stage);
    switch (operand.file) {
    case File::OutputControlPoint: return nullptr;
    case File::PatchConstant: return &program_.patchConstants[number];
    case File::Output: break;
    default: return &program_.inputs[number];
    }
    if (program_.stage == Stage::Geometry) return &program_.streams[stream_].outputs[number];
    const auto& phases = program_.hullPhases;
    const bool perPatch = !phases.empty() && phases.back().kind != Opcode::HsControlPointPhase;
    return &(perPatch ? program_.patchConstants : program_.outputs)[number];
}

void DeclarationReader::declareIo(WordReader& reader, FileAccess access, uint32_t interpolation, bool hasSystemValue) {
    const Operand operand = readRegister(reader);
    require(info(operand.file).access == access, "a register cannot be declared as this input or output");
    const uint32_t systemValue = hasSystemValue ? reader.nextAtMost(kLastSystemValue, "unknown system value") : 0;
    IoRegister* declared = ioRegister(operand);
    if (declared == nullptr) return;
    declared->mask |= operand.mask;
    if (interpolation != 0)
        declared->interpolation = toEnum(interpolation, Interpolation::NoPerspectiveSample, "unknown interpolation");
    for (uint32_t i = 0; i < 4; ++i)
        if (hasSystemValue && (operand.mask >> i & 1) != 0)
            declared->systemValue[i] = static_cast<SystemValue>(systemValue);
}

void DeclarationReader::declareResource(WordReader& reader, uint32_t opcodeToken, File file, Dimension dimension) {
    ResourceDeclaration& declared = file == File::Uav ? program_.uavs[readSlot(reader, file, kUavSlots)]
                                                      : program_.resources[readSlot(reader, file, kResourceSlots)];
    declared.dimension = dimension;
    declared.stride = dimension == Dimension::StructuredBuffer ? readStride(reader, kMaxStride) : 0;
    declared.globallyCoherent = token::kGloballyCoherent.get(opcodeToken) != 0;
}

void DeclarationReader::declareConstantBuffer(WordReader& reader) {
    const Operand operand = readRegister(reader);
    const uint32_t slot = operand.index[0].offset;
    const uint32_t size = operand.index[1].offset;
    require(operand.file == File::ConstantBuffer && slot < kConstantBufferSlots && size <= kMaxConstants,
            "a constant buffer's declaration is out of range");
    program_.constantBufferSizes[slot] = size;
}

void DeclarationReader::declareImmediateConstants(WordReader& reader) {
    const size_t words = reader.remainingWords();
    require(words % 4 == 0 && words / 4 <= kMaxConstants, "the immediate constant buffer's size is wrong");
    program_.immediateConstants = readList(reader, words);
}

void DeclarationReader::declareIndexRange(WordReader& reader) {
    const Operand operand = readRegister(reader);
    require(isIoFile(operand.file), "an index range is not of inputs or outputs");
    const uint32_t first = ioRegisterNumber(operand, program_.stage);
    program_.indexRanges.push_back(
        {operand.file, first, reader.nextAtMost(kIoRegisters - first, "an index range is too long")});
}

void DeclarationReader::declareIndexableTemp(WordReader& reader) {
    uint32_t& size = growTo(program_.indexableTempSizes, reader.nextAtMost(kMaxTemps - 1, "an x# is out of range"));
    size = std::max(size, reader.nextAtMost(kMaxTemps, "an indexable temporary is too long"));
}

void DeclarationReader::declareInputPrimitive(uint32_t value) {
    constexpr std::array<uint32_t, static_cast<size_t>(InputPrimitive::Patch1)> kVertices{0, 1, 2, 3, 0, 0, 4, 6};
    const uint32_t vertices =
        value < kVertices.size() ? kVertices[value] : value - static_cast<uint32_t>(InputPrimitive::Patch1) + 1;
    require(vertices != 0 && vertices <= kMaxPrimitiveVertices, "unknown input primitive");
    program_.inputPrimitive = static_cast<InputPrimitive>(value);
    program_.inputVertexCount = vertices;
}

void DeclarationReader::declareTopology(uint32_t value) {
    using enum OutputTopology;
    const auto topology = static_cast<OutputTopology>(value);
    require(topology == Undefined || topology == PointList || topology == LineStrip || topology == TriangleStrip,
            "unknown output topology");
    program_.streams[stream_].topology = topology;
}

void DeclarationReader::declarePhaseInstances(WordReader& reader, Opcode phase) {
    auto& phases = program_.hullPhases;
    require(!phases.empty() && phases.back().kind == phase, "an instance count is outside its phase");
    phases.back().instanceCount = readCount(reader, kMaxInstances, "a phase's instance count is out of range");
}

void DeclarationReader::declareMaxTessFactor(WordReader& reader) {
    const auto factor = std::bit_cast<float>(reader.next());
    require(factor >= 1 && factor <= Tessellator{}.maxFactor, "the greatest tessellation factor is out of range");
    program_.tessellator.maxFactor = factor;
}

void DeclarationReader::declareThreadGroup(WordReader& reader) {
    auto& size = program_.threadGroupSize;
    for (uint32_t& extent : size) extent = readCount(reader, kMaxGroupThreads, "a thread group's size is out of range");
    require(size[2] <= kMaxGroupDepth && size[0] * size[1] * size[2] <= kMaxGroupThreads,
            "a thread group is too large");
}

void DeclarationReader::declareSharedMemory(WordReader& reader, bool structured) {
    SharedMemory& memory = growTo(program_.sharedMemory, readSlot(reader, File::SharedMemory, kMaxSharedBytes / 4));
    const uint32_t elementBytes = readStride(reader, kMaxSharedBytes);
    const uint32_t count =
        structured ? readCount(reader, kMaxSharedBytes / elementBytes, "shared memory is too long") : 1;
    memory = {elementBytes * count, structured ? elementBytes : 0};
}

void DeclarationReader::declareFunctionTable(WordReader& reader) {
    auto& table = growTo(program_.functionTables, reader.nextAtMost(kMaxFunctionTables - 1, "an ft# is out of range"));
    table = readList(reader, reader.next());
}

void DeclarationReader::declareInterface(WordReader& reader) {
    const uint32_t slot = reader.nextAtMost(kInterfaceSlots - 1, "an fp# is out of range");
    Interface& declared = growTo(program_.interfaces, slot);
    declared.callSites = reader.next();
    const uint32_t sizes = reader.next();
    declared.arraySize = token::kInterfaceArraySize.get(sizes);
    require(declared.arraySize != 0 && declared.arraySize <= kInterfaceSlots - slot,
            "an array of interfaces is empty or too long");
    declared.functionTables = readList(reader, token::kInterfaceTableCount.get(sizes));
}

} // namespace weft::shader
