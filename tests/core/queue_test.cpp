#include "support/compute_run.h"
#include "support/medley.h"
#include "support/streaming.h"

#include <catch2/catch.hpp>

#include <chrono>
#include <random>
#include <thread>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;
using command::Recorder;

namespace {

enum class Way { WaitingForEach, Immediate, Deferred };

std::vector<std::byte> playRandomly(uint32_t seed, uint32_t threads, Way way) {
    Rig rig({.threads = threads});
    const Medley medley(seed % 4 ? 136 : 520);
    Recorder deferred;
    std::minstd_rand random(seed);
    medley.reset(*rig);
    for (uint32_t i = 0; i < (seed % 4 ? 250 : 60); ++i) {
        const uint32_t move = random() % Medley::kMoves;
        medley.play(way == Way::Deferred ? deferred : *rig, move, random());
        const bool pauses = random() % 40 == 0;
        if (way == Way::WaitingForEach) rig.queue().wait(rig->flush());
        if (way == Way::Immediate && pauses) rig->flush();
        if (way == Way::Deferred && pauses) rig->execute(*deferred.finish(false), false);
    }
    rig->execute(*deferred.finish(false), false);
    return medley.read(rig);
}

/// Each of its triangles covers the one pixel that its number picks, in a target of 256x256.
constexpr std::string_view kScatteringShader = R"(vs_4_0
    dcl_input_sgv v0.x, vertex_id  dcl_input_sgv v1.x, instance_id  dcl_output_siv o0.xyzw, position
    dcl_output o1.xyzw  dcl_temps 2
    udiv r0.x, r0.z, v0.x, l(3)  iadd r0.x, r0.x, v1.x  ushr r0.y, r0.x, l(8)  and r0.xy, r0.xyxx, l(255, 255, 0, 0)
    utof r0.xy, r0.xyxx  ieq r1.xy, r0.zzzz, l(1, 2, 0, 0)  and r1.xy, r1.xyxx, l(1.2, 1.2, 0, 0)
    add r0.xy, r0.xyxx, r1.xyxx  mad o0.xy, r0.xyxx, l(0.0078125, 0.0078125, 0, 0), l(-1.0, -1.0, 0, 0)
    mov o0.zw, l(0, 0, 0.5, 1.0)  mov o1, l(1.0, 1.0, 1.0, 1.0)  ret)";

/// Work that runs out of memory is dropped, so within a limit all triangles show only if memory is bounded.
void checkBoundedDraws(uint32_t triangles) {
    Rig rig({.threads = 3, .memoryLimit = uint64_t{sizeof(void*) == 8 ? 400 : 200} << 20});
    Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 256, .height = 256}).get());
    rig->setShader(Stage::Vertex, Rig::shader(kScatteringShader).get());
    rig->setTopology(Topology::TriangleList);
    CHECK(countedDraw(rig, {.count = triangles * 3}).samplesPassed == triangles);
    CHECK(countedDraw(rig, {.count = 3, .instanceCount = triangles}).samplesPassed == triangles);

    // The hull shader declares no greatest factor, and makes 6 triangles of each patch.
    rig->setShader(Stage::Hull, Rig::shader(R"(hs_5_0  hs_decls
        dcl_input_control_point_count 3  dcl_output_control_point_count 3  dcl_tessellator_domain domain_tri
        dcl_tessellator_output_primitive output_triangle_cw  dcl_tessellator_partitioning partitioning_integer
        hs_fork_phase
        dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor  dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
        dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor  dcl_output_siv o3.x, finalTriInsideTessFactor
        mov o0.x, l(2.0)  mov o1.x, l(2.0)  mov o2.x, l(2.0)  mov o3.x, l(2.0)  ret)")
                                    .get());
    rig->setShader(Stage::Domain, Rig::shader(R"(ds_5_0
        dcl_input_control_point_count 3  dcl_tessellator_domain domain_tri  dcl_input vDomain.xyz  dcl_temps 1
        dcl_input vicp[3][0].xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
        mul r0, vDomain.xxxx, vicp[0][0]  mad r0, vDomain.yyyy, vicp[1][0], r0  mad o0, vDomain.zzzz, vicp[2][0], r0
        mov o1, l(1.0, 1.0, 1.0, 1.0)  ret)")
                                      .get());
    rig->setTopology(static_cast<Topology>(static_cast<uint32_t>(Topology::PatchList1) + 2));
    CHECK(countedDraw(rig, {.count = triangles / 6 * 3}).samplesPassed == triangles / 6);
}

} // namespace

