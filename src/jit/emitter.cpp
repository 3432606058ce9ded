#include "jit/emitter.h"

#include <gsl/assert>

namespace weft::jit {
namespace {

/// The instruction whose name is this one's without the leading "v", or none.
asmjit::InstId sseFormOf(asmjit::InstId instruction) {
    static const std::vector<asmjit::InstId> kForms = [] {
        std::vector<asmjit::InstId> forms(Inst::_kIdCount);
        for (asmjit::InstId id = 1; id < forms.size(); ++id) {
            asmjit::String name;
            asmjit::InstAPI::instIdToString(asmjit::Arch::kX64, id, name);
            if (name.data()[0] == 'v')
                forms[id] = asmjit::InstAPI::stringToInstId(asmjit::Arch::kX64, name.data() + 1, name.size() - 1);
        }
        return forms;
    }();
    return kForms[instruction];
}

} // namespace

Emitter::Emitter(x86::Assembler& assembler, Isa isa, std::vector<uint32_t> data)
    : assembler_(assembler), isa_(isa), dataLabel_(assembler.newLabel()), data_(std::move(data)) {}

void Emitter::emitForSse(asmjit::InstId instruction, std::array<asmjit::Operand, 4> operands) {
    auto& [result, first, second, extra] = operands;
    if (instruction == Inst::kIdVbroadcastss || instruction == Inst::kIdVpbroadcastd) {
        if (first.isMem()) assembler_.emit(Inst::kIdMovd, result, first);
        assembler_.emit(Inst::kIdPshufd, result, first.isMem() ? result : first, 0);
        return;
    }
    if (instruction == Inst::kIdVblendvps) {
        assembler_.emit(Inst::kIdMovaps, kSseScratch, extra);
        extra = kSseScratch;
    }
    const asmjit::InstId older = instruction == Inst::kIdVbroadcastf128 ? Inst::kIdMovups : sseFormOf(instruction);
    // Whatever has a "v" and no older form must have been lowered in another way.
    Expects(older || instruction < Inst::kIdV4fmaddps || instruction > Inst::kIdVzeroupper);
    const bool shifts = older == Inst::kIdPslld || older == Inst::kIdPsrld || older == Inst::kIdPsrad ||
                        older == Inst::kIdPsllw || older == Inst::kIdPsrlw || older == Inst::kIdPsraw;
    if (!older || !(shifts || second.isRegOrMem())) {
        assembler_.emit(older ? older : instruction, result, first, second, extra);
        return;
    }
    if (result != first) {
        Expects(result != second);
        assembler_.emit(Inst::kIdMovaps, result, first);
    }
    assembler_.emit(older, result, second, extra);
}

asmjit::FuncDetail Emitter::signature() const {
    asmjit::FuncDetail detail;
    detail.init(asmjit::FuncSignatureT<void, void*>(asmjit::CallConvId::kCDecl), assembler_.environment());
    return detail;
}

void Emitter::call(bool (*function)(FrameHeader*) noexcept) {
    willCall();
    if (muted_) return;
    if (!narrow()) assembler_.vzeroupper();
    if (const asmjit::FuncValue argument = signature().arg(0); argument.isReg())
        assembler_.mov(assembler_.gpz(argument.regId()), frameRegister());
    else
        assembler_.mov(x86::ptr(assembler_.zsp()), frameRegister());
    assembler_.mov(assembler_.zax(), asmjit::Imm(reinterpret_cast<uintptr_t>(function)));
    assembler_.call(assembler_.zax());
}

void Emitter::under(const x86::Reg& mask, bool zeroing) {
    if (muted_) return;
    assembler_.k(mask.as<x86::KReg>());
    if (zeroing) assembler_.z();
}

void Emitter::bind(const asmjit::Label& label) {
    if (!muted_) assembler_.bind(label);
}

Bank Emitter::bankOf(Type type) const {
    if (type == Type::Mask && wide()) return Bank::Mask;
    return type <= Type::Mask ? Bank::Vector : Bank::General;
}

uint32_t Emitter::usableRegisters(Bank bank) const {
    const uint32_t encodable = assembler_.is64Bit() ? 0xffff : 0xff;
    if (bank == Bank::Mask) return 0xfe; // k0 cannot mask an instruction.
    if (bank == Bank::General) return encodable & ~(1U << x86::Gp::kIdSp | 1U << x86::Gp::kIdBp);
    if (narrow()) return encodable & ~(1U << kSseScratch.id());
    return wide() && assembler_.is64Bit() ? ~0U : encodable;
}

x86::Reg Emitter::reg(Type type, uint32_t index) const {
    if (type == Type::Scalar) return x86::gpd(index);
    if (type == Type::Pointer) return assembler_.gpz(index);
    if (bankOf(type) == Bank::Mask) return x86::k(index);
    if (narrow()) return x86::xmm(index);
    return wide() ? x86::Reg(x86::zmm(index)) : x86::Reg(x86::ymm(index));
}

void Emitter::move(Type type, const asmjit::Operand& to, const asmjit::Operand& from) {
    constexpr std::array<asmjit::InstId, kBankCount> kMoves{Inst::kIdMov, Inst::kIdVmovups, Inst::kIdKmovw};
    (*this)(kMoves[static_cast<size_t>(bankOf(type))], to, from);
}

x86::Mem Emitter::splatConstant(uint32_t bits, uint32_t step) {
    const auto [entry, isNew] = splats_.try_emplace(uint64_t{step} << 32 | bits, static_cast<uint32_t>(data_.size()));
    for (uint32_t lane = 0; isNew && lane < lanesOf(isa_); ++lane) data_.push_back(bits + lane % 4 * step);
    return data(entry->second);
}

x86::Mem Emitter::constant(gsl::span<const uint32_t> words) {
    const auto [entry, isNew] = constants_.try_emplace(words.data(), static_cast<uint32_t>(data_.size()));
    if (isNew) data_.insert(data_.end(), words.begin(), words.end());
    return data(entry->second);
}

void Emitter::embedData() {
    assembler_.align(asmjit::AlignMode::kData, 64);
    assembler_.bind(dataLabel_);
    assembler_.embed(data_.data(), data_.size() * sizeof(uint32_t));
}

} // namespace weft::jit
