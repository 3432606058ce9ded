#include "shader/dxbc_reader.h"
#include "shader/dxbc_validation.h"
#include "shader/file_table.h"
#include "shader/opcode_table.h"

namespace weft::shader {
namespace {

void checkIndex(const Index& index, size_t limit, bool mayBeRelative) {
    require(index.offset < limit, "a register index is out of range");
    require(mayBeRelative || index.relative < 0, "a register cannot have a relative index");
}

void checkIndices(const Program& program, const Operand& operand) {
    const Index& first = operand.index[0];
    const Index& second = operand.index[1];
    const bool linksClasses = !program.interfaces.empty();
    switch (operand.file) {
    case File::Temp: return checkIndex(first, program.tempCount, false);
    case File::IndexableTemp:
        checkIndex(first, program.indexableTempSizes.size(), false);
        return checkIndex(second, program.indexableTempSizes[first.offset], true);
    case File::Input:
    case File::InputControlPoint:
    case File::PatchConstant:
        if (indexCount(operand.file, program.stage) == 1) return checkIndex(first, kIoRegisters, true);
        checkIndex(first, program.inputVertexCount, true);
        return checkIndex(second, kIoRegisters, true);
    case File::OutputControlPoint:
        checkIndex(first, program.outputControlPointCount, true);
        return checkIndex(second, kIoRegisters, true);
    case File::Output: return checkIndex(first, program.stage == Stage::Pixel ? kPixelOutputs : kIoRegisters, true);
    case File::ConstantBuffer:
        checkIndex(first, kConstantBufferSlots, linksClasses);
        return checkIndex(second, kMaxConstants, true);
    case File::ImmediateConstantBuffer: return checkIndex(first, program.immediateConstants.size() / 4, true);
    case File::Sampler: return checkIndex(first, kSamplerSlots, linksClasses);
    case File::Resource: return checkIndex(first, kResourceSlots, linksClasses);
    case File::Uav: return checkIndex(first, kUavSlots, false);
    case File::SharedMemory: return checkIndex(first, program.sharedMemory.size(), false);
    case File::Stream: return checkIndex(first, program.streams.size(), false);
    case File::Label:
    case File::FunctionBody: return checkIndex(first, UINT32_MAX, false);
    case File::ThisPointer: return checkIndex(first, linksClasses ? kInterfaceSlots : 0, true);
    case File::Interface:
        checkIndex(first, program.interfaces.size(), false);
        return checkIndex(second, program.interfaces[first.offset].arraySize, true);
    default: return;
    }
}

bool allows(File file, FileAccess access) {
    return info(file).access == access || info(file).access == FileAccess::ReadWrite;
}

/// Unknown for all but a declared t#, u# or g#.
Dimension dimensionOf(const Program& program, const Instruction& instruction, const Operand& operand) {
    const Index& slot = operand.index[0];
    switch (operand.file) {
    case File::Resource:
        return slot.relative < 0 ? program.resources[slot.offset].dimension : instruction.resourceDimension;
    case File::Uav: return program.uavs[slot.offset].dimension;
    case File::SharedMemory:
        if (program.sharedMemory[slot.offset].bytes == 0) return Dimension::Unknown;
        return program.sharedMemory[slot.offset].stride == 0 ? Dimension::RawBuffer : Dimension::StructuredBuffer;
    default: return Dimension::Unknown;
    }
}

bool suits(OperandKind kind, File file, Dimension dimension) {
    const bool declared = dimension != Dimension::Unknown;
    const bool raw = dimension == Dimension::RawBuffer;
    const bool structured = dimension == Dimension::StructuredBuffer;
    const bool typed = declared && !raw && !structured;
    const bool texture = typed && dimension != Dimension::Buffer;
    const bool multisampled = dimension == Dimension::Texture2DMs || dimension == Dimension::Texture2DMsArray;
    const bool cube = dimension == Dimension::Cube || dimension == Dimension::CubeArray;
    const bool readOnly = file == File::Resource;
    switch (kind) {
    case OperandKind::Destination: return allows(file, FileAccess::Write);
    case OperandKind::Source:
    case OperandKind::Condition: return allows(file, FileAccess::Read);
    case OperandKind::Literal: return file == File::Immediate32;
    case OperandKind::Input: return file == File::Input;
    case OperandKind::Label: return file == File::Label;
    case OperandKind::LabelOrBody: return file == File::Label || file == File::FunctionBody;
    case OperandKind::Interface: return file == File::Interface;
    case OperandKind::Stream: return file == File::Stream;
    case OperandKind::Sampler: return file == File::Sampler;
    case OperandKind::SampledTexture: return readOnly && texture && !multisampled;
    case OperandKind::LoadedResource: return readOnly && typed && !multisampled && !cube;
    case OperandKind::MultisampledTexture: return readOnly && multisampled;
    case OperandKind::AnyTexture: return texture;
    case OperandKind::AnyBuffer: return declared && !texture && file != File::SharedMemory;
    case OperandKind::ResourceOrRasterizer: return (readOnly && typed) || file == File::Rasterizer;
    case OperandKind::TypedUav:
    case OperandKind::WrittenTypedUav: return !readOnly && typed;
    case OperandKind::RawMemory: return raw;
    case OperandKind::StructuredMemory: return structured;
    case OperandKind::WrittenRawMemory: return !readOnly && raw;
    case OperandKind::WrittenStructuredMemory: return !readOnly && structured;
    case OperandKind::AtomicMemory: return !readOnly && declared;
    case OperandKind::Counter: return file == File::Uav && structured;
    }
    return false;
}

} // namespace

void validateOperands(const Program& program) {
    for (const Operand& relative : program.relatives) {
        require(allows(relative.file, FileAccess::Read), "a relative index is not a value");
        checkIndices(program, relative);
    }
    for (const Instruction& instruction : program.instructions) {
        const OpcodeInfo& opcode = info(instruction.opcode);
        for (size_t i = 0; i < instruction.operands.size(); ++i) {
            const Operand& operand = instruction.operands[i];
            checkIndices(program, operand);
            if (!suits(opcode.kind(i), operand.file, dimensionOf(program, instruction, operand)))
                throw InvalidShader("operand " + std::to_string(i) + " does not suit " + std::string(opcode.name));
        }
    }
}

} // namespace weft::shader
