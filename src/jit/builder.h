#pragma once

#include "jit/graph.h"
#include "jit/values.h"

#include <gsl/span>

namespace weft::jit {

/// What may change between the iterations of a loop, or outlive the construct that sets it.
template <class T>
class Variable;

/// A load is `Invariant` if its memory stays the same while the kernel runs. It may then be merged with its twins and
/// hoisted out of loops, and out of the conditions within them, so its address must always be valid.
enum class Memory : bool { Mutable, Invariant };

/// Builds one function from code that reads like the maths.
class Builder {
public:
    /// `lanes` is a multiple of `machineLanes`, up to kMaxParts times it, and at most 32.
    Builder(uint32_t machineLanes, uint32_t lanes, Optimise optimise = Optimise::Yes);
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    [[nodiscard]] uint32_t lanes() const { return machineLanes_ * partCount_; }
    [[nodiscard]] uint32_t quads() const { return lanes() / 4; }
    Function finish();
    /// Drops all that has been built.
    void restart();

    template <class T = Pointer>
    T argument(uint32_t index) {
        return T{leaf(Op::Argument, kTypeOf<T>, index)};
    }
    Pointer local(uint32_t bytes);
    Pointer data(gsl::span<const uint32_t> words);
    /// A constant whose lanes are `valueOf(lane)`.
    template <class ValueOf>
    Int table(ValueOf valueOf) {
        std::array<uint32_t, 32> words{};
        for (uint32_t i = 0; i < lanes(); ++i) words[i] = static_cast<uint32_t>(valueOf(i));
        return tableOf(words);
    }
    Int laneIndex() {
        return table([](uint32_t i) { return i; });
    }

    /// The same lanes, but never a constant, so that they can be shuffled with those of another constant.
    Int anchored(Int value) {
        return value.isConstant() ? table([&](uint32_t) { return value.constant(); }) : value;
    }

    /// One bit a lane, and back.
    Scalar bits(Mask mask);
    Mask maskOf(Scalar bits);
    /// In each quad, the bytes of `source` that `pattern` numbers, or zero for a negative number.
    Int shuffleBytes(Int source, const std::array<int8_t, 16>& pattern);

    template <class T>
    T load(Pointer address, Memory memory = Memory::Invariant) {
        return T{loadValue(Op::Load, kTypeOf<T>, address, memory)};
    }
    template <Lanes T>
    T loadSplat(Pointer address, Memory memory = Memory::Invariant) {
        return T{loadValue(Op::LoadSplat, Type::Vector, address, memory)};
    }
    /// 16 bytes for each quad, from `addressOf(quad)`.
    template <class AddressOf>
    Int loadQuads(AddressOf addressOf, Memory memory = Memory::Invariant) {
        Int result;
        for (uint32_t quad = 0; quad < quads(); ++quad) insertQuad(result, quad, addressOf(quad), memory);
        return result;
    }
    /// The same 16 bytes in every quad.
    Int loadQuad(Pointer address, Memory memory = Memory::Invariant) {
        return Int{loadValue(Op::LoadQuad, Type::Vector, address, memory)};
    }
    /// Four words for each lane, from `addressOf(lane)`.
    template <class AddressOf>
    Int4 loadRows(AddressOf addressOf, Memory memory = Memory::Invariant) {
        Int4 rows;
        for (uint32_t i = 0; i < 4; ++i)
            rows[i] = loadQuads([&](uint32_t quad) { return addressOf(quad * 4 + i); }, memory);
        return transpose(rows);
    }
    /// Whether a machine vector has room for two rows of a lane, so that one operation can work on both. The next
    /// three need that. In the first two, each machine vector holds a pair of rows for each two of its quads.
    [[nodiscard]] bool pairsQuads() const { return machineLanes_ >= 8; }
    /// Each pair is eight floats, or eight halves as floats, from `addressOf(pair)`.
    template <class AddressOf>
    Float loadPairsOfRows(AddressOf addressOf, bool halves) {
        return loadPairs({addressOf(0), addressOf(machineLanes_ / 8 - 1)}, halves);
    }
    /// Each pair is filled with the float at `addressOf(pair)`.
    template <class AddressOf>
    Float splatPairsOfRows(AddressOf addressOf) {
        return splatPairs({addressOf(0), addressOf(machineLanes_ / 8 - 1)});
    }
    /// For each quad, the first and the second row of its pair. `pairsFrom(quad)` has those of some quads in a row.
    template <class PairsFrom>
    std::array<Float, 2> separateRows(PairsFrom pairsFrom) {
        std::array<Float, 2> rows;
        for (uint32_t part = 0; part < partCount_; ++part) {
            const Float first = pairsFrom(part * machineLanes_ / 4);
            pairQuads(rows, part, first, pairsFrom(part * machineLanes_ / 4 + machineLanes_ / 8));
        }
        return rows;
    }
    /// The first `count` words at each lane's byte offset. It may read up to four.
    Int4 gather(Pointer base, Int offsets, uint32_t count, Memory memory = Memory::Invariant);

    template <class T>
    void store(Pointer address, const T& value) {
        storeValue(kTypeOf<T>, address, value, partsOf(kTypeOf<T>));
    }
    /// Stores one or two bytes.
    void storeLowBytes(Pointer address, Scalar value, uint32_t bytes);
    void storeQuad(Pointer address, const Value& vector, uint32_t quad);
    template <class AddressOf>
    void storeRows(const AddressOf& addressOf, const Int4& columns) {
        const Int4 rows = transpose({anchored(columns[0]), columns[1], anchored(columns[2]), columns[3]});
        for (uint32_t i = 0; i < lanes(); ++i) storeQuad(addressOf(i), rows[i % 4], i / 4);
    }
    /// Stores the chosen lanes side by side and returns their end. It may overwrite a whole vector.
    Pointer storeCompressed(Pointer address, Int values, Mask chosen);

