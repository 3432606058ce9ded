#include "shader/arithmetic.h"
#include "shader/join.h"
#include "shader/uniformity.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

namespace weft::shader {
namespace {

using namespace jit;
using Code = gsl::span<const Instruction>;

constexpr size_t kLongestFlatBranch = 6;
/// In one block. Each encloses all that follows it, and compiling takes longer the deeper constructs nest.
constexpr uint32_t kMostGuards = 16;
/// In all the blocks that are open.
constexpr uint32_t kMostOpenGuards = 64;

bool opens(Opcode opcode) { return opcode == Opcode::If || opcode == Opcode::Loop || opcode == Opcode::Switch; }
bool closes(Opcode opcode) {
    return opcode == Opcode::Endif || opcode == Opcode::Endloop || opcode == Opcode::Endswitch;
}
bool continues(Opcode opcode) { return opcode == Opcode::Continue || opcode == Opcode::Continuec; }
bool jumps(Opcode opcode) {
    return opcode == Opcode::Break || opcode == Opcode::Breakc || continues(opcode) || opcode == Opcode::Ret ||
           opcode == Opcode::Retc;
}
bool calls(Opcode opcode) { return opcode == Opcode::Call || opcode == Opcode::Callc; }

/// The code up to the first instruction, outside any construct within it, that `stops` accepts or that ends its own.
template <class Stops>
Code upTo(Code code, Stops stops) {
    uint32_t depth = 0;
    for (size_t i = 0; i < code.size(); ++i) {
        const Opcode opcode = code[i].opcode;
        if (depth == 0 && (closes(opcode) || stops(opcode))) return code.first(i);
        depth += opens(opcode) - closes(opcode);
    }
    return code;
}

Code bodyOf(Code code) {
    return upTo(code, [](Opcode opcode) { return opcode == Opcode::Label; });
}

class Translator {
public:
    Translator(Machine& machine, Environment& environment)
        : machine_(machine), builder_(machine.builder()), environment_(environment) {
        const Code code = machine.program().instructions;
        for (size_t i = 0; i < code.size(); ++i) {
            if (code[i].opcode == Opcode::Label)
                subroutines_[code[i].operands[0].index[0].offset] = bodyOf(code.subspan(i + 1));
        }
    }

    void function(Code body) {
        if (!body.empty() && body.back().opcode == Opcode::Ret) body = body.first(body.size() - 1);
        const bool leavesEarly = std::ranges::any_of(body, [](const Instruction& instruction) {
            return instruction.opcode == Opcode::Ret || instruction.opcode == Opcode::Retc ||
                   instruction.opcode == Opcode::Discard;
        });
        if (!leavesEarly) return block(body, nullptr, false);

        const Mask entered = machine_.active();
        Join end(machine_, writtenBy(body));
        end.expectRepeats();
        const Targets outer = std::exchange(targets_, {.onReturn = &end, .isMain = callDepth_ == 0});
        block(body, &end, true);
        targets_ = outer;
        end.resume();
        machine_.setActive(entered);
    }

private:
    struct Targets {
        Join* onBreak = nullptr;
        Join* onContinue = nullptr;
        Join* onReturn = nullptr;
        bool isMain = false;
        bool breakEndsLoop = false; ///< No lane of the innermost loop waits anywhere but at its end.
    };

    void collectWrites(Code code, std::vector<uint32_t>& cells, std::set<const Instruction*>& visited) {
        for (const Instruction& instruction : code) {
            machine_.findWrites(instruction, cells);
            if (!calls(instruction.opcode)) continue;
            const Code callee = calleeOf(instruction);
            if (!callee.empty() && visited.insert(callee.data()).second) collectWrites(callee, cells, visited);
        }
    }

    std::vector<uint32_t> writtenBy(Code code) {
        std::vector<uint32_t> cells;
        std::set<const Instruction*> visited;
        collectWrites(code, cells, visited);
        std::ranges::sort(cells);
        cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
        return cells;
    }

    Code calleeOf(const Instruction& call) { return subroutines_.at(call.operands.back().index[0].offset); }

    Mask condition(const Instruction& instruction) {
        if (!info(instruction.opcode).conditional()) return true;
        const Mask zero = machine_.readScalar(instruction, 0) == 0;
        return instruction.testNonZero ? ~zero : zero;
    }

