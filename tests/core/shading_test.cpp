#include "support/lowerings.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

constexpr std::string_view kTextured = R"(ps_4_0
    dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
    dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1
    sample r0, v1.xyxx, t0, s0  mul o0, r0, v1.wzyx  ret)";
constexpr std::string_view kDiscarding = R"(ps_4_0
    dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1
    lt r0.x, v1.w, l(0.3)  discard_nz r0.x  mov o0, v1  ret)";

std::vector<TestVertex> randomTriangles(std::mt19937& random, size_t count, float size) {
    // The standard's distributions differ between libraries.
    const auto unit = [&] { return static_cast<float>(random() % 4096) / 4096; };
    std::vector<TestVertex> vertices;
    for (size_t i = 0; i < count; ++i) {
        const std::array centre{unit() * 2 - 1, unit() * 2 - 1, unit()};
        for (int corner = 0; corner < 3; ++corner) {
            const float w = 0.5F + unit();
            const auto near = [&](size_t axis) { return (centre[axis] + (unit() - 0.5F) * size) * w; };
            vertices.push_back({{near(0), near(1), near(2), w}, {unit(), unit(), unit(), unit()}});
        }
    }
    return vertices;
}

struct Picture {
    std::vector<uint32_t> colors;
    std::vector<uint32_t> depths;
    uint64_t samplesPassed;
    bool operator==(const Picture&) const = default;
};

/// Draws of every kind, over one another. With `finishesEach`, no draw can share work with another.
Picture drawMixture(const Settings& settings, uint32_t samples, bool finishesEach) {
    Rig rig(settings);
    std::mt19937 random(7);
    const auto color =
        Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 301, .height = 203, .samples = samples});
    const auto depth =
        Rig::texture({.format = Format::D24_UNORM_S8_UINT, .width = 301, .height = 203, .samples = samples});
    std::vector<uint32_t> texels(size_t{64} * 64);
    std::ranges::generate(texels, std::ref(random));
    const auto texture =
        Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 64, .height = 64, .levels = 7}, texels.data());
    const auto query = makeRef<command::Query>();
    rig->generateMips(*texture);
    rig->setView(Stage::Pixel, 0, texture.get());
    rig->clearColor(*color, {0.1F, 0.2F, 0.3F, 1});
    rig->clearDepthStencil(*depth, 0.9F, 0);
    rig->begin(*query);
    for (uint32_t i = 0; i < 60; ++i) {
        Rig::prepare(*rig, color.get(), depth.get());
        if (i % 3 == 1) Rig::setPixelShader(*rig, kTextured);
        if (i % 7 == 2) Rig::setPixelShader(*rig, kDiscarding);
        Rig::setBlend(*rig,
                      i % 5 == 4 ? BlendEquation{Blend::SourceAlpha, Blend::InverseSourceAlpha} : BlendEquation{});
        const StencilFace counts{.depthFail = i % 11 == 3 ? StencilOp::Increment : StencilOp::Keep};
        Rig::setDepthStencil(*rig, {.depthCompare = i % 13 == 9 ? Compare::Greater : Compare::Less, .front = counts});
        const Topology topology = i % 17 == 5 ? Topology::LineList : Topology::TriangleList;
        Rig::draw(*rig, i % 4 ? randomTriangles(random, 500, 0.1F) : randomTriangles(random, 6, 2), topology);
        if (finishesEach) rig->flush();
    }
    rig->end(*query);
    return {rig.read(color), rig.read(depth), rig.result(*query).counts.samplesPassed};
}

} // namespace

TEST_CASE("images are bit-identical for every thread count, and on AVX2 and AVX-512") {
    const uint32_t samples = GENERATE(1, 4);
    for (const jit::Isa isa : lowerings()) {
        const Picture expected =
            drawMixture({.isa = nameOf(std::min(isa, jit::Isa::Avx2)), .threads = 1}, samples, false);
        CHECK(expected.samplesPassed > 301 * 203 * samples);
        for (const uint32_t threads : {1, 2, 16}) {
            CAPTURE(samples, isa, threads);
            const Settings settings{.isa = nameOf(isa), .threads = threads};
            CHECK((drawMixture(settings, samples, false) == expected));
        }
    }
}

TEST_CASE("an image does not depend on where its passes end") {
    const uint32_t samples = GENERATE(1, 4);
    CHECK((drawMixture({}, samples, true) == drawMixture({}, samples, false)));
}

