#include "raster/tessellator.h"
#include "support/streaming.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;
using shader::Partitioning;
using shader::TessellatorDomain;
using shader::TessellatorOutput;

namespace {

using Places = std::vector<int32_t>;

struct Patch {
    Patch(const shader::Tessellator& mode, const TessellationFactors& factors) {
        static Tessellator tessellator;
        tessellator.trim();
        const Pattern* pattern = tessellator.divide(mode, factors);
        if (!pattern) return;
        corners = pattern->corners;
        for (std::vector<uint32_t>& points : corners) points.resize(pattern->primitiveCount);
        u.resize(pattern->points.size());
        v.resize(pattern->points.size());
        tessellator.place(*pattern, u.data(), v.data());
    }

    Places u;
    Places v;
    std::array<std::vector<uint32_t>, 3> corners;
};

Places placesOnLine(Partitioning partitioning, float factor) {
    return Patch({TessellatorDomain::Isoline, partitioning, TessellatorOutput::Line}, {factor, 1}).u;
}

/// Its control points are those of the input plus their number. The factors come from the points' values, and the
/// join phase adds two of them up.
constexpr std::string_view kQuadHull = R"(hs_5_0  hs_decls
    dcl_input_control_point_count 4  dcl_output_control_point_count 4  dcl_tessellator_domain domain_quad
    dcl_tessellator_partitioning partitioning_fractional_even  dcl_tessellator_output_primitive output_triangle_cw
    hs_control_point_phase
    dcl_input vOutputControlPointID  dcl_input v[4][0].xyzw  dcl_input v[4][1].xyzw
    dcl_output o0.xyzw  dcl_output o1.xyzw  dcl_temps 1
    mov r0.x, vOutputControlPointID  utof r0.y, r0.x
    mov o0, v[r0.x + 0][0]  add o1, v[r0.x + 0][1], r0.yyyy  ret
    hs_fork_phase
    dcl_hs_fork_phase_instance_count 4  dcl_input vForkInstanceID  dcl_input vicp[4][1].x
    dcl_output_siv o0.x, finalQuadUeq0EdgeTessFactor  dcl_output_siv o1.x, finalQuadVeq0EdgeTessFactor
    dcl_output_siv o2.x, finalQuadUeq1EdgeTessFactor  dcl_output_siv o3.x, finalQuadVeq1EdgeTessFactor
    dcl_temps 1  dcl_indexrange o0.x 4
    mov r0.x, vForkInstanceID  mov o[r0.x + 0].x, vicp[r0.x + 0][1].x  ret
    hs_fork_phase
    dcl_input vocp[4][1].y
    dcl_output_siv o4.x, finalQuadUInsideTessFactor  dcl_output_siv o5.x, finalQuadVInsideTessFactor
    mov o4.x, vocp[0][1].y  call l0  ret
    hs_join_phase
    dcl_input vpc1.x  dcl_input vpc5.x  dcl_output o0.y
    add o0.y, vpc1.x, vpc5.x  ret
    label l0
    mov o5.x, vocp[3][1].y  ret)";

std::string triangleHull(const std::string& partitioning) {
    return R"(hs_5_0  hs_decls
    dcl_input_control_point_count 3  dcl_output_control_point_count 3  dcl_tessellator_domain domain_tri
    dcl_tessellator_output_primitive output_triangle_cw  dcl_tessellator_partitioning partitioning_)" +
           partitioning + R"(
    hs_fork_phase
    dcl_input vicp[3][1].x
    dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor  dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
    dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor  dcl_output_siv o3.x, finalTriInsideTessFactor
    add o0.x, vicp[1][1].x, vicp[2][1].x  add o1.x, vicp[2][1].x, vicp[0][1].x  add o2.x, vicp[0][1].x, vicp[1][1].x
    mov o3.x, vicp[0][1].x  ret)";
}

/// The sum is the same from both sides of an edge, where one of its terms is zero. It also bends the edges.
constexpr std::string_view kTriangleDomain = R"(ds_5_0
    dcl_input_control_point_count 3  dcl_tessellator_domain domain_tri  dcl_input vDomain.xyz
    dcl_input vicp[3][0].xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  dcl_temps 3
    mul r0, vDomain.xxxx, vicp[0][0]  mul r1, vDomain.yyyy, vicp[1][0]  mul r2, vDomain.zzzz, vicp[2][0]
    add r0, r0, r1  add r0, r0, r2
    mul r1.xy, r0.yxyy, r0.yxyy  mad o0.xy, r1.xyxx, l(0.1, 0.1, 0, 0), r0.xyxx
    mov o0.zw, l(0, 0, 0.5, 1.0)  mov o1, l(1.0, 1.0, 1.0, 1.0)  ret)";