    /// Both are atomic, and return the word that was there.
    Scalar fetchAdd(Pointer address, Scalar value);
    Scalar compareExchange(Pointer address, Scalar expected, Scalar value);
    /// Gives `values`, but first opens the Gate if any lane is below its `ready`. It counts as pure: it may be merged,
    /// hoisted or dropped, so what must wait has to be computed from the result.
    Int await(Int values, Pointer gate);
    /// See Kernel::runTogether.
    void yield();

    void beginIf(const Condition& condition);
    void beginElse();
    void endIf();
    void beginLoop();
    /// For a loop that may never end: once a Watchdog has fired, it is left at the start of a round.
    void beginWatchedLoop();
    void exitIf(const Condition& condition);
    void endLoop();

    template <class Body>
    void when(const Condition& condition, Body body) {
        beginIf(condition);
        body();
        endIf();
    }
    template <class Then, class Otherwise>
    void either(const Condition& condition, Then then, Otherwise otherwise) {
        beginIf(condition);
        then();
        beginElse();
        otherwise();
        endIf();
    }
    /// Runs `body` until the condition that it returns fails.
    template <class Body>
    void repeat(Body body) {
        beginLoop();
        exitIf(!body());
        endLoop();
    }
    /// Like `repeat`, for iterations that are worth overlapping. `head` returns the condition, and `body` must not
    /// leave the loop or yield.
    template <class Head, class Body>
    void repeatInStages(Head head, Body body);
    /// Runs `body(i)` for `i` from 0 in steps, at least once, while `i` is below `end`.
    template <class Body>
    void forRange(Scalar end, uint32_t step, Body body);
    /// Runs `body(i)` for each set bit `i`, from the lowest.
    template <class Body>
    void forEachBit(Scalar bits, Body body);

private:
    template <class T>
    friend class Variable;
    friend class Packer;
    friend Value apply(Op op, Type type, std::initializer_list<Value> arguments, int32_t immediate);
    friend Scalar choose(const Condition& condition, Scalar a, Scalar b);
    friend Scalar lane(const Value& vector, uint32_t index);
    friend Condition any(Mask mask);
    friend Pointer operator+(Pointer pointer, Scalar offset);
    friend bool isUniform(const Value& value);

    Value single(Id id) { return {this, {id, id, id, id}}; }
    Value leaf(Op op, Type type, uint32_t immediate);
    Id part(const Value& value, Type type, uint32_t index = 0);
    Int tableOf(gsl::span<const uint32_t> words);
    Pointer variable(Type type);
    [[nodiscard]] uint32_t partsOf(Type type) const { return type <= Type::Mask ? partCount_ : 1; }
    Node access(Op op, Type type, Pointer address, Memory memory = Memory::Mutable);
    Node tested(Op op, Type type, const Condition& condition);
    Value loadValue(Op op, Type type, Pointer address, Memory memory);
    void insertQuad(Int& result, uint32_t quad, Pointer address, Memory memory);
    Int gatherPieces(Op op, uint8_t firstLane, Pointer base, Int offsets, Memory memory);
    Value change(Op op, Type type, Pointer address, Scalar value, Id expected = 0, uint8_t detail = 0);
    Float loadPairs(const std::array<Pointer, 2>& addresses, bool halves);
    Float splatPairs(const std::array<Pointer, 2>& addresses);
    void pairQuads(std::array<Float, 2>& rows, uint32_t part, Float first, Float second);
    void storeValue(Type type, Pointer address, const Value& value, uint32_t partCount);

    uint32_t machineLanes_;
    uint32_t partCount_;
    Graph graph_;
    std::vector<uint32_t> data_;
    std::vector<uint32_t> variables_;
    uint32_t localEnd_ = sizeof(FrameHeader);
};

template <class T>
class Variable {
public:
    explicit Variable(Builder& builder) : address_(builder.variable(kTypeOf<T>)) {}
    Variable(Builder& builder, const T& initial) : Variable(builder) { set(initial); }

    [[nodiscard]] T get() const { return address_.builder->template load<T>(address_, Memory::Mutable); }
    /// The first lane's value in all lanes.
    [[nodiscard]] T firstLane() const { return address_.builder->template loadSplat<T>(address_, Memory::Mutable); }
    void set(const T& value) const { address_.builder->store(address_, value); }
    /// The other lanes are then unspecified.
    void setFirstLane(const T& value) const { address_.builder->storeValue(kTypeOf<T>, address_, value, 1); }

private:
    Pointer address_;
};

template <class Head, class Body>
void Builder::repeatInStages(Head head, Body body) {
    const Variable<Scalar> goesOn(*this);
    graph_.add({.op = Op::Loop, .detail = 1});
    goesOn.set(choose(head(), 1, 0));
    body();
    exitIf(goesOn.get() == 0);
    endLoop();
}

template <class Body>
void Builder::forRange(Scalar end, uint32_t step, Body body) {
    const Variable<Scalar> counter(*this, 0);
    repeat([&] {
        body(counter.get());
        const Scalar next = counter.get() + step;
        counter.set(next);
        return next < end;
    });
}

template <class Body>
void Builder::forEachBit(Scalar bits, Body body) {
    const Variable<Scalar> remaining(*this, bits);
    when(bits != 0, [&] {
        repeat([&] {
            const Scalar current = remaining.get();
            const Scalar rest = current & (current - 1);
            remaining.set(rest);
            body(trailingZeros(current));
            return rest != 0;
        });
    });
}

} // namespace weft::jit