TEST_CASE("shading what is visible gives what shading in order gives") {
    const Format depthFormat = GENERATE(Format::D16_UNORM, Format::D32_FLOAT, Format::D32_FLOAT_S8X24_UINT);
    const Compare compare = GENERATE(Compare::Less, Compare::GreaterEqual);
    const uint32_t samples = depthFormat == Format::D32_FLOAT ? 4 : 1;
    CAPTURE(depthFormat, compare);
    const auto draw = [&](std::string_view tail) {
        Rig rig;
        std::mt19937 random(1);
        const auto color =
            Rig::texture({.format = Format::R32G32B32A32_FLOAT, .width = 130, .height = 70, .samples = samples});
        const auto depth = Rig::texture({.format = depthFormat, .width = 130, .height = 70, .samples = samples});
        const auto query = makeRef<command::Query>();
        Rig::prepare(*rig, color.get(), depth.get());
        Rig::setPixelShader(*rig, "ps_4_0  dcl_input_ps_siv linear noperspective v0.z, position  "
                                  "dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw " +
                                      std::string(tail));
        Rig::setDepthStencil(*rig, {.depthCompare = compare});
        rig->clearDepthStencil(*depth, compare == Compare::Less ? 1 : 0, 0);
        rig->begin(*query);
        for (const float size : {1.5F, 0.1F, 0.6F}) Rig::draw(*rig, randomTriangles(random, 400, size));
        rig->end(*query);
        return Picture{rig.read(color), rig.read(depth), rig.result(*query).counts.samplesPassed};
    };
    const Picture visibleOnly = draw("mov o0, v1  ret");
    CHECK((draw("discard_nz l(0)  mov o0, v1  ret") == visibleOnly));
    if (samples == 1) CHECK((draw("dcl_output oDepth  mov oDepth, v0.z  mov o0, v1  ret") == visibleOnly));
    // A tight loop is shaded two blocks at a time.
    CHECK((draw("dcl_temps 1  loop  mov o0, v1  iadd r0.x, r0.x, l(1)  and r0.y, r0.x, v1.x  breakc_nz r0.y  "
                "breakc_z v1.x  ushr r0.y, r0.x, l(3)  breakc_nz r0.y  endloop") == visibleOnly));
}

TEST_CASE("varyings are interpolated with perspective, without, or not at all, also after clipping") {
    const float nearW = GENERATE(1.0F, -1.0F);
    Rig rig;
    const auto color = Rig::texture({.format = Format::R32_FLOAT, .width = 8, .height = 1});
    Rig::prepare(*rig, color.get());
    // Along the middle row, x / w = (4t - 1) / (nearW + (3 - nearW)t) at a part t of the way.
    const std::array<TestVertex, 3> vertices{
        {{{3, 0, 2.5F, 3}, {1}}, {{-1, -50, nearW - 0.5F, nearW}, {0}}, {{-1, 50, nearW - 0.5F, nearW}, {0}}}};
    const auto draw = [&](const std::string& mode) {
        Rig::setPixelShader(*rig, "ps_4_0  dcl_input_ps " + mode + " v1.x  dcl_output o0.x  mov o0.x, v1.x  ret");
        if (nearW > 0) {
            Rig::draw(*rig, vertices);
        } else {
            // The same plane, seen from where its near edge is behind the eye.
            std::array<TestVertex, 3> moved = vertices;
            moved[1].position[0] = moved[2].position[0] = -5;
            Rig::draw(*rig, moved);
        }
        return rig.read<float>(color);
    };
    const std::vector<float> perspective = draw("linear");
    const std::vector<float> linear = draw("linear noperspective");
    const float nearX = nearW > 0 ? -1 : -5;
    for (size_t i = 0; i < 8; ++i) {
        CAPTURE(nearW, i);
        const float x = (static_cast<float>(i) + 0.5F) / 4 - 1;
        const float t = (x * nearW - nearX) / (3 - nearX - x * (3 - nearW));
        CHECK(perspective[i] == Approx(t).margin(1e-3));
        CHECK(linear[i] == Approx(t * 3 / (nearW + (3 - nearW) * t)).margin(1e-3));
    }
    CHECK(draw("constant") == std::vector<float>(8, 1));
}