TEST_CASE("random calls give what waiting for each gives, immediate or deferred, on 1 and 16 threads", "[queue]") {
    const uint32_t seed = GENERATE(range(1U, 7U));
    const std::vector<std::byte> expected = playRandomly(seed, 1, Way::WaitingForEach);
    CHECK((expected != playRandomly(seed + 4, 2, Way::Immediate)));
    for (const uint32_t threads : {1, 16}) {
        for (const Way way : {Way::Immediate, Way::Deferred}) {
            CAPTURE(seed, threads, way);
            CHECK((playRandomly(seed, threads, way) == expected));
        }
    }
}

TEST_CASE("a draw of millions of triangles needs bounded memory", "[queue]") { checkBoundedDraws(4'500'000); }
TEST_CASE("a draw of 50 million triangles needs bounded memory", "[.][huge]") { checkBoundedDraws(50'000'000); }

TEST_CASE("100,000 draws with no flush need bounded memory, even if each has a new buffer", "[queue]") {
    constexpr uint32_t kDraws = 100'000;
    Rig rig({.threads = 2, .memoryLimit = uint64_t{sizeof(void*) == 8 ? 900 : 300} << 20});
    Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 256, .height = 256}).get());
    rig->setShader(Stage::Vertex, Rig::shader(kScatteringShader).get());
    rig->setTopology(Topology::TriangleList);
    const auto query = makeRef<command::Query>();
    rig->begin(*query);
    for (uint32_t i = 0; i < kDraws; ++i) {
        rig->setVertexBuffer(1, {Rig::buffer(nullptr, 16 << 10).get()});
        rig->draw({.count = 3});
    }
    rig->end(*query);
    CHECK(rig.result(*query).counts.samplesPassed == kDraws);
}

TEST_CASE("of endless new pipelines the unused are dropped, and the one in use stays compiled", "[queue]") {
    Rig rig({.threads = 1});
    const auto target = Rig::texture({.format = Format::R32_FLOAT, .width = 4, .height = 4});
    const auto compilesOf = [&](const Ref<Shader>& shader, float value) {
        const uint64_t before = rig.queue().total().compiles;
        Rig::prepare(*rig, target.get());
        rig->setShader(Stage::Pixel, shader.get());
        rig->setDepthStencil({});
        Rig::fill(*rig, {value});
        CHECK(rig.read<float>(target)[5] == value);
        return rig.queue().total().compiles - before;
    };
    constexpr std::string_view kListing = "ps_4_0  dcl_input_ps constant v1.xyzw  dcl_output o0.xyzw  mov o0, v1  ret";
    const Ref<Shader> forgotten = Rig::shader(kListing);
    const Ref<Shader> busy = Rig::shader(kListing);
    CHECK(compilesOf(forgotten, 1) > 0);
    CHECK(compilesOf(busy, 2) > 0);
    CHECK(compilesOf(forgotten, 3) == 0);
    for (int round = 0; round < 40; ++round) {
        CHECK(compilesOf(busy, 4) == 0);
        for (int i = 0; i < 1000; ++i) {
            Rig::setDepthStencil(*rig, {});
            Rig::fill(*rig, {});
        }
    }
    CHECK(compilesOf(forgotten, 5) > 0);
}

