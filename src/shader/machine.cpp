#include "shader/machine.h"

#include "shader/file_table.h"

#include <algorithm>

namespace weft::shader {

using namespace jit;

uint32_t componentsRead(uint32_t mask, const Operand& source) {
    uint32_t components = 0;
    for (uint32_t i = 0; i < 4; ++i) components |= (mask >> i & 1) << source.swizzle[i];
    return components;
}

bool usesSampler(const Instruction& instruction) {
    return std::ranges::contains(instruction.operands, File::Sampler, &Operand::file);
}

Machine::Machine(Builder& builder, const Program& program, Environment& environment)
    : builder_(builder), program_(program), environment_(environment), cells_(tempCell(program.tempCount, 0)) {
    // Each array ends in one more register, which takes what is out of range.
    for (const uint32_t size : program.indexableTempSizes)
        arrays_.push_back(builder.local((size + 1) * 16 * builder.lanes()));
    std::vector<uint32_t> constants = program.immediateConstants;
    constants.resize(constants.size() / 4 * 4 + 4);
    immediateConstants_ = builder.data(constants);
}

std::optional<uint32_t> Machine::firstCell(const Operand& operand) {
    switch (operand.file) {
    case File::Temp: return tempCell(operand.index[0].offset, 0);
    case File::Output: return operand.index[0].offset * 4;
    case File::OutputDepth:
    case File::OutputDepthGreaterEqual:
    case File::OutputDepthLessEqual: return kDepthCell;
    case File::OutputCoverage: return kCoverageCell;
    case File::OutputStencilRef: return kStencilCell;
    default: return std::nullopt;
    }
}

void Machine::findWrites(const Instruction& instruction, std::vector<uint32_t>& cells) const {
    if (instruction.opcode == Opcode::Discard) cells.push_back(kDiscardedCell);
    for (size_t i = 0; i < info(instruction.opcode).destinations; ++i) {
        const Operand& operand = instruction.operands[i];
        const std::optional<uint32_t> first = firstCell(operand);
        for (uint32_t component = 0; first && component < 4; ++component) {
            if (!(operand.mask >> component & 1)) continue;
            if (operand.index[0].relative < 0) {
                cells.push_back(*first + component);
                continue;
            }
            for (uint32_t reg = 0; reg < kIoRegisters; ++reg) {
                if (program_.outputs[reg].mask) cells.push_back(reg * 4 + component);
            }
        }
    }
}

Int Machine::index(const Index& index) {
    if (index.relative < 0) return index.offset;
    const Operand& relative = program_.relatives[static_cast<size_t>(index.relative)];
    return readRegister(relative, 1U << relative.swizzle[0])[relative.swizzle[0]] + index.offset;
}

Int4 Machine::read(const Instruction& instruction, size_t operand, uint32_t mask) {
    const Operand& source = instruction.operands[operand];
    const Int4 components = readRegister(source, componentsRead(mask, source));

    const SourceType type = info(instruction.opcode).sources;
    Int4 values;
    for (uint32_t i = 0; i < 4; ++i) {
        if (!(mask >> i & 1)) continue;
        Int value = components[source.swizzle[i]];
        if (type == SourceType::Integer) {
            if (source.absolute) value = max(value, -value);
            if (source.negate) value = -value;
        } else if (type != SourceType::Double || i % 2 == 1) {
            if (source.absolute) value = Int{abs(Float{value})};
            if (source.negate) value = Int{-Float{value}};
        }
        values[i] = value;
    }
    return values;
}

Int4 Machine::readRegister(const Operand& operand, uint32_t mask) {
    if (operand.file == File::ConstantBuffer)
        return environment_.constant(operand.index[0].offset, index(operand.index[1]));
    if (operand.file == File::ImmediateConstantBuffer) return readImmediateConstant(index(operand.index[0]));
    Int4 values;
    for (uint32_t i = 0; i < 4; ++i) {
        if (!(mask >> i & 1)) continue;
        if (operand.file == File::Temp)
            values[i] = cells_[tempCell(operand.index[0].offset, i)];
        else if (operand.file == File::Immediate32 || operand.file == File::Immediate64)
            values[i] = operand.immediate[i];
        else if (operand.file == File::IndexableTemp)
            values[i] = readArray(operand, i);
        else
            values[i] = readInput(operand, i);
    }
    return values;
}

Int Machine::readInput(const Operand& operand, uint32_t component) {
    const bool perVertex = indexCount(operand.file, program_.stage) == 2;
    const Int vertex = perVertex ? index(operand.index[0]) : Int(0);
    const Int reg = index(operand.index[perVertex ? 1 : 0]);
    if (reg.isConstant())
        return reg.constant() < kIoRegisters ? environment_.input(operand.file, vertex, reg.constant(), component)
                                             : Int(0);
    Int value = 0;
    for (uint32_t i = 0; i < kIoRegisters; ++i) {
        if (operand.file != File::Input || program_.inputs[i].mask)
            value = select(reg == i, environment_.input(operand.file, vertex, i, component), value);
    }
    return value;
}

Int4 Machine::readImmediateConstant(Int index) {
    const std::vector<uint32_t>& words = program_.immediateConstants;
    const auto count = static_cast<uint32_t>(words.size() / 4);
    if (!index.isConstant()) return builder_.gather(immediateConstants_, minUnsigned(index, count) * 16, 4);
    if (index.constant() >= count) return {};
    const size_t first = size_t{index.constant()} * 4;
    return {words[first], words[first + 1], words[first + 2], words[first + 3]};
}

// An array holds a whole vector for each component of each register.
Int Machine::elementOffsets(const Operand& operand) {
    return minUnsigned(index(operand.index[1]), program_.indexableTempSizes[operand.index[0].offset]) *
           (16 * builder_.lanes());
}

Pointer Machine::componentAddress(const Operand& operand, uint32_t component) {
    return arrays_[operand.index[0].offset] + component * 4 * builder_.lanes();
}

Int Machine::readArray(const Operand& operand, uint32_t component) {
    const Pointer base = componentAddress(operand, component);
    const Int offsets = elementOffsets(operand);
    const Int value = isUniform(offsets)
                          ? builder_.load<Int>(base + lane(offsets, 0), Memory::Mutable)
                          : builder_.gather(base, offsets + builder_.laneIndex() * 4, 1, Memory::Mutable)[0];
    return select(lessUnsigned(index(operand.index[1]), program_.indexableTempSizes[operand.index[0].offset]), value,
                  0);
}

void Machine::writeArray(const Operand& operand, uint32_t component, Int value) {
    const Pointer base = componentAddress(operand, component);
    const Int offsets = elementOffsets(operand);
    if (isUniform(offsets)) {
        const Pointer address = base + lane(offsets, 0);
        builder_.store(address, select(active_, value, builder_.load<Int>(address, Memory::Mutable)));
        return;
    }
    const Int targets =
        select(active_, offsets, program_.indexableTempSizes[operand.index[0].offset] * 16 * builder_.lanes());
    for (uint32_t i = 0; i < builder_.lanes(); ++i) builder_.store(base + i * 4 + lane(targets, i), lane(value, i));
}

void Machine::write(const Instruction& instruction, size_t operand, const Int4& values) {
    Int4 results = values;
    for (Int& result : results) result = instruction.saturate ? Int{saturate(Float{result})} : result;
    writeUnchanged(instruction.operands[operand], results);
}

void Machine::writeUnchanged(const Operand& target, const Int4& values) {
    const std::optional<uint32_t> first = firstCell(target);
    for (uint32_t i = 0; i < 4; ++i) {
        if (!(target.mask >> i & 1)) continue;
        const Int value = values[i];
        if (target.file == File::IndexableTemp) {
            writeArray(target, i, value);
        } else if (first && target.index[0].relative < 0) {
            cells_[*first + i] = value;
        } else if (first) {
            const Int chosen = index(target.index[0]);
            for (uint32_t reg = 0; reg < kIoRegisters; ++reg) {
                if (program_.outputs[reg].mask) cells_[reg * 4 + i] = select(chosen == reg, value, cells_[reg * 4 + i]);
            }
        }
    }
}

void Machine::writeSwizzled(const Instruction& instruction, const Operand& resource, const Int4& values) {
    const auto& swizzle = resource.swizzle;
    write(instruction, 0, {values[swizzle[0]], values[swizzle[1]], values[swizzle[2]], values[swizzle[3]]});
}

} // namespace weft::shader