TEST_CASE("each target has its own format, blend and write mask") {
    Rig rig;
    const auto bytes = Rig::texture({.format = Format::B8G8R8A8_UNORM, .width = 5, .height = 3});
    const auto halves = Rig::texture({.format = Format::R16G16B16A16_FLOAT, .width = 5, .height = 3});
    const auto narrow = Rig::texture({.format = Format::R8_UNORM, .width = 5, .height = 3});
    Rig::prepare(*rig, bytes.get());
    rig->setTargets({.colors = {bytes.get(), nullptr, halves.get(), narrow.get()}});
    Rig::setPixelShader(*rig, R"(ps_4_0  dcl_input_ps linear v1.xyzw  dcl_output o0  dcl_output o2  dcl_output o3
                                 mov o0, v1  mov o2, v1  mov o3, v1  ret)");
    for (const auto& view : {bytes, halves, narrow}) rig->clearColor(*view, {1, 1, 1, 1});
    BlendDesc blend;
    blend.targets[0] = {.color = {Blend::SourceAlpha, Blend::InverseSourceAlpha}, .writeMask = 7};
    blend.targets[2] = {.color = {Blend::Factor, Blend::One, BlendOp::ReverseSubtract}};
    rig->setBlend({.state = makeRef<BlendState>(blend).get(), .factor = {10, 2, 1, 0}});
    Rig::fill(*rig, {0.2F, 1, 0, 0.75F});
    CHECK(rig.read(bytes) == std::vector<uint32_t>(15, 0xff66ff40));
    CHECK(rig.read<uint64_t>(halves) == std::vector<uint64_t>(15, 0x3a003c00bc00bc00));
    CHECK(rig.read<uint8_t>(narrow) == std::vector<uint8_t>(15, 51));
}

TEST_CASE("stencil is tested and changed by each outcome, and keeps its depth") {
    Rig rig;
    const auto depth = Rig::texture({.format = Format::D24_UNORM_S8_UINT, .width = 2, .height = 1});
    Rig::prepare(*rig, nullptr, depth.get());
    rig->clearDepthStencil(*depth, 1, 5);
    const StencilFace face{StencilOp::Invert, StencilOp::Decrement, StencilOp::Increment, Compare::Equal};
    const auto draw = [&](uint32_t reference, float z) {
        Rig::setDepthStencil(*rig, {.stencilReadMask = 0x0f, .front = face, .back = {}}, reference);
        Rig::fill(*rig, {}, z);
        return rig.read(depth)[1];
    };
    CHECK(draw(0xf5, 0.25F) == 0x06400000);
    CHECK(draw(6, 0.5F) == 0x05400000);
    CHECK(draw(6, 0) == 0xfa400000);
    rig->clearDepthStencil(*depth, 0, std::nullopt);
    CHECK(rig.read(depth)[0] == 0xfa000000);
}

TEST_CASE("a triangle whose corners agree is shaded like any other") {
    const auto draw = [](const std::string& tail) {
        Rig rig;
        std::mt19937 random(2);
        const auto color = Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 130, .height = 70});
        Rig::prepare(*rig, color.get());
        Rig::setBlend(*rig, {Blend::SourceAlpha, Blend::InverseSourceAlpha});
        Rig::setPixelShader(*rig, "ps_4_0  dcl_input_ps_siv linear noperspective v0.x, position  dcl_temps 1  "
                                  "dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  mul o0, v1, v1.yzwx " +
                                      tail);
        std::vector<TestVertex> vertices = randomTriangles(random, 60, 1.5F);
        for (size_t i = 0; i < vertices.size(); ++i) {
            if (i / 3 % 3 != 0) vertices[i].value = vertices[i / 3 * 3].value;
        }
        Rig::draw(*rig, vertices);
        return rig.read(color);
    };
    CHECK((draw("ret") == draw("mov r0.x, v0.x  ret")));
}

