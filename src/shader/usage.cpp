#include "shader/usage.h"

#include <algorithm>

namespace weft::shader {
namespace {

size_t note(std::vector<uint8_t>& slots, const Operand& operand) {
    const auto slot = static_cast<uint8_t>(operand.index[0].offset);
    const auto position = static_cast<size_t>(std::ranges::find(slots, slot) - slots.begin());
    if (position == slots.size()) slots.push_back(slot);
    return position;
}

void noteConstant(Usage& usage, const Operand& operand) {
    const size_t position = note(usage.constantBuffers, operand);
    usage.constantBufferBytes.resize(usage.constantBuffers.size());
    uint32_t& bytes = usage.constantBufferBytes[position];
    const Index& index = operand.index[1];
    if (index.relative < 0 && index.offset < kMaxConstants) bytes = std::max(bytes, (index.offset + 1) * 16);
}

void noteOperand(Usage& usage, const Operand& operand) {
    switch (operand.file) {
    case File::ConstantBuffer: noteConstant(usage, operand); break;
    case File::Resource: note(usage.resources, operand); break;
    case File::Uav: note(usage.uavs, operand); break;
    case File::Sampler: note(usage.samplers, operand); break;
    case File::OutputDepth:
    case File::OutputDepthGreaterEqual:
    case File::OutputDepthLessEqual: usage.writesDepth = true; break;
    case File::OutputCoverage: usage.writesCoverage = true; break;
    case File::OutputStencilRef: usage.writesStencilReference = true; break;
    case File::PrimitiveId: usage.readsPrimitiveId = true; break;
    default: break;
    }
}

} // namespace

Usage findUsage(const Program& program) {
    Usage usage;
    for (const Instruction& instruction : program.instructions) {
        for (const Operand& operand : instruction.operands) noteOperand(usage, operand);
        if (instruction.opcode == Opcode::Discard) usage.discards = true;
        if (instruction.opcode == Opcode::InterfaceCall) usage.unsupported = instruction.opcode;
    }
    for (const Operand& operand : program.relatives) noteOperand(usage, operand);
    for (const IoRegister& input : program.inputs) {
        for (uint32_t i = 0; i < 4; ++i) {
            if (!(input.mask >> i & 1)) continue;
            usage.readsPrimitiveId |= input.systemValue[i] == SystemValue::PrimitiveId;
            usage.runsPerSample |=
                input.systemValue[i] == SystemValue::SampleIndex || input.interpolation >= Interpolation::LinearSample;
        }
    }
    return usage;
}

} // namespace weft::shader
