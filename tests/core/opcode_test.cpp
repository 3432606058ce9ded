#include "support/shader_run.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <limits>

using namespace weft::test;

namespace {

/// Some words of a register, written as the numbers that they hold.
struct Register {
    template <class... Numbers>
    Register(Numbers... numbers) {
        size_t next = 0;
        [[maybe_unused]] const auto append = [&](auto number) {
            std::memcpy(&words.at(next), &number, sizeof number);
            next += sizeof number / 4;
        };
        (append(numbers), ...);
    }
    Row words{};
};

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kDenormal = 1e-40F;
constexpr double kInfD = std::numeric_limits<double>::infinity();
constexpr double kNanD = std::numeric_limits<double>::quiet_NaN();
constexpr double kTiny = std::numeric_limits<double>::denorm_min();
constexpr int kMin = std::numeric_limits<int>::min();
constexpr int kMax = std::numeric_limits<int>::max();

/// Where a NaN is expected, any NaN will do.
Row withNansOf(const Row& expected, Row actual) {
    for (size_t i = 0; i < 4; ++i) {
        const bool isQuietNan = expected[i] == bitsOf(kNan) || expected[i] == Register(kNanD).words[1];
        if (isQuietNan && (actual[i] & expected[i]) == expected[i]) actual[i] = expected[i];
    }
    return actual;
}

/// Each case is a v0 and the o0 that it gives, at run time on each lowering and also when folded.
void check(std::string_view body, const std::vector<std::pair<Register, Register>>& cases) {
    std::vector<Row> inputs;
    for (size_t i = 0; i < 16 + cases.size(); ++i) inputs.push_back(cases[i % cases.size()].first.words);
    const auto compare = [&](size_t i, const Row& actual) {
        const Row& expected = cases[i % cases.size()].second.words;
        CAPTURE(body, i);
        REQUIRE(withNansOf(expected, actual) == expected);
    };
    for (const weft::jit::Isa isa : lowerings()) {
        for (size_t i = 0; const Row& output : runShader(isa, body, inputs)) compare(i++, output);
    }
    for (size_t i = 0; i < cases.size(); ++i) compare(i, foldShader(body, inputs[i]));
}

/// For an opcode with one destination and so many sources, each a component of v0.
void check(std::string_view opcode, int sources, const std::vector<std::pair<Register, Register>>& cases) {
    check(std::string(opcode) + std::string(" o0.x, v0.x, v0.y, v0.z, v0.w").substr(0, 5 + 6 * sources), cases);
}

} // namespace

// clang-format off
TEST_CASE("Float arithmetic follows IEEE, with denormals flushed", "[opcode]") {
    check("add", 2, {{{1.5F, 2.F}, 3.5F}, {{kInf, -kInf}, kNan}, {{kDenormal, 0.F}, 0.F}, {{-0.F, -0.F}, -0.F}, {{0x1p24F, 1.F}, 0x1p24F}});
    check("mul", 2, {{{3.F, -2.F}, -6.F}, {{0.F, kInf}, kNan}, {{1e-20F, -1e-20F}, -0.F}, {{1e30F, 1e30F}, kInf}});
    check("mad", 3, {{{2.F, 3.F, 4.F}, 10.F}, {{kInf, 0.F, 1.F}, kNan}, {{kDenormal, 1e30F, 0.F}, 0.F}});
    check("div", 2, {{{1.F, 4.F}, .25F}, {{-1.F, 0.F}, -kInf}, {{0.F, 0.F}, kNan}, {{1.F, kDenormal}, kInf}, {{1.F, kInf}, 0.F}});
    check("rcp", 1, {{4.F, .25F}, {-0.F, -kInf}, {-kInf, -0.F}, {kNan, kNan}});
    check("sqrt", 1, {{9.F, 3.F}, {-1.F, kNan}, {-0.F, -0.F}, {-kDenormal, -0.F}, {kInf, kInf}});
    check("rsq", 1, {{4.F, .5F}, {0.F, kInf}, {-0.F, -kInf}, {-1.F, kNan}, {kInf, 0.F}});
    check("min", 2, {{{1.F, 2.F}, 1.F}, {{kNan, 2.F}, 2.F}, {{2.F, kNan}, 2.F}, {{kNan, kNan}, kNan}, {{-kInf, 0.F}, -kInf}});
    check("max", 2, {{{1.F, 2.F}, 2.F}, {{kNan, -2.F}, -2.F}, {{-2.F, kNan}, -2.F}, {{kInf, 0.F}, kInf}});
    check("max o0.x, v0.x, l(1.0)  min o0.y, l(1.0), v0.x", {{kNan, {1.F, 1.F}}, {2.F, {2.F, 1.F}}});
    check("dp2 o0.x, v0, v0  dp3 o0.y, v0, v0  dp4 o0.zw, v0, v0",
          {{{1.F, 2.F, 3.F, 4.F}, {5.F, 14.F, 30.F, 30.F}}, {{1.F, 1.F, kInf, kNan}, {2.F, kInf, kNan, kNan}}});
}

