#include "jit/lower_await.h"

#include "jit/gate.h"

#include <algorithm>
#include <bit>

namespace weft::jit {
namespace {

template <Isa Lowered>
bool openGate(FrameHeader* frame) noexcept {
    frame->gate->open(frame->gate, *std::min_element(frame->awaited.data(), frame->awaited.data() + lanesOf(Lowered)));
    return true;
}

} // namespace

void Awaits::lower(const Node& node) {
    const Site& site = sites_.emplace_back(
        Site{emit_.newLabel(), emit_.newLabel(), registers_.use(node.arguments[0]), registers_.use(node.arguments[1])});
    const x86::Reg ready = registers_.temporary(Type::Vector);
    const x86::Reg waiting = emit_.wide() ? registers_.temporary(Type::Mask) : ready;
    emit_(Inst::kIdVbroadcastss, ready, x86::ptr(site.gate.as<x86::Gp>(), offsetof(Gate, ready)));
    emit_(Inst::kIdVpcmpgtd, waiting, ready, site.values);
    emit_(emit_.wide() ? Inst::kIdKortestw : Inst::kIdVptest, waiting, waiting);
    emit_(Inst::kIdJnz, site.stub);
    emit_.bind(site.resume);
    emit_.willCall();
    registers_.defineFrom(node.arguments[0]);
}

uint32_t Awaits::finish(uint32_t frameBytes) {
    if (sites_.empty()) return frameBytes;
    const asmjit::Label shared = emit_.newLabel();
    for (const Site& site : sites_) {
        emit_.bind(site.stub);
        emit_.move(Type::Vector, emit_.frame(offsetof(FrameHeader, awaited)), site.values);
        emit_.move(Type::Pointer, emit_.frame(offsetof(FrameHeader, gate)), site.gate);
        emit_(Inst::kIdCall, shared);
        emit_(Inst::kIdJmp, site.resume);
    }

    const auto forEachRegister = [&](auto visit) {
        uint32_t offset = frameBytes;
        for (const auto& [bank, type] :
             {std::pair{Bank::General, Type::Pointer}, {Bank::Vector, Type::Vector}, {Bank::Mask, Type::Mask}}) {
            for (uint32_t rest = registers_.touched(bank); rest; rest &= rest - 1) {
                visit(type, emit_.reg(type, std::countr_zero(rest)), emit_.frame(offset));
                offset += bank == Bank::Vector ? emit_.vectorBytes() : 8;
            }
        }
        return offset;
    };
    // With the return address, this keeps the stack aligned.
    const asmjit::Imm room(Emitter::kCallBytes + 16 - sizeof(void*));
    const x86::Reg stack = emit_.reg(Type::Pointer, x86::Gp::kIdSp);
    emit_.bind(shared);
    forEachRegister([&](Type type, const x86::Reg& reg, const x86::Mem& place) { emit_.move(type, place, reg); });
    emit_(Inst::kIdSub, stack, room);
    emit_.call(emit_.wide() ? openGate<Isa::Avx512> : emit_.narrow() ? openGate<Isa::Sse41> : openGate<Isa::Avx2>);
    emit_(Inst::kIdAdd, stack, room);
    const uint32_t end =
        forEachRegister([&](Type type, const x86::Reg& reg, const x86::Mem& place) { emit_.move(type, reg, place); });
    emit_(Inst::kIdRet);
    return end;
}

} // namespace weft::jit
