#include "shader/uniformity.h"

#include "shader/arithmetic.h"

#include <algorithm>

namespace weft::shader {
namespace {

class Analysis {
public:
    Analysis(const Machine& machine, std::vector<bool> uniform) : machine_(machine), uniform_(std::move(uniform)) {}

    std::vector<bool> after(gsl::span<const Instruction> body) && {
        uint32_t depth = 0;
        for (const Instruction& instruction : body) {
            const Opcode opcode = instruction.opcode;
            if (opcode == Opcode::If || opcode == Opcode::Loop || opcode == Opcode::Switch) ++depth;
            if (opcode == Opcode::Endif || opcode == Opcode::Endloop || opcode == Opcode::Endswitch) --depth;
            if (opcode == Opcode::Call || opcode == Opcode::Callc || opcode == Opcode::InterfaceCall ||
                opcode == Opcode::Continue || opcode == Opcode::Continuec)
                return std::vector<bool>(uniform_.size());
            step(instruction, depth == 0);
        }
        return std::move(uniform_);
    }

private:
    void step(const Instruction& instruction, bool unconditional) {
        std::array<bool, 4> results{};
        for (uint32_t i = 0; i < 4 && unconditional && isComponentwise(instruction.opcode); ++i) {
            results[i] =
                std::all_of(instruction.operands.begin() + info(instruction.opcode).destinations,
                            instruction.operands.end(), [&](const Operand& source) { return isUniform(source, i); });
        }
        written_.clear();
        machine_.findWrites(instruction, written_);
        for (const uint32_t cell : written_) uniform_[cell] = cell >= Machine::tempCell(0, 0) && results[cell % 4];
    }

    [[nodiscard]] bool isUniform(const Operand& operand, uint32_t component) const {
        if (operand.file == File::Temp)
            return uniform_[Machine::tempCell(operand.index[0].offset, operand.swizzle[component])];
        const bool shared = operand.file == File::Immediate32 || operand.file == File::ConstantBuffer ||
                            operand.file == File::ImmediateConstantBuffer;
        return shared && std::ranges::all_of(operand.index, [&](const Index& index) {
                   return index.relative < 0 ||
                          isUniform(machine_.program().relatives[static_cast<size_t>(index.relative)], 0);
               });
    }

    const Machine& machine_;
    std::vector<bool> uniform_;
    std::vector<uint32_t> written_;
};

} // namespace

std::vector<bool> findUniformCells(Machine& machine, gsl::span<const Instruction> body) {
    std::vector<bool> uniform;
    for (const jit::Int& cell : machine.cells()) uniform.push_back(jit::isUniform(cell));
    // A long chain of dependencies is not worth a pass for each link.
    constexpr uint32_t kMostPasses = 8;
    for (uint32_t pass = 0; pass < kMostPasses; ++pass) {
        const std::vector<bool> next = Analysis(machine, uniform).after(body);
        bool changed = false;
        for (size_t cell = 0; cell < uniform.size(); ++cell) {
            changed = changed || (uniform[cell] && !next[cell]);
            uniform[cell] = uniform[cell] && next[cell];
        }
        if (!changed) return uniform;
    }
    return std::vector<bool>(uniform.size());
}

} // namespace weft::shader
