#include "raster/sample_pattern.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

constexpr BlendEquation kAdd{Blend::One, Blend::One};
using Point = std::array<int64_t, 2>; ///< In 256ths of a pixel.

/// Counts how often each sample is drawn. Its viewport is a power of two, so positions are exact.
struct Counting {
    static constexpr float kViewport = 256;

    explicit Counting(uint32_t width, uint32_t height, uint32_t samples = 1)
        : target(Rig::texture({.format = Format::R32_FLOAT, .width = width, .height = height, .samples = samples})) {
        Rig::prepare(*rig, target.get());
        Rig::setBlend(*rig, kAdd);
        const Viewport viewport{0, 0, kViewport, kViewport, 0, 1};
        rig->setViewports({&viewport, 1});
    }
    static TestVertex at(float x, float y, float w = 1) {
        return {{(x / kViewport * 2 - 1) * w, (1 - y / kViewport * 2) * w, 0.5F * w, w}, {1, 1, 1, 1}};
    }
    std::vector<float> counts() { return rig.read<float>(target); }
    /// A character for each pixel: its count, or a dot.
    std::string picture() {
        std::string text;
        for (const float count : counts()) text += count == 0 ? '.' : static_cast<char>('0' + std::min(count, 9.0F));
        return text;
    }

    Rig rig;
    Ref<View> target;
};

bool covers(std::array<Point, 3> corners, const Point& sample) {
    const auto side = [](const Point& a, const Point& b, const Point& p) {
        return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
    };
    if (side(corners[0], corners[1], corners[2]) == 0) return false;
    if (side(corners[0], corners[1], corners[2]) < 0) std::swap(corners[1], corners[2]);
    for (size_t i = 0; i < 3; ++i) {
        const Point& a = corners[i];
        const Point& b = corners[(i + 1) % 3];
        const bool topOrLeft = b[1] < a[1] || (b[1] == a[1] && b[0] > a[0]);
        if (side(a, b, sample) < (topOrLeft ? 0 : 1)) return false;
    }
    return true;
}

size_t differences(const std::vector<float>& a, const std::vector<float>& b) {
    size_t count = 0;
    for (size_t i = 0; i < a.size(); ++i) count += a[i] != b.at(i);
    return count;
}

} // namespace

TEST_CASE("triangles cover exactly the samples that the top-left rule gives them") {
    constexpr uint32_t kWidth = 150;
    constexpr uint32_t kHeight = 75;
    const uint32_t samples = GENERATE(1, 2, 4, 8);
    const int size = GENERATE(2, 12, 100, 4000);
    const int grain = GENERATE(1, 32);
    CAPTURE(samples, size, grain);
    std::mt19937 random(size + grain);
    Counting counting(kWidth, kHeight, samples);
    std::vector<TestVertex> vertices;
    std::vector<float> expected(size_t{kWidth} * kHeight * samples);
    for (int triangle = 0; triangle < 40; ++triangle) {
        const Point centre{static_cast<int64_t>(random() % kWidth), static_cast<int64_t>(random() % kHeight)};
        std::array<Point, 3> corners{};
        for (Point& corner : corners) {
            for (size_t i = 0; i < 2; ++i)
                corner[i] = (centre[i] - size) * 256 + static_cast<int>(random() % (size * 512)) / grain * grain;
            vertices.push_back(Counting::at(static_cast<float>(corner[0]) / 256, static_cast<float>(corner[1]) / 256));
        }
        for (uint32_t i = 0; i < expected.size(); ++i) {
            const SampleOffset offset = samplePattern(samples)[i / (kWidth * kHeight)];
            const Point sample{i % kWidth * 256 + 128 + offset.x * 16,
                               i / kWidth % kHeight * 256 + 128 + offset.y * 16};
            expected[i] += covers(corners, sample) ? 1 : 0;
        }
    }
    Rig::draw(*counting.rig, vertices);
    CHECK(differences(counting.counts(), expected) == 0);
}

TEST_CASE("a mesh is watertight, also where it is clipped") {
    const uint32_t seed = GENERATE(range(0U, 8U));
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> jitter(-0.2F, 0.2F);
    // A wall that leans past the eye, and far past the guard band.
    constexpr uint32_t kSide = 60;
    std::vector<TestVertex> vertices;
    for (uint32_t i = 0; i < kSide * kSide; ++i) {
        const auto spread = [&](uint32_t index) {
            return std::sinh((static_cast<float>(index) + jitter(random)) / 4 - 7.4F);
        };
        const float x = spread(i % kSide) * static_cast<float>(1 + seed);
        const float y = spread(i / kSide) * static_cast<float>(1 + seed);
        const float w = 4 + x * 0.3F + y * 0.2F;
        vertices.push_back({{x, y, w - 0.5F, w}, {1, 1, 1, 1}});
    }
    std::vector<uint16_t> indices;
    for (uint32_t i = 0; i + kSide < kSide * kSide; ++i) {
        if (i % kSide + 1 == kSide) continue;
        for (const uint32_t offset : {0U, 1U, kSide, kSide, 1U, kSide + 1}) indices.push_back(i + offset);
    }
    Counting counting(256, 256);
    Rig::setRasterizer(*counting.rig, {.cull = Cull::None, .depthClip = seed % 2 == 0});
    Rig::setVertices(*counting.rig, vertices);
    counting.rig->setIndexBuffer({Rig::buffer(indices).get(), Format::R16_UINT, 0});
    counting.rig->setTopology(Topology::TriangleList);
    counting.rig->draw({.count = static_cast<uint32_t>(indices.size()), .indexed = true});
    CHECK(std::ranges::count(counting.counts(), 1.0F) == 256 * 256);
}

