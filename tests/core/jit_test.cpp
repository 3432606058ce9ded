#include "support/interpreter.h"
#include "support/lowerings.h"
#include "support/random_function.h"

#include <catch2/catch.hpp>

using namespace weft::jit;
using namespace weft::test;

namespace {

using Words = std::vector<uint32_t>;

Function randomFunction(uint32_t seed, uint32_t machineLanes, uint32_t lanes, Optimise optimise) {
    Builder builder(machineLanes, lanes, optimise);
    buildRandomFunction(builder, seed);
    return builder.finish();
}

/// Returns what `run(input, output, number)` leaves in the output.
template <class Run>
Words outputOf(uint32_t seed, Run run) {
    std::mt19937 random(seed);
    Words input(kRandomMemoryWords);
    for (uint32_t& word : input) word = randomWord(random);
    Words output(input.rbegin(), input.rend());
    run(input.data(), output.data(), randomWord(random));
    return output;
}

Words interpreted(uint32_t seed, const Function& function) {
    return outputOf(seed, [&](const uint32_t* input, uint32_t* output, uint32_t number) {
        interpret(function, std::array<uintptr_t, 3>{reinterpret_cast<uintptr_t>(input),
                                                     reinterpret_cast<uintptr_t>(output), number});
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
        const uint32_t lanes = 8U << seed % 3;
        const Words expected = interpreted(seed, randomFunction(seed, lanes, lanes, Optimise::No));
        for (const Isa isa : {Isa::Avx2, Isa::Avx512}) {
            if (lanesOf(isa) > lanes) continue;
            CAPTURE(seed, lanes, isa);
            const Function function = randomFunction(seed, lanesOf(isa), lanes, Optimise::Yes);
            {
                INFO("the optimiser");
                requireSame(interpreted(seed, function), expected);
            }
            if (std::ranges::count(lowerings(), isa))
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

TEST_CASE("An unknown instruction set is refused by name", "[jit]") {
    CHECK_THROWS_WITH(chooseIsa("mmx"), Catch::Contains("WEFT_ISA"));
    CHECK(chooseIsa("") == lowerings().back());
}
