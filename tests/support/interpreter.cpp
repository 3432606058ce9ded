#include "support/interpreter.h"

#include "jit/gate.h"

#include <gsl/assert>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <xmmintrin.h>

namespace weft::test {
namespace {

using namespace jit;
using Quad = std::array<uint32_t, 4>;

/// A scalar is in the first lane, and a mask has all or no bits in each.
struct Cell {
    std::array<uint32_t, 32> lanes{};
    uintptr_t pointer = 0;

    [[nodiscard]] Quad quad(size_t i) const {
        return {lanes[i * 4], lanes[i * 4 + 1], lanes[i * 4 + 2], lanes[i * 4 + 3]};
    }
    [[nodiscard]] uint64_t number() const { return uint64_t{pointer} + lanes[0]; }
};

Cell filled(uint32_t bits) {
    Cell cell;
    cell.lanes.fill(bits);
    return cell;
}

Cell pointerTo(const void* address) { return {.pointer = reinterpret_cast<uintptr_t>(address)}; }

template <class Narrow, class Wide>
Quad saturatingPack(const Quad& a, const Quad& b) {
    using Limits = std::numeric_limits<Narrow>;
    const auto wide = std::bit_cast<std::array<Wide, 32 / sizeof(Wide)>>(std::array{a, b});
    std::array<Narrow, 16 / sizeof(Narrow)> narrow{};
    for (size_t i = 0; i < narrow.size(); ++i)
        narrow[i] = static_cast<Narrow>(std::clamp<Wide>(wide[i], Limits::min(), Limits::max()));
    return std::bit_cast<Quad>(narrow);
}

Quad onDoubles(Op op, const Quad& a, const Quad& b, const Quad& c) {
    using Pair = std::array<double, 2>;
    const uint32_t mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    Pair results{};
    for (size_t i = 0; i < 2; ++i) {
        // Volatile, so that the arithmetic stays between the changes of mode.
        const volatile double x = std::bit_cast<Pair>(a)[i];
        const double y = std::bit_cast<Pair>(b)[i];
        const volatile double result = op == Op::DAdd   ? x + y
                                       : op == Op::DMul ? x * y
                                       : op == Op::DDiv ? x / y
                                                        : std::fma(x, y, std::bit_cast<Pair>(c)[i]);
        results[i] = result;
    }
    _mm_setcsr(mode);
    return std::bit_cast<Quad>(results);
}

Quad withinQuad(const Node& node, const Quad& a, const Quad& b, const Quad& c) {
    if (isOnDoubles(node.op)) return onDoubles(node.op, a, b, c);
    const auto field = [&](int i) { return static_cast<size_t>(node.immediate >> i * 2 & 3); };
    switch (node.op) {
    case Op::Shuffle: return {a[field(0)], a[field(1)], b[field(2)], b[field(3)]};
    case Op::InterleaveLow: return {a[0], b[0], a[1], b[1]};
    case Op::InterleaveHigh: return {a[2], b[2], a[3], b[3]};
    case Op::PackTo16: return saturatingPack<int16_t, int32_t>(a, b);
    case Op::PackTo8: return saturatingPack<uint8_t, int16_t>(a, b);
    default: {
        using Bytes = std::array<uint8_t, 16>;
        const auto pick = static_cast<uint32_t>(node.immediate);
        auto bytes = std::bit_cast<Bytes>(
            node.arguments[1] ? b : Quad{pick, pick + 0x04040404, pick + 0x08080808, pick + 0x0c0c0c0c});
        for (uint8_t& byte : bytes) byte = byte & 0x80 ? 0 : std::bit_cast<Bytes>(a)[byte & 15];
        return std::bit_cast<Quad>(bytes);
    }
    }
}

class Interpreter {
public:
    Interpreter(const Function& function, gsl::span<const uintptr_t> arguments)
        : function_(function), arguments_(arguments), frame_(function.localEnd), cells_(function.nodes.size()) {}