void setPatches(Rig& rig, gsl::span<const TestVertex> points, uint32_t pointsEach) {
    Rig::setVertices(*rig, points);
    rig->setTopology(static_cast<Topology>(static_cast<uint32_t>(Topology::PatchList1) + pointsEach - 1));
}

} // namespace

TEST_CASE("a factor places points as the specification's fixed-point arithmetic does") {
    CHECK(placesOnLine(Partitioning::Integer, 0.01F) == Places{0, 0x10000});
    CHECK(placesOnLine(Partitioning::Pow2, 2.1F) == Places{0, 0x5555, 0xaaab, 0x10000});
    CHECK(placesOnLine(Partitioning::FractionalEven, 1) == Places{0, 0x8000, 0x10000});
    CHECK(placesOnLine(Partitioning::FractionalEven, 3) == Places{0, 0x6000, 0x8000, 0xa000, 0x10000});
    CHECK(placesOnLine(Partitioning::FractionalOdd, 2) == Places{0, 0x2aab, 0xd555, 0x10000});
    CHECK(placesOnLine(Partitioning::FractionalOdd, INFINITY).size() == 64);
    CHECK(placesOnLine(Partitioning::Integer, 1000).size() == 65);
    for (const float culling : {0.0F, -1.0F, NAN}) CHECK(placesOnLine(Partitioning::Integer, culling).empty());

    const Patch lines({TessellatorDomain::Isoline, Partitioning::FractionalOdd, TessellatorOutput::Line}, {1, 1.5F});
    CHECK(lines.v == Places{0, 0, 0x8000, 0x8000});
    CHECK(lines.corners[0] == std::vector<uint32_t>{0, 2});
    CHECK(lines.corners[1] == std::vector<uint32_t>{1, 3});
    const Patch points({TessellatorDomain::Triangle, Partitioning::Integer, TessellatorOutput::Point}, {2, 1, 1, NAN});
    CHECK(points.u == Places{0, 0, 0, 0x10000, 0x5555});
    CHECK(points.corners[0].size() == 5);
}

TEST_CASE("a patch's triangles tile its domain, and its edges depend on their own factors alone") {
    std::mt19937 random(3);
    for (uint32_t round = 0; round < 400; ++round) {
        const bool quad = round % 2;
        const shader::Tessellator mode{quad ? TessellatorDomain::Quad : TessellatorDomain::Triangle,
                                       static_cast<Partitioning>(1 + round / 2 % 4),
                                       round / 8 % 2 ? TessellatorOutput::TriangleCw : TessellatorOutput::TriangleCcw,
                                       round % 7 == 0 ? 64.0F : 1 + static_cast<float>(random() % 24) / 2};
        TessellationFactors factors;
        for (float& factor : factors)
            factor = std::min(std::uniform_real_distribution(0.1F, mode.maxFactor * 1.2F)(random), mode.maxFactor);
        CAPTURE(round, factors);
        const Patch patch(mode, factors);
        REQUIRE(patch.u.size() <= mostPointsOf(mode));

        int64_t doubleArea = 0;
        std::set<std::pair<uint32_t, uint32_t>> edges;
        for (size_t i = 0; i < patch.corners[0].size(); ++i) {
            for (size_t corner = 0; corner < 3; ++corner) {
                const uint32_t from = patch.corners[corner][i];
                const uint32_t to = patch.corners[(corner + 1) % 3][i];
                doubleArea += int64_t{patch.u[from]} * patch.v[to] - int64_t{patch.v[from]} * patch.u[to];
                edges.emplace(from, to);
            }
        }
        REQUIRE(edges.size() == patch.corners[0].size() * 3);
        REQUIRE(doubleArea == (mode.output == TessellatorOutput::TriangleCw ? 1 : -1) * (int64_t{1 + quad} << 32));

        size_t expectedOpen = 0;
        for (uint32_t side = 0; side < 3U + quad; ++side) {
            std::multiset<int32_t> along;
            const Places expected = placesOnLine(mode.partitioning, factors[side]);
            for (size_t i = expectedOpen; i < expectedOpen + expected.size(); ++i) {
                const size_t point = side == 2U + quad && i + 1 == expectedOpen + expected.size() ? 0 : i;
                along.insert(side % 2 ? patch.u[point] : patch.v[point]);
            }
            REQUIRE(std::ranges::equal(along, expected));
            expectedOpen += expected.size() - 1;
        }
        const auto isOpen = [&](const auto& edge) { return !edges.contains({edge.second, edge.first}); };
        REQUIRE(static_cast<size_t>(std::ranges::count_if(edges, isOpen)) == expectedOpen);
    }
}

