#include "jit/lower.h"

#include "jit/lower_await.h"
#include "jit/lower_sse.h"
#include "jit/registers.h"

#include <gsl/assert>

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::jit {
namespace {

using asmjit::Imm;
using asmjit::InstId;
using asmjit::Operand;

constexpr uint32_t kVexRegisters = 0xffff; ///< Those that instructions with no AVX-512 form can name.
constexpr uint32_t kByteRegisters = 0xf;   ///< Those whose low byte 32-bit code can name.

/// For the operations that are one instruction, whose last source may be in memory.
InstId vectorInstruction(Op op, bool wide) {
    switch (op) {
    case Op::FAdd: return Inst::kIdVaddps;
    case Op::FSub: return Inst::kIdVsubps;
    case Op::FMul: return Inst::kIdVmulps;
    case Op::FDiv: return Inst::kIdVdivps;
    case Op::FMin: return Inst::kIdVminps;
    case Op::FMax: return Inst::kIdVmaxps;
    case Op::FSqrt: return Inst::kIdVsqrtps;
    case Op::ToInt: return Inst::kIdVcvtps2dq;
    case Op::Truncate: return Inst::kIdVcvttps2dq;
    case Op::ToFloat: return Inst::kIdVcvtdq2ps;
    case Op::Add: return Inst::kIdVpaddd;
    case Op::Sub: return Inst::kIdVpsubd;
    case Op::Mul: return Inst::kIdVpmulld;
    case Op::And: return wide ? Inst::kIdVpandd : Inst::kIdVpand;
    case Op::AndNot: return wide ? Inst::kIdVpandnd : Inst::kIdVpandn;
    case Op::Or: return wide ? Inst::kIdVpord : Inst::kIdVpor;
    case Op::Xor: return wide ? Inst::kIdVpxord : Inst::kIdVpxor;
    case Op::ShiftLeft: return Inst::kIdVpsllvd;
    case Op::ShiftRight: return Inst::kIdVpsrlvd;
    case Op::ShiftRightSigned: return Inst::kIdVpsravd;
    case Op::Min: return Inst::kIdVpminsd;
    case Op::Max: return Inst::kIdVpmaxsd;
    case Op::MinUnsigned: return Inst::kIdVpminud;
    case Op::MaxUnsigned: return Inst::kIdVpmaxud;
    case Op::Add16: return Inst::kIdVpaddw;
    case Op::Sub16: return Inst::kIdVpsubw;
    case Op::SubSaturated16: return Inst::kIdVpsubusw;
    case Op::Mul16: return Inst::kIdVpmullw;
    case Op::MulHigh16: return Inst::kIdVpmulhuw;
    case Op::Equal: return Inst::kIdVpcmpeqd;
    case Op::Greater: return Inst::kIdVpcmpgtd;
    case Op::InterleaveLow: return Inst::kIdVpunpckldq;
    case Op::InterleaveHigh: return Inst::kIdVpunpckhdq;
    case Op::PackTo16: return Inst::kIdVpackssdw;
    case Op::PackTo8: return Inst::kIdVpackuswb;
    case Op::DAdd: return Inst::kIdVaddpd;
    case Op::DMul: return Inst::kIdVmulpd;
    case Op::DDiv: return Inst::kIdVdivpd;
    default: Expects(op == Op::ShuffleBytes); return Inst::kIdVpshufb;
    }
}

/// Control flow counts, so that all paths agree on the mode.
bool dependsOnMode(Op op) {
    return (op >= Op::FAdd && op <= Op::FloatToHalf) || op == Op::FCompare || isOnDoubles(op) ||
           op == Op::WidenHalves || op == Op::Await || op >= Op::If;
}

/// Picks from a list that is in the order of the operations from `first` on.
InstId pick(Op op, Op first, std::initializer_list<InstId> instructions) {
    return instructions.begin()[static_cast<size_t>(op) - static_cast<size_t>(first)];
}

/// For each 8-bit mask, the numbers of its set bits, a byte each.
constexpr std::array<uint64_t, 256> kCompressOrders = [] {
    std::array<uint64_t, 256> orders{};
    for (uint32_t mask = 0; mask < 256; ++mask) {
        for (uint32_t rest = mask, i = 0; rest; rest &= rest - 1, ++i)
            orders[mask] |= uint64_t(std::countr_zero(rest)) << i * 8;
    }
    return orders;
}();

/// The even ones of 32 halves and then the odd ones, and the same for the bytes of each of two quads.
constexpr std::array<uint32_t, 16> kHalvesApart = [] {
    std::array<uint32_t, 16> order{};
    for (uint32_t i = 0; i < order.size(); ++i) order[i] = (i % 8 * 4 + i / 8) * 0x10001 + 0x20000;
    return order;
}();
constexpr std::array<uint32_t, 8> kHalvesApartInQuads{0x05040100, 0x0d0c0908, 0x07060302, 0x0f0e0b0a,
                                                      0x05040100, 0x0d0c0908, 0x07060302, 0x0f0e0b0a};

class Lowering {
public:
    Lowering(const Function& function, Emitter& emit, Registers& registers)
        : function_(function), emit_(emit), registers_(registers), awaits_(emit, registers) {}

    Awaits& awaits() { return awaits_; }

    void run() {
        for (position_ = 0; position_ < function_.schedule.size(); ++position_) {
            node_ = function_.nodes[function_.schedule[position_]];
            if (!registers_.begin(position_)) continue;
            if (dependsOnMode(node_.op)) keepDenormals(isOnDoubles(node_.op));
            if (!emit_.narrow() || !lowerForSse(function_, node_, emit_, registers_)) operation();
            registers_.end();
        }
        keepDenormals(false);
        if (yields_) leaveRing();
    }

private:
    struct Construct {
        asmjit::Label start;
        asmjit::Label end;
        Registers::Holders before;
        bool isLoop;
        bool isWatched = false;
    };

    [[nodiscard]] Id argument(size_t i) const { return node_.arguments[i]; }
    [[nodiscard]] const Node& source(size_t i) const { return function_.nodes[argument(i)]; }
    [[nodiscard]] bool isConstant(size_t i) const { return source(i).op == Op::Constant; }
    [[nodiscard]] bool isZero(size_t i) const { return isConstant(i) && source(i).immediate == 0; }
    x86::Reg use(size_t i) { return registers_.use(argument(i)); }
    Operand useOrMemory(size_t i) { return registers_.useOrMemory(argument(i)); }
    [[nodiscard]] bool isReusable(size_t i) const {
        return registers_.inRegister(argument(i)) && registers_.dies(argument(i));
    }
    [[nodiscard]] x86::Reg half(const x86::Reg& reg) const {
        return emit_.wide() ? x86::Reg(x86::ymm(reg.id())) : x86::Reg(x86::xmm(reg.id()));
    }

    // Sources are fetched in separate statements, since the order decides who gets which register.
    template <class... Extra>
    void unary(InstId instruction, const Operand& from, const Extra&... extra) {
        emit_(instruction, registers_.define(), from, extra...);
    }
    template <class... Extra>
    void binary(InstId instruction, size_t first, size_t second, const Extra&... extra) {
        if (emit_.narrow()) {
            const Operand right = useOrMemory(second);
            const x86::Reg result = registers_.defineFrom(argument(first));
            return emit_(instruction, result, result, right, extra...);
        }
        const x86::Reg left = use(first);
        const Operand right = useOrMemory(second);
        emit_(instruction, registers_.define(), left, right, extra...);
    }

    void keepDenormals(bool keep) {
        if (keep != keepsDenormals_) emit_(Inst::kIdVldmxcsr, emit_.splatConstant(keep ? kExactMode : kFlushingMode));
        keepsDenormals_ = keep;
    }

    void operation() {
        if (node_.op >= Op::If) return control();
        if (node_.op >= Op::Load) return memory();
        return emit_.bankOf(node_.type) == Bank::General ? scalar() : vector();
    }

    void vector() {
        const Imm immediate(node_.immediate);
        switch (node_.op) {
        case Op::MulAdd:
        case Op::MulSub:
        case Op::NegatedMulAdd: return fusedMultiply();
        case Op::DMulAdd: return accumulate(Inst::kIdVfmadd231pd, 0, 1);
        case Op::Round:
            return unary(emit_.wide() ? Inst::kIdVrndscaleps : Inst::kIdVroundps, useOrMemory(0),
                         Imm(node_.immediate | 8));
        case Op::HalfToFloat: return halfToFloat();
        case Op::SplitHalves: return splitHalves();
        case Op::WidenHalves: return widenHalves();
        case Op::PickQuads: return pickQuads();
        case Op::FloatToHalf: return floatToHalf();
        case Op::ShiftRight16: return unary(Inst::kIdVpsrlw, use(0), immediate);
        case Op::FCompare: return binary(Inst::kIdVcmpps, 0, 1, immediate);
        case Op::Select: return select();
        case Op::Shuffle:
            if (argument(0) == argument(1)) return unary(Inst::kIdVpshufd, useOrMemory(0), immediate);
            return binary(Inst::kIdVshufps, 0, 1, immediate);
        case Op::ShuffleBytes:
            if (argument(1)) return plainVector();
            return unary(Inst::kIdVpshufb, use(0), emit_.splatConstant(node_.immediate, 0x04040404));
        case Op::Splat: return splat();
        case Op::Await: return awaits_.lower(node_);
        case Op::Compress: return compress();
        default: return plainVector();
        }
    }

    void plainVector() {
        const Op op = node_.op;
        if (op >= Op::And && op <= Op::Xor && emit_.bankOf(node_.type) == Bank::Mask)
            return binary(pick(op, Op::And, {Inst::kIdKandw, Inst::kIdKandnw, Inst::kIdKorw, Inst::kIdKxorw}), 0, 1);
        if (op >= Op::ShiftLeft && op <= Op::ShiftRightSigned && isConstant(1))
            return unary(pick(op, Op::ShiftLeft, {Inst::kIdVpslld, Inst::kIdVpsrld, Inst::kIdVpsrad}), use(0),
                         Imm(source(1).immediate));
        const InstId instruction = vectorInstruction(op, emit_.wide());
        if (!argument(1)) return unary(instruction, useOrMemory(0));
        const bool secondLeads = emit_.narrow()
                                     ? !isReusable(0) && (isReusable(1) || source(1).op == Op::LoadSplat)
                                     : !registers_.inRegister(argument(0)) &&
                                           (registers_.inRegister(argument(1)) || source(1).op == Op::LoadSplat);
        const bool swap = secondLeads && isCommutative(op);
        binary(instruction, swap, !swap);
    }

    void accumulate(InstId instruction, size_t factor, size_t other) {
        const x86::Reg left = use(factor);
        const Operand right = useOrMemory(other);
        emit_(instruction, registers_.defineFrom(argument(2)), left, right);
    }

    void fusedMultiply() {
        size_t factor = 0;
        size_t other = 1;
        if (!isReusable(factor) && (isReusable(other) || !registers_.inRegister(argument(factor))))
            std::swap(factor, other);
        if (isReusable(2) || !isReusable(factor))
            return accumulate(
                pick(node_.op, Op::MulAdd, {Inst::kIdVfmadd231ps, Inst::kIdVfmsub231ps, Inst::kIdVfnmadd231ps}), factor,
                other);
        use(factor);
        const bool addendFirst = registers_.inRegister(argument(2));
        const x86::Reg left = use(addendFirst ? 2 : other);
        const Operand right = useOrMemory(addendFirst ? other : 2);
        const InstId instruction =
            addendFirst
                ? pick(node_.op, Op::MulAdd, {Inst::kIdVfmadd132ps, Inst::kIdVfmsub132ps, Inst::kIdVfnmadd132ps})
                : pick(node_.op, Op::MulAdd, {Inst::kIdVfmadd213ps, Inst::kIdVfmsub213ps, Inst::kIdVfnmadd213ps});
        emit_(instruction, registers_.defineFrom(argument(factor)), left, right);
    }

    void halfToFloat() {
        const x86::Reg from = use(0);
        const x86::Reg result = registers_.define();
        if (emit_.wide()) {
            emit_(Inst::kIdVpmovdw, half(result), from);
        } else {
            emit_(Inst::kIdVpackusdw, result, from, from);
            emit_(Inst::kIdVpermq, result, result, Imm(8));
        }
        emit_(Inst::kIdVcvtph2ps, result, half(result));
    }

    void splitHalves() {
        const x86::Reg from = use(0);
        if (emit_.wide()) {
            const x86::Reg order = registers_.temporary(Type::Vector);
            emit_.move(Type::Vector, order, emit_.constant(kHalvesApart));
            return emit_(Inst::kIdVpermw, registers_.define(), order, from);
        }
        const x86::Reg result = registers_.define();
        emit_(Inst::kIdVpshufb, result, from, emit_.constant(kHalvesApartInQuads));
        emit_(Inst::kIdVpermq, result, result, Imm(0xd8));
    }

    void widenHalves() {
        if (!registers_.inRegister(argument(0))) {
            const int64_t offset = int64_t{node_.immediate} * function_.lanes * 2;
            x86::Mem halves = registers_.memory(argument(0)).cloneAdjusted(offset);
            halves.setSize(function_.lanes * 2);
            return unary(Inst::kIdVcvtph2ps, halves);
        }
        const x86::Reg from = use(0);
        if (node_.immediate == 0) return unary(Inst::kIdVcvtph2ps, half(from));
        const x86::Reg result = registers_.define();
        emit_(emit_.wide() ? Inst::kIdVextracti64x4 : Inst::kIdVextracti128, half(result), from, Imm(1));
        emit_(Inst::kIdVcvtph2ps, result, half(result));
    }

    void pickQuads() {
        if (emit_.wide()) return binary(Inst::kIdVshuff32x4, 0, 1, Imm(node_.immediate ? 0xdd : 0x88));
        if (node_.immediate) return binary(Inst::kIdVperm2f128, 0, 1, Imm(0x31));
        const x86::Reg first = use(0);
        unary(Inst::kIdVinsertf128, first, half(use(1)), Imm(1));
    }

    void floatToHalf() {
        const x86::Reg from = use(0);
        const x86::Reg result = registers_.define();
        emit_(Inst::kIdVcvtps2ph, half(result), from, Imm(static_cast<int>(Rounding::TowardsZero)));
        emit_(Inst::kIdVpmovzxwd, result, half(result));
    }

    void select() {
        const x86::Reg mask = use(0);
        if (!emit_.wide()) {
            if (isZero(2)) return binary(Inst::kIdVpand, 0, 1);
            if (isZero(1)) return binary(Inst::kIdVpandn, 0, 2);
            return binary(Inst::kIdVblendvps, 2, 1, mask);
        }
        const bool zeroing = isZero(2);
        const x86::Reg otherwise = zeroing ? x86::Reg() : use(2);
        const Operand chosen = useOrMemory(1);
        const x86::Reg result = registers_.define();
        emit_.under(mask, zeroing);
        if (zeroing)
            emit_(Inst::kIdVmovups, result, chosen);
        else
            emit_(Inst::kIdVblendmps, result, otherwise, chosen);
    }

    void splat() {
        if (!registers_.inRegister(argument(0))) return unary(Inst::kIdVbroadcastss, registers_.memory(argument(0)));
        const x86::Reg from = use(0);
        if (emit_.wide()) return unary(Inst::kIdVpbroadcastd, from);
        const x86::Reg result = registers_.define();
        emit_(Inst::kIdVmovd, half(result), from);
        emit_(Inst::kIdVpbroadcastd, result, half(result));
    }

    void compress() {
        const x86::Reg from = use(0);
        const x86::Reg bits = use(1);
        if (emit_.wide()) {
            const x86::Reg mask = registers_.temporary(Type::Mask);
            emit_(Inst::kIdKmovw, mask, bits);
            const x86::Reg result = registers_.define();
            emit_.under(mask, true);
            emit_(Inst::kIdVpcompressd, result, from);
            return;
        }
        const x86::Reg table = registers_.temporary(Type::Pointer);
        const x86::Reg order = registers_.temporary(Type::Vector);
        emit_(Inst::kIdMov, table, Imm(kCompressOrders.data()));
        emit_(Inst::kIdVpmovzxbd, order,
              x86::ptr(table.as<x86::Gp>(), emit_.reg(Type::Pointer, bits.id()).as<x86::Gp>(), 3));
        emit_(Inst::kIdVpermd, registers_.define(), order, from);
    }

    void scalar() {
        switch (node_.op) {
        case Op::Lane:
            if (node_.immediate == 0 && isReusable(0)) return unary(Inst::kIdVmovd, x86::xmm(use(0).id()));
            return unary(Inst::kIdMov, registers_.lanes(argument(0)).cloneAdjusted(int64_t{node_.immediate} * 4));
        case Op::MaskBits: return unary(emit_.wide() ? Inst::kIdKmovw : Inst::kIdVmovmskps, use(0));
        case Op::TrailingZeros: return unary(Inst::kIdTzcnt, use(0));
        case Op::CountBits: return unary(Inst::kIdPopcnt, use(0));
        case Op::Advance: return unary(Inst::kIdLea, registers_.address(node_));
        case Op::Choose: return choose();
        default: return scalarArithmetic();
        }
    }

    void scalarArithmetic() {
        const Op op = node_.op;
        Expects(op >= Op::Add && op <= Op::ShiftRightSigned);
        if (op == Op::AndNot) {
            use(1);
            const x86::Reg inverted = use(0);
            const x86::Reg other = use(1);
            return unary(Inst::kIdAndn, inverted, other);
        }
        if (op == Op::Mul && isConstant(1)) return unary(Inst::kIdImul, use(0), Imm(source(1).immediate));
        if (op >= Op::ShiftLeft && !isConstant(1)) {
            const x86::Reg count = use(1);
            return unary(pick(op, Op::ShiftLeft, {Inst::kIdShlx, Inst::kIdShrx, Inst::kIdSarx}), use(0), count);
        }
        const bool swap = isCommutative(op) && !isReusable(0) && isReusable(1);
        const Operand right = useOrMemory(!swap);
        emit_(pick(op, Op::Add,
                   {Inst::kIdAdd, Inst::kIdSub, Inst::kIdImul, Inst::kIdAnd, Inst::kIdNone, Inst::kIdOr, Inst::kIdXor,
                    Inst::kIdShl, Inst::kIdShr, Inst::kIdSar}),
              registers_.defineFrom(argument(swap)), right);
    }

    /// Sets the flags, and returns the condition under which the node's test holds.
    x86::CondCode compare() {
        const x86::Reg left = use(0);
        emit_(Inst::kIdCmp, left, useOrMemory(1));
        constexpr std::array kCodes{x86::CondCode::kE, x86::CondCode::kNE, x86::CondCode::kB, x86::CondCode::kAE};
        return kCodes[node_.detail];
    }

    void choose() {
        // Loading a register leaves the flags alone.
        const x86::CondCode code = compare();
        const x86::Reg chosen = use(2);
        emit_(Inst::cmovccFromCond(code), registers_.defineFrom(argument(3)), chosen);
    }

    void memory() {
        if (node_.op == Op::Gather || node_.op == Op::GatherPairs) return gather();
        if (node_.op == Op::CompareExchange) return compareExchange();
        if (node_.op == Op::Store && node_.detail) return storeLowBytes();
        x86::Mem address = registers_.address(node_);
        const bool wide = emit_.wide();
        switch (node_.op) {
        case Op::Load: return emit_.move(node_.type, registers_.define(), address);
        case Op::LoadSplat: return unary(Inst::kIdVbroadcastss, address);
        case Op::Store: return emit_.move(source(2).type, address, use(2));
        case Op::FetchAdd: {
            // The address may need the addend's register, so the addend is always copied.
            const x86::Reg result = registers_.copyOf(argument(2));
            emit_.locked(Inst::kIdXadd, address, result);
            return registers_.defineAs(result);
        }
        case Op::LoadQuad:
            if (!argument(2)) return unary(wide ? Inst::kIdVbroadcastf32x4 : Inst::kIdVbroadcastf128, address);
            return unary(wide ? Inst::kIdVinsertf32x4 : Inst::kIdVinsertf128, use(2), address, Imm(node_.detail));
        case Op::LoadTwoQuads:
            if (!argument(2)) return unary(Inst::kIdVbroadcastf64x4, address);
            return unary(Inst::kIdVinsertf64x4, use(2), address, Imm(node_.detail / 2));
        default:
            if (node_.detail == 0) return emit_(Inst::kIdVmovups, address, x86::xmm(use(2).id()));
            return emit_(wide ? Inst::kIdVextractf32x4 : Inst::kIdVextractf128, address, use(2), Imm(node_.detail));
        }
    }

    void compareExchange() {
        const x86::Reg result = registers_.copyOf(argument(3), 1U << x86::Gp::kIdAx);
        const x86::Mem address = registers_.address(node_);
        emit_.locked(Inst::kIdCmpxchg, address, use(2));
        registers_.defineAs(result);
    }

    void storeLowBytes() {
        const x86::Gp value = registers_.copyOf(argument(2), kByteRegisters).as<x86::Gp>();
        emit_(Inst::kIdMov, registers_.address(node_), node_.detail == 1 ? x86::Gp(value.r8()) : x86::Gp(value.r16()));
    }

    // Loads and blends beat the gather instructions on AMD, and on Intel with the Downfall microcode.
    void gather() {
        const bool pairs = node_.op == Op::GatherPairs;
        const x86::Mem offsets = registers_.lanes(argument(1));
        x86::Mem address = registers_.address(node_);
        const x86::Reg index = registers_.temporary(Type::Scalar);
        address.setIndex(emit_.reg(Type::Pointer, index.id()));
        const x86::Ymm piece = x86::ymm(registers_.temporary(Type::Vector, kVexRegisters).id());

        const auto gatherHalf = [&](uint32_t firstLane) {
            const x86::Reg whole = registers_.temporary(Type::Vector, kVexRegisters);
            const x86::Ymm result = x86::ymm(whole.id());
            for (uint32_t i = 0; i < (pairs ? 4U : 8U); ++i) {
                const uint32_t lane = firstLane + (pairs ? i / 2 * 4 + node_.detail + i % 2 : i);
                emit_(Inst::kIdMov, index, offsets.cloneAdjusted(int64_t{lane} * 4));
                emit_(pairs ? Inst::kIdVpbroadcastq : Inst::kIdVpbroadcastd, i ? piece : result, address);
                if (i) emit_(Inst::kIdVpblendd, result, result, piece, Imm(pairs ? 3 << i * 2 : 1 << i));
            }
            return whole;
        };
        const x86::Reg result = gatherHalf(0);
        if (emit_.wide()) emit_(Inst::kIdVinserti64x4, result, result, half(gatherHalf(8)), Imm(1));
        registers_.defineAs(result);
    }

    [[nodiscard]] Op opAt(uint32_t position) const { return function_.nodes[function_.schedule[position]].op; }

    /// With no value in a register, these two are free in every calling convention.
    [[nodiscard]] x86::Gp scratch(uint32_t index) const { return emit_.reg(Type::Pointer, index).as<x86::Gp>(); }
    void resumeFrame() { emit_(Inst::kIdJmp, emit_.frame(offsetof(FrameHeader, resumeAt))); }

    void yield() {
        registers_.keepOnly({});
        const asmjit::Label resume = emit_.newLabel();
        emit_(Inst::kIdLea, scratch(0), x86::ptr(resume));
        emit_(Inst::kIdMov, emit_.frame(offsetof(FrameHeader, resumeAt)), scratch(0));
        emit_(Inst::kIdMov, emit_.frameRegister(), emit_.frame(offsetof(FrameHeader, next)));
        resumeFrame();
        emit_.bind(resume);
        yields_ = true;
    }

    /// Only the last run to finish returns.
    void leaveRing() {
        const asmjit::Label last = emit_.newLabel();
        const x86::Gp next = scratch(0);
        const x86::Gp previous = scratch(1);
        emit_(Inst::kIdMov, next, emit_.frame(offsetof(FrameHeader, next)));
        emit_(Inst::kIdCmp, next, emit_.frameRegister());
        emit_(Inst::kIdJe, last);
        emit_(Inst::kIdMov, previous, emit_.frame(offsetof(FrameHeader, previous)));
        emit_(Inst::kIdMov, x86::ptr(previous, offsetof(FrameHeader, next)), next);
        emit_(Inst::kIdMov, x86::ptr(next, offsetof(FrameHeader, previous)), previous);
        emit_(Inst::kIdMov, emit_.frameRegister(), next);
        resumeFrame();
        emit_.bind(last);
    }

    void jumpIf(bool outcome, const asmjit::Label& target) {
        if (!isConstant(0) || !isConstant(1))
            emit_(Inst::jccFromCond(outcome ? compare() : x86::negateCond(compare())), target);
        else if (holds(static_cast<Test>(node_.detail), static_cast<uint32_t>(source(0).immediate),
                       static_cast<uint32_t>(source(1).immediate)) == outcome)
            emit_(Inst::kIdJmp, target);
    }

    /// Each round takes the loop's length from the work that is left, and the watchdog is asked when that runs out.
    void beginWatchedLoop() {
        const auto field = [&](uint32_t offset) {
            return x86::dword_ptr(emit_.frameRegister(), offsetof(FrameHeader, watch) + offset);
        };
        if (std::ranges::none_of(constructs_, &Construct::isWatched))
            emit_(Inst::kIdMov, field(offsetof(LoopWatch, polls)), Imm(0));
        const Construct& loop = constructs_.emplace_back(Construct{emit_.newLabel(), emit_.newLabel(), {}, true, true});
        const asmjit::Label poll = emit_.newLabel();
        emit_(Inst::kIdJmp, loop.start);
        emit_.bind(poll);
        emit_.call(Watchdog::poll);
        emit_(Inst::kIdTest, x86::al, x86::al);
        emit_(Inst::kIdJnz, loop.end);
        emit_.bind(loop.start);
        if (loopEnds_.empty()) loopEnds_ = findLoopEnds(function_);
        const uint32_t work = std::min(loopEnds_[position_] - position_, Watchdog::kMostWork);
        emit_(Inst::kIdSub, field(offsetof(LoopWatch, workLeft)), Imm(work));
        emit_(Inst::kIdJs, poll);
    }

    void control() {
        switch (node_.op) {
        case Op::If: {
            const asmjit::Label end = emit_.newLabel();
            jumpIf(false, end);
            constructs_.push_back({{}, end, registers_.holders(), false});
            return;
        }
        case Op::Else: {
            Construct& construct = constructs_.back();
            const asmjit::Label otherwise = std::exchange(construct.end, emit_.newLabel());
            emit_(Inst::kIdJmp, construct.end);
            emit_.bind(otherwise);
            // What the first branch has left untouched is known to be there for the second too.
            registers_.keepOnly(construct.before);
            construct.before = registers_.holders();
            return;
        }
        case Op::Yield: return yield();
        case Op::Loop:
            registers_.keepOnly({});
            if (node_.immediate) return beginWatchedLoop();
            constructs_.push_back({emit_.newLabel(), emit_.newLabel(), {}, true});
            return emit_.bind(constructs_.back().start);
        case Op::ExitIf: {
            const Construct& loop =
                *std::find_if(constructs_.rbegin(), constructs_.rend(), [](const Construct& c) { return c.isLoop; });
            const bool isLast = opAt(position_ + 1) == Op::EndLoop;
            return jumpIf(!isLast, isLast ? loop.start : loop.end);
        }
        default:
            if (node_.op == Op::EndLoop && opAt(position_ - 1) != Op::ExitIf)
                emit_(Inst::kIdJmp, constructs_.back().start);
            registers_.keepOnly(constructs_.back().before);
            emit_.bind(constructs_.back().end);
            constructs_.pop_back();
        }
    }

    const Function& function_;
    Emitter& emit_;
    Registers& registers_;
    Awaits awaits_;
    std::vector<Construct> constructs_;
    std::vector<uint32_t> loopEnds_;
    uint32_t position_ = 0;
    Node node_;
    bool keepsDenormals_ = false;
    bool yields_ = false;
};

} // namespace

Layout lower(const Function& function, Isa isa, x86::Assembler& assembler) {
    Emitter emit(assembler, isa, function.data);
    Registers registers(function, emit);
    emit.mute(true);
    Lowering(function, emit, registers).run();
    Layout layout{.frameBytes = registers.assignHomes()};

    const asmjit::FuncDetail signature = emit.signature();
    asmjit::FuncFrame stack;
    stack.init(signature);
    if (!emit.narrow()) {
        stack.setAvxEnabled();
        stack.setAvxCleanup();
    }
    if (emit.calls()) {
        stack.setFuncCalls();
        stack.updateCallStackSize(Emitter::kCallBytes);
    }
    stack.addDirtyRegs(asmjit::RegGroup::kGp, registers.touched(Bank::General));
    stack.addDirtyRegs(asmjit::RegGroup::kVec, registers.touched(Bank::Vector));
    asmjit::FuncArgsAssignment arguments(&signature);
    arguments.assignAll(emit.frameRegister());
    arguments.updateFuncFrame(stack);
    stack.finalize();

    emit.mute(false);
    assembler.emitProlog(stack);
    assembler.emitArgsAssignment(stack, arguments);
    layout.prologueBytes = static_cast<uint32_t>(assembler.offset());
    Lowering lowering(function, emit, registers);
    lowering.run();
    assembler.emitEpilog(stack);
    layout.frameBytes = lowering.awaits().finish(layout.frameBytes);
    layout.codeBytes = static_cast<uint32_t>(assembler.offset());
    emit.embedData();
    return layout;
}

} // namespace weft::jit
