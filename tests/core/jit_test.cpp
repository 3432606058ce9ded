#include "jit/expand.h"
#include "jit/fused_double.h"
#include "jit/gate.h"
#include "support/interpreter.h"
#include "support/lowerings.h"
#include "support/random_function.h"

#include <catch2/catch.hpp>

#include <cmath>

using namespace weft::jit;
using namespace weft::test;

namespace {

using Words = std::vector<uint32_t>;

Function randomFunction(uint32_t seed, uint32_t machineLanes, uint32_t lanes, Optimise optimise) {
    Builder builder(machineLanes, lanes, optimise);
    buildRandomFunction(builder, seed);
    return builder.finish();
}

/// Leaves the gate shut, and changes the registers that a function may.
void clobber(Gate* /*gate*/, int32_t /*leastLane*/) noexcept {
    asm volatile("xorps %%xmm1, %%xmm1; xorps %%xmm2, %%xmm2; xorps %%xmm5, %%xmm5; xor %%ecx, %%ecx; xor %%edx, %%edx"
                 :
                 :
                 : "xmm1", "xmm2", "xmm5", "ecx", "edx");
}

/// Returns what `run(input, output, number, gate)` leaves in the output.
template <class Run>
Words outputOf(uint32_t seed, Run run) {
    std::mt19937 random(seed);
    Words input(kRandomMemoryWords);
    for (uint32_t& word : input) word = randomWord(random);
    Words output(input.rbegin(), input.rend());
    Gate gate{1, clobber};
    run(input.data(), output.data(), randomWord(random), &gate);
    return output;
}

Words interpreted(uint32_t seed, const Function& function) {
    return outputOf(seed, [&](const uint32_t* input, uint32_t* output, uint32_t number, Gate* gate) {
        interpret(function,
                  std::array<uintptr_t, 4>{reinterpret_cast<uintptr_t>(input), reinterpret_cast<uintptr_t>(output),
                                           number, reinterpret_cast<uintptr_t>(gate)});
    });
}

Words executed(uint32_t seed, const Function& function, Isa isa) {
    Frame frame;
    return outputOf(seed, [&](auto... arguments) { Kernel(function, isa)(frame, arguments...); });
}

void requireSame(const Words& actual, const Words& expected) {
    const auto [found, wanted] = std::ranges::mismatch(actual, expected);
    if (found != actual.end())
        FAIL("word " << found - actual.begin() << std::hex << ": " << *found << ", not " << *wanted);
    SUCCEED();
}

void checkSeeds(uint32_t first, uint32_t count) {
    const FloatMode mode;
    for (uint32_t seed = first; seed < first + count; ++seed) {
        for (const Isa isa : kIsas) {
            const uint32_t lanes = mostLanesOf(isa) >> seed % 3;
            if (lanesOf(isa) > lanes) continue;
            // Only a builder for SSE4.1 rounds as SSE4.1 does.
            const uint32_t referenceLanes = isa == Isa::Sse41 ? lanesOf(isa) : lanes;
            const Words expected = interpreted(seed, randomFunction(seed, referenceLanes, lanes, Optimise::No));
            CAPTURE(seed, lanes, isa);
            const Function function = randomFunction(seed, lanesOf(isa), lanes, Optimise::Yes);
            {
                INFO("the optimiser");
                requireSame(interpreted(seed, function), expected);
            }
            if (std::ranges::contains(lowerings(), isa))
                requireSame(executed(seed, function, isa), expected);
            else
                CHECK_NOTHROW(Kernel(function, isa));
        }
    }
}

} // namespace

TEST_CASE("Random functions give the interpreter's results, optimised and on each lowering", "[jit]") {
    checkSeeds(0, 300);
}

TEST_CASE("Many more random functions give the interpreter's results", "[.jit-soak]") {
    checkSeeds(Catch::rngSeed() + 300, 5000);
}

TEST_CASE("A kernel may have a frame far larger than a thread's stack", "[jit]") {
    const Isa isa = GENERATE(from_range(lowerings()));
    constexpr uint32_t kBytes = 16U << 20;
    Builder builder(lanesOf(isa), 16);
    const Pointer local = builder.local(kBytes);
    builder.forRange(kBytes, 4096, [&](Scalar i) { builder.store(local + i, i); });
    builder.store(builder.argument(0), builder.load<Scalar>(local + (kBytes - 4096), Memory::Mutable));
    uint32_t result = 0;
    Frame frame;
    Kernel(builder.finish(), isa)(frame, &result);
    CHECK(result == kBytes - 4096);
}

