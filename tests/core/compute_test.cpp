#include "shader/dxbc.h"
#include "shader/linkage.h"
#include "support/assembler.h"
#include "support/compute_run.h"
#include "support/lowerings.h"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>
#include <thread>

using namespace weft;
using namespace weft::test;
using enum format::Format;

namespace {

Words counting(size_t count, uint32_t first = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

std::string computeShader(const std::string& size, const std::string& rest) {
    return "cs_5_0\n dcl_temps 4\n dcl_thread_group " + size + "\n" + rest;
}

} // namespace

TEST_CASE("Each thread runs once and knows who it is", "[compute]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const auto [x, y, z] =
        GENERATE(table<uint32_t, uint32_t, uint32_t>({{1, 1, 1}, {3, 1, 2}, {8, 8, 1}, {32, 2, 1}, {5, 3, 3}}));
    const uint32_t threads = x * y * z;
    ComputeRun run;
    run.uavs[0] = bufferOf(Words(threads * 5 * 3 * 2 * 8 + 64), 32);
    run.dispatch(computeShader(std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z),
                               R"(dcl_uav_structured u0, 32
        imad r0.x, vThreadGroupID.z, l(3), vThreadGroupID.y
        imad r0.x, r0.x, l(5), vThreadGroupID.x
        imad r0.x, r0.x, l()" + std::to_string(threads) +
                                   R"(), vThreadIDInGroupFlattened
        store_structured u0.xyz, r0.x, l(0), vThreadID.xyzx
        store_structured u0.xyz, r0.x, l(16), vThreadIDInGroup.xyzx
        mov r0.y, l(12)
        atomic_iadd u0, r0.xyxx, l(1))"),
                 isa, {5, 3, 2});
    Words expected;
    for (uint32_t i = 0; i < threads * 30; ++i) {
        const uint32_t group = i / threads;
        const std::array local{i % x, i / x % y, i / x / y % z};
        expected.insert(expected.end(), {group % 5 * x + local[0], group / 5 % 3 * y + local[1],
                                         group / 15 * z + local[2], 1, local[0], local[1], local[2], 0});
    }
    expected.resize(expected.size() + 64);
    CHECK(wordsIn(*run.uavs[0]) == expected);
}

TEST_CASE("Barriers in a loop order the accesses to shared memory", "[compute]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const uint32_t threads = GENERATE(4U, 16U, 128U, 1024U);
    ComputeRun run;
    run.constants[0] = {threads / 2, 0, 0, 0};
    run.resources[0] = bufferOf(counting(threads * 3));
    run.uavs[0] = bufferOf(Words(threads * 3));
    run.dispatch(computeShader(std::to_string(threads) + ", 1, 1", R"(dcl_constantbuffer cb0[1], immediateIndexed
        dcl_resource_structured t0, 4  dcl_uav_structured u0, 4  dcl_tgsm_raw g0, 12  dcl_tgsm_structured g1, 4, 1024
        ld_structured r0.x, vThreadID.x, l(0), t0.xxxx
        store_structured g1.x, vThreadIDInGroup.x, l(0), r0.x
        sync_g_t
        mov r1.x, cb0[0].x
        loop
            breakc_z r1.x
            ult r1.y, vThreadIDInGroup.x, r1.x
            if_nz r1.y
                iadd r1.y, vThreadIDInGroup.x, r1.x
                ld_structured r2.x, r1.y, l(0), g1.xxxx
                ld_structured r2.y, vThreadIDInGroup.x, l(0), g1.xxxx
                iadd r2.x, r2.x, r2.y
                store_structured g1.x, vThreadIDInGroup.x, l(0), r2.x
            endif
            sync_g_t
            ushr r1.x, r1.x, l(1)
        endloop
        ld_structured r2.x, l(0), l(0), g1.xxxx
        iadd r0.x, r0.x, r2.x
        store_structured u0.x, vThreadID.x, l(0), r0.x)"),
                 isa, {3, 1, 1});
    Words expected = counting(threads * 3);
    for (uint32_t& word : expected) word += word / threads * threads * threads + threads * (threads - 1) / 2;
    CHECK(wordsIn(*run.uavs[0]) == expected);
}

