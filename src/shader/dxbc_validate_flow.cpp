#include "shader/dxbc_reader.h"
#include "shader/dxbc_validation.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace weft::shader {
namespace {

bool isPhaseMarker(Opcode opcode) { return opcode >= Opcode::HsDecls && opcode <= Opcode::HsJoinPhase; }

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

    [[nodiscard]] bool within(Opcode opener) const {
        return std::ranges::find(blocks_, opener, &Block::opener) != blocks_.end();
    }
    void requireAllClosed() const { require(blocks_.empty(), "a block is not closed"); }

    std::vector<Block> blocks_;
};

/// The main program and the hull phases count as one routine, which nothing can call.
class CallChecker {
public:
    explicit CallChecker(const Program& program) : program_(program) {
        Routine* current = &routines_[kMain];
        for (const Instruction& instruction : program.instructions) {
            if (isPhaseMarker(instruction.opcode)) current = &routines_[kMain];
            if (instruction.opcode == Opcode::Label) {
                const auto [entry, added] = routines_.try_emplace(nameOf(instruction.operands[0]));
                require(added, "a label is repeated");
                current = &entry->second;
            }
            countInstructions(*current, 1);
            addCallees(instruction, *current);
        }
    }

    void check() {
        for (auto& [name, routine] : routines_) measure(routine, 0);
    }

private:
    using Name = std::pair<File, uint32_t>;
    static constexpr Name kMain{File::Null, 0};

    struct Routine {
        std::vector<Name> callees;
        uint32_t instructions = 0; ///< Once measured, with those of its callees.
        uint32_t callDepth = 0;
        bool measured = false;
    };

    static Name nameOf(const Operand& label) { return {label.file, label.index[0].offset}; }

    static void countInstructions(Routine& routine, uint32_t count) {
        routine.instructions += count;
        require(routine.instructions <= kMaxInlinedInstructions, "the shader is too long with its calls inlined");
    }

    void addCallees(const Instruction& instruction, Routine& caller) {
        if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Callc)
            caller.callees.push_back(nameOf(instruction.operands.back()));
        if (instruction.opcode != Opcode::InterfaceCall) return;
        const Interface& called = program_.interfaces[instruction.operands[0].index[0].offset];
        const uint32_t site = instruction.operands[1].immediate[0];
        require(site < called.callSites, "a call site is out of range");
        interfaceTargets_ += called.functionTables.size();
        require(interfaceTargets_ <= kMaxInlinedInstructions, "interface calls have too many targets");
        for (const uint32_t table : called.functionTables)
            caller.callees.emplace_back(File::FunctionBody, program_.functionTables[table][site]);
    }

    /// A routine that recurses is never measured, so it ends at the limit on depth.
    void measure(Routine& routine, uint32_t depth) {
        require(depth + routine.callDepth <= kMaxCallDepth, "calls recurse or nest too deeply");
        if (routine.measured) return;
        for (const Name& name : routine.callees) {
            const auto callee = routines_.find(name);
            require(callee != routines_.end(), "a call has no label");
            measure(callee->second, depth + 1);
            routine.callDepth = std::max(routine.callDepth, callee->second.callDepth + 1);
            countInstructions(routine, callee->second.instructions);
        }
        routine.measured = true;
    }

    const Program& program_;
    std::map<Name, Routine> routines_;
    size_t interfaceTargets_ = 0;
};

} // namespace

void validateControlFlow(const Program& program) {
    BlockChecker().check(program.instructions);
    CallChecker(program).check();
}

} // namespace weft::shader
