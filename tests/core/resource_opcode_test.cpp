#include "support/compute_run.h"
#include "support/lowerings.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

/// Draws a square of four by four pixels, whose v1.xy runs from 0 to 1 across and down.
class Square {
public:
    explicit Square(jit::Isa isa, uint32_t samples = 1)
        : rig_({.isa = nameOf(isa), .threads = 1}),
          target_(Rig::texture({.format = Format::R32G32B32A32_FLOAT, .width = 4, .height = 4, .samples = samples})) {
        Rig::prepare(*rig_, target_.get());
    }

    /// The texels count up from zero, through the samples, levels and layers.
    void bindTexture(const std::string& dimension, ResourceDesc desc) {
        Words texels;
        for (int i = 0; i < 256; ++i) texels.push_back(bitsOf(static_cast<float>(i)));
        desc.format = Format::R32_FLOAT;
        rig_->setView(Stage::Pixel, 0, textureOf(desc, texels).get());
        dimension_ = dimension;
    }
    void bindSampler(const SamplerDesc& desc) { rig_->setSampler(Stage::Pixel, 0, makeRef<Sampler>(desc).get()); }

    /// What the first sample of the top left pixel gets. Nothing is bound to t1.
    Color operator()(const std::string& body, float left = -1) {
        const std::string declaration = " dcl_resource_" + dimension_ + " (float,float,float,float) t";
        Rig::setPixelShader(*rig_, "ps_5_0 " + declaration + "0" + declaration + "1 dcl_sampler s0, mode_default\n" +
                                       "dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1\n" + body);
        const float u = (left + 1) / 2;
        Rig::draw(*rig_, std::array<TestVertex, 3>{
                             {{{left, 1, 0, 1}, {u, 0}}, {{3, 1, 0, 1}, {2, 0}}, {{left, -3, 0, 1}, {u, 2}}}});
        return rig_.read<Color>(target_)[0];
    }

private:
    Rig rig_;
    Ref<View> target_;
    std::string dimension_ = "texture2d";
};

} // namespace

TEST_CASE("ld and resinfo give zeros out of range and where nothing is bound", "[opcode]") {
    Square shade(GENERATE(from_range(lowerings())));
    shade.bindTexture("texture2darray", {.width = 4, .height = 2, .layers = 3, .levels = 2});
    CHECK(shade("ld o0, l(1, 0, 2, 1), t0") == Color{29, 0, 0, 1});
    CHECK(shade("ld_aoffimmi(-1,1,0) o0, l(4, 0, 0, 0), t0.wzyx") == Color{1, 0, 0, 7});
    for (const std::string place : {"4, 0, 0, 0", "-1, 0, 0, 0", "0, 1, 0, 1", "0, 0, 3, 0", "0, 0, 0, 2"})
        CHECK(shade("ld o0, l(" + place + "), t0") == Color{0, 0, 0, 1});
    CHECK(shade("ld o0, l(0), t1") == Color{});
    CHECK(shade("resinfo o0, l(1), t0") == Color{2, 1, 3, 2});
    CHECK(shade("resinfo_rcpFloat o0, l(0), t0") == Color{0.25F, 0.5F, 3, 2});
    CHECK(shade("resinfo_uint r0, l(2), t0  utof o0, r0") == Color{0, 0, 0, 2});
    CHECK(shade("resinfo o0, l(0), t1") == Color{});
}

TEST_CASE("Samples can be loaded, counted and located", "[opcode]") {
    Square shade(GENERATE(from_range(lowerings())), 2);
    shade.bindTexture("texture2dms", {.width = 2, .height = 2, .samples = 4});
    CHECK(shade("ldms o0.x, l(1, 1, 0, 0), t0.x, l(2)  ldms o0.y, l(1, 1, 0, 0), t0.x, l(4)") == Color{11});
    CHECK(shade("sampleinfo o0.x, t0.x  sampleinfo o0.y, t1.x  sampleinfo o0.zw, rasterizer.xxxy") ==
          Color{4, 0, 2, 0});
    CHECK(shade("samplepos o0.xy, t0.xyxx, l(0)  samplepos o0.zw, t0.xxxy, l(4)") == Color{-0.125F, -0.375F, 0, 0});
    CHECK(shade("samplepos o0, rasterizer.xyzw, l(1)") == Color{-0.25F, -0.25F, 0, 0});
}