TEST_CASE("A group ends even if only some of its threads reach a barrier", "[compute]") {
    ComputeRun run;
    run.uavs[0] = bufferOf({0});
    run.dispatch(computeShader("64, 1, 1", R"(dcl_uav_raw u0
        ult r0.x, vThreadIDInGroup.x, l(20)
        if_nz r0.x  sync_ugroup_t  sync_uglobal_t  endif
        atomic_iadd u0, l(0), l(1))"),
                 GENERATE(from_range(lowerings())), {2, 1, 1});
    CHECK(wordsIn(*run.uavs[0]) == Words{128});
}

TEST_CASE("Raw loads and stores work word by word, and stop at the end of the view", "[compute]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const uint32_t count = GENERATE(1U, 2U, 3U, 4U);
    const uint32_t step = GENERATE(0U, 1U);
    const std::string mask = std::string("xyzw").substr(0, count);
    constexpr uint32_t kThreads = 48;
    // The places are in order, or else shuffled. The last few are partly or far outside.
    Words places = counting(kThreads);
    for (uint32_t& place : places) place *= count * 4;
    places.back() = 0xfffffffc;
    if (step) std::shuffle(places.begin(), places.end(), std::mt19937(count));
    const uint32_t size = (kThreads - 3) * count - 1;

    ComputeRun run;
    run.resources[0] = bufferOf(places);
    run.resources[1] = bufferOf(counting(size, 100));
    const Ref<raster::View> whole = bufferOf(Words(size + 8, 7));
    run.uavs[0] = makeRef<raster::View>(whole->resource(),
                                        raster::ViewDesc{.firstElement = 4, .elementCount = size, .elementSize = 4});
    run.uavs[1] = bufferOf(Words(kThreads * 4), 16);
    run.dispatch(computeShader("48, 1, 1", R"(dcl_resource_structured t0, 4  dcl_resource_raw t1
        dcl_uav_raw u0  dcl_uav_structured u1, 16
        ld_structured r0.x, vThreadID.x, l(0), t0.xxxx
        ld_raw r1.)" + mask + R"(, r0.x, t1.xyzw
        store_raw u0.)" + mask + R"(, r0.x, r1
        ld_raw r2.x, r0.x, t1.yyyy
        bufinfo r2.y, u0.xxxx
        bufinfo r2.z, u1.xxxx
        ld_raw r2.w, r0.x, u0.xxxx
        store_structured u1.xyzw, vThreadID.x, l(0), r2)"),
                 isa);
    Words copied(size + 8, 7);
    std::iota(copied.begin() + 4, copied.end() - 4, 100);
    CHECK(wordsIn(*whole) == copied);
    Words expected;
    for (const uint32_t place : places) {
        const auto word = [&](uint32_t i) { return i < size ? 100 + i : 0; };
        expected.insert(expected.end(), {word(place / 4 + 1), size * 4, kThreads, word(place / 4)});
    }
    CHECK(wordsIn(*run.uavs[1]) == expected);
}

TEST_CASE("Structured accesses out of range, and unbound views, read zero and write nothing", "[compute]") {
    ComputeRun run;
    run.uavs[0] = bufferOf(counting(6, 1), 12);
    run.uavs[1] = bufferOf(Words(16, 9), 16);
    run.dispatch(computeShader("4, 1, 1", R"(dcl_uav_structured u0, 12  dcl_uav_structured u1, 16  dcl_uav_raw u2
        dcl_tgsm_structured g0, 4, 1  dcl_tgsm_raw g1, 4
        imul null, r0.x, vThreadID.x, l(0x40000000)
        store_raw g1.x, l(0), l(5)
        store_structured g0.x, vThreadID.x, l(0), l(6)
        ld_structured r1.x, r0.x, l(8), u0.xxxx
        ld_structured r1.y, vThreadID.x, l(4), u0.yyyy
        imm_atomic_iadd r1.z, u2, l(0), l(3)
        ld_raw r1.w, l(0), g1.xxxx
        store_structured u1.xyzw, vThreadID.x, l(0), r1
        iadd r0.x, vThreadID.x, l(1)
        store_structured u0.x, r0.x, l(0), l(0))"),
                 GENERATE(from_range(lowerings())));
    CHECK(wordsIn(*run.uavs[0]) == Words{1, 2, 3, 0, 5, 6});
    CHECK(wordsIn(*run.uavs[1]) == Words{3, 3, 0, 5, 0, 6, 0, 5, 0, 0, 0, 5, 0, 0, 0, 5});
}