    void run() {
        std::vector<size_t> loops;
        for (size_t position = 0; position < function_.schedule.size(); ++position) {
            const Id id = function_.schedule[position];
            const Node& node = function_.nodes[id];
            if ((node.op == Op::If && !passes(node)) || node.op == Op::Else) {
                position = endOfConstruct(position);
            } else if (node.op == Op::Loop) {
                loops.push_back(position);
            } else if (node.op == Op::ExitIf && passes(node)) {
                position = endOfConstruct(loops.back());
                loops.pop_back();
            } else if (node.op == Op::EndLoop) {
                position = loops.back();
            } else if (node.op < Op::If) {
                cells_[id] = compute(node);
            }
        }
    }

private:
    /// An Else ends one construct and starts another.
    [[nodiscard]] size_t endOfConstruct(size_t position) const {
        for (int depth = 1;;) {
            const Op op = function_.nodes[function_.schedule.at(++position)].op;
            depth += (op == Op::If || op == Op::Loop) - (op == Op::EndIf || op == Op::EndLoop);
            if (depth == 0 || (depth == 1 && op == Op::Else)) return position;
        }
    }

    Cell valueOf(Id id) { return id && isLazy(function_.nodes[id]) ? compute(function_.nodes[id]) : cells_[id]; }

    bool passes(const Node& node) {
        return holds(static_cast<Test>(node.detail), valueOf(node.arguments[0]).number(),
                     valueOf(node.arguments[1]).number());
    }

    Cell compute(const Node& node) {
        const Cell a = valueOf(node.arguments[0]);
        const Cell b = valueOf(node.arguments[1]);
        const Cell c = valueOf(node.arguments[2]);
        Cell result;
        if (node.op <= Op::DataAddress) return leaf(node);
        if (node.op >= Op::Advance) return access(node, a, b, c);
        if (node.op >= Op::Splat) return acrossLanes(node, a, b, c);
        for (uint32_t i = 0; i < function_.lanes; ++i) {
            result.lanes[i] = isLanewise(node.op)
                                  ? evaluate(node.op, node.immediate, a.lanes[i], b.lanes[i], c.lanes[i])
                                  : withinQuad(node, a.quad(i / 4), b.quad(i / 4), c.quad(i / 4))[i % 4];
        }
        return result;
    }

    Cell leaf(const Node& node) {
        const auto index = static_cast<uint32_t>(node.immediate);
        Cell result;
        switch (node.op) {
        case Op::Constant: return filled(index);
        case Op::Table: std::copy_n(&function_.data.at(index), function_.lanes, result.lanes.begin()); return result;
        case Op::Argument:
            if (node.type == Type::Pointer) return {.pointer = arguments_[index]};
            return filled(static_cast<uint32_t>(arguments_[index]));
        case Op::LocalAddress: return pointerTo(frame_.data() + index);
        default: return pointerTo(function_.data.data() + index);
        }
    }

    static uint32_t halfOf(const Cell& cell, uint32_t index) {
        return cell.lanes[index / 2] >> index % 2 * 16 & 0xffff;
    }

