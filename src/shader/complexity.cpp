#include "shader/complexity.h"

#include "shader/arithmetic.h"
#include "shader/dxbc_reader.h"

#include <algorithm>
#include <bit>
#include <map>

namespace weft::shader {
namespace {

using Code = gsl::span<const Instruction>;

constexpr uint64_t kLongArithmeticCost = 8;
constexpr uint64_t kRelativeIndexCost = 16;
constexpr uint64_t kMemoryCost = 32;
/// How many registers or instructions can be copied or looked over for one unit.
constexpr uint64_t kScannedPerUnit = 16;

uint64_t ownCostOf(const Instruction& instruction) {
    using enum Opcode;
    constexpr std::array kLong{Exp,  Log,   Sincos,    Udiv,       Umul,       Imul,        Msad, Bfi,      Ibfe,
                               Ubfe, Bfrev, Countbits, FirstbitHi, FirstbitLo, FirstbitShi, Ftou, F16tof32, F32tof16};
    const Opcode opcode = instruction.opcode;
    if (info(opcode).sources == SourceType::Double || std::ranges::contains(kLong, opcode)) return kLongArithmeticCost;
    const bool touchesMemory = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
        return operand.file == File::Resource || operand.file == File::Uav || operand.file == File::SharedMemory;
    });
    const bool emits = info(opcode).name.starts_with("emit");
    return touchesMemory || emits || (!isArithmetic(opcode) && info(opcode).destinations) ? kMemoryCost : 1;
}

/// Of a block or a routine, with all that is in it.
struct Tally {
    uint64_t instructions = 0; ///< Their cost, without that of the paths that join.
    uint64_t joins = 0;
    uint64_t rescans = 0; ///< Each block looks over all that is in it.
    uint64_t writes = 0;  ///< Of components.
    uint32_t nesting = 0;
    uint32_t callDepth = 0;

    [[nodiscard]] uint64_t cost() const { return instructions + joins + rescans; }
    void include(const Tally& inner, uint64_t times = 1) {
        instructions += inner.instructions * times;
        joins += inner.joins * times;
        rescans += inner.rescans * times;
        writes += inner.writes;
        nesting = std::max(nesting, inner.nesting);
        callDepth = std::max(callDepth, inner.callDepth);
        require(cost() <= kMaxCost, joins > instructions
                                        ? "the shader has too many branches for the registers that they write"
                                        : "the shader is too long with its calls inlined");
        require(nesting <= kMaxInlinedNesting, "control flow nests too deeply through calls");
    }
};

class Estimator {
public:
    explicit Estimator(const Program& program) : program_(program) {
        const Code code = program.instructions;
        for (size_t first = 0, end = 1; first < code.size(); first = end++) {
            while (end < code.size() && code[end].opcode != Opcode::Label && !isPhaseMarker(code[end].opcode)) ++end;
            const Code routine = code.subspan(first, end - first);
            if (code[first].opcode != Opcode::Label)
                entries_.push_back(routine);
            else
                require(routines_.emplace(nameOf(code[first].operands[0]), Routine{routine}).second,
                        "a label is repeated");
        }
    }

    uint64_t run() {
        for (const auto& [name, routine] : routines_) measure(name, 0);
        Tally total;
        auto phase = program_.hullPhases.begin();
        for (const Code entry : entries_) {
            Tally tally = measure(entry, 0);
            const bool isPhase = isPhaseMarker(entry[0].opcode) && entry[0].opcode != Opcode::HsDecls;
            // A phase gets its own copy of the program.
            const uint64_t size = program_.instructions.size() + program_.relatives.size() + program_.tempCount +
                                  program_.indexableTempSizes.size() + program_.immediateConstants.size() / 4;
            if (isPhase) tally.instructions += kMemoryCost + size / kScannedPerUnit;
            total.include(tally, isPhase ? phase++->instanceCount : 1);
        }
        return total.cost();
    }

private:
    using Name = std::pair<File, uint32_t>;
    struct Routine {
        Code code;
        std::optional<Tally> tally;
    };
    /// The outermost is the routine itself.
    struct Block {
        Opcode opener;
        uint64_t arrivals = 0; ///< Each keeps all that the block writes.
        Tally tally;
    };

    static Name nameOf(const Operand& label) { return {label.file, label.index[0].offset}; }