TEST_CASE("Products are fused and literal divisors inverted, except where that is forbidden or inexact at the edges", "[opcode]") {
    const std::vector<Row> row{Register(1 + 0x1p-12F, 1 + 0x1p-11F).words};
    const auto result = [&](std::string_view body) { return floatOf(runShader(lowerings().back(), body, row)[0][0]); };
    const bool fuses = lowerings().back() != weft::jit::Isa::Sse41;
    CHECK(result("mul r0.x, v0.x, v0.x  add o0.x, v0.y, -r0.x") == (fuses ? -0x1p-24F : 0));
    CHECK(result("mul [precise(x)] r0.x, v0.x, v0.x  add o0.x, v0.y, -r0.x") == 0);
    CHECK(result("mul r0.x, v0.x, v0.x  add [precise] o0.x, v0.y, -r0.x") == 0);
    check("rsq r0.x, v0.x  rcp o0.x, r0.x", {{0.F, 0.F}, {kDenormal, 0.F}, {4.F, 2.F}, {kInf, kInf}, {-1.F, kNan}});
    const std::vector<Row> squares(16, Register(49.F).words);
    CHECK(runShader(lowerings().back(), "rsq r0.x, v0.x  rcp o0.x, r0.x", squares)[0][0] == bitsOf(7));
    CHECK(runShader(lowerings().back(), "rsq r0.x, v0.x  rcp [precise] o0.x, r0.x", squares)[0][0] == bitsOf(7) - 1);
    check("div o0, v0.xxyy, l(4.0, 0.0, 3e38, 1.0)", {{{-1.F, 3e38F}, {-.25F, -kInf, 1.F, 3e38F}}});
}

TEST_CASE("Transcendental functions have their special values", "[opcode]") {
    check("exp", 1, {{0.F, 1.F}, {kDenormal, 1.F}, {10.F, 1024.F}, {-126.F, 0x1p-126F}, {-127.5F, 0.F}, {128.F, kInf},
                     {-kInf, 0.F}, {kInf, kInf}, {kNan, kNan}});
    check("log", 1, {{1.F, 0.F}, {8.F, 3.F}, {0x1p-126F, -126.F}, {0.F, -kInf}, {-0.F, -kInf}, {-kDenormal, -kInf},
                     {-1.F, kNan}, {-kInf, kNan}, {kInf, kInf}, {kNan, kNan}});
    check("sincos o0.x, o0.y, v0.x", {{0.F, {0.F, 1.F}}, {-0.F, {-0.F, 1.F}}, {-kDenormal, {-0.F, 1.F}},
                                      {kInf, {kNan, kNan}}, {-kInf, {kNan, kNan}}, {kNan, {kNan, kNan}}});
    check("sincos r0.x, r0.y, v0.x  ge o0.xy, l(1.0), |r0.xyxx|", {{1e30F, {-1, -1}}, {-3e38F, {-1, -1}}});
}