TEST_CASE("Inputs can be evaluated anywhere in a pixel", "[opcode]") {
    Square shade(GENERATE(from_range(lowerings())), 2);
    CHECK(shade("eval_snapped o0.xy, v1.xyxx, l(4, 24, 0, 0)") == Color{0.1875F, 0});
    CHECK(shade("eval_sample_index o0.xy, v1.xyxx, l(1)  eval_centroid o0.zw, v1.xxxy") ==
          Color{0.0625F, 0.0625F, 0.125F, 0.125F});
    // Only the sample at three quarters of the pixel is covered.
    const Color partial = shade("eval_centroid o0.xy, v1.xyxx", -0.6875F);
    CHECK(partial[0] == Approx(0.1875));
    CHECK(partial[1] == Approx(0.1875));
}

TEST_CASE("Gathers take four texels counter-clockwise from the lower left, and may compare them", "[opcode]") {
    Square shade(GENERATE(from_range(lowerings())));
    shade.bindTexture("texture2d", {.width = 4, .height = 4, .levels = 3});
    shade.bindSampler({.address = {Address::Wrap, Address::Clamp, Address::Clamp}, .compare = Compare::Less});
    CHECK(shade("gather4 o0, l(0.5, 0.5, 0, 0), t0, s0.x") == Color{9, 10, 6, 5});
    CHECK(shade("gather4 o0, l(0.5, 0.5, 0, 0), t0, s0.w") == Color{1, 1, 1, 1});
    CHECK(shade("gather4 o0, l(0.0), t0, s0.x") == Color{3, 0, 0, 3});
    CHECK(shade("gather4_po o0, l(0.5, 0.5, 0, 0), l(63, 65, 0, 0), t0, s0.x") == Color{12, 13, 9, 8});
    CHECK(shade("gather4_c o0, l(0.5, 0.5, 0, 0), t0, s0.x, l(6.0)") == Color{1, 1, 0, 0});
    CHECK(shade("gather4_po_c o0, l(0.5, 0.5, 0, 0), l(1, 0, 0, 0), t0, s0.x, l(6.0)") == Color{1, 1, 1, 0});
    CHECK(shade("sample_c_lz o0.x, l(0.5, 0.5, 0, 0), t0.x, s0, l(5.5)") == Color{0.75F});
    CHECK(shade("mul r0, v1, l(4.0)  sample_c o0.x, r0, t0.x, s0, l(19.5)  sample_c o0.y, r0, t0.x, s0, l(20.0)") ==
          Color{1, 0});
}

TEST_CASE("The level of detail can be asked for, biased and given", "[opcode]") {
    Square shade(GENERATE(from_range(lowerings())));
    shade.bindTexture("texture2d", {.width = 4, .height = 4, .levels = 3});
    CHECK(shade("mul r0, v1, l(16.0)  lod o0, r0, t0, s0") == Color{2, 4, 0, 0});
    CHECK(shade("mul r0, v1, l(0.5)  lod o0, r0, t0, s0") == Color{0, -1, 0, 0});
    CHECK(
        shade("sample o0.x, v1, t0.x, s0  sample_b o0.y, v1, t0.x, s0, l(1.5)  sample_l o0.z, v1, t0.x, s0, l(inf)") ==
        Color{0, 18, 20});
    CHECK(shade("sample_d o0.x, v1, t0.x, s0, l(0.0), l(0, 0.5, 0, 0)  sample o0.y, v1, t1.w, s0  abort debug_break") ==
          Color{16});
}
