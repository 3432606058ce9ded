#include "jit/lower_sse.h"

#include "jit/fused_double.h"

namespace weft::jit {
namespace {

using asmjit::Imm;

/// For each 4-bit mask, the bytes of the lanes whose bit is set.
alignas(16) constexpr std::array<std::array<uint32_t, 4>, 16> kCompressOrders = [] {
    std::array<std::array<uint32_t, 4>, 16> orders{};
    for (uint32_t mask = 0; mask < 16; ++mask) {
        for (uint32_t lane = 0, next = 0; lane < 4; ++lane) {
            if (mask >> lane & 1) orders[mask][next++] = 0x03020100 + lane * 0x04040404;
        }
    }
    return orders;
}();

bool fuseDoubles(FrameHeader* frame) noexcept {
    auto& [a, b, c] = frame->operands;
    for (size_t i = 0; i < a.size(); ++i) a[i] = fusedDouble(a[i], b[i], c[i]);
    return true;
}

class SseLowering {
public:
    SseLowering(const Function& function, const Node& node, Emitter& emit, Registers& registers)
        : function_(function), node_(node), emit_(emit), registers_(registers) {}

    bool run() {
        const bool isScalar = node_.type == Type::Scalar;
        switch (node_.op) {
        case Op::MulAdd:
        case Op::MulSub:
        case Op::NegatedMulAdd: multiplyAddAsDoubles(); return true;
        case Op::DMulAdd: multiplyAddInSoftware(); return true;
        case Op::Compress: compress(); return true;
        case Op::Gather:
        case Op::GatherPairs: gather(); return true;
        case Op::TrailingZeros: trailingZeros(); return true;
        case Op::AndNot:
            if (isScalar) scalarAndNot();
            return isScalar;
        case Op::ShiftLeft: return shift(isScalar ? Inst::kIdShl : Inst::kIdPslld);
        case Op::ShiftRight: return shift(isScalar ? Inst::kIdShr : Inst::kIdPsrld);
        case Op::ShiftRightSigned: return shift(isScalar ? Inst::kIdSar : Inst::kIdPsrad);
        default: return false;
        }
    }

private:
    [[nodiscard]] Id argument(size_t i) const { return node_.arguments[i]; }
    x86::Reg use(size_t i) { return registers_.use(argument(i)); }
    x86::Reg newVector() { return registers_.temporary(Type::Vector); }
    [[nodiscard]] x86::Gp asIndex(const x86::Reg& scalar) const {
        return emit_.reg(Type::Pointer, scalar.id()).as<x86::Gp>();
    }

    // The product of two floats is exact in a double.
    void multiplyAddAsDoubles() {
        const std::array sources{use(0), use(1), use(2)};
        const auto onHalf = [&](bool high) {
            const auto widen = [&](const x86::Reg& to, size_t i) {
                if (high) emit_(Inst::kIdPshufd, to, sources[i], Imm(0xee));
                emit_(Inst::kIdCvtps2pd, to, high ? to : sources[i]);
            };
            const x86::Reg result = newVector();
            widen(result, 0);
            widen(kSseScratch, 1);
            emit_(Inst::kIdMulpd, result, kSseScratch);
            widen(kSseScratch, 2);
            const bool negated = node_.op == Op::NegatedMulAdd;
            const x86::Reg sum = negated ? kSseScratch : result;
            emit_(node_.op == Op::MulAdd ? Inst::kIdAddpd : Inst::kIdSubpd, sum, negated ? result : kSseScratch);
            emit_(Inst::kIdCvtpd2ps, result, sum);
            return result;
        };
        const x86::Reg result = onHalf(false);
        emit_(Inst::kIdMovlhps, result, onHalf(true));
        registers_.defineAs(result);
    }

    void multiplyAddInSoftware() {
        const auto operand = [&](uint32_t i) { return emit_.frame(offsetof(FrameHeader, operands) + i * 16); };
        for (uint32_t i = 0; i < 3; ++i) emit_.move(Type::Vector, operand(i), use(i));
        registers_.keepOnly({});
        emit_.call(fuseDoubles);
        emit_.move(Type::Vector, registers_.define(), operand(0));
    }

    void compress() {
        const x86::Reg bits = use(1);
        const x86::Gp order = registers_.temporary(Type::Pointer).as<x86::Gp>();
        emit_(Inst::kIdMov, order, Imm(kCompressOrders.data()));
        emit_(Inst::kIdLea, order, x86::ptr(order, asIndex(bits), 3));
        emit_(Inst::kIdPshufb, registers_.defineFrom(argument(0)), x86::ptr(order, asIndex(bits), 3));
    }

    void gather() {
        const bool pairs = node_.op == Op::GatherPairs;
        const x86::Mem offsets = registers_.memory(argument(1));
        x86::Mem address = registers_.address(node_);
        const x86::Reg index = registers_.temporary(Type::Scalar);
        address.setIndex(asIndex(index));
        const x86::Reg result = newVector();
        for (uint32_t i = 0; i < (pairs ? 2U : 4U); ++i) {
            emit_(Inst::kIdMov, index, offsets.cloneAdjusted(int64_t{node_.detail + i} * 4));
            if (pairs)
                emit_(i ? Inst::kIdMovhps : Inst::kIdMovq, result, address);
            else if (i)
                emit_(Inst::kIdPinsrd, result, address, Imm(i));
            else
                emit_(Inst::kIdMovd, result, address);
        }
        registers_.defineAs(result);
    }

    void trailingZeros() {
        const x86::Reg from = use(0);
        const x86::Reg none = registers_.temporary(Type::Scalar);
        emit_(Inst::kIdMov, none, Imm(32));
        const x86::Reg result = registers_.define();
        emit_(Inst::kIdBsf, result, from);
        emit_(Inst::kIdCmovz, result, none);
    }

    void scalarAndNot() {
        const x86::Reg result = registers_.copyOf(argument(0));
        emit_(Inst::kIdNot, result);
        emit_(Inst::kIdAnd, result, registers_.useOrMemory(argument(1)));
        registers_.defineAs(result);
    }

    bool shift(asmjit::InstId instruction) {
        if (function_.nodes[argument(1)].op == Op::Constant) return false;
        if (node_.type == Type::Scalar) {
            registers_.copyOf(argument(1), 1U << x86::Gp::kIdCx);
            emit_(instruction, registers_.defineFrom(argument(0)), x86::cl);
            return true;
        }
        // An instruction has one count for all lanes.
        const x86::Reg from = use(0);
        const x86::Reg counts = use(1);
        const x86::Reg result = newVector();
        const x86::Reg piece = newVector();
        for (uint32_t lane = 0; lane < 4; ++lane) {
            emit_(Inst::kIdInsertps, kSseScratch, counts, Imm(lane << 6 | 0xe));
            emit_.move(Type::Vector, lane ? piece : result, from);
            emit_(instruction, lane ? piece : result, kSseScratch);
            if (lane) emit_(Inst::kIdPblendw, result, piece, Imm(3 << lane * 2));
        }
        registers_.defineAs(result);
        return true;
    }

    const Function& function_;
    const Node& node_;
    Emitter& emit_;
    Registers& registers_;
};

} // namespace

bool lowerForSse(const Function& function, const Node& node, Emitter& emit, Registers& registers) {
    return SseLowering(function, node, emit, registers).run();
}

} // namespace weft::jit
