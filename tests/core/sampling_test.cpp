#include "support/rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

/// Runs a sampling instruction, with v1 as each of `places` in turn.
std::vector<Color> sampleAt(Rig& rig, const Ref<View>& texture, const SamplerDesc& sampler, const std::string& kind,
                            const std::string& instruction, const std::vector<Color>& places) {
    const auto width = static_cast<uint32_t>(places.size());
    const auto target = Rig::texture({.format = Format::R32G32B32A32_FLOAT, .width = width});
    Rig::prepare(*rig, target.get());
    Rig::setPixelShader(*rig, "ps_5_0  dcl_sampler s0, mode_default  dcl_resource_" + kind +
                                  " (float,float,float,float) t0  dcl_input_ps constant v1.xyzw  dcl_output o0.xyzw\n" +
                                  instruction + "\nret");
    rig->setView(Stage::Pixel, 0, texture.get());
    rig->setSampler(Stage::Pixel, 0, makeRef<Sampler>(sampler).get());
    std::vector<TestVertex> points;
    for (uint32_t i = 0; i < width; ++i)
        points.push_back({{static_cast<float>(2 * i + 1) / static_cast<float>(width) - 1, 0, 0, 1}, places[i]});
    Rig::draw(*rig, points, Topology::PointList);
    return rig.read<Color>(target);
}

/// Negative for the border.
int addressed(int index, int size, Address mode) {
    if (mode == Address::Wrap) return (index % size + size) % size;
    if (mode == Address::Border) return index < size ? index : -1;
    if (mode == Address::Mirror) index = addressed(index, 2 * size, Address::Wrap);
    if (mode == Address::Mirror && index >= size) return 2 * size - 1 - index;
    return std::clamp(mode == Address::MirrorOnce && index < 0 ? -1 - index : index, 0, size - 1);
}

/// A texture whose every level is flat, with its number in red.
Ref<View> numberedLevels(Rig& rig) {
    auto texture = Rig::texture({.format = Format::R32_FLOAT, .width = 64, .height = 64, .levels = 7});
    for (uint32_t level = 0; level < 7; ++level)
        rig->clearColor(*makeRef<View>(texture->resource(), ViewDesc{.format = Format::R32_FLOAT, .firstLevel = level}),
                        {static_cast<float>(level)});
    return texture;
}

} // namespace

TEST_CASE("point and linear filters agree with a model, in every address mode and dimension") {
    const Address mode = GENERATE(Address::Wrap, Address::Mirror, Address::Clamp, Address::Border, Address::MirrorOnce);
    const Format format = GENERATE(Format::R8_UNORM, Format::R8G8B8A8_UNORM, Format::R16G16B16A16_UNORM);
    const bool linear = GENERATE(false, true);
    const bool volume = GENERATE(false, true);
    CAPTURE(mode, format, linear, volume);
    const std::array size{5, 3, volume ? 2 : 1};
    const uint32_t bytes = format::info(format).bytes;
    std::mt19937 random(3);
    std::vector<uint8_t> texels(size_t{30} * bytes);
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = i % 2 && bytes == 8 ? texels[i - 1] : random();
    std::vector<Color> places(64);
    for (Color& place : places) {
        for (float& coordinate : place) coordinate = (static_cast<float>(random() % 80) + 0.5F) / 16 - 2;
    }

    Rig rig;
    const auto texture =
        Rig::texture({.format = format, .width = 5, .height = 3, .depth = volume ? 2U : 1U}, texels.data());
    const SamplerDesc sampler{.minLinear = linear, .magLinear = linear, .address = {mode, mode, mode}};
    const auto sampled =
        sampleAt(rig, texture, sampler, volume ? "texture3d" : "texture2d", "sample_l o0, v1, t0, s0, l(0.0)", places);
    float worst = 0;
    for (size_t i = 0; i < places.size(); ++i) {
        float expected = 0;
        for (int corner = 0; corner < (volume ? 8 : 4); ++corner) {
            float weight = 1;
            int index = 0;
            for (int axis = volume ? 2 : 1; axis >= 0; --axis) {
                const float at = places[i][axis] * static_cast<float>(size[axis]) - (linear ? 0.5F : 0);
                const float part = linear ? at - std::floor(at) : 0;
                const int texel = addressed(static_cast<int>(std::floor(at)) + (corner >> axis & 1), size[axis], mode);
                weight *= corner >> axis & 1 ? part : 1 - part;
                index = index < 0 || texel < 0 ? -1 : index * size[axis] + texel;
            }
            expected += weight * (index < 0 ? 1 : static_cast<float>(texels[size_t{bytes} * index]) / 255);
        }
        worst = std::max(worst, std::abs(sampled[i][0] - expected));
    }
    CHECK(worst < (bytes == 8 ? 1e-4F : 0.52F / 255));
}

