#pragma once

#include "jit/registers.h"

namespace weft::jit {

/// Lowers Op::Await to a test and a jump that is seldom taken. All else is out of line.
class Awaits {
public:
    Awaits(Emitter& emit, Registers& registers) : emit_(emit), registers_(registers) {}

    void lower(const Node& node);
    /// Emits the code that the jumps lead to. It saves registers past `frameBytes`, and returns the frame's new size.
    uint32_t finish(uint32_t frameBytes);

private:
    struct Site {
        asmjit::Label stub;
        asmjit::Label resume;
        x86::Reg values;
        x86::Reg gate;
    };

    Emitter& emit_;
    Registers& registers_;
    std::vector<Site> sites_;
};

} // namespace weft::jit