TEST_CASE("a shader that never ends loses the device, and the remaining work is dropped", "[queue]") {
    Rig rig({.threads = 2, .hangTimeoutSeconds = 1});
    if (GENERATE(false, true)) {
        Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 512, .height = 512}).get());
        Rig::setPixelShader(*rig, R"(ps_4_0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1
            mov r0, v1  loop  lt r0.y, r0.x, l(-1.0)  breakc_nz r0.y  add r0.x, r0.x, l(1.0)  endloop  mov o0, r0  ret)");
        Rig::fill(*rig, {});
        rig->flush();
        rig->draw({.count = 3, .instanceCount = ~0U});
    } else {
        rig->setShader(Stage::Compute, Rig::shader(R"(cs_5_0  dcl_thread_group 1, 1, 1  dcl_uav_raw u0  dcl_temps 1
            loop  ld_raw r0.x, l(0), u0.xxxx  breakc_nz r0.x  store_raw u0.x, l(4), r0.x  endloop)")
                                           .get());
        rig->setComputeUav(0, bufferOf({0, 0}).get());
        rig->dispatch({65535, 65535, 65535});
    }
    rig.queue().wait(rig->flush());
    CHECK(rig.queue().loss() == Loss::Hung);
}

TEST_CASE("each frame's work is counted", "[queue]") {
    Rig rig({.threads = GENERATE(1U, 4U)});
    Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 128, .height = 128}).get());
    const auto cover = [&] {
        Rig::draw(*rig, std::array{TestVertex{{-1, 1, 0, 1}}, TestVertex{{3, 1, 0, 1}}, TestVertex{{-1, -3, 0, 1}}});
    };
    cover();
    rig->endFrame();
    Rig::setBlend(*rig, {Blend::One, Blend::One});
    cover();
    cover();
    rig->endFrame();
    cover();
    rig.queue().wait(rig->flush());
    const Activity frame = rig.queue().lastFrame();
    const Activity total = rig.queue().total();
    CHECK(std::array{frame.frames, frame.draws, frame.primitives} == std::array<uint64_t, 3>{1, 2, 2});
    CHECK(frame.pixelsShaded == 2 * 128 * 128);
    CHECK(std::array{total.frames, total.draws, total.pixelsShaded} == std::array<uint64_t, 3>{2, 4, 4 * 128 * 128});
    CHECK(total.compiles > 0);
}

TEST_CASE("an idle device uses no CPU, and finishes what was flushed without being asked", "[queue]") {
    Rig rig({.threads = 4});
    Rig::prepare(*rig, Rig::texture({.format = Format::R8_UNORM, .width = 16, .height = 16}).get());
    Rig::fill(*rig, {});
    const command::Ticket ticket = rig->flush();
    while (!rig.queue().finished(ticket)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(rig.queue().total().draws == 1);
#ifndef _WIN32 // There `clock` counts all time.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    CHECK(std::clock() - before < CLOCKS_PER_SEC / 20);
#endif
}

TEST_CASE("what was compiled for released shaders is let go, and the rest stays", "[queue]") {
    Rig rig({.threads = GENERATE(1U, 4U)});
    const Ref<View> target = Rig::texture({.format = Format::R32_UINT, .width = 4, .height = 4});
    Rig::prepare(*rig, target.get());
    const auto run = [&](Shader* pixel, Shader* compute) {
        rig->setShader(Stage::Pixel, pixel);
        rig->setShader(Stage::Compute, compute);
        Rig::fill(*rig, {});
        rig->dispatch({1, 1, 1});
        return rig.read(target)[0];
    };
    const auto writing = [](uint32_t value) {
        return Rig::shader("ps_5_0 dcl_output o0.x mov o0.x, l(" + std::to_string(value) + ") ret");
    };
    const auto computing = [] { return Rig::shader("cs_5_0 dcl_thread_group 1, 1, 1 ret"); };
    const Ref<Shader> kept = writing(7);
    const Ref<Shader> keptCompute = computing();
    run(kept.get(), keptCompute.get());

    std::vector<std::weak_ptr<const ShaderCode>> released;
    for (uint32_t i = 0; i < 140; ++i) {
        const Ref<Shader> pixel = writing(i);
        const Ref<Shader> compute = computing();
        released.insert(released.end(), {pixel->code(), compute->code()});
        REQUIRE(run(pixel.get(), compute.get()) == i);
    }
    CHECK(std::ranges::count_if(released, [](const auto& code) { return code.expired(); }) > 100);
    const uint64_t compiles = rig.queue().total().compiles;
    CHECK(run(kept.get(), keptCompute.get()) == 7);
    if (rig.queue().threads() == 1) CHECK(rig.queue().total().compiles == compiles);
}