TEST_CASE("the hull shader's phases feed the tessellator and the domain shader") {
    constexpr std::string_view kDomain = R"(ds_5_0
        dcl_input_control_point_count 4  dcl_tessellator_domain domain_quad  dcl_input vDomain.xy  dcl_input vPrim
        dcl_input vpc0.y  dcl_input vicp[4][1].z  dcl_output o0.xyzw  dcl_temps 1
        mov o0.xy, vDomain.xyxx  mov o0.z, vpc0.y
        and r0.x, vPrim, l(3)  mov o0.w, vicp[r0.x + 0][1].z  ret)";
    constexpr std::string_view kCopying = R"(gs_5_0
        dcl_input v[3][0].xyzw  dcl_inputprimitive triangle  dcl_outputtopology trianglestrip  dcl_output o0.xyzw
        dcl_maxout 3  mov o0, v[0][0]  emit  mov o0, v[1][0]  emit  mov o0, v[2][0]  emit  ret)";
    constexpr uint32_t kPatches = 150;
    std::mt19937 random(4);
    std::vector<TestVertex> points;
    std::vector<Color> expected;
    uint64_t domainPoints = 0;
    for (uint32_t i = 0; i < kPatches; ++i) {
        std::uniform_real_distribution<float> factor(i == 20 ? 64.0F : -0.3F, i == 20 ? 70.0F : 9.0F);
        for (uint32_t j = 0; j < 4; ++j) points.push_back({{}, {factor(random), factor(random), factor(random)}});
        const auto value = [&](uint32_t point, uint32_t component) { return points[i * 4 + point].value[component]; };
        const TessellationFactors factors{value(0, 0), value(1, 0), value(2, 0),
                                          value(3, 0), value(0, 1), value(3, 1) + 3};
        const Patch patch({TessellatorDomain::Quad, Partitioning::FractionalEven, TessellatorOutput::TriangleCw},
                          factors);
        domainPoints += patch.u.size();
        for (size_t j = 0; j < patch.corners[0].size() * 3; ++j) {
            const uint32_t point = patch.corners[j % 3][j / 3];
            expected.push_back({static_cast<float>(patch.u[point]) / kDomainOne,
                                static_cast<float>(patch.v[point]) / kDomainOne, factors[1] + factors[5],
                                value(i % 4, 2) + static_cast<float>(i % 4)});
        }
    }

    const std::string_view last = GENERATE_COPY(as<std::string_view>{}, kDomain, kCopying);
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        Rig::prepare(*rig, Rig::texture({.format = Format::R32_FLOAT}).get());
        rig->setShader(Stage::Hull, Rig::shader(kQuadHull).get());
        rig->setShader(Stage::Domain, Rig::shader(kDomain).get());
        rig->setShader(Stage::Geometry, streamingShader(last, firstRegisterOnly()).get());
        const Ref<Resource> buffer = bindStreamBuffer(rig, expected.size() * sizeof(Color));
        setPatches(rig, points, 4);
        const Statistics counts = countedDraw(rig, {.count = kPatches * 4 + 3});
        CHECK((readBuffer<Color>(rig, *buffer) == expected));
        CHECK(counts.inputPrimitives == kPatches);
        CHECK(counts.hullInvocations == kPatches);
        CHECK(counts.domainInvocations == domainPoints);
        CHECK(counts.primitivesNeeded[0] == expected.size() / 3);
    }
}