    /// Runs the code, and then its remaining lanes arrive at `end`. With `maySkip`, the rest of the code is skipped
    /// whenever no lane is left to run it.
    void block(Code code, Join* end, bool maySkip) {
        uint32_t guards = 0;
        for (size_t i = 0; i < code.size() && !machine_.active().is(0); ++i) {
            const Mask before = machine_.active();
            const bool discards = code[i].opcode == Opcode::Discard;
            i += statement(code.subspan(i));
            if (!maySkip || code.size() - i <= kLongestFlatBranch) continue;
            if (discards && end == targets_.onReturn && targets_.isMain) {
                // Discarded pixels run on as helpers, but only while there is a pixel to help.
                const Int anyAlive = splat(choose(any(machine_.alive()), 1, 0));
                jump(*end, anyAlive == 0);
            }
            if (machine_.active().isSame(before)) continue;
            if (end == targets_.onContinue && targets_.breakEndsLoop) {
                builder_.exitIf(!any(machine_.active()));
                continue;
            }
            if (guards == kMostGuards || openGuards_ == kMostOpenGuards) continue;
            builder_.beginIf(any(machine_.active()));
            ++guards;
            ++openGuards_;
        }
        if (end) end->arrive(machine_.active());
        openGuards_ -= guards;
        while (guards-- > 0) builder_.endIf();
    }

    /// Returns how many instructions beyond the first it took.
    size_t statement(Code code) {
        const Instruction& instruction = code[0];
        if (opens(instruction.opcode)) {
            const Code body = bodyOf(code.subspan(1));
            if (instruction.opcode == Opcode::If && body.size() == 1 && body[0].opcode == Opcode::Break)
                breakOut(condition(instruction));
            else if (instruction.opcode == Opcode::If)
                ifElse(condition(instruction), body);
            else if (instruction.opcode == Opcode::Loop)
                loop(body);
            else
                switchOn(machine_.readScalar(instruction, 0), body);
            return body.size() + 1;
        }
        switch (instruction.opcode) {
        case Opcode::Break:
        case Opcode::Breakc: breakOut(condition(instruction)); break;
        case Opcode::Continue:
        case Opcode::Continuec: jump(*targets_.onContinue, condition(instruction)); break;
        case Opcode::Ret:
        case Opcode::Retc: jump(*targets_.onReturn, condition(instruction)); break;
        case Opcode::Call:
        case Opcode::Callc: call(condition(instruction), calleeOf(instruction)); break;
        case Opcode::Discard: machine_.discard(condition(instruction)); break;
        case Opcode::Nop: break;
        default:
            if (isArithmetic(instruction.opcode))
                executeArithmetic(instruction, machine_);
            else
                environment_.execute(instruction, machine_);
        }
        return 0;
    }

    void jump(Join& target, Mask taken) {
        target.arrive(machine_.active() & taken);
        machine_.setActive(machine_.active() & ~taken);
        ++jumpCount_;
    }

    void breakOut(Mask taken) {
        if (!targets_.breakEndsLoop || !isUniform(taken) || taken.isConstant()) return jump(*targets_.onBreak, taken);
        builder_.when(any(taken), [&] {
            targets_.onBreak->arrive(machine_.active());
            builder_.exitIf(any(true));
        });
    }

    /// Runs `body` for these lanes, if there are any, and leaves the machine's cells as they were.
    template <class Body>
    void branch(Mask lanes, bool flat, Body body) {
        if (lanes.is(0)) return;
        const std::vector<Int> cells = machine_.cells();
        const bool endsLoop = std::exchange(targets_.breakEndsLoop, false);
        machine_.setActive(lanes);
        if (flat)
            body();
        else
            builder_.when(any(lanes), body);
        targets_.breakEndsLoop = endsLoop;
        machine_.cells() = cells;
    }

    void ifElse(Mask taken, Code body) {
        const Code first = upTo(body, [](Opcode opcode) { return opcode == Opcode::Else; });
        const Code second = body.subspan(std::min(first.size() + 1, body.size()));
        const bool flat =
            body.size() <= kLongestFlatBranch && std::ranges::all_of(body, [](const Instruction& instruction) {
                return isArithmetic(instruction.opcode) || jumps(instruction.opcode) ||
                       instruction.opcode == Opcode::Else || instruction.opcode == Opcode::Discard;
            });
        if (taken.isConstant()) return block(taken.is(0) ? second : first, nullptr, false);
        const Mask entered = machine_.active();
        const uint32_t jumpsBefore = jumpCount_;
        Join end(machine_, writtenBy(body), flat);
        if (isUniform(taken) && !flat) {
            const auto alone = [&](Code code) {
                end.expectFirst();
                branch(entered, true, [&] { block(code, &end, true); });
            };
            builder_.either(any(taken), [&] { alone(first); }, [&] { alone(second); });
        } else {
            branch(entered & ~taken, flat || second.empty(), [&] { block(second, &end, !flat); });
            branch(entered & taken, flat, [&] { block(first, &end, !flat); });
        }
        end.resume();
        if (jumpCount_ == jumpsBefore) machine_.setActive(entered);
    }