TEST_CASE("four float channels are filtered as each is alone, and a texel with no weight does not count") {
    const Format format = GENERATE(Format::R16G16B16A16_FLOAT, Format::R32G32B32A32_FLOAT);
    const Address mode = GENERATE(Address::Wrap, Address::Clamp);
    const uint32_t levels = GENERATE(1, 2);
    CAPTURE(format, mode, levels);
    std::mt19937 random(5);
    std::vector<Color> places(64);
    for (Color& place : places)
        place = {static_cast<float>(random() % 97) / 32 - 1, static_cast<float>(random() % 97) / 32 - 1};
    places[0] = {2.5F / 4, 0.25F};
    places[1] = {1.25F / 4, 0.5F};

    Rig rig;
    const auto texture = Rig::texture({.format = format, .width = 4, .height = 2, .levels = levels});
    for (int32_t i = 0; i < 8; ++i) {
        const Rect texel{i % 4, i / 4, i % 4 + 1, i / 4 + 1};
        const auto value = static_cast<float>(i);
        rig->clearColor(*texture, {value, -value, value * value, i == 3 ? NAN : 1}, {&texel, 1});
    }
    const auto sample = [&](const std::string& instructions) {
        return sampleAt(rig, texture, {.address = {mode, mode, mode}}, "texture2d", instructions, places);
    };
    const std::vector<Color> together = sample("sample_l o0, v1, t0, s0, l(0.0)");
    CHECK(together[0] == Color{2, -2, 4, 1});
    CHECK(together[1] == Color{2.75F, -2.75F, 11.75F, 1});
    const auto apart = sample("sample_l o0.x, v1, t0, s0, l(0.0)  sample_l o0.y, v1, t0, s0, l(0.0)  "
                              "sample_l o0.z, v1, t0, s0, l(0.0)  mov o0.w, l(0)");
    for (size_t i = 0; i < places.size(); ++i) {
        CAPTURE(places[i]);
        CHECK(std::equal(apart[i].begin(), apart[i].begin() + 3, together[i].begin()));
    }
}

TEST_CASE("the level comes from the gradients, the bias and the sampler's limits") {
    Rig rig;
    const auto texture = numberedLevels(rig);
    const auto level = [&](const SamplerDesc& sampler, float across, float down) {
        return sampleAt(rig, texture, sampler, "texture2d", "sample_d o0, l(0.5, 0.5, 0, 0), t0, s0, v1.xzzz, v1.zyzz",
                        {{across / 64, down / 64}})[0][0];
    };
    CHECK(level({}, 1, 8) == 3);
    CHECK(level({}, 2.828427F, 1) == Approx(1.5).margin(0.01));
    CHECK(level({.mipLinear = false}, 3.5F, 1) == 2);
    CHECK(level({.lodBias = 2}, 2, 2) == 3);
    CHECK(level({.maxLod = 1}, 16, 16) == 1);
    CHECK(level({}, 1000, 1) == 6);
    CHECK(level({.maxAnisotropy = 4}, 2, 32) == 3);
    CHECK(level({.maxAnisotropy = 16}, 2, 32) == 1);

    const auto target = Rig::texture({.format = Format::R32_FLOAT, .width = 16, .height = 16});
    Rig::prepare(*rig, target.get());
    Rig::setPixelShader(*rig,
                        R"(ps_4_0  dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
                                 dcl_input_ps linear v1.xy  dcl_output o0  sample o0, v1.xyxx, t0, s0  ret)");
    rig->setSampler(Stage::Pixel, 0, nullptr);
    Rig::draw(*rig,
              std::array<TestVertex, 3>{{{{-1, 1, 0, 1}, {0, 0}}, {{3, 1, 0, 1}, {2, 0}}, {{-1, -3, 0, 1}, {0, 2}}}});
    CHECK(rig.read<float>(target) == std::vector<float>(256, 2));
}

