#include "raster/sample_pattern.h"
#include "support/streaming.h"

#include <catch2/catch.hpp>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

constexpr uint32_t kSize = 64;
constexpr BlendEquation kAdd{Blend::One, Blend::One};

TestVertex at(float x, float y) { return {{x / kSize * 2 - 1, 1 - y / kSize * 2, 0.5F, 1}, {1, 1, 1, 1}}; }

Ref<View> targetOf(Format format, uint32_t samples = 1) {
    return Rig::texture({.format = format, .width = kSize, .height = kSize, .samples = samples});
}

/// The alpha that a strip of antialiased lines adds to each pixel.
std::vector<float> smoothCoverage(const std::vector<TestVertex>& strip) {
    Rig rig;
    const Ref<View> target = targetOf(Format::R32_FLOAT);
    Rig::prepare(*rig, target.get());
    Rig::setRasterizer(*rig, {.antialiasedLines = true});
    Rig::setBlend(*rig, {Blend::SourceAlpha, Blend::One});
    Rig::draw(*rig, strip, Topology::LineStrip);
    return rig.read<float>(target);
}

} // namespace

TEST_CASE("a forced sample count shades the pixels in which any of its samples is covered") {
    const uint8_t samples = GENERATE(1, 4, 8, 16);
    std::mt19937 random(samples);
    Rig rig;
    for (uint32_t round = 0; round < 12; ++round) {
        // On the grid of the samples, so that edges run through some.
        std::array<TestVertex, 3> triangle;
        for (TestVertex& corner : triangle)
            corner = at(static_cast<float>(random() % 256) / 4, static_cast<float>(random() % 256) / 4);

        // A sample is covered if the pixel's centre is, once the triangle has moved the other way.
        std::vector<uint32_t> expected(size_t{kSize} * kSize);
        uint64_t covered = 0;
        for (uint32_t i = 0; i < samples; ++i) {
            std::array moved = triangle;
            for (TestVertex& corner : moved) {
                corner.position[0] -= static_cast<float>(samplePattern(samples)[i].x) / 8 / kSize;
                corner.position[1] += static_cast<float>(samplePattern(samples)[i].y) / 8 / kSize;
            }
            const Ref<View> single = targetOf(Format::R32_FLOAT);
            Rig::prepare(*rig, single.get());
            Rig::draw(*rig, moved);
            for (size_t pixel = 0; const float value : rig.read<float>(single)) {
                expected[pixel++] |= value != 0 ? 1U << i | uint32_t{samples} << 16 : 0;
                covered += value != 0;
            }
        }

        const Ref<View> target = targetOf(Format::R32_UINT);
        Rig::prepare(*rig, target.get());
        Rig::setRasterizer(*rig, {.cull = Cull::None, .forcedSampleCount = samples});
        Rig::setPixelShader(*rig, R"(ps_5_0  dcl_input vCoverage  dcl_output o0.x  dcl_temps 1
            sampleinfo_uint r0.x, rasterizer.x  ishl r0.x, r0.x, l(16)  or o0.x, r0.x, vCoverage.x  ret)");
        Rig::setVertices(*rig, triangle);
        CHECK(countedDraw(rig, {.count = 3}).samplesPassed == covered);
        CHECK((rig.read(target) == expected));
    }
}

TEST_CASE("aliased lines, and one forced sample, cover all the samples of a pixel or none") {
    const bool lines = GENERATE(false, true);
    const std::array corners{at(3.2F, 5.7F), at(60.1F, 20.4F), at(17.6F, 58.3F)};
    Rig rig;
    const std::array targets{targetOf(Format::R32_FLOAT), targetOf(Format::R32_FLOAT, 4)};
    for (const Ref<View>& target : targets) {
        Rig::prepare(*rig, target.get());
        Rig::setBlend(*rig, kAdd);
        Rig::setRasterizer(*rig, {.forcedSampleCount = static_cast<uint8_t>(!lines)});
        Rig::draw(*rig, corners, lines ? Topology::LineStrip : Topology::TriangleList);
    }
    const std::vector<float> single = rig.read<float>(targets[0]);
    CHECK(std::accumulate(single.begin(), single.end(), 0.0F) > 90);
    std::vector<float> expected;
    for (uint32_t sample = 0; sample < 4; ++sample) expected.insert(expected.end(), single.begin(), single.end());
    CHECK((rig.read<float>(targets[1]) == expected));
}

TEST_CASE("an antialiased line adds up to its area, and shows no joints") {
    const std::vector<float> level = smoothCoverage({at(10.25F, 10.75F), at(20, 10.75F)});
    CHECK(level[10 * kSize + 10] == Approx(0.75 * 0.75));
    CHECK(level[10 * kSize + 15] == Approx(0.75));
    CHECK(level[11 * kSize + 15] == Approx(0.25));
    CHECK(level[10 * kSize + 20] == 0);

    for (uint32_t i = 0; i < 12; ++i) {
        const auto along = [angle = static_cast<float>(i) * 0.55F](float distance) {
            return at(32.3F + distance * std::cos(angle), 31.9F + distance * std::sin(angle));
        };
        const std::vector<float> whole = smoothCoverage({along(-25), along(25)});
        CHECK(std::accumulate(whole.begin(), whole.end(), 0.0F) == Approx(50).epsilon(0.05));
        const std::vector<float> joined = smoothCoverage({along(-25), along(-3.3F), along(-2.6F), along(25)});
        float worst = 0;
        for (size_t pixel = 0; pixel < whole.size(); ++pixel)
            worst = std::max(worst, std::abs(whole[pixel] - joined[pixel]));
        CHECK(worst < 0.02F);
    }
}