TEST_CASE("Rounding and fractions", "[opcode]") {
    check("round_ne o0.x, v0.x  round_ni o0.y, v0.x  round_pi o0.z, v0.x  round_z o0.w, v0.x",
          {{2.5F, {2.F, 2.F, 3.F, 2.F}}, {-3.5F, {-4.F, -4.F, -3.F, -3.F}}, {-.25F, {-0.F, -1.F, -0.F, -0.F}},
           {-kDenormal, {-0.F, -0.F, -0.F, -0.F}}, {1e30F, {1e30F, 1e30F, 1e30F, 1e30F}}, {kNan, {kNan, kNan, kNan, kNan}}});
    check("frc", 1, {{1.25F, .25F}, {-1.25F, .75F}, {-1e-20F, 0x1.fffffep-1F}, {-0.F, 0.F}, {kInf, kNan}, {1e30F, 0.F}});
}

TEST_CASE("Comparisons give all or no bits", "[opcode]") {
    check("eq o0.x, v0.x, v0.y  ne o0.y, v0.x, v0.y  lt o0.z, v0.x, v0.y  ge o0.w, v0.x, v0.y",
          {{{1.F, 2.F}, {0, -1, -1, 0}}, {{0.F, -0.F}, {-1, 0, 0, -1}}, {{0.F, kDenormal}, {-1, 0, 0, -1}},
           {{kNan, kNan}, {0, -1, 0, 0}}, {{kInf, 1.F}, {0, -1, 0, -1}}});
    check("ieq o0.x, v0.x, v0.y  ine o0.y, v0.x, v0.y  ilt o0.z, v0.x, v0.y  ige o0.w, v0.x, v0.y",
          {{{kMin, kMax}, {0, -1, -1, 0}}, {{5, 5}, {-1, 0, 0, -1}}, {{0, -1}, {0, -1, 0, -1}}});
    check("ult o0.x, v0.x, v0.y  uge o0.y, v0.x, v0.y", {{{kMin, kMax}, {0, -1}}, {{0, -1}, {-1, 0}}, {{7, 7}, {0, -1}}});
}

TEST_CASE("Moves keep bits, and modifiers suit the type", "[opcode]") {
    check("mov o0, v0.wzyx", {{{1, 0x7f800001, kDenormal, -0.F}, {-0.F, kDenormal, 0x7f800001, 1}}});
    check("mov o0.x, -v0.x  mov o0.y, |v0.x|  mov o0.z, -|v0.x|  mov_sat o0.w, v0.x",
          {{-2.F, {2.F, 2.F, -2.F, 0.F}}, {2.F, {-2.F, 2.F, -2.F, 1.F}}, {.5F, {-.5F, .5F, -.5F, .5F}}});
    check("mov_sat o0, v0", {{{kNan, kInf, -kInf, -0.F}, {0.F, 1.F, 0.F, 0.F}}});
    check("iadd o0.x, v0.x, -v0.y", {{{5, 7}, -2}, {{0, kMin}, kMin}});
    check("movc", 3, {{{0, 1, 2}, 2}, {{-0.F, 1, 2}, 1}, {{kDenormal, 1, 2}, 1}});
    check("swapc o0.x, o0.y, v0.x, v0.y, v0.z", {{{0, 1, 2}, {1, 2}}, {{4, 1, 2}, {2, 1}}});
    check("mov r0, v0  mov r0.xy, r0.yxxx  nop  mov o0, r0", {{{1, 2, 3, 4}, {2, 1, 3, 4}}});
}

TEST_CASE("Conversions round and saturate as specified", "[opcode]") {
    check("ftoi o0.x, v0.x  ftou o0.y, v0.x", {{1.9F, {1, 1}}, {-1.9F, {-1, 0}}, {kNan, {0, 0}}, {kInf, {kMax, -1}},
                                               {-kInf, {kMin, 0}}, {0x1p31F, {kMax, kMin}}, {0x1p32F, {kMax, -1}}});
    check("itof o0.x, v0.x  utof o0.y, v0.x", {{-1, {-1.F, 0x1p32F}}, {kMin, {-0x1p31F, 0x1p31F}}, {0x1000003, {0x1.000004p24F, 0x1.000004p24F}}});
    check("f32tof16", 1, {{1.F, 0x3c00}, {-0.F, 0x8000}, {1e9F, 0x7bff}, {kInf, 0x7c00}, {0x1p-24F, 1}, {0x1.003fp0F, 0x3c00}, {kNan, 0x7e00}});
    check("f16tof32", 1, {{0x12343c00, 1.F}, {0x8001, -0x1p-24F}, {0xfc00, -kInf}, {0x7bff, 65504.F}, {0x7c01, kNan}});
}