TEST_CASE("Typed views convert texels of every size, and leave their neighbours alone", "[compute]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    const format::Format name = GENERATE(R8_UNORM, R8G8_UINT, R10G10B10A2_UNORM, R16G16B16A16_SINT, R32G32B32A32_UINT);
    const bool volume = GENERATE(false, true);
    const raster::ResourceDesc desc{.format = name,
                                    .width = 20,
                                    .height = 3,
                                    .depth = volume ? 2U : 1,
                                    .layers = volume ? 1 : 2U,
                                    .randomWrites = true};
    const uint32_t bytes = format::info(name).bytes;
    Words texels(20 * 3 * 2 * bytes / 4);
    std::ranges::generate(texels, std::mt19937(bytes));
    ComputeRun run;
    run.uavs[0] = textureOf(desc, texels);
    run.uavs[1] = textureOf(desc, {});
    const std::string declaration =
        std::string("dcl_uav_typed_") + (volume ? "texture3d" : "texture2darray") + " (uint,uint,uint,uint) ";
    run.dispatch(computeShader("16, 2, 1", declaration + "u0\n" + declaration + R"(u1
        ieq r0.x, vThreadID.x, l(17)
        retc_nz r0.x
        ld_uav_typed r1, vThreadID.xyzz, u0.xyzw
        store_uav_typed u1.xyzw, vThreadID.xyzz, r1)"),
                 isa, {2, 2, 3});
    for (uint32_t row = 0; row < 6; ++row)
        std::ranges::fill(gsl::as_writable_bytes(gsl::span(texels)).subspan((row * 20 + 17) * bytes, bytes),
                          std::byte{});
    CHECK(wordsIn(*run.uavs[1]) == texels);
}

TEST_CASE("Each atomic operation applies once for each thread, on every kind of memory", "[compute]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    // The word starts as 0x0ff0, and the threads bring 0x30, -2 and 0xf000.
    const auto [name, operands, result, second] =
        GENERATE(table<std::string, std::string, uint32_t, uint32_t>({{"and", "", 0, 0x30},
                                                                      {"or", "", ~1U, 0xff0},
                                                                      {"xor", "", 0xffff003e, 0xfc0},
                                                                      {"iadd", "", 0x1001e, 0x1020},
                                                                      {"imax", "", 0xf000, 0xff0},
                                                                      {"imin", "", ~1U, 0x30},
                                                                      {"umax", "", ~1U, 0xff0},
                                                                      {"umin", "", 0x30, 0x30},
                                                                      {"exch", "", 0xf000, 0x30},
                                                                      {"cmp_exch", "l(0xff0), ", 0x30, 0x30}}));
    const std::string target = GENERATE("u0, l(4)", "u1, l(0, 4, 0, 0)", "u2, l(1)", "g0, l(4)");
    const bool returns = name == "exch" || GENERATE(false, true);
    CAPTURE(name, target, returns);
    ComputeRun run;
    run.uavs[0] = bufferOf({1, 0xff0});
    const auto viewOf = [&](const raster::ViewDesc& desc) {
        return makeRef<raster::View>(run.uavs[0]->resource(), desc);
    };
    run.uavs[1] = viewOf({.elementCount = 1, .elementSize = 8});
    run.uavs[2] = viewOf({.format = R32_UINT, .elementCount = 2, .elementSize = 4});
    run.uavs[3] = bufferOf(Words(3));
    const std::string opcode =
        returns ? "imm_atomic_" + name + " r0.y," : "atomic_" + (operands.empty() ? name : "cmp_store");
    run.dispatch(computeShader("3, 1, 1", R"(dcl_uav_raw u0  dcl_uav_structured u1, 8
        dcl_uav_typed_buffer (uint,uint,uint,uint) u2  dcl_uav_structured u3, 4  dcl_tgsm_raw g0, 8
        dcl_immediateConstantBuffer {{0x30, 0, 0, 0}, {-2, 0, 0, 0}, {0xf000, 0, 0, 0}}
        store_raw g0.x, l(4), l(0xff0)
        sync_g_t
        mov r0.x, icb[vThreadID.x].x
        )" + opcode + " " + target + ", " + operands +
                                              R"(r0.x
        sync_g_t
        store_structured u3.x, vThreadID.x, l(0), r0.y
        )" + (target[0] == 'g' ? "ld_raw r0.x, l(4), g0.xxxx  store_raw u0.x, l(4), r0.x" : "")),
                 isa);
    CHECK(wordsIn(*run.uavs[0]) == Words{1, result});
    const Words seen = wordsIn(*run.uavs[3]);
    CHECK(Words{seen[0], seen[1]} == (returns ? Words{0xff0, second} : Words{0, 0}));
}