TEST_CASE("a tessellated mesh covers each pixel once") {
    constexpr uint32_t kCells = 6;
    std::mt19937 random(5);
    std::array<std::array<TestVertex, kCells + 1>, kCells + 1> grid;
    for (uint32_t y = 0; y <= kCells; ++y) {
        for (uint32_t x = 0; x <= kCells; ++x) {
            const float factor = std::uniform_real_distribution(0.2F, x == 3 ? 40.0F : 6.0F)(random);
            grid[y][x] = {{static_cast<float>(x) / 2 - 1.5F, static_cast<float>(y) / 2 - 1.5F, 0, 1}, {factor}};
        }
    }
    std::vector<TestVertex> points;
    for (uint32_t y = 0; y < kCells; ++y) {
        for (uint32_t x = 0; x < kCells; ++x)
            points.insert(points.end(), {grid[y][x], grid[y + 1][x], grid[y][x + 1], grid[y + 1][x + 1], grid[y][x + 1],
                                         grid[y + 1][x]});
    }

    const std::string partitioning = GENERATE("integer", "fractional_odd", "fractional_even");
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        const Ref<View> target = Rig::texture({.format = Format::R32_FLOAT, .width = 200, .height = 150});
        Rig::prepare(*rig, target.get());
        Rig::setBlend(*rig, {Blend::One, Blend::One});
        // Bending may fold a sliver over, so what faces away counts against the rest.
        Rig::setPixelShader(*rig, R"(ps_4_0  dcl_input_ps_sgv constant v2.x, is_front_face  dcl_output o0.xyzw
            movc o0, v2.xxxx, l(1.0, 1.0, 1.0, 1.0), l(-1.0, -1.0, -1.0, -1.0)  ret)");
        rig->setShader(Stage::Hull, Rig::shader(triangleHull(partitioning)).get());
        rig->setShader(Stage::Domain, Rig::shader(kTriangleDomain).get());
        setPatches(rig, points, 3);
        rig->draw({.count = static_cast<uint32_t>(points.size())});
        CHECK(std::ranges::count(rig.read<float>(target), 1.0F) == 200 * 150);
    }
}

TEST_CASE("a draw that tessellates into more than a pass holds is drawn within bounded memory") {
    // Each instance leaves about 350 KB of vertices and triangles, and ten times that as lines.
    const bool wireframe = GENERATE(false, true);
    const uint32_t instances = wireframe ? 150 : 1500;
    const auto corner = [](float x, float y) { return TestVertex{{x, y, 0, 1}, {64}}; };
    Rig rig({.threads = 3});
    const Ref<View> target = Rig::texture({.format = Format::R32_FLOAT, .width = 128, .height = 128});
    Rig::prepare(*rig, target.get());
    Rig::setBlend(*rig, {Blend::One, Blend::One});
    rig->setShader(Stage::Hull, Rig::shader(triangleHull("integer")).get());
    rig->setShader(Stage::Domain, Rig::shader(kTriangleDomain).get());
    setPatches(rig, std::array{corner(-1, -1), corner(-1, 1), corner(1, 0)}, 3);

    Rig::setRasterizer(*rig, {.cull = Cull::None, .wireframe = wireframe});
    rig->draw({.count = 3});
    std::vector<float> expected = rig.read<float>(target);
    CHECK(std::ranges::max(expected) > 0);
    for (float& count : expected) count *= static_cast<float>(instances);

    Block::setLimit(uint64_t{260} << 20);
    const auto unlimit = gsl::finally([] { Block::setLimit(0); });
    rig->draw({.count = 3, .instanceCount = instances - 1});
    CHECK((rig.read<float>(target) == expected));
}

TEST_CASE("only real invocations of each stage change memory") {
    const auto counting = [](uint32_t word) {
        return "  dcl_uav_raw u0  atomic_iadd u0, l(" + std::to_string(word * 4) + "), l(1)  ";
    };
    const std::string hull = R"(hs_5_0  hs_decls
        dcl_input_control_point_count 1  dcl_output_control_point_count 5  dcl_tessellator_domain domain_isoline
        dcl_tessellator_partitioning partitioning_integer  dcl_tessellator_output_primitive output_line
        hs_control_point_phase)" +
                             counting(0) + R"(ret
        hs_fork_phase  dcl_output_siv o0.x, finalLineDensityTessFactor  dcl_output_siv o1.x, finalLineDetailTessFactor)" +
                             counting(1) + "mov o0.x, l(3.0)  mov o1.x, l(2.0)  ret";
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        Rig::prepare(*rig, Rig::texture({.format = Format::R32_FLOAT}).get());
        rig->setShader(Stage::Hull, Rig::shader(hull).get());
        rig->setShader(Stage::Domain,
                       Rig::shader("ds_5_0  dcl_tessellator_domain domain_isoline" + counting(2) + "ret").get());
        rig->setShader(Stage::Geometry,
                       Rig::shader("gs_5_0  dcl_inputprimitive line  dcl_gsinstances 5" + counting(3) + "ret").get());
        const Ref<Resource> counts = Rig::buffer(nullptr, 16);
        const ViewDesc words{.format = Format::R32_TYPELESS, .elementCount = 4, .elementSize = 4};
        rig->setGraphicsUav(0, makeRef<View>(*counts, words).get());
        setPatches(rig, std::vector<TestVertex>(37), 1);
        rig->draw({.count = 37});
        CHECK(readBuffer<uint32_t>(rig, *counts) == std::vector<uint32_t>{37 * 5, 37, 37 * 9, 37 * 6 * 5});
    }
}