TEST_CASE("a point takes the pixel that it is in, or the upper left of four") {
    Counting counting(4, 3);
    Rig::draw(*counting.rig, std::array{Counting::at(0.5F, 0.5F), Counting::at(3, 1), Counting::at(1.1F, 2.9F)},
              Topology::PointList);
    CHECK(counting.picture() == "1.1."
                                "...."
                                ".1..");
}

TEST_CASE("a line takes the pixels whose diamonds it leaves") {
    Counting counting(6, 4);
    const auto draw = [&](std::initializer_list<TestVertex> vertices) {
        Rig::draw(*counting.rig, {vertices.begin(), vertices.size()}, Topology::LineStrip);
        return counting.picture();
    };
    const auto at = [](float x, float y) { return Counting::at(x, y); };
    SECTION("a closed strip draws each corner once") {
        CHECK(draw({at(0.5F, 0.5F), at(4.5F, 0.5F), at(4.5F, 3.5F), at(3.5F, 3.5F), at(0.5F, 0.5F)}) == "11111."
                                                                                                        ".1..1."
                                                                                                        "..1.1."
                                                                                                        "...11.");
    }
    SECTION("between rows it takes the upper, and between columns the left") {
        draw({at(0.5F, 1), at(3.5F, 1)});
        CHECK(draw({at(5, 3.5F), at(5, 1.5F)}) == "111..."
                                                  "......"
                                                  "....1."
                                                  "....1.");
    }
    SECTION("one that stays in a diamond draws nothing") {
        CHECK(draw({at(1.3F, 1.5F), at(1.8F, 1.5F)}) == std::string(24, '.'));
    }
    SECTION("one from far away is clipped") {
        CHECK(draw({at(-1e6F, 2.5F), at(1e6F, 2.5F)}) == std::string(12, '.') + "111111......");
    }
}

TEST_CASE("every topology assembles its triangles, with strips cut at the highest index") {
    Counting counting(6, 1);
    std::vector<TestVertex> vertices;
    vertices.reserve(14);
    for (int i = 0; i < 14; ++i) vertices.push_back(Counting::at(static_cast<float>(i >> 1), i % 2 ? -1.0F : 1.5F));
    Rig::setRasterizer(*counting.rig, {.cull = Cull::Back});
    Rig::setVertices(*counting.rig, vertices);
    const auto draw = [&](Topology topology, const std::vector<uint32_t>& indices, uint32_t instances = 1) {
        counting.rig->clearColor(*counting.target, {});
        counting.rig->setIndexBuffer({Rig::buffer(indices).get(), Format::R32_UINT, 0});
        counting.rig->setTopology(topology);
        counting.rig->draw(
            {.count = static_cast<uint32_t>(indices.size()), .instanceCount = instances, .indexed = true});
        return counting.picture();
    };
    CHECK(draw(Topology::TriangleStrip, {0, 1, 2, 3, 4, ~0U, ~0U, 8, 9, 10, 11}) == "11..1.");
    CHECK(draw(Topology::TriangleStrip, {0, 1, 2, 3}, 7) == "7.....");
    CHECK(draw(Topology::TriangleFan, {2, 3, 7, 6}) == ".11...");
    CHECK(draw(Topology::TriangleListAdjacency, {4, 0, 5, 0, 6, 0}) == "..1...");
    CHECK(draw(Topology::TriangleStripAdjacency, {0, 9, 1, 9, 4, 9, 5, 9}) == "11....");

    std::vector<uint32_t> many;
    for (int i = 0; i < 3001; ++i) many.insert(many.end(), {2, 3, 4, 5, 6, 7, ~0U});
    draw(Topology::TriangleStrip, many, 2);
    CHECK(counting.counts() == std::vector<float>{0, 6002, 6002, 0, 0, 0});
}

TEST_CASE("the scissor and the viewport bound a draw to the pixel") {
    Counting counting(7, 3);
    const Rect scissor{1, 1, 6, 9};
    const Viewport viewport{0, 0, 5, 2, 0, 1};
    Rig::setRasterizer(*counting.rig, {.cull = Cull::None, .scissor = true});
    counting.rig->setScissors({&scissor, 1});
    Rig::fill(*counting.rig, {1});
    counting.rig->setViewports({&viewport, 1});
    Rig::draw(*counting.rig, std::array{Counting::at(-900, -900), Counting::at(9000, 0), Counting::at(0, 9000)});
    CHECK(counting.picture() == "......."
                                ".22221."
                                ".11111.");
}

TEST_CASE("vertices that are not numbers, or out of their buffer, draw nothing") {
    Counting counting(8, 8);
    for (const float bad : {NAN, INFINITY}) {
        const std::array vertices{Counting::at(0, 0), Counting::at(8, 0), TestVertex{{bad, bad, bad, bad}}};
        for (const Topology topology : {Topology::TriangleList, Topology::LineList})
            Rig::draw(*counting.rig, gsl::span(vertices).subspan(topology == Topology::LineList), topology);
    }
    counting.rig->setTopology(Topology::TriangleList);
    counting.rig->draw({.count = 3000, .first = 0xfffffff0 - 3000});
    CHECK(counting.picture() == std::string(64, '.'));
}
