#include "jit/emitter.h"

namespace weft::jit {

Emitter::Emitter(x86::Assembler& assembler, Isa isa, std::vector<uint32_t> data)
    : assembler_(assembler), isa_(isa), dataLabel_(assembler.newLabel()), data_(std::move(data)) {}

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
    return wide() && assembler_.is64Bit() ? ~0U : encodable;
}

x86::Reg Emitter::reg(Type type, uint32_t index) const {
    if (type == Type::Scalar) return x86::gpd(index);
    if (type == Type::Pointer) return assembler_.gpz(index);
    if (bankOf(type) == Bank::Mask) return x86::k(index);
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

void Emitter::embedData() {
    assembler_.align(asmjit::AlignMode::kData, 64);
    assembler_.bind(dataLabel_);
    assembler_.embed(data_.data(), data_.size() * sizeof(uint32_t));
}

} // namespace weft::jit
