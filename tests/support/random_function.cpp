#include "support/random_function.h"

#include "jit/doubles.h"

#include <cmath>
#include <tuple>

namespace weft::test {
namespace {

using namespace jit;

constexpr uint32_t kHalfBytes = kRandomMemoryWords * 2;
constexpr uint32_t kReach = 512; ///< Of each of the steps that make an address.

class Generator {
public:
    Generator(Builder& builder, uint32_t seed)
        : builder_(builder), random_(seed), input_(builder.argument(0)), output_(builder.argument(1)),
          local_(builder.local(kHalfBytes)) {}

    void run() {
        builder_.forRange(kHalfBytes, builder_.lanes() * 4,
                          [&](Scalar i) { builder_.store(local_ + i, builder_.load<Int>(input_ + i)); });
        add(builder_.load<Int>(input_));
        add(builder_.argument<Scalar>(2));
        add(pick<Int>() > builder_.laneIndex());
        for (int i = 0; i < 2; ++i) {
            declare<Int>();
            declare<Mask>();
            declare<Scalar>();
        }
        block(10 + below(150), 0);
        for (const Variable<Int>& variable : variables<Int>()) observe(variable.get());
    }

private:
    uint32_t below(size_t end) { return random_() % end; }
    Op between(Op first, Op last) {
        return static_cast<Op>(static_cast<uint32_t>(first) +
                               below(static_cast<size_t>(last) - static_cast<size_t>(first) + 1));
    }

    template <class T>
    std::vector<T>& pool() {
        return std::get<std::vector<T>>(pools_);
    }
    template <class T>
    std::vector<Variable<T>>& variables() {
        return std::get<std::vector<Variable<T>>>(variables_);
    }
    template <class T>
    void add(const T& value) {
        pool<T>().push_back(value);
    }
    template <class T>
    void declare() {
        variables<T>().emplace_back(builder_, pick<T>());
    }

    /// Recent values make the patterns that the optimiser looks for, and old ones the pressure on registers.
    template <class T>
    T pick() {
        if (below(8) == 0) return T{constantValue(std::same_as<T, Mask> ? -below(2) : randomWord(random_))};
        const std::vector<T>& values = pool<T>();
        return values[values.size() - 1 - below(below(2) ? values.size() : std::min<size_t>(values.size(), 3))];
    }
    Int varying() {
        const Int value = pick<Int>();
        return value ^ builder_.laneIndex();
    }
    Float real() {
        const Float value{pick<Int>()};
        return below(4) ? value : -value;
    }
    /// A NaN's sign and payload are not defined, and multiplying by a constant one need not flush.
    static Int canonical(Float value) {
        return select(isNan(value), 0x7fc00000, select(value == 0.0F, Int{value} & 0x80000000, Int{value}));
    }

    /// Constants alone are folded with one rounding, where SSE4.1 has two.
    Float notFolded(Float a, Float b, Float c) {
        return a.isConstant() && b.isConstant() ? Float{builder_.anchored(Int{c})} : c;
    }

    Condition condition() {
        switch (below(4)) {
        case 0: return any(pick<Mask>());
        case 1: return all(pick<Mask>());
        case 2: return {static_cast<Test>(below(4)), address(input_), address(input_)};
        default: return {static_cast<Test>(below(4)), pick<Scalar>() & 7, pick<Scalar>() & 7};
        }
    }

    Pointer address(Pointer base) {
        for (uint32_t steps = below(4); steps > 0; --steps)
            base = base + (below(2) ? Scalar(below(kReach / 4) * 4) : pick<Scalar>() & (kReach - 4));
        return base;
    }
    Pointer writable() { return address(below(2) ? output_ : local_); }

    void floatOperation() {
        const Op op = between(Op::FAdd, Op::FloatToHalf);
        const Float a = real();
        const Float b = real();
        const Float c = real();
        if (op <= Op::FMax) return add(canonical(make<Float>(op, a, b)));
        if (op == Op::FSqrt) return add(canonical(sqrt(a)));
        if (op <= Op::NegatedMulAdd) return add(canonical(make<Float>(op, a, b, notFolded(a, b, c))));
        if (op == Op::Round) return add(canonical(round(a, static_cast<Rounding>(below(4)))));
        add(op == Op::HalfToFloat ? Int{halfToFloat(Int{a} >> below(2) * 16)} : make<Int>(op, a));
    }

    Int movedBytes(Int value) {
        const uint32_t bits = random_();
        if (bits % 3 == 0) return value & (bits >> 4 & 0x01010101) * 0xff;
        return bits % 3 == 1 ? value << (bits & 24) : value >> (bits & 24);
    }

