#pragma once

#include "jit/builder.h"
#include "shader/opcode_table.h"
#include "shader/program.h"

namespace weft::shader {

/// Which components of a register are needed for those in `mask` of the swizzled operand.
uint32_t componentsRead(uint32_t mask, const Operand& source);
bool usesSampler(const Instruction& instruction);

class Machine;

/// What a pipeline stage supplies to the shader that it runs.
class Environment {
public:
    virtual ~Environment() = default;

    /// A component of an input register of any file. `vertex` is the first index of a file that has two.
    virtual jit::Int input(File file, jit::Int vertex, uint32_t reg, uint32_t component) = 0;
    /// Zero past the end of the buffer.
    virtual jit::Int4 constant(uint32_t slot, jit::Int index) = 0;
    /// Carries out an instruction that is neither arithmetic nor control flow.
    virtual void execute(const Instruction& instruction, Machine& machine) = 0;
};

/// The registers of a shader, as values of the IR, while its code is being generated.
///
/// Every lane computes everything. Control flow keeps each lane's own values where its paths join, so only effects
/// on memory need `active`.
class Machine {
public:
    Machine(jit::Builder& builder, const Program& program, Environment& environment);

    [[nodiscard]] jit::Builder& builder() const { return builder_; }
    [[nodiscard]] const Program& program() const { return program_; }

    /// An operand, swizzled and modified. Only the components in `mask` are read.
    jit::Int4 read(const Instruction& instruction, size_t operand, uint32_t mask = 0xf);
    jit::Int readScalar(const Instruction& instruction, size_t operand) { return read(instruction, operand, 1)[0]; }
    jit::Int index(const Index& index);
    void write(const Instruction& instruction, size_t operand, const jit::Int4& values);
    /// Ignores `_sat`.
    void writeUnchanged(const Operand& target, const jit::Int4& values);
    /// Writes the first operand with `values` swizzled as `resource` asks.
    void writeSwizzled(const Instruction& instruction, const Operand& resource, const jit::Int4& values);

    [[nodiscard]] jit::Int output(uint32_t reg, uint32_t component) const { return cells_[reg * 4 + component]; }
    [[nodiscard]] jit::Float outputDepth() const { return jit::Float{cells_[kDepthCell]}; }
    [[nodiscard]] jit::Int outputCoverage() const { return cells_[kCoverageCell]; }
    [[nodiscard]] jit::Int outputStencilReference() const { return cells_[kStencilCell]; }
    [[nodiscard]] jit::Mask alive() const { return cells_[kDiscardedCell] == 0; }
    void discard(jit::Mask lanes) { cells_[kDiscardedCell] = cells_[kDiscardedCell] | toInt(lanes); }

    [[nodiscard]] jit::Mask active() const { return active_; }
    void setActive(jit::Mask lanes) { active_ = lanes; }

    // A cell is one component of a register that control flow has to merge.
    [[nodiscard]] std::vector<jit::Int>& cells() { return cells_; }
    /// Appends the cells that the instruction may write.
    void findWrites(const Instruction& instruction, std::vector<uint32_t>& cells) const;
    [[nodiscard]] static uint32_t tempCell(uint32_t reg, uint32_t component) {
        return kFirstTempCell + reg * 4 + component;
    }

private:
    static constexpr uint32_t kDepthCell = kIoRegisters * 4;
    static constexpr uint32_t kCoverageCell = kDepthCell + 1;
    static constexpr uint32_t kDiscardedCell = kDepthCell + 2;
    static constexpr uint32_t kStencilCell = kDepthCell + 3;
    static constexpr uint32_t kFirstTempCell = kDepthCell + 4;

    static std::optional<uint32_t> firstCell(const Operand& operand);
    jit::Int4 readRegister(const Operand& operand, uint32_t mask);
    jit::Int readInput(const Operand& operand, uint32_t component);
    jit::Int4 readImmediateConstant(jit::Int index);
    jit::Int elementOffsets(const Operand& operand);
    jit::Pointer componentAddress(const Operand& operand, uint32_t component);
    jit::Int readArray(const Operand& operand, uint32_t component);
    void writeArray(const Operand& operand, uint32_t component, jit::Int value);

    jit::Builder& builder_;
    const Program& program_;
    Environment& environment_;
    std::vector<jit::Int> cells_;
    std::vector<jit::Pointer> arrays_;
    jit::Pointer immediateConstants_;
    jit::Mask active_ = true;
};

/// Generates the code of a whole program, and leaves its outputs in the machine.
void translate(Machine& machine, Environment& environment);

} // namespace weft::shader