    void call(Mask taken, Code callee) {
        const Mask entered = machine_.active();
        const uint32_t jumpsBefore = jumpCount_;
        ++callDepth_;
        if (taken.is(~0U)) {
            function(callee);
        } else {
            Join end(machine_, writtenBy(callee));
            end.arrive(entered & ~taken);
            branch(entered & taken, false, [&] {
                function(callee);
                end.arrive(machine_.active());
            });
            end.resume();
        }
        --callDepth_;
        jumpCount_ = jumpsBefore;
        machine_.setActive(entered);
    }

    /// Gives the machine the lanes that left a loop or a switch by its end.
    void leave(Join& end, Code body, Mask entered, uint32_t jumpsBefore, bool continuesOutside) {
        end.resume();
        const bool escapes = std::ranges::any_of(body, [&](const Instruction& instruction) {
            const Opcode opcode = instruction.opcode;
            return opcode == Opcode::Ret || opcode == Opcode::Retc || (continuesOutside && continues(opcode));
        });
        if (escapes) return;
        machine_.setActive(entered);
        jumpCount_ = jumpsBefore;
    }

    void loop(Code body) {
        const Mask entered = machine_.active();
        const uint32_t jumpsBefore = jumpCount_;
        const std::vector<uint32_t> written = writtenBy(body);
        std::vector<bool> uniform = findUniformCells(machine_, body);
        Join start(machine_, written);
        Join end(machine_, written);
        end.expectRepeats();
        const Targets outer = targets_;
        targets_.onBreak = &end;
        targets_.onContinue = &start;
        targets_.breakEndsLoop = std::ranges::none_of(body, continues, &Instruction::opcode);

        start.arrive(entered);
        builder_.beginWatchedLoop();
        start.resume(std::move(uniform));
        if (targets_.breakEndsLoop)
            start.expectFirst();
        else
            start.clear();
        // A discarded pixel must not keep the loop going.
        if (const Mask alive = machine_.alive(); !alive.isConstant())
            breakOut(splat(choose(any(alive & machine_.active()), 1, 0)) == 0);
        block(body, &start, true);
        builder_.exitIf(!any(targets_.breakEndsLoop ? machine_.active() : start.lanes()));
        builder_.endLoop();
        targets_ = outer;
        leave(end, body, entered, jumpsBefore, false);
    }

    void switchOn(Int selector, Code body) {
        const auto isLabel = [](Opcode opcode) { return opcode == Opcode::Case || opcode == Opcode::Default; };
        const auto matches = [&](const Instruction& label) { return selector == label.operands[0].immediate[0]; };
        std::vector<std::pair<Code, Code>> cases; // The labels, and what follows them.
        Mask unmatched = true;
        for (Code rest = body.subspan(upTo(body, isLabel).size()); !rest.empty();) {
            const Code labels = upTo(rest, [&](Opcode opcode) { return !isLabel(opcode); });
            cases.emplace_back(labels, upTo(rest.subspan(labels.size()), isLabel));
            rest = rest.subspan(labels.size() + cases.back().second.size());
            for (const Instruction& label : labels) {
                if (label.opcode == Opcode::Case) unmatched = unmatched & ~matches(label);
            }
        }

        const Mask entered = machine_.active();
        const uint32_t jumpsBefore = jumpCount_;
        const std::vector<uint32_t> written = writtenBy(body);
        const std::vector<Int> initial = machine_.cells();
        Join end(machine_, written);
        end.expectRepeats();
        Join* const outer = std::exchange(targets_.onBreak, &end);
        Mask waiting = entered;
        std::unique_ptr<Join> fallen; // The lanes that run on from the case before.
        for (const auto& [labels, statements] : cases) {
            Mask chosen = false;
            for (const Instruction& label : labels)
                chosen = chosen | (label.opcode == Opcode::Case ? matches(label) : unmatched);
            machine_.cells() = initial;
            machine_.setActive(waiting & chosen);
            waiting = waiting & ~chosen;
            if (fallen) {
                fallen->arrive(machine_.active());
                fallen->resume();
                fallen.reset();
            }
            if (statements.empty() || statements.back().opcode != Opcode::Break)
                fallen = std::make_unique<Join>(machine_, written);
            const Code code = statements;
            branch(machine_.active(), false, [&] { block(code, fallen.get(), true); });
        }
        machine_.cells() = initial;
        end.arrive(waiting);
        if (fallen) {
            fallen->resume();
            end.arrive(machine_.active());
        }
        targets_.onBreak = outer;
        leave(end, body, entered, jumpsBefore, true);
    }

    Machine& machine_;
    Builder& builder_;
    Environment& environment_;
    std::map<uint32_t, Code> subroutines_;
    Targets targets_;
    uint32_t callDepth_ = 0;
    uint32_t openGuards_ = 0;
    uint32_t jumpCount_ = 0; ///< Of the jumps so far that may leave the construct being translated.
};

} // namespace

void translate(Machine& machine, Environment& environment) {
    Translator(machine, environment).function(bodyOf(machine.program().instructions));
}

} // namespace weft::shader