    void byteOperation() {
        const Int source = movedBytes(pick<Int>());
        const Int first = movedBytes(source);
        add(below(2) ? first : first | movedBytes(below(2) ? first : source));
    }

    /// A float that the optimiser may know to be in some range.
    Float bounded(uint32_t depth) {
        const uint32_t kind = below(depth < 2 ? 8 : 4);
        if (kind == 0) return toFloat(movedBytes(movedBytes(pick<Int>())));
        if (kind == 1) return saturate(real());
        if (kind == 2) return max(real(), 0.0F);
        if (kind == 3) return Float{canonical(Float{Int(randomWord(random_))})};
        const Float a = bounded(depth + 1);
        const Float b = bounded(depth + 1);
        return kind == 4 ? mulAdd(a, b, notFolded(a, b, a)) : make<Float>(between(Op::FAdd, Op::FMax), a, b);
    }

    void boundedOperation() {
        const Float value = bounded(0);
        add(select(isNan(value), 0, Int{saturate(value)}));
        add(below(2) ? value < 0.0F : value < INFINITY);
    }

    void doubleOperation() {
        const Op op = between(Op::DAdd, Op::DDiv); // MinGW's fma is not exact enough to be an oracle.
        const Double result = compute(builder_, op, {{pick<Int>(), pick<Int>()}, {pick<Int>(), pick<Int>()}});
        const auto [low, high] = select(isNan(result), Double{}, result);
        add(low);
        add(high);
    }

    template <class T>
    void integerOperation(Op first, Op last) {
        const Op op = between(first, last);
        const T a = pick<T>();
        T b = pick<T>();
        if constexpr (!std::same_as<T, Mask>) {
            if (op >= Op::ShiftLeft && op <= Op::ShiftRightSigned) b = b & 31;
        }
        add(make<T>(op, a, b));
    }

    void maskOperation() {
        const Int a = pick<Int>();
        const Int b = pick<Int>();
        const Mask mask = pick<Mask>();
        switch (below(9)) {
        case 0: return add(compare(static_cast<FloatTest>(below(5)), Float{a}, Float{b}));
        case 1: return add(a == b);
        case 2: return add(a > b);
        case 3: return add(~mask);
        case 4: return add(toInt(mask));
        case 5: return add(builder_.bits(mask));
        case 6: return add(builder_.maskOf(pick<Scalar>()));
        case 7: return integerOperation<Mask>(Op::And, Op::Xor);
        default: return add(select(mask, a, b));
        }
    }

    void laneOperation() {
        const Int a = varying();
        const Int b = pick<Int>();
        const Scalar x = pick<Scalar>();
        const Scalar y = pick<Scalar>();
        const uint32_t bits = random_();
        switch (below(10)) {
        case 9: return add(builder_.await(b, builder_.argument(3)));
        case 0: return add(shuffle(a, b, bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3));
        case 1: return add(quadLane(b, bits % 4));
        case 2: return add(make<Int>(between(Op::InterleaveLow, Op::ShuffleBytes), a, b));
        case 3: return add(splat(x));
        case 4: return add(lane(b, bits % builder_.lanes()));
        case 5: return add(bits % 2 ? trailingZeros(x) : countBits(x));
        case 6: return add(choose(condition(), x, y));
        case 7: return add(shiftRight16(b, static_cast<int>(bits % 16)));
        default: return add(builder_.table([&](uint32_t) { return randomWord(random_); }));
        }
    }

    void load() {
        const Memory memory = below(2) ? Memory::Invariant : Memory::Mutable;
        const Pointer from = memory == Memory::Invariant ? address(input_) : writable();
        const auto near = [&](uint32_t) { return from + (pick<Scalar>() & (kReach - 4)); };
        switch (below(7)) {
        case 0: return add(builder_.load<Int>(from, memory));
        case 1: return add(builder_.load<Scalar>(from, memory));
        case 2: return add(builder_.loadSplat<Int>(from, memory));
        case 3: return add(builder_.loadQuad(from, memory));
        case 4: return add(builder_.loadQuads(near, memory));
        default: {
            const uint32_t count = 1 + below(4);
            const Int4 words = builder_.gather(from, pick<Int>() & (kReach - 1), count, memory);
            for (uint32_t i = 0; i < count; ++i) add(words[i]);
        }
        }
    }

