#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft::jit {

/// A `Vector` has 32 untyped bits a lane and a `Mask` one truth value a lane. A `Scalar` has 32 bits in all.
enum class Type : uint8_t { None, Vector, Mask, Scalar, Pointer };

/// Four neighbouring lanes are a quad. Every operation has exactly one defined result, on every CPU, but for the sign
/// and payload of a NaN that arithmetic gives. Multiplying or dividing by a constant one need not flush a denormal.
enum class Op : uint8_t {
    // Leaves.
    Constant,     ///< `immediate` in every lane; a mask is 0 or -1.
    Table,        ///< One word a lane, from word `immediate` of the function's data.
    Argument,     ///< The kernel's argument number `immediate`.
    LocalAddress, ///< Of byte `immediate` of the frame.
    DataAddress,  ///< Of word `immediate` of the function's data.

    // Lane by lane. These are the operations that `evaluate` defines.
    FAdd,
    FSub,
    FMul,
    FDiv,
    FMin, ///< a < b ? a : b
    FMax, ///< a > b ? a : b
    FSqrt,
    MulAdd,        ///< a * b + c, rounded once, like the next two.
    MulSub,        ///< a * b - c
    NegatedMulAdd, ///< c - a * b
    Round,         ///< `immediate` is a Rounding.
    ToInt,         ///< To the nearest; 0x80000000 when out of range, like the next.
    Truncate,
    ToFloat,
    HalfToFloat, ///< The high 16 bits must be zero.
    FloatToHalf, ///< Rounds towards zero.
    Add,         ///< From here to `ShiftRightSigned`, also on scalars; `And` to `Xor` on masks too.
    Sub,
    Mul,
    And,
    AndNot, ///< ~a & b
    Or,
    Xor,
    ShiftLeft, ///< The count must be below 32.
    ShiftRight,
    ShiftRightSigned,
    Min,
    Max,
    MinUnsigned,
    MaxUnsigned,
    Add16, ///< On both halves of each lane, like the next five.
    Sub16,
    SubSaturated16, ///< Unsigned.
    Mul16,
    MulHigh16,    ///< Unsigned.
    ShiftRight16, ///< By `immediate`.
    FCompare,     ///< `immediate` is a FloatTest.
    Equal,
    Greater,
    Select, ///< a ? b : c

    // Within each quad.
    Shuffle,        ///< Two lanes of a, then two of b, chosen by the four 2-bit fields of `immediate`.
    InterleaveLow,  ///< a0 b0 a1 b1
    InterleaveHigh, ///< a2 b2 a3 b3
    PackTo16,       ///< The lanes of a, then of b, saturated to signed 16 bits.
    PackTo8,        ///< The signed 16-bit halves of a, then of b, saturated to unsigned 8 bits.
    ShuffleBytes,   ///< The bytes of a that b numbers, or that `immediate` does within each lane; zero for a negative.
    DAdd,           ///< On the doubles that pairs of lanes hold, like the next three. These keep denormals.
    DMul,
    DDiv,
    DMulAdd,

    // Across lanes, and on scalars.
    Splat,
    Lane,        ///< Lane `immediate` of a, as a scalar.
    MaskBits,    ///< A bit a lane.
    Compress,    ///< The lanes of a whose bit is set in the scalar b, moved to the front. The rest are unspecified.
    SplitHalves, ///< The low 16 bits of each lane, side by side, and then the high ones. Not for four lanes, like the
                 ///< next.
    WidenHalves, ///< The first half of the vector or, with an `immediate`, the second, read as 16-bit floats.
    PickQuads,   ///< The even quads of a and then of b or, with an `immediate`, the odd ones. Not for four lanes.
    Await,       ///< a, once the Gate at b has been opened for any of its lanes that is below `ready`.
    TrailingZeros,
    CountBits,
    Choose,  ///< a `Test(detail)` b ? c : d
    Advance, ///< Pointer a plus the unsigned scalar b, if any, plus `immediate`.

    // Memory at pointer a, plus the unsigned scalar b, if any, plus `immediate`.
    Load,
    LoadSplat,
    LoadQuad,        ///< c with quad `detail` replaced; with no c, all quads are loaded with the same.
    LoadTwoQuads,    ///< The same for the quads `detail` and `detail` + 1. Only for 16 lanes.
    Gather,          ///< Here b is a vector of offsets, as for the next.
    GatherPairs,     ///< In each quad, 8 bytes for each of its lanes `detail` and `detail` + 1.
    Store,           ///< Of c or, if `detail` is 1 or 2, of that many bytes of the scalar c.
    StoreQuad,       ///< Of quad `detail` of c.
    FetchAdd,        ///< Atomically adds c, and gives the word that was there, like the next.
    CompareExchange, ///< Stores c if the word is d.