    Cell acrossLanes(const Node& node, const Cell& a, const Cell& b, const Cell& c) {
        Cell result;
        switch (node.op) {
        case Op::Splat: return filled(a.lanes[0]);
        case Op::Lane: return filled(a.lanes.at(node.immediate));
        case Op::MaskBits:
            for (uint32_t i = 0; i < function_.lanes; ++i) result.lanes[0] |= (a.lanes[i] & 1) << i;
            return result;
        case Op::Compress:
            for (uint32_t i = 0, next = 0; i < function_.lanes; ++i) {
                if (b.lanes[0] >> i & 1) result.lanes[next++] = a.lanes[i];
            }
            return result;
        case Op::SplitHalves:
            for (uint32_t i = 0; i < 2 * function_.lanes; ++i)
                result.lanes[i / 2] |= halfOf(a, i % function_.lanes * 2 + i / function_.lanes) << i % 2 * 16;
            return result;
        case Op::WidenHalves:
            for (uint32_t i = 0; i < function_.lanes; ++i)
                result.lanes[i] = evaluate(Op::HalfToFloat, 0, halfOf(a, node.immediate * function_.lanes + i), 0, 0);
            return result;
        case Op::PickQuads:
            for (uint32_t i = 0; i < function_.lanes; ++i) {
                const uint32_t source = (i / 4 * 2 + node.immediate) * 4 + i % 4;
                result.lanes[i] = (source < function_.lanes ? a : b).lanes[source % function_.lanes];
            }
            return result;
        case Op::Await: {
            auto* const gate = reinterpret_cast<Gate*>(b.pointer);
            auto least = INT32_MAX;
            for (uint32_t i = 0; i < function_.lanes; ++i) least = std::min(least, static_cast<int32_t>(a.lanes[i]));
            if (least < gate->ready) gate->open(gate, least);
            return a;
        }
        case Op::TrailingZeros: return filled(std::countr_zero(a.lanes[0]));
        case Op::CountBits: return filled(std::popcount(a.lanes[0]));
        default: Expects(node.op == Op::Choose); return passes(node) ? c : valueOf(node.arguments[3]);
        }
    }

    /// The bytes that a load or store of a whole value moves.
    gsl::span<std::byte> bytesOf(Cell& cell, Type type) const {
        if (type == Type::Pointer) return gsl::as_writable_bytes(gsl::span(&cell.pointer, 1));
        return gsl::as_writable_bytes(gsl::span(cell.lanes).first(type == Type::Scalar ? 1 : function_.lanes));
    }

    Cell access(const Node& node, const Cell& base, const Cell& offsets, Cell value) {
        const auto address = [&](size_t lane) {
            return reinterpret_cast<std::byte*>(base.pointer + offsets.lanes[lane] + node.immediate);
        };
        const auto read = [&](size_t bytes, auto source) {
            for (size_t i = 0; i < function_.lanes * 4 / bytes; ++i)
                std::memcpy(&value.lanes[i * bytes / 4], source(i), bytes);
        };
        const gsl::span<std::byte> whole =
            bytesOf(value, node.op == Op::Store ? function_.nodes[node.arguments[2]].type : node.type);
        uint32_t* const quad = &value.lanes.at(node.detail * 4);
        switch (node.op) {
        case Op::Advance: return pointerTo(address(0));
        case Op::Load: std::memcpy(whole.data(), address(0), whole.size()); break;
        case Op::LoadSplat: read(4, [&](size_t) { return address(0); }); break;
        case Op::LoadQuad:
        case Op::LoadTwoQuads:
            if (const size_t bytes = node.op == Op::LoadQuad ? 16 : 32; node.arguments[2])
                std::memcpy(quad, address(0), bytes);
            else
                read(bytes, [&](size_t) { return address(0); });
            break;
        case Op::Gather: read(4, address); break;
        case Op::GatherPairs: read(8, [&](size_t i) { return address(i / 2 * 4 + node.detail + i % 2); }); break;
        case Op::Store: std::memcpy(address(0), whole.data(), node.detail ? node.detail : whole.size()); break;
        case Op::FetchAdd:
        case Op::CompareExchange: {
            uint32_t word = value.lanes[0];
            read(4, [&](size_t) { return address(0); });
            if (node.op == Op::FetchAdd) word += value.lanes[0];
            if (node.op == Op::FetchAdd || value.lanes[0] == valueOf(node.arguments[3]).lanes[0])
                std::memcpy(address(0), &word, 4);
            break;
        }
        default: Expects(node.op == Op::StoreQuad); std::memcpy(address(0), quad, 16);
        }
        return value;
    }

    const Function& function_;
    gsl::span<const uintptr_t> arguments_;
    std::vector<std::byte> frame_;
    std::vector<Cell> cells_;
};

} // namespace

void interpret(const Function& function, gsl::span<const uintptr_t> arguments) {
    Interpreter(function, arguments).run();
}

} // namespace weft::test
