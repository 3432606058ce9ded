#include "shader/legacy_writer.h"

#include "shader/opcode_table.h"

#include <gsl/assert>

#include <algorithm>
#include <bit>
#include <cfloat>

namespace weft::shader::legacy {
namespace {

Operand asTarget(const Vec& target, uint8_t mask) {
    return {.file = target.operand.file, .mask = mask, .index = target.operand.index};
}

Writer& writerOf(std::initializer_list<Vec> values) {
    const auto* owned = std::ranges::find_if(values, [](const Vec& value) { return value.writer != nullptr; });
    Expects(owned != values.end());
    return *owned->writer;
}

/// Finds the components that matter, walking backwards.
class Liveness {
public:
    explicit Liveness(const Program& program)
        : program_(program), temps_(program.tempCount),
          straight_(std::ranges::none_of(program.instructions, [](const Instruction& instruction) {
              const Opcode opcode = instruction.opcode;
              return opcode == Opcode::If || opcode == Opcode::Loop || opcode == Opcode::Label;
          })) {
        // With branches, a component is taken to matter everywhere if it does anywhere.
        for (std::vector<uint8_t> before; !straight_ && before != temps_;) {
            before = temps_;
            std::for_each(program.instructions.rbegin(), program.instructions.rend(),
                          [&](Instruction instruction) { trim(instruction); });
        }
    }

    /// Narrows the instruction's masks to what later ones read. Returns whether it still does anything.
    bool trim(Instruction& instruction) {
        const size_t targets = info(instruction.opcode).destinations;
        uint8_t written = 0;
        for (size_t i = 0; i < targets; ++i) {
            Operand& target = instruction.operands[i];
            if (target.file == File::Temp) {
                uint8_t& live = temps_[target.index[0].offset];
                target.mask &= live;
                if (straight_) live &= ~target.mask;
            }
            written |= target.mask;
        }
        if (targets != 0 && written == 0) return false;
        for (size_t i = targets; i < instruction.operands.size(); ++i)
            read(instruction.operands[i], placesRead(instruction, i, written));
        return true;
    }

    [[nodiscard]] uint8_t inputMask(uint32_t reg) const { return inputs_[reg]; }

private:
    [[nodiscard]] uint8_t placesRead(const Instruction& instruction, size_t operand, uint8_t written) const {
        if (instruction.opcode == Opcode::Dp2) return kXy;
        if (instruction.opcode == Opcode::Dp3) return kXyz;
        if (instruction.opcode == Opcode::Dp4) return kXyzw;
        if (instruction.operands.size() < 3 || instruction.operands[2].file != File::Resource)
            return written ? written : kX;
        if (operand != 1 && instruction.opcode != Opcode::SampleD) return kX;
        const Dimension shape = program_.resources[instruction.operands[2].index[0].offset].dimension;
        return shape == Dimension::Cube || shape == Dimension::Texture3D ? kXyz : kXy;
    }

    void read(const Operand& source, uint8_t places) {
        uint8_t components = 0;
        for (uint32_t i = 0; i < 4; ++i) components |= (places >> i & 1) << source.swizzle[i];
        if (source.file == File::Temp) temps_[source.index[0].offset] |= components;
        if (source.file == File::Input) inputs_[source.index[0].offset] |= components;
        if (source.index[1].relative >= 0) read(program_.relatives[static_cast<size_t>(source.index[1].relative)], kX);
    }

