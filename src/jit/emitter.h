#pragma once

#include "jit/kernel.h"

#include <asmjit/x86.h>
#include <gsl/span>

#include <unordered_map>

namespace weft::jit {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;

enum class Bank : uint8_t { General, Vector, Mask };
constexpr size_t kBankCount = 3;

/// SSE4.1 blends by this register only, so it never holds a value.
constexpr x86::Reg kSseScratch = x86::xmm0;

/// The assembler, the register files of one instruction set, and the constants that follow the code. On SSE4.1 it takes
/// AVX instructions and emits their older forms, whose operands in memory must be aligned.
class Emitter {
public:
    /// The stack that `call` needs: Win64's home for four arguments, or the one argument of 32-bit code.
    static constexpr uint32_t kCallBytes = 32;

    Emitter(x86::Assembler& assembler, Isa isa, std::vector<uint32_t> data);

    /// While muted, nothing is emitted.
    void mute(bool muted) { muted_ = muted; }
    [[nodiscard]] bool wide() const { return isa_ == Isa::Avx512; }
    [[nodiscard]] bool narrow() const { return isa_ == Isa::Sse41; }
    [[nodiscard]] uint32_t vectorBytes() const { return lanesOf(isa_) * 4; }

    template <class... Operands>
    void operator()(asmjit::InstId instruction, const Operands&... operands) {
        if (muted_) return;
        if (narrow())
            emitForSse(instruction, {asmjit::Operand(operands)...});
        else
            assembler_.emit(instruction, operands...);
    }
    void locked(asmjit::InstId instruction, const x86::Mem& address, const x86::Reg& value) {
        if (!muted_) assembler_.lock().emit(instruction, address, value);
    }
    /// Makes the next instruction write only the lanes of `mask`, and zero the rest if asked.
    void under(const x86::Reg& mask, bool zeroing);
    /// No value may be in a register. The result is in `al`.
    void call(bool (*function)(FrameHeader*) noexcept);
    void willCall() { calls_ = true; }
    [[nodiscard]] bool calls() const { return calls_; }
    /// Of a kernel, and of what it calls.
    [[nodiscard]] asmjit::FuncDetail signature() const;
    asmjit::Label newLabel() { return assembler_.newLabel(); }
    void bind(const asmjit::Label& label);

    [[nodiscard]] Bank bankOf(Type type) const;
    [[nodiscard]] uint32_t usableRegisters(Bank bank) const;
    [[nodiscard]] x86::Reg reg(Type type, uint32_t index) const;
    [[nodiscard]] x86::Gp frameRegister() const { return assembler_.zbp(); }
    [[nodiscard]] x86::Mem frame(uint32_t offset) const {
        return x86::ptr(frameRegister(), static_cast<int32_t>(offset));
    }
    /// Between two registers, or a register and memory.
    void move(Type type, const asmjit::Operand& to, const asmjit::Operand& from);

    [[nodiscard]] x86::Mem data(uint32_t word) const { return x86::ptr(dataLabel_, static_cast<int32_t>(word * 4)); }
    /// Within each quad, each lane has `step` more than the one before.
    x86::Mem splatConstant(uint32_t bits, uint32_t step = 0);
    /// A whole vector, whose words must be static.
    x86::Mem constant(gsl::span<const uint32_t> words);
    void embedData();

private:
    void emitForSse(asmjit::InstId instruction, std::array<asmjit::Operand, 4> operands);

    x86::Assembler& assembler_;
    Isa isa_;
    bool muted_ = false;
    bool calls_ = false;
    asmjit::Label dataLabel_;
    std::vector<uint32_t> data_;
    std::unordered_map<uint64_t, uint32_t> splats_;
    std::unordered_map<const uint32_t*, uint32_t> constants_;
};

} // namespace weft::jit