TEST_CASE("pixels that are taken out of their quads are shaded to the same bits") {
    const uint32_t samples = GENERATE(1, 4);
    const std::string middle = GENERATE("", "lt r2.x, r0.w, l(0.4)  discard_nz r2.x", "sample r1, r0.xyxx, t0, s0",
                                        "lt r2.x, v1.x, l(0.5)  if_nz r2.x  sample r1, v1.wzww, t0, s0  endif",
                                        "mov r2.x, l(0)  loop  add r2.x, r2.x, l(0.3)  lt r2.y, v1.y, r2.x  "
                                        "breakc_nz r2.y  mul r1, r1, r0  endloop");
    const bool blends = GENERATE(false, true);
    CAPTURE(samples, middle, blends);
    // A derivative keeps the quads together, even if nothing reads it.
    const auto draw = [&](const std::string& derivative) {
        Rig rig;
        std::mt19937 random(4);
        const ResourceDesc desc{.format = Format::R16G16B16A16_FLOAT, .width = 130, .height = 70, .samples = samples};
        const auto color = Rig::texture(desc);
        const auto depth = Rig::texture({.format = Format::D32_FLOAT, .width = 130, .height = 70, .samples = samples});
        std::vector<uint32_t> texels(size_t{32} * 32);
        std::ranges::generate(texels, std::ref(random));
        const auto texture =
            Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 32, .height = 32, .levels = 6}, texels.data());
        rig->generateMips(*texture);
        rig->clearDepthStencil(*depth, 1.0F, std::nullopt);
        Rig::prepare(*rig, color.get(), depth.get());
        rig->setView(Stage::Pixel, 0, texture.get());
        if (blends) Rig::setBlend(*rig, {Blend::SourceAlpha, Blend::InverseSourceAlpha});
        Rig::setPixelShader(*rig, R"(ps_4_0  dcl_sampler s0, mode_default
            dcl_resource_texture2d (float,float,float,float) t0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw
            dcl_temps 3  sample r0, v1.xyxx, t0, s0  mul r1, v1, v1.yzwx  sample_b r1, r1.zwzz, t0, s0, l(0.5) )" +
                                      middle + derivative + " add o0, r0, r1  ret");
        Rig::draw(*rig, randomTriangles(random, 900, 0.2F));
        return std::pair(rig.read(color), rig.read(depth));
    };
    CHECK((draw("") == draw(" deriv_rtx r2.x, v1.x")));
}

TEST_CASE("blocks that are shaded two at a time are still blended in order") {
    // A count of the samples that pass a late test keeps the blocks single.
    const auto draw = [](bool counts) {
        Rig rig;
        std::mt19937 random(6);
        const auto color = Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 70, .height = 70});
        const auto depth = Rig::texture({.format = Format::D24_UNORM_S8_UINT, .width = 70, .height = 70});
        rig->clearDepthStencil(*depth, 1.0F, 0);
        Rig::prepare(*rig, color.get(), depth.get());
        Rig::setBlend(*rig, {Blend::SourceAlpha, Blend::InverseSourceAlpha});
        const StencilFace counting{.depthFail = StencilOp::Increment, .pass = StencilOp::Increment};
        Rig::setDepthStencil(*rig, {.stencilWriteMask = 0xff, .front = counting, .back = counting});
        Rig::setPixelShader(*rig,
                            R"(ps_4_0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_output oDepth  dcl_temps 1
            mov r0, v1  loop  lt r0.w, l(0.5), r0.x  breakc_nz r0.w  add r0.x, r0.x, l(0.2)  endloop
            mov o0.xyz, r0  mov o0.w, v1.w  mov oDepth, v1.z  ret)");
        const auto query = makeRef<command::Query>();
        if (counts) rig->begin(*query);
        Rig::draw(*rig, randomTriangles(random, 300, 1.5F));
        for (int i = 0; i < 3; ++i) Rig::fill(*rig, {0.1F, 0.5F, 0.001F, 0.5F});
        return std::pair(rig.read(color), rig.read(depth));
    };
    CHECK((draw(false) == draw(true)));
}

TEST_CASE("a long shader's first pass compiles less, and gives the same bits as the next") {
    const uint32_t samples = GENERATE(1, 4);
    const bool blends = GENERATE(false, true);
    CAPTURE(samples, blends);
    Rig rig({.threads = 1});
    const auto color =
        Rig::texture({.format = Format::R32G32B32A32_FLOAT, .width = 90, .height = 70, .samples = samples});
    Rig::prepare(*rig, color.get());
    if (blends) Rig::setBlend(*rig, {Blend::SourceAlpha, Blend::InverseSourceAlpha});
    std::string listing = "ps_4_0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1  mov r0, v1";
    for (int i = 0; i < 80; ++i) listing += "  mad r0, r0.yzwx, l(0.5), v1";
    Rig::setPixelShader(*rig, listing + "  frc o0, r0  ret");
    const auto draw = [&] {
        std::mt19937 random(8);
        rig->clearColor(*color, {});
        Rig::draw(*rig, randomTriangles(random, 40, 2));
        const std::vector<uint32_t> texels = rig.read(color);
        return std::pair(texels, rig.queue().total().compiles);
    };
    const auto [first, compiles] = draw();
    const auto [second, laterCompiles] = draw();
    CHECK((first == second));
    // With several samples, blending goes by quads in any case.
    CHECK(laterCompiles == compiles + (blends && samples > 1 ? 0 : 1));
}