TEST_CASE("Atomics and counters lose nothing between threads of the CPU", "[compute][threads]") {
    const jit::Isa isa = GENERATE(from_range(lowerings()));
    constexpr uint32_t kThreads = 64 * 300;
    ComputeRun run;
    run.uavs[0] = bufferOf(Words(kThreads * 2));
    run.uavs[1] = bufferOf(Words(3));
    run.uavs[2] = bufferOf(Words(1));
    const std::string source =
        computeShader("64, 1, 1", R"(dcl_uav_structured u0, 4  dcl_uav_raw u1  dcl_uav_structured u2, 4
        imm_atomic_alloc r0.x, u0
        imm_atomic_consume r0.y, u2
        store_structured u0.x, r0.x, l(0), r0.y
        and r0.z, vThreadID.x, l(4)
        atomic_iadd u1, r0.z, l(1)
        atomic_xor u1, l(8), r0.x)");
    std::thread other([&, copy = run]() mutable { copy.dispatch(source, isa, {300, 1, 1}); });
    run.dispatch(source, isa, {300, 1, 1});
    other.join();
    CHECK(run.uavs[0]->descriptor().counter == kThreads * 2);
    CHECK(wordsIn(*run.uavs[1]) == Words{kThreads, kThreads, 0});
    Words consumed = wordsIn(*run.uavs[0]);
    std::ranges::sort(consumed);
    CHECK(consumed == counting(kThreads * 2, 0U - kThreads * 2));
}

TEST_CASE("Linking picks each slot's methods, constants and textures", "[compute][linkage]") {
    shader::Program program = shader::parseDxbc(assemble(computeShader("4, 1, 1", R"(dcl_uav_structured u0, 8
        dcl_function_body fb0  dcl_function_body fb1  dcl_function_body fb2
        dcl_function_table ft0 = {fb0}  dcl_function_table ft1 = {fb1}  dcl_function_table ft2 = {fb2}
        dcl_interface fp0[1][1] = {ft2}
        dcl_interface_dynamicindexed fp1[3][1] = {ft0, ft1}
        mov r1.x, vThreadID.x
        fcall fp1[r1.x + 0][0]
        fcall fp0[0][0]
        store_structured u0.xy, vThreadID.x, l(0), r0
        ret
        label fb0  mov r2.xy, this[r1.x + 1].xyxx  mov r0.x, cb[r2.x + 0][r2.y + 1].y  ret
        label fb1  mov r2.x, this[r1.x + 1].z  ld_indexable(buffer)(uint,uint,uint,uint) r0.x, l(0), t[r2.x + 1].xxxx  ret
        label fb2  mov r2.xy, this[0].xyxx  mov r0.y, cb[r2.x + 0][r2.y + 0].x  call l0  ret
        label l0  iadd r0.y, r0.y, l(1000)  ret)")));
    program.classes = {.types = {{"Plain", 2}, {"Textured", 0, 2}},
                       .instances = {{"plains", 0, 2, 3, 1}},
                       .implementations = {{0, 1, 0, 2}, {1, 3, 0, 0}, {1, 3, 1, 1}}};
    REQUIRE(shader::interfaceSlotCount(program) == 4);
    CHECK(!shader::findInstance(program, "plains", 2));
    const shader::ClassInstance textured{.type = "Textured", .texture = 6};
    const shader::ClassInstance plain{.type = "Plain", .constantBuffer = 2};
    const std::array instances{plain, shader::findInstance(program, "plains", 1).value(), textured, plain};

    ComputeRun run;
    run.constants = {{2, counting(8, 200)}, {3, counting(20, 300)}};
    run.resources[7] = bufferOf({77}, 4, R32_UINT);
    run.uavs[0] = bufferOf(Words(8), 8);
    run.dispatch(shader::link(program, instances), GENERATE(from_range(lowerings())));
    CHECK(wordsIn(*run.uavs[0]) == Words{317, 1200, 77, 1200, 205, 1200, 0, 1200});

    CHECK_THROWS_AS(shader::link(program, gsl::span(instances).first(3)), shader::InvalidShader);
    CHECK_THROWS_AS(shader::link(program, std::array{textured, plain, plain, plain}), shader::InvalidShader);
    CHECK_THROWS_AS(shader::link(program, std::array{plain, plain, plain, shader::ClassInstance{"Other"}}),
                    shader::InvalidShader);
}