TEST_CASE("Integer arithmetic wraps", "[opcode]") {
    check("iadd o0.x, v0.x, v0.y  ineg o0.y, v0.x  imad o0.z, v0.x, v0.y, v0.z  umad o0.w, v0.x, v0.y, v0.z",
          {{{kMax, 2, 3}, {kMin + 1, kMin + 1, 1, 1}}, {{kMin, -1, 0}, {kMax, kMin, kMin, kMin}}});
    check("imin o0.x, v0.x, v0.y  imax o0.y, v0.x, v0.y  umin o0.z, v0.x, v0.y  umax o0.w, v0.x, v0.y", {{{-1, 1}, {-1, 1, 1, -1}}});
    check("imul o0.x, o0.y, v0.x, v0.y  umul o0.z, o0.w, v0.x, v0.y",
          {{{-1, -1}, {0, 1, -2, 1}}, {{kMin, 2}, {-1, 0, 1, 0}}, {{kMin, kMin}, {1 << 30, 0, 1 << 30, 0}}});
    check("udiv o0.x, o0.y, v0.x, v0.y  udiv null, o0.z, v0.x, l(8)",
          {{{17, 5}, {3, 2, 1}}, {{17, 0}, {-1, -1, 1}}, {{-1, 1}, {-1, 0, 7}}, {{-2, -1}, {0, -2, 6}}});
    check("uaddc o0.x, o0.y, v0.x, v0.y  usubb o0.z, o0.w, v0.x, v0.y", {{{-1, 1}, {0, 1, -2, 0}}, {{1, 2}, {3, 0, -1, 1}}});
    check("msad", 3, {{{0x01ff0010, 0x0300ff20, 5}, 5 + 2 + 255 + 16}, {{0, -1, 9}, 9}});
}

TEST_CASE("Bit operations take five bits of each count", "[opcode]") {
    check("and o0.x, v0.x, v0.y  or o0.y, v0.x, v0.y  xor o0.z, v0.x, v0.y  not o0.w, v0.x", {{{12, 10}, {8, 14, 6, -13}}});
    check("ishl o0.x, v0.x, v0.y  ishr o0.y, v0.x, v0.y  ushr o0.z, v0.x, v0.y",
          {{{-8, 1}, {-16, -4, kMax - 3}}, {{-8, 32}, {-8, -8, -8}}, {{-7, -1}, {kMin, -1, 1}}});
    check("ubfe o0.x, v0.x, v0.y, v0.z  ibfe o0.y, v0.x, v0.y, v0.z",
          {{{4, 4, 0x1a5}, {10, -6}}, {{0, 4, -1}, {0, 0}}, {{32, 0, -1}, {0, 0}}, {{8, 28, kMin}, {8, -8}}, {{33, 33, 2}, {1, -1}}});
    check("bfi", 4, {{{4, 4, 0xfa, 0x111}, 0x1a1}, {{0, 4, -1, 7}, 7}, {{8, 28, -1, 0}, 0xf0000000}, {{32, 0, -1, 3}, 3}});
    check("firstbit_lo o0.x, v0.x  firstbit_hi o0.y, v0.x  firstbit_shi o0.z, v0.x  countbits o0.w, v0.x",
          {{0, {-1, -1, -1, 0}}, {-1, {0, 0, -1, 32}}, {kMin, {31, 0, 1, 1}}, {0x1ffffff0, {4, 3, 3, 25}}});
    check("bfrev", 1, {{1, kMin}, {0x12345678, 0x1e6a2c48}});
}