TEST_CASE("A gate is opened for the least lane below it, before what is computed from the result", "[jit]") {
    struct Counted : Gate {
        std::vector<int32_t> opened;
    };
    const Isa isa = GENERATE(from_range(lowerings()));
    Builder builder(lanesOf(isa), lanesOf(isa));
    const Int levels = splat(builder.argument<Scalar>(1)) + builder.table([](uint32_t i) { return i == 2 ? 0 : 3; });
    const Pointer gate = builder.argument(0);
    builder.store(builder.argument(2), builder.load<Scalar>(gate + (lane(builder.await(levels, gate), 0) >> 31)));
    const Kernel kernel(builder.finish(), isa);

    Counted counted{{5, [](Gate* self, int32_t least) noexcept {
                         static_cast<Counted*>(self)->opened.push_back(least);
                         self->ready = least;
                     }}};
    Frame frame;
    for (const auto& [level, ready] : {std::pair{7, 5}, {5, 5}, {4, 4}, {4, 4}, {-1, -1}}) {
        int32_t seen = 0;
        kernel(frame, static_cast<Gate*>(&counted), static_cast<uint32_t>(level), &seen);
        CHECK(seen == ready);
    }
    CHECK(counted.opened == std::vector{4, -1});
}

TEST_CASE("Halves are converted exactly on each lowering", "[jit]") {
    const Isa isa = GENERATE(from_range(lowerings()));
    std::mt19937 random(1);
    std::vector<Row> rows;
    for (uint32_t i = 0; i < 0x10000; ++i) rows.push_back({i, i << 16 | (i % 3 ? randomWord(random) & 0xffff : 0)});
    const std::vector<Row> results = mapRows(isa, rows, [](const Int4& x) {
        return Int4{Int{halfToFloat(x[1] >> 16)}, x[1], Int{halfToFloat(x[0])}, floatToHalf(Float{x[1]})};
    });
    CHECK(std::ranges::all_of(results, [](const Row& row) {
        return row[0] == evaluate(Op::HalfToFloat, 0, row[1] >> 16, 0, 0) && row[2] == row[0] &&
               row[3] == evaluate(Op::FloatToHalf, 0, row[1], 0, 0);
    }));
}

TEST_CASE("What must be rounded once finds the error of a product on each lowering", "[jit]") {
    const Isa isa = GENERATE(from_range(lowerings()));
    std::mt19937 random(1);
    std::uniform_real_distribution<float> factor(-1000, 1000);
    std::vector<Row> rows(1000);
    for (Row& row : rows) row = {bitsOf(factor(random)), bitsOf(factor(random))};
    const std::vector<Row> results = mapRows(isa, rows, [](const Int4& x) {
        const Float a{x[0]};
        const Float b{x[1]};
        const auto once = [&](Op op, Float c) { return Int{roundedOnce(op, a, b, c)}; };
        return Int4{once(Op::MulSub, a * b), once(Op::NegatedMulAdd, a * b), once(Op::MulAdd, Float(0.0F) - a * b),
                    x[0]};
    });
    for (size_t i = 0; i < rows.size(); ++i) {
        const double exact = double{floatOf(rows[i][0])} * floatOf(rows[i][1]);
        const auto error = static_cast<float>(exact - static_cast<float>(exact));
        REQUIRE(std::array{floatOf(results[i][0]), -floatOf(results[i][1]), floatOf(results[i][2])} ==
                std::array{error, error, error});
    }
}

#ifndef _WIN32 // MinGW's fma is not exact enough to be an oracle.
TEST_CASE("The software multiply-add of doubles is the C library's", "[jit]") {
    std::mt19937_64 random(1);
    const auto pick = [&] {
        constexpr std::array<uint64_t, 8> kExponents{0, 1, 0x1ff, 0x3c9, 0x3ff, 0x5ff, 0x7fc, 0x7ff};
        const uint64_t exponent = std::min<uint64_t>(kExponents[random() % 8] + random() % 3, 0x7ff);
        const uint64_t digits = random() >> 12;
        return random() << 63 | exponent << 52 | (random() % 2 ? digits : digits & ~uint64_t{0} << random() % 53);
    };
    for (int i = 0; i < 500000; ++i) {
        const auto a = std::bit_cast<double>(pick());
        const auto b = std::bit_cast<double>(pick());
        const uint64_t c = i % 2 ? pick() : std::bit_cast<uint64_t>(-a * b) + random() % 3 - 1;
        const double expected = std::fma(a, b, std::bit_cast<double>(c));
        const uint64_t actual = fusedDouble(std::bit_cast<uint64_t>(a), std::bit_cast<uint64_t>(b), c);
        if (std::isnan(expected) ? !std::isnan(std::bit_cast<double>(actual))
                                 : actual != std::bit_cast<uint64_t>(expected))
            FAIL(std::hexfloat << a << " * " << b << " + " << std::bit_cast<double>(c));
    }
    SUCCEED();
}
#endif

TEST_CASE("An unknown instruction set is refused by name", "[jit]") {
    CHECK_THROWS_WITH(chooseIsa("mmx"), Catch::Contains("WEFT_ISA"));
    for (const Isa isa : kIsas) {
        if (cpuSupports(isa)) {
            CHECK(chooseIsa(nameOf(isa)) == isa);
            CHECK(chooseIsa("") >= isa);
        } else {
            CHECK_THROWS_WITH(chooseIsa(nameOf(isa)), Catch::Contains("this CPU lacks"));
        }
    }
}
