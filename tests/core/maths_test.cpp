#include "jit/maths.h"
#include "support/lowerings.h"
#include "support/random_function.h"

#include <catch2/catch.hpp>

#include <cmath>

using namespace weft;
using namespace weft::jit;
using namespace weft::test;

namespace {

constexpr uint32_t kPoints = 50000;

/// The greatest `error(x, function(x))` for `x` from `low` to `high`.
template <class Error>
double worstError(Float (*function)(Float), double low, double high, Error error) {
    std::vector<Row> rows;
    for (uint32_t i = 0; i <= kPoints; ++i)
        rows.push_back({bitsOf(static_cast<float>(std::lerp(low, high, 1.0 * i / kPoints)))});
    double worst = 0;
    for (const Isa isa : lowerings()) {
        for (const Row& row :
             mapRows(isa, rows, [&](const Int4& x) { return Int4{x[0], Int{function(Float{x[0]})}, x[0], x[0]}; })) {
            const double found = std::abs(error(double{floatOf(row[0])}, double{floatOf(row[1])}));
            if (!(found <= worst)) worst = std::isnan(found) ? INFINITY : found;
        }
    }
    return worst;
}

} // namespace

TEST_CASE("exp2 is within Direct3D's relative error", "[maths]") {
    const auto error = [](double x, double y) { return y / std::exp2(x) - 1; };
    CHECK(worstError(jit::exp2, -1, 1, error) < 0x1p-21);
    CHECK(worstError(jit::exp2, -125.9, 127.99, error) < 0x1p-21);
}

TEST_CASE("log2 is within Direct3D's error: absolute near one, relative elsewhere", "[maths]") {
    const auto relative = [](double x, double y) { return y / std::log2(x) - 1; };
    CHECK(worstError(jit::log2, 0.5, 2, [](double x, double y) { return y - std::log2(x); }) < 0x1p-21);
    CHECK(worstError(jit::log2, 2, 64, relative) < 0x1p-21);
    CHECK(worstError(jit::log2, 1.2e-38, 0.5, relative) < 0x1p-21);
    CHECK(worstError(jit::log2, 64, 3e38, relative) < 0x1p-21);
}

TEST_CASE("roughLog2 is good enough for eight bits of a level", "[maths]") {
    CHECK(worstError(roughLog2, 0.01, 16, [](double x, double y) { return y - std::log2(x); }) < 0x1p-8);
}

TEST_CASE("sin and cos are far within Direct3D's 0.0008", "[maths]") {
    CHECK(worstError(jit::sin, -400, 400, [](double x, double y) { return y - std::sin(x); }) < 1e-6);
    CHECK(worstError(jit::cos, -400, 400, [](double x, double y) { return y - std::cos(x); }) < 1e-6);
    CHECK(worstError(jit::sin, -1e5, 1e5, [](double x, double y) { return y - std::sin(x); }) < 1e-4);
}

TEST_CASE("The least of several distances takes one square root for those alike, and is exact", "[maths]") {
    const Isa isa = GENERATE(from_range(lowerings()));
    // Each use of a distance by something else keeps it apart.
    const auto nearest = [](const Int4& words, bool keepsApart) {
        const Float radius{words[3]};
        Float least = sqrt(Float{words[0]});
        Int others = 0;
        for (uint32_t i = 0; i < 6; ++i) {
            const Float x{words[i % 3]};
            const Float y = Float{words[(i + 1) % 3]} + static_cast<float>(i);
            const Float length = sqrt(mulAdd(x, x, y * y));
            const Float distance = i < 3 ? length - radius : radius + length;
            least = i % 2 ? minNumber(least, distance) : minNumber(distance, least);
            if (keepsApart) others = others ^ Int{distance};
        }
        return Int4{select(isNan(least), 1, Int{least + 0.0F}), others, words[0], words[0]};
    };
    std::mt19937 random(1);
    std::vector<Row> rows(kPoints);
    for (Row& row : rows) {
        for (uint32_t& word : row)
            word = random() % 4 ? bitsOf(static_cast<float>(random() % 2000) / 100 - 10) : randomWord(random);
    }
    const auto results = [&](bool keepsApart) {
        std::vector<uint32_t> all;
        for (const Row& row : mapRows(isa, rows, [&](const Int4& x) { return nearest(x, keepsApart); }))
            all.push_back(row[0]);
        return all;
    };
    CHECK(std::ranges::equal(results(false), results(true)));

    const auto roots = [&](bool keepsApart) {
        Builder builder(lanesOf(isa), lanesOf(isa));
        const Pointer data = builder.argument(0);
        Int4 words;
        for (uint32_t i = 0; i < 4; ++i) words[i] = builder.load<Int>(data + i * 64);
        words = nearest(words, keepsApart);
        for (uint32_t i = 0; i < 4; ++i) builder.store(data + i * 64, words[i]);
        const Function function = builder.finish();
        return std::ranges::count(function.schedule, Op::FSqrt, [&](Id id) { return function.nodes[id].op; });
    };
    CHECK(roots(true) == 7);
    CHECK(roots(false) == 3);
}

TEST_CASE("Integer helpers agree with C++", "[maths]") {
    const Isa isa = GENERATE(from_range(lowerings()));
    std::mt19937 random(1);
    std::vector<Row> rows(kPoints);
    for (Row& row : rows) {
        for (uint32_t& word : row) {
            word = randomWord(random);
            if (random() % 2) word >>= random() % 32;
        }
    }
    const auto check = [&](auto generated, auto expected) {
        const std::vector<Row> results = mapRows(isa, rows, [&](const Int4& x) { return generated(x[0], x[1]); });
        for (size_t i = 0; i < rows.size(); ++i) {
            if (results[i] == expected(rows[i][0], rows[i][1])) continue;
            CAPTURE(rows[i]);
            REQUIRE(results[i] == expected(rows[i][0], rows[i][1]));
        }
        SUCCEED();
    };
    check(
        [](Int a, Int b) {
            const auto [quotient, remainder] = divideUnsigned(a, b);
            return Int4{quotient, remainder, mulHighUnsigned(a, b), mulHighSigned(a, b)};
        },
        [](uint32_t a, uint32_t b) {
            return Row{b ? a / b : ~0U, b ? a % b : ~0U, static_cast<uint32_t>(uint64_t{a} * b >> 32),
                       static_cast<uint32_t>(int64_t{static_cast<int32_t>(a)} * static_cast<int32_t>(b) >> 32)};
        });
    check([](Int a, Int) { return Int4{countBits(a), highestBit(a), reverseBits(a), Int{unsignedToFloat(a)}}; },
          [](uint32_t a, uint32_t) {
              uint32_t reversed = 0;
              for (int i = 0; i < 32; ++i) reversed |= (a >> i & 1) << (31 - i);
              return Row{static_cast<uint32_t>(std::popcount(a)), static_cast<uint32_t>(31 - std::countl_zero(a)),
                         reversed, bitsOf(static_cast<float>(a))};
          });
    check([](Int a, Int b) { return Int4{toSigned(Float{a}), toUnsigned(Float{a}), b, b}; },
          [](uint32_t a, uint32_t b) {
              const double x = std::isnan(floatOf(a)) ? 0 : floatOf(a);
              return Row{static_cast<uint32_t>(static_cast<int32_t>(std::clamp(x, -0x1p31, 0x1p31 - 1))),
                         static_cast<uint32_t>(std::clamp(x, 0.0, 0x1p32 - 1)), b, b};
          });
}