TEST_CASE("arrays pick the nearest layer, and cubes filter across their edges") {
    Rig rig;
    const auto texture = Rig::texture({.format = Format::R32_FLOAT, .width = 4, .height = 4, .layers = 6});
    for (uint32_t layer = 0; layer < 6; ++layer)
        rig->clearColor(*makeRef<View>(texture->resource(), ViewDesc{.format = Format::R32_FLOAT, .firstLayer = layer}),
                        {static_cast<float>(layer)});
    const auto reds = [&](const std::string& kind, const std::vector<Color>& places) {
        std::vector<float> values;
        for (const Color& color : sampleAt(rig, texture, {}, kind, "sample o0, v1, t0, s0", places))
            values.push_back(color[0]);
        return values;
    };
    CHECK(reds("texture2darray", {{0, 0, -3}, {0, 0, 1.4F}, {0, 0, 1.6F}, {0, 0, 99}}) ==
          std::vector<float>{0, 1, 2, 5});
    CHECK(reds("texturecube", {{2, 1, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) ==
          std::vector<float>{0, 1, 2, 3, 4, 5});
    CHECK(reds("texturecube", {{1, 0, 1}, {0, -1, -1}}) == std::vector<float>{2, 4});
}

TEST_CASE("a compressed texture is sampled as it is now, after any update") {
    Rig rig;
    const std::array<uint64_t, 2> blocks{0xf800, 0x07e0};
    const uint64_t blue = 0x001f;
    const auto texture = Rig::texture({.format = Format::BC1_UNORM, .width = 8, .height = 4}, blocks.data());
    const auto sample = [&] {
        return sampleAt(rig, texture, {}, "texture2d", "sample o0, v1, t0, s0", {{0.2F}, {0.8F}});
    };
    CHECK(sample() == std::vector<Color>{{1, 0, 0, 1}, {0, 1, 0, 1}});
    rig->update(texture->resource(), 0, {4, 0, 0, 8, 4, 1}, {reinterpret_cast<const std::byte*>(&blue), 8, 8});
    CHECK(sample() == std::vector<Color>{{1, 0, 0, 1}, {0, 0, 1, 1}});
}

TEST_CASE("a resource's minimum level hides those before it from every instruction") {
    Rig rig;
    const auto whole = numberedLevels(rig);
    const auto view =
        makeRef<View>(whole->resource(), ViewDesc{.format = Format::R32_FLOAT, .firstLevel = 1, .levelCount = 4});
    const auto reds = [&](float minLevel) {
        rig->setMinLevel(whole->resource(), minLevel);
        std::vector<float> values;
        for (const char* instruction : {"sample o0, v1, t0, s0", "sample_l o0, v1, t0, s0, l(3.0)",
                                        "ld o0, l(0, 0, 0, 1), t0", "gather4 o0, v1, t0, s0.x"})
            values.push_back(sampleAt(rig, view, {}, "texture2d", instruction, {{0.5F, 0.5F}})[0][0]);
        return values;
    };
    CHECK(reds(1.5F) == std::vector<float>{1.5F, 4, 2, 1});
    CHECK(reds(3.25F) == std::vector<float>{3.25F, 4, 0, 0});
    CHECK(reds(4.1F) == std::vector<float>{0, 0, 0, 0});
    CHECK(reds(0) == std::vector<float>{1, 4, 2, 1});
}

TEST_CASE("sRGB texels are made linear before they are filtered, and alpha is left alone") {
    const auto linear = [](double code) {
        return code <= 10 ? code / 255 / 12.92 : std::pow((code / 255 + 0.055) / 1.055, 2.4);
    };
    std::vector<uint32_t> texels(256);
    std::vector<Color> places;
    for (uint32_t i = 0; i < 256; ++i) {
        texels[i] = i % 2 ? i * 0x01010101 : 0;
        places.push_back({static_cast<float>(i + 1) / 256, 0.5F});
    }
    places.back()[0] = 255.5F / 256;
    Rig rig;
    const auto texture = Rig::texture({.format = Format::R8G8B8A8_UNORM_SRGB, .width = 256}, texels.data());
    const auto sampled = sampleAt(rig, texture, {}, "texture2d", "sample_l o0, v1, t0, s0, l(0.0)", places);
    for (uint32_t i = 0; i < 255; ++i) {
        CAPTURE(i);
        const double code = i | 1;
        CHECK(sampled[i][0] == sampled[i][1]);
        CHECK(sampled[i][0] == sampled[i][2]);
        CHECK(sampled[i][0] > linear(code - 0.2) / 2);
        CHECK(sampled[i][0] < linear(code + 0.2) / 2);
        CHECK(std::abs(sampled[i][3] * 255 - code / 2) < 0.51);
    }
    CHECK(sampled.back() == Color{1, 1, 1, 1});
}

TEST_CASE("a pixel reads the texel at its own place, or nothing past the texture's edge") {
    const Format format = GENERATE(Format::R32_FLOAT, Format::R32G32_FLOAT);
    const bool linear = GENERATE(false, true);
    const std::string instruction = GENERATE("ftoi r0.xy, v0.xyxx  mov r0.zw, l(0, 0, 0, 0)  ld o0, r0, t0",
                                             "mul r0.xy, v0.xyxx, l(0.03125, 0.125, 0, 0)  sample o0, r0, t0, s0");
    const uint32_t width = instruction.starts_with("mul") ? 32 : 31;
    CAPTURE(format, linear, instruction);
    const uint32_t channels = format::info(format).bytes / 4;
    std::vector<float> texels(size_t{width} * 8 * channels);
    std::iota(texels.begin(), texels.end(), 1.0F);
    Rig rig;
    const auto target = Rig::texture({.format = format, .width = 37, .height = 11});
    Rig::prepare(*rig, target.get());
    Rig::setPixelShader(*rig,
                        R"(ps_4_0  dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
        dcl_input_ps_siv linear noperspective v0.xy, position  dcl_output o0.xyzw  dcl_temps 1 )" +
                            instruction + " ret");
    rig->setView(Stage::Pixel, 0, Rig::texture({.format = format, .width = width, .height = 8}, texels.data()).get());
    const SamplerDesc sampler{
        .minLinear = linear, .magLinear = linear, .address = {Address::Border, Address::Border}, .border = {}};
    rig->setSampler(Stage::Pixel, 0, makeRef<Sampler>(sampler).get());
    Rig::fill(*rig, {});
    std::vector<float> expected(size_t{37} * 11 * channels);
    for (size_t y = 0; y < 8; ++y)
        std::copy_n(&texels[y * width * channels], width * channels, &expected[y * 37 * channels]);
    CHECK(rig.read<float>(target) == expected);
}
