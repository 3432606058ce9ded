#include "support/compute_run.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

constexpr uint32_t kSize = 100;

Ref<View> target(Format format) {
    return Rig::texture({.format = format, .width = kSize, .height = kSize, .randomWrites = true});
}

/// Counts its runs in u1, after the given declarations and code.
std::string countingShader(const std::string& first) {
    return "ps_5_0\n dcl_uav_raw u1  dcl_input_ps_siv linear noperspective v0.xy, position  dcl_temps 1\n" + first +
           "\n atomic_iadd u1, l(0), l(1)";
}

} // namespace

TEST_CASE("A dispatch reads what was drawn, and is read by what follows", "[uav]") {
    Rig rig({.threads = GENERATE(1U, 3U)});
    const Ref<View> drawn = target(Format::R32_FLOAT);
    const Ref<View> computed = target(Format::R32_FLOAT);
    const auto query = makeRef<command::Query>();
    rig->begin(*query);
    Rig::prepare(*rig, drawn.get());
    Rig::fill(*rig, {3});
    rig->setTargets({});
    rig->clearColor(*computed, {10});
    const Ref<Shader> shader = Rig::shader(R"(cs_5_0  dcl_thread_group 8, 8, 1  dcl_temps 2
        dcl_resource_texture2d (float,float,float,float) t0  dcl_uav_typed_texture2d (float,float,float,float) u5
        ld r0.x, vThreadID.xyzz, t0.xxxx
        ld_uav_typed r1.x, vThreadID.xyzz, u5.xxxx
        add r0.x, r0.x, r1.x
        store_uav_typed u5.xyzw, vThreadID.xyzz, r0.xxxx)");
    rig->setShader(Stage::Compute, shader.get());
    rig->setView(Stage::Compute, 0, drawn.get());
    rig->setComputeUav(5, computed.get());
    rig->dispatch({13, 13, 1});
    rig->dispatchIndirect(*Rig::buffer(Words{0, 13, 13, 1}), 4);
    rig->dispatchIndirect(*Rig::buffer(Words{65536, 1, 1}), 0);
    rig->dispatch({13, 0, 1});
    rig->end(*query);
    CHECK(rig.read<float>(computed) == std::vector<float>(kSize * kSize, 16));
    CHECK(rig.result(*query).counts.computeInvocations == 2 * 13 * 13 * 64);
}

TEST_CASE("Only real pixels write to unordered-access views, and hidden ones too unless tests are early", "[uav]") {
    Rig rig({.threads = 2});
    const Ref<View> depth = Rig::texture({.format = Format::D32_FLOAT, .width = kSize, .height = kSize});
    const Ref<View> count = bufferOf({0});
    Rig::prepare(*rig, nullptr, depth.get());
    rig->setGraphicsUav(1, count.get());
    const auto runs = [&](const std::string& first, float z) {
        rig->clearDepthStencil(*depth, 0.5F, std::nullopt);
        rig->clearBits(*count, {});
        Rig::setPixelShader(*rig, countingShader(first));
        Rig::fill(*rig, {}, z);
        return rig.read(count)[0];
    };
    CHECK(runs("", 0.25F) == kSize * kSize);
    CHECK(runs("", 0.75F) == kSize * kSize);
    CHECK(rig.read<float>(depth)[0] == 0.5F);
    CHECK(runs("dcl_globalFlags forceEarlyDepthStencil", 0.25F) == kSize * kSize);
    CHECK(runs("dcl_globalFlags forceEarlyDepthStencil", 0.75F) == 0);
    CHECK(runs("lt r0.x, v0.x, l(33.0)  discard_z r0.x", 0.25F) == 33 * kSize);
}

TEST_CASE("With no targets, each draw sees all that the one before wrote", "[uav]") {
    Rig rig({.threads = 3});
    const Ref<View> counter = bufferOf(Words(1));
    const Ref<View> values = bufferOf(Words(101 * 99 * 2));
    Rig::prepare(*rig, target(Format::R8_UNORM).get());
    rig->setTargets({});
    rig->setViewports(std::array{Viewport{3, 1, 101, 99, 0, 1}});
    rig->setGraphicsUav(0, values.get());
    rig->setCounter(*values, 0);
    Rig::setPixelShader(*rig, R"(ps_5_0  dcl_uav_structured u0, 4  dcl_input_ps constant v1.x  dcl_temps 1
        imm_atomic_alloc r0.x, u0
        store_structured u0.x, r0.x, l(0), v1.x)");
    Rig::fill(*rig, {1});
    Rig::fill(*rig, {2});
    rig->copyCounter(counter->resource(), 0, *values);
    CHECK(rig.read(counter) == Words{101 * 99 * 2});
    std::vector<float> expected(101 * 99, 1);
    expected.resize(101 * 99 * 2, 2);
    CHECK(rig.read<float>(values) == expected);
}

TEST_CASE("A vertex shader writes once for each vertex", "[uav]") {
    Rig rig;
    const Ref<View> runs = bufferOf(Words(32));
    Rig::prepare(*rig, target(Format::R8_UNORM).get());
    const Ref<Shader> shader = Rig::shader(R"(vs_5_0  dcl_uav_typed_buffer (uint,uint,uint,uint) u63
        dcl_input_sgv v0.x, vertex_id
        atomic_iadd u63, v0.x, l(1))");
    const auto typed =
        makeRef<View>(runs->resource(), ViewDesc{.format = Format::R32_UINT, .elementCount = 32, .elementSize = 4});
    rig->setShader(Stage::Vertex, shader.get());
    rig->setGraphicsUav(63, typed.get());
    rig->setTopology(Topology::TriangleList);
    rig->draw({.count = 21, .instanceCount = 2});
    Words expected(21, 2);
    expected.resize(32);
    CHECK(rig.read(runs) == expected);
}
