#include "shader/complexity.h"
#include "shader/dxbc_reader.h"
#include "shader/dxbc_validation.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weft::shader {
namespace {

class BlockChecker {
public:
    void check(const std::vector<Instruction>& instructions) {
        Opcode previous = Opcode::Nop;
        for (const Instruction& instruction : instructions) {
            const Opcode opcode = instruction.opcode;
            require(previous != Opcode::Switch || opcode == Opcode::Case || opcode == Opcode::Default ||
                        opcode == Opcode::Endswitch,
                    "an instruction comes before a switch's first case");
            require(opcode != Opcode::Label || previous == Opcode::Ret, "a label does not follow ret");
            if (opcode == Opcode::Label || isPhaseMarker(opcode)) requireAllClosed();
            step(instruction);
            previous = opcode;
        }
        requireAllClosed();
    }

private:
    struct Block {
        Opcode opener;
        bool hasAlternative = false; ///< An `else` or a `default`.
        std::set<uint32_t> cases;
    };

    void step(const Instruction& instruction) {
        using enum Opcode;
        switch (instruction.opcode) {
        case If:
        case Loop:
        case Switch:
            require(blocks_.size() < kMaxNesting, "control flow nests too deeply");
            blocks_.push_back({instruction.opcode, false, {}});
            break;
        case Else: addAlternative(If); break;
        case Default: addAlternative(Switch); break;
        case Case:
            require(innermost(Switch).cases.insert(instruction.operands[0].immediate[0]).second, "a case is repeated");
            break;
        case Endif: close(If); break;
        case Endloop: close(Loop); break;
        case Endswitch: close(Switch); break;
        case Break:
        case Breakc: require(within(Loop) || within(Switch), "break is outside any loop or switch"); break;
        case Continue:
        case Continuec: require(within(Loop), "continue is outside any loop"); break;
        default: break;
        }
    }

    Block& innermost(Opcode opener) {
        require(!blocks_.empty() && blocks_.back().opener == opener, "control flow does not nest");
        return blocks_.back();
    }

    void addAlternative(Opcode opener) {
        require(!std::exchange(innermost(opener).hasAlternative, true), "else or default is repeated");
    }

    void close(Opcode opener) {
        innermost(opener);
        blocks_.pop_back();
    }

    [[nodiscard]] bool within(Opcode opener) const { return std::ranges::contains(blocks_, opener, &Block::opener); }
    void requireAllClosed() const { require(blocks_.empty(), "a block is not closed"); }

    std::vector<Block> blocks_;
};

} // namespace

void validateControlFlow(const Program& program) {
    BlockChecker().check(program.instructions);
    checkComplexity(program);
}

} // namespace weft::shader