TEST_CASE("Doubles keep their denormals, while floats around them are flushed", "[opcode]") {
    const auto binary = [](const std::string& opcode) { return opcode + " o0.xy, v0.xyxy, v0.zwzw"; };
    check(binary("dadd"), {{{1.0, 0x1p-52}, 1 + 0x1p-52}, {{kTiny, kTiny}, 0x1p-1073}, {{kInfD, -kInfD}, kNanD}});
    check(binary("dmul"), {{{0x1p-1000, 0x1p-74}, kTiny}, {{1e200, -1e200}, -kInfD}});
    check(binary("ddiv"), {{{1.0, 3.0}, 1.0 / 3}, {{-1.0, 0.0}, -kInfD}, {{kTiny, kTiny}, 1.0}});
    check(binary("dadd_sat"), {{{.25, .25}, .5}, {{2.0, 0.0}, 1.0}, {{-1.0, 0.0}, 0.0}, {{kNanD, 0.0}, 0.0}});
    check("dmin o0.xy, v0.xyxy, v0.zwzw  dmax o0.zw, v0.xyxy, v0.zwzw",
          {{{1.0, -2.0}, {-2.0, 1.0}}, {{kNanD, 3.0}, {3.0, 3.0}}, {{3.0, kNanD}, {3.0, 3.0}}, {{0.0, kTiny}, {0.0, kTiny}}});
    check("drcp o0, v0", {{{4.0, -0.0}, {.25, -kInfD}}, {{0x1p1023, kInfD}, {0x1p-1023, 0.0}}});
    check("dfma o0.xy, v0.xyxy, v0.xyxy, -v0.zwzw", {{{1 + 0x1p-30, 1 + 0x1p-29}, 0x1p-60}});
    check("dmov o0.xy, -v0.zwzw  dmov o0.zw, |v0.xyxy|", {{{-0.1, 0.3}, {-0.3, 0.1}}});
    check("dmovc o0, v0.xyxx, d(1.0, 2.0), d(3.0, 4.0)", {{{0, 1}, {3.0, 2.0}}, {{kMin, 0}, {1.0, 4.0}}});
    check("dadd o0.xy, v0.xyxy, v0.xyxy  add o0.z, v0.z, v0.z", {{{kTiny, kDenormal}, {0x1p-1073, 0.F}}});
    check("deq o0.x, v0.xyxy, v0.zwzw  dne o0.y, v0.xyxy, v0.zwzw  dlt o0.z, v0.xyxy, v0.zwzw  dge o0.w, v0.xyxy, v0.zwzw",
          {{{0.0, -0.0}, {-1, 0, 0, -1}}, {{-0.0, 0.0}, {-1, 0, 0, -1}}, {{0.0, kTiny}, {0, -1, -1, 0}}, {{kNanD, kNanD}, {0, -1, 0, 0}},
           {{-1 - 0x1p-21, -1.0}, {0, -1, -1, 0}}, {{1 + 0x1p-21, 1.0}, {0, -1, 0, -1}}, {{kInfD, kInfD}, {-1, 0, 0, -1}},
           {{0.0, 1, 0x7ff00000}, {0, -1, 0, 0}}});
    check("dlt o0.yw, v0, d(1.0, 1.0)", {{{0.0, 2.0}, {0, -1, 0, 0}}, {{2.0, 0.0}, {0, 0, 0, -1}}});
}