    const Program& program_;
    std::vector<uint8_t> temps_;
    std::array<uint8_t, kIoRegisters> inputs_{};
    bool straight_;
};

} // namespace

Vec::Vec(float x, float y, float z, float w)
    : operand{.file = File::Immediate32, .immediate = std::bit_cast<std::array<uint32_t, 4>>(std::array{x, y, z, w})} {}

Vec::Vec(Writer& owner, File file, uint32_t index, uint32_t element)
    : writer(&owner), operand{.file = file, .index = {Index{index}, Index{element}}} {}

Vec Vec::integer(int32_t value) {
    Vec result;
    result.operand.immediate.fill(static_cast<uint32_t>(value));
    return result;
}

Vec Vec::swizzled(const std::array<uint8_t, 4>& order) const {
    Vec result = *this;
    for (size_t i = 0; i < 4; ++i) result.operand.swizzle[i] = operand.swizzle[order[i]];
    return result;
}

Vec Vec::operator[](uint32_t component) const {
    const auto place = static_cast<uint8_t>(component);
    return swizzled({place, place, place, place});
}

Vec Vec::operator-() const {
    Vec result = *this;
    result.operand.negate = !operand.negate;
    return result;
}

Writer::Writer(Stage stage) {
    program_.stage = stage;
    program_.major = 5;
}

Vec Writer::literal(Vec value) {
    value.writer = this;
    return value;
}

Vec Writer::variable(const Vec& initial) {
    const Vec result(*this, File::Temp, program_.tempCount++);
    assign(result, kXyzw, initial);
    return result;
}

Vec Writer::scratch() {
    if (usedScratch_ == scratch_.size()) scratch_.push_back(program_.tempCount++);
    return {*this, File::Temp, scratch_[usedScratch_++]};
}

Vec Writer::constant(uint32_t buffer, uint32_t index, const Vec& offset) {
    Vec result = constant(buffer, index);
    result.operand.index[1].relative = static_cast<int32_t>(program_.relatives.size());
    program_.relatives.push_back(offset[0].operand);
    return result;
}

Vec Writer::input(uint32_t reg, Interpolation interpolation, SystemValue value) {
    program_.inputs[reg] = {0, interpolation, {value, value, value, value}};
    return {*this, File::Input, reg};
}

void Writer::output(uint32_t reg, const Vec& value, uint8_t mask, SystemValue meaning) {
    IoRegister& declared = program_.outputs[reg];
    declared.mask |= mask;
    for (uint32_t i = 0; i < 4; ++i) {
        if (mask >> i & 1) declared.systemValue[i] = meaning;
    }
    assign({*this, File::Output, reg}, mask, value);
}

Vec Writer::compute(Opcode opcode, std::initializer_list<Vec> sources) {
    const Vec result = scratch();
    Instruction instruction{.opcode = opcode, .operands = {asTarget(result, kXyzw)}};
    if (opcode == Opcode::Sincos) instruction.operands = {asTarget(result, kY), asTarget(result, kX)};
    for (const Vec& source : sources) instruction.operands.push_back(source.operand);
    program_.instructions.push_back(std::move(instruction));
    return result;
}

void Writer::assign(const Vec& target, uint8_t mask, const Vec& value, bool saturate) {
    program_.instructions.push_back(
        {.opcode = Opcode::Mov, .saturate = saturate, .operands = {asTarget(target, mask), value.operand}});
}

void Writer::move(const Vec& target, uint8_t mask, const Vec& value, bool saturate) {
    const Operand& source = value.operand;
    const bool isLatest = usedScratch_ != 0 && source.file == File::Temp &&
                          source.index[0].offset == scratch_[usedScratch_ - 1] && !source.negate && !source.absolute &&
                          source.swizzle == Operand{}.swizzle;
    Instruction* maker = isLatest ? &program_.instructions.back() : nullptr;
    if (!maker || maker->operands.empty() || maker->operands[0].mask != kXyzw ||
        maker->operands[0].index[0].offset != source.index[0].offset)
        return assign(target, mask, value, saturate);
    maker->operands[0] = asTarget(target, mask);
    maker->saturate |= saturate;
}

void Writer::statement(Opcode opcode, std::initializer_list<Vec> operands) {
    Instruction instruction{.opcode = opcode, .testNonZero = true};
    for (const Vec& operand : operands) instruction.operands.push_back(operand.operand);
    program_.instructions.push_back(std::move(instruction));
}

Program Writer::finish() {
    Liveness liveness(program_);
    std::vector<Instruction> kept;
    std::for_each(program_.instructions.rbegin(), program_.instructions.rend(), [&](Instruction& instruction) {
        if (liveness.trim(instruction)) kept.push_back(std::move(instruction));
    });
    std::ranges::reverse(kept);
    program_.instructions = std::move(kept);
    for (uint32_t reg = 0; reg < kIoRegisters; ++reg) program_.inputs[reg].mask = liveness.inputMask(reg);
    return std::move(program_);
}

Vec compute(Opcode opcode, std::initializer_list<Vec> sources) { return writerOf(sources).compute(opcode, sources); }

Vec abs(Vec value) {
    value.operand.absolute = true;
    value.operand.negate = false;
    return value;
}

Vec saturate(const Vec& value) {
    const Vec result = compute(Opcode::Mov, {value});
    result.writer->program().instructions.back().saturate = true;
    return result;
}

Vec merge(const Vec& base, uint8_t mask, const Vec& part) {
    Writer& writer = writerOf({base, part});
    const Vec result = writer.compute(Opcode::Mov, {base});
    writer.assign(result, mask, part);
    return result;
}

Vec normalize(const Vec& value) { return value * min(compute(Opcode::Rsq, {dot3(value, value)[0]}), FLT_MAX)[0]; }

Vec power(const Vec& base, const Vec& exponent) {
    return compute(Opcode::Exp, {max(compute(Opcode::Log, {base}), -FLT_MAX) * exponent});
}

} // namespace weft::shader::legacy