    /// A routine that recurses is never measured, so it ends at the limit on depth.
    Tally measure(const Name& name, uint32_t depth) {
        const auto found = routines_.find(name);
        require(found != routines_.end(), "a call has no label");
        std::optional<Tally>& tally = found->second.tally;
        require(depth + (tally ? tally->callDepth : 0) <= kMaxCallDepth, "calls recurse or nest too deeply");
        if (!tally) tally = measure(found->second.code, depth);
        return *tally;
    }

    Tally measure(Code code, uint32_t depth) {
        using enum Opcode;
        std::vector<Block> blocks{{Label}};
        const auto innermost = [&](Opcode first, Opcode second) -> Block& {
            return *std::find_if(blocks.rbegin(), blocks.rend() - 1,
                                 [&](const Block& block) { return block.opener == first || block.opener == second; });
        };
        for (const Instruction& instruction : code) {
            blocks.back().tally.include(tallyOf(instruction));
            switch (instruction.opcode) {
            case If:
            case Loop:
            case Switch: blocks.push_back({instruction.opcode, 2}); break;
            case Case:
            case Default: ++blocks.back().arrivals; break;
            case Break:
            case Breakc: ++innermost(Loop, Switch).arrivals; break;
            case Continue:
            case Continuec: ++innermost(Loop, Loop).arrivals; break;
            case Ret: blocks.front().arrivals += blocks.size() > 1; break;
            case Retc:
            case Discard: ++blocks.front().arrivals; break;
            case Endif:
            case Endloop:
            case Endswitch: {
                const Tally inner = closed(blocks.back());
                blocks.pop_back();
                blocks.back().tally.include(inner);
                break;
            }
            default:
                for (const Name& callee : calleesOf(instruction)) {
                    Tally inner = measure(callee, depth + 1);
                    ++inner.callDepth;
                    blocks.back().tally.include(instruction.opcode == Call ? inner : closed({Callc, 2, inner}));
                }
            }
        }
        return closed(blocks.front());
    }

    [[nodiscard]] Tally closed(const Block& block) const {
        const uint64_t registers = program_.tempCount + kIoRegisters;
        Tally tally = block.tally;
        tally.writes = std::min(tally.writes, registers * 4);
        tally.joins += block.arrivals * (tally.writes / 2 + registers / kScannedPerUnit);
        if (block.opener == Opcode::Label) return tally;
        tally.rescans += (tally.instructions + tally.joins) / kScannedPerUnit;
        ++tally.nesting;
        return tally;
    }

    [[nodiscard]] uint64_t relativesIn(const Operand& operand) const {
        uint64_t count = 0;
        for (const Index& index : operand.index) {
            if (index.relative >= 0) count += 1 + relativesIn(program_.relatives[static_cast<size_t>(index.relative)]);
        }
        return count;
    }

    [[nodiscard]] Tally tallyOf(const Instruction& instruction) const {
        Tally tally{.instructions = ownCostOf(instruction)};
        for (size_t i = 0; i < instruction.operands.size(); ++i) {
            const Operand& operand = instruction.operands[i];
            tally.instructions += relativesIn(operand) * kRelativeIndexCost;
            if (i < info(instruction.opcode).destinations)
                tally.writes +=
                    uint64_t{operand.index[0].relative < 0 ? 1 : kIoRegisters} * std::popcount(operand.mask);
        }
        return tally;
    }

    std::vector<Name> calleesOf(const Instruction& instruction) {
        if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Callc)
            return {nameOf(instruction.operands.back())};
        if (instruction.opcode != Opcode::InterfaceCall) return {};
        const Interface& called = program_.interfaces[instruction.operands[0].index[0].offset];
        const uint32_t site = instruction.operands[1].immediate[0];
        require(site < called.callSites, "a call site is out of range");
        interfaceTargets_ += called.functionTables.size();
        require(interfaceTargets_ <= kMaxCost, "interface calls have too many targets");
        std::vector<Name> callees;
        for (const uint32_t table : called.functionTables)
            callees.emplace_back(File::FunctionBody, program_.functionTables[table][site]);
        return callees;
    }

    const Program& program_;
    std::vector<Code> entries_; ///< The main program, or the hull phases.
    std::map<Name, Routine> routines_;
    uint64_t interfaceTargets_ = 0;
};

} // namespace

uint64_t checkComplexity(const Program& program) { return Estimator(program).run(); }

} // namespace weft::shader