    void store() {
        const Pointer to = writable();
        const Int value = pick<Int>();
        const Scalar word = pick<Scalar>();
        switch (below(7)) {
        case 0: return builder_.store(to, value);
        case 1: return builder_.store(to, word);
        case 3: return builder_.storeLowBytes(to, word, 1 + below(2));
        case 4: return add(builder_.fetchAdd(to, word));
        case 5: return add(builder_.compareExchange(to, pick<Scalar>(), word));
        case 2: return builder_.storeQuad(to, value, below(builder_.quads()));
        // The second store covers what the first leaves unspecified.
        default: return builder_.store(builder_.storeCompressed(to, value, pick<Mask>()), value);
        }
    }

    template <class T>
    void useVariable() {
        const Variable<T>& variable = variables<T>()[below(variables<T>().size())];
        if (below(2)) return variable.set(pick<T>());
        if constexpr (std::same_as<T, Int>) {
            if (below(4) == 0) return add(variable.firstLane());
        }
        add(variable.get());
    }

    void construct(uint32_t depth) {
        const uint32_t length = 1 + below(20);
        const auto loopBody = [&](Scalar counter) {
            ++loopDepth_;
            block(length, depth + 1, counter);
            --loopDepth_;
        };
        const auto branch = [&] { block(length, depth + 1); };
        switch (below(7)) {
        case 5: return builder_.either(condition(), branch, branch);
        case 6: return below(3) ? doubleOperation() : builder_.yield();
        case 0: return builder_.forRange(1 + below(3), 1, loopBody);
        case 1: return builder_.forEachBit(pick<Scalar>() & 0x1090, loopBody);
        case 2:
            if (loopDepth_ > 0) return builder_.exitIf(condition());
            [[fallthrough]];
        default: return builder_.when(condition(), branch);
        }
    }

    void statement(uint32_t depth) {
        switch (below(18)) {
        case 16: return byteOperation();
        case 17: return boundedOperation();
        case 0:
        case 1:
        case 2: return floatOperation();
        case 3:
        case 4: return integerOperation<Int>(Op::Add, Op::MulHigh16);
        case 5: return integerOperation<Int>(Op::And, Op::Xor);
        case 6: return integerOperation<Scalar>(Op::Add, Op::ShiftRightSigned);
        case 7:
        case 8: return maskOperation();
        case 9: return laneOperation();
        case 10:
        case 11: return load();
        case 12: return store();
        case 13: return useVariable<Int>();
        case 14: return below(2) ? useVariable<Mask>() : useVariable<Scalar>();
        default: return depth < 3 ? construct(depth) : void();
        }
    }

    /// Mixes a value into the upper half of the output.
    void observe(Int value) {
        const Pointer place = output_ + (kHalfBytes + below(kHalfBytes / 128) * 128);
        builder_.store(place, builder_.load<Int>(place, Memory::Mutable) * 3 + value);
    }
    void observe(Mask value) { observe(toInt(value)); }
    void observe(Scalar value) { observe(splat(value)); }

    template <class T>
    void closeScope(size_t size) {
        for (; pool<T>().size() > size; pool<T>().pop_back()) {
            if (below(3)) observe(pool<T>().back());
        }
    }

    void block(uint32_t length, uint32_t depth, Scalar counter = 0) {
        const std::array sizes{pool<Int>().size(), pool<Mask>().size(), pool<Scalar>().size()};
        add(counter);
        for (uint32_t i = 0; i < length; ++i) statement(depth);
        closeScope<Int>(sizes[0]);
        closeScope<Mask>(sizes[1]);
        closeScope<Scalar>(sizes[2]);
    }

    Builder& builder_;
    std::mt19937 random_;
    Pointer input_;
    Pointer output_;
    Pointer local_;
    std::tuple<std::vector<Int>, std::vector<Mask>, std::vector<Scalar>> pools_;
    std::tuple<std::vector<Variable<Int>>, std::vector<Variable<Mask>>, std::vector<Variable<Scalar>>> variables_;
    uint32_t loopDepth_ = 0;
};

} // namespace

void buildRandomFunction(Builder& builder, uint32_t seed) { Generator(builder, seed).run(); }

uint32_t randomWord(std::mt19937& random) {
    constexpr std::array<uint32_t, 20> kEdges{0,          0,          ~0U,        ~0U,        1,
                                              16,         0xffff,     0x7c01,     0x80000000, 0x7fffffff,
                                              0x3f800000, 0xbf800000, 0x3f000000, 0x7f800000, 0xff800000,
                                              0x7f7fffff, 0x00800000, 0x4f000000, 0x477fe000, 0x38000000};
    const uint32_t bits = random();
    switch (random() % 4) {
    case 0: return bits;
    case 1: return std::bit_cast<uint32_t>(static_cast<float>(static_cast<int16_t>(bits)) / 64);
    default: return kEdges[bits % kEdges.size()];
    }
}

} // namespace weft::test