    // Structured control flow. A value cannot be used after the end of the construct that defines it.
    If, ///< a `Test(detail)` b
    Else,
    EndIf,
    Loop,   ///< With a `detail`, it may be split into stages. With an `immediate`, a Watchdog may end it.
    ExitIf, ///< Leaves the innermost loop.
    EndLoop,
    Yield, ///< Lets each of the other runs that were started together go on to its next Yield, or its end.
};

enum class Rounding : uint8_t { Nearest, Down, Up, TowardsZero };
/// Numbered as the x86 predicates. Only `NotEqual` and `Unordered` hold for a NaN.
enum class FloatTest : uint8_t { Equal, Less, LessEqual, Unordered, NotEqual };
/// On unsigned scalars, or on pointers.
enum class Test : uint8_t { Equal, NotEqual, Less, GreaterEqual };

/// The index of a node. 0 is no node.
using Id = uint32_t;

struct Node {
    Op op = Op::Constant;
    Type type = Type::None;
    uint8_t detail = 0;
    bool invariant = false; ///< A load from memory that does not change while the kernel runs.
    int32_t immediate = 0;
    std::array<Id, 4> arguments{};

    bool operator==(const Node&) const = default;
};

constexpr bool isLanewise(Op op) { return op >= Op::FAdd && op <= Op::Select; }
constexpr bool isOnDoubles(Op op) { return op >= Op::DAdd && op <= Op::DMulAdd; }
constexpr bool isPure(const Node& node) { return node.op < Op::Load || node.invariant; }
constexpr bool hasEffect(Op op) { return op >= Op::Store; }
/// A lazy node is as cheap to make as to reload, so it is made where it is used and is not in the schedule.
constexpr bool isLazy(const Node& node) {
    return node.op <= Op::DataAddress || (node.op == Op::LoadSplat && node.invariant);
}
bool isCommutative(Op op);

/// One lane of a lanewise operation.
uint32_t evaluate(Op op, int32_t immediate, uint32_t a, uint32_t b, uint32_t c);
bool holds(Test test, uint64_t a, uint64_t b);

constexpr uint32_t kMaxArguments = 8;

struct Gate;
class Watchdog;

/// How long the outermost watched loop of a run has been going.
struct LoopWatch {
    Watchdog* watchdog;
    int32_t workLeft; ///< Until the next poll.
    uint32_t polls;
    int64_t lastPoll; ///< In nanoseconds, like the next.
    int64_t spent;
};

/// What a frame starts with. The locals follow.
struct FrameHeader {
    std::array<uint64_t, kMaxArguments> arguments;
    // The frames of runs that were started together form a ring.
    FrameHeader* next;
    FrameHeader* previous;
    const void* resumeAt;
    LoopWatch watch;
    std::array<std::array<uint64_t, 2>, 3> operands; ///< Of an operation that calls C++, like the next two.
    std::array<int32_t, 16> awaited;
    Gate* gate;
};

struct Function {
    uint32_t lanes = 0; ///< Of one machine vector.
    std::vector<Node> nodes;
    std::vector<Id> schedule;
    std::vector<uint32_t> data;
    uint32_t localEnd = sizeof(FrameHeader);
    std::vector<uint32_t> variables; ///< The sorted offsets of the locals that are only ever loaded and stored whole.
};

/// Visits the nodes whose values `user` needs. A lazy load is made where it is used, so its address is needed there.
template <class Visit>
void forEachUse(const Function& function, Id user, Visit visit) {
    for (const Id argument : function.nodes[user].arguments) {
        if (!argument) continue;
        visit(argument);
        const Node& node = function.nodes[argument];
        if (!isLazy(node)) continue;
        for (const Id part : node.arguments) {
            if (part) visit(part);
        }
    }
}

/// Where in the frame a load or a store is, if it is of a variable. Otherwise 0.
uint32_t variableOf(const Function& function, const Node& access);
/// Drops what no effect needs, constructs too. A store to a variable is needed only if a load from it is.
void removeDeadCode(Function& function);
/// Finds the least of several lengths from their squares, with one square root. Rounding keeps their order, so the
/// result is the same, but that of two zeros either may be the lesser.
void shareRoots(Function& function);
/// Splits each loop of Builder::repeatInStages. A CPU looks only some dozens of operations ahead, so it cannot overlap
/// the iterations of a long body. The body is therefore cut into short stages, each a loop over a batch of iterations,
/// which pass their values on through memory.
void splitIntoStages(Function& function);
/// In cycles, on a typical CPU.
int latencyOf(const Node& node);
/// Changes the order of the schedule to one that runs faster.
void reorder(Function& function);

} // namespace weft::jit