TEST_CASE("Conversions of doubles", "[opcode]") {
    check("dtof o0.xz, v0", {{{1 + 0x1p-24, 1 + 0x3p-24}, {1.F, 0, 1 + 0x1p-22F}}, {{1e39, -1e300}, {kInf, 0, -kInf}},
                             {{-1e-300, kNanD}, {-0.F, 0, kNan}}, {{0.1, 0x1.fffffefp127}, {.1F, 0, 0x1.fffffep127F}},
                             {{0x1p-126, 2 - 0x1p-30}, {0x1p-126F, 0, 2.F}}});
    check("ftod o0, v0.xyxx", {{{.1F, -0.F}, {double{.1F}, -0.0}}, {{-kInf, kNan}, {-kInfD, kNanD}}});
    check("dtoi o0.xy, v0  dtou o0.zw, v0", {{{1.9, -1.9}, {1, -1, 1, 0}}, {{kNanD, .9}, {0, 0, 0, 0}}, {{1e10, -1e10}, {kMax, kMin, -1, 0}},
                                             {{4294967294.5, -2147483647.5}, {kMax, kMin + 1, -2, 0}}});
    check("itod o0.xy, v0.x  utod o0.zw, v0.x", {{-1, {-1.0, 4294967295.0}}, {0, {0.0, 0.0}}, {kMin, {-0x1p31, 0x1p31}}});
}

TEST_CASE("Indices out of range read zero and write nothing", "[opcode]") {
    check("dcl_indexableTemp x0[3], 4  dcl_indexableTemp x1[1], 4\n"
          "mov x0[0], l(1)  mov x0[1], l(2)  mov x0[2], l(3)  mov x1[0], l(4)  mov x0[v0.x].y, l(9)\n"
          "mov o0.x, x0[v0.y].y  mov o0.y, x0[v0.y + 1].x  mov o0.z, x0[2].y  mov o0.w, x1[0].y",
          {{{0, 0}, {9, 2, 3, 4}}, {{2, 1}, {2, 3, 9, 4}}, {{3, 3}, {0, 0, 3, 4}}, {{-1, -1}, {0, 1, 3, 4}}, {{4, 2}, {3, 0, 3, 4}}});
    check("dcl_immediateConstantBuffer {{1, 2, 3, 4}, {5, 6, 7, 8}}  mov o0, icb[v0.x + 1].wzyx",
          {{0, {8, 7, 6, 5}}, {-1, {4, 3, 2, 1}}, {1, {}}, {1 << 28, {}}});
    check("dcl_input_ps constant v1.x  dcl_input_ps constant v2.x  dcl_indexRange v1.x, 2  mov o0.x, v[v0.x + 1].x",
          {{0, 1}, {1, 3}, {100, 0}});
}
// clang-format on

TEST_CASE("Derivatives are differences within a quad", "[opcode]") {
    const weft::jit::Isa isa = GENERATE(from_range(lowerings()));
    const std::vector<Row> quad{{bitsOf(1)}, {bitsOf(2)}, {bitsOf(4)}, {bitsOf(8)}};
    const auto derivative = [&](const std::string& opcode) {
        std::vector<float> values;
        for (const Row& row : runShader(isa, opcode + " o0.x, v0.x", quad)) values.push_back(floatOf(row[0]));
        return values;
    };
    CHECK(derivative("deriv_rtx") == std::vector<float>{1, 1, 1, 1});
    CHECK(derivative("deriv_rty") == std::vector<float>{3, 3, 3, 3});
    CHECK(derivative("deriv_rtx_coarse") == std::vector<float>{1, 1, 1, 1});
    CHECK(derivative("deriv_rty_coarse") == std::vector<float>{3, 3, 3, 3});
    CHECK(derivative("deriv_rtx_fine") == std::vector<float>{1, 1, 4, 4});
    CHECK(derivative("deriv_rty_fine") == std::vector<float>{3, 6, 3, 6});
}

TEST_CASE("A discarded pixel still helps its neighbours", "[opcode]") {
    const weft::jit::Isa isa = GENERATE(from_range(lowerings()));
    const std::vector<Row> quad{{bitsOf(1), 0}, {bitsOf(4), 1}, {bitsOf(1), 1}, {bitsOf(4), 0}};
    const std::vector<Row> results = runShader(
        isa, "discard_nz v0.y  add r0.x, v0.x, v0.x  nop nop nop nop nop nop nop  deriv_rtx_fine o0.x, r0.x", quad);
    CHECK(results == std::vector<Row>{{bitsOf(6)}, kDiscarded, kDiscarded, {bitsOf(6)}});
}
