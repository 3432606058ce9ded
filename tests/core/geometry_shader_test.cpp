#include "support/streaming.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

using Row = std::array<uint32_t, 4>;
using Numbers = std::vector<uint32_t>;

/// Its o0 is the vertex, the instance, 7 and 8.
constexpr std::string_view kNumberingShader = R"(vs_4_0
    dcl_input_sgv v0.x, vertex_id  dcl_input_sgv v1.x, instance_id  dcl_output o0.xyzw
    mov o0.x, v0.x  mov o0.y, v1.x  mov o0.zw, l(0, 0, 7, 8)  ret)";

void prepareNumbering(Rig& rig, Topology topology, const Ref<Shader>& geometryShader) {
    rig->setShader(Stage::Vertex, Rig::shader(kNumberingShader).get());
    rig->setShader(Stage::Geometry, geometryShader.get());
    rig->setTopology(topology);
}

Topology patchesOf(uint32_t points) {
    return static_cast<Topology>(static_cast<uint32_t>(Topology::PatchList1) + points - 1);
}

/// The numbers of the vertices that reach stream output, for a draw of these indices or, with none, of `count`.
Numbers streamedVertices(Topology topology, std::string_view listing, uint32_t count,
                         const std::vector<uint16_t>& indices = {}) {
    Rig rig;
    prepareNumbering(rig, topology, streamingShader(listing, firstRegisterOnly()));
    const Ref<Resource> buffer = bindStreamBuffer(rig, (count * 6 + 1) * sizeof(Row));
    if (!indices.empty()) rig->setIndexBuffer({Rig::buffer(indices).get(), Format::R16_UINT, 0});
    rig->draw({.count = count, .indexed = !indices.empty()});
    Numbers numbers;
    for (const Row& row : readBuffer<Row>(rig, *buffer)) {
        if (row[3] == 8) numbers.push_back(row[0]);
    }
    return numbers;
}

/// Emits each vertex of its primitive as a point.
std::string listingShader(const std::string& primitive, uint32_t corners) {
    const std::string count = std::to_string(corners);
    return "gs_5_0  dcl_input v[" + count + "][0].xyzw  dcl_temps 1  dcl_inputprimitive " + primitive +
           "  dcl_outputtopology pointlist  dcl_output o0.xyzw  dcl_maxout " + count +
           "  mov r0.x, l(0)  loop  uge r0.y, r0.x, l(" + count +
           ")  breakc_nz r0.y  mov o0, v[r0.x + 0][0]  emit  iadd r0.x, r0.x, l(1)  endloop  ret";
}

/// Passes triangles on, with o2.x from the bits of the first vertex's alpha, as that system value.
std::string routingShader(const std::string& declaration) {
    std::string listing = R"(gs_4_0  dcl_input_siv v[3][0].xyzw, position  dcl_input v[3][1].xyzw
        dcl_inputprimitive triangle  dcl_outputtopology trianglestrip
        dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  )" +
                          declaration + "  dcl_maxout 3";
    for (const char corner : {'0', '1', '2'}) {
        std::string copy = "  mov o0, v[#][0]  mov o1, v[#][1]  ftou o2.x, v[#][1].w  emit";
        std::ranges::replace(copy, '#', corner);
        listing += copy;
    }
    return listing + "  ret";
}

/// Triangles with a colour each, some of which need clipping. A first vertex's alpha is a number below `routes`.
std::vector<TestVertex> randomTriangles(uint32_t count, uint32_t routes) {
    std::mt19937 random(count);
    std::uniform_real_distribution<float> place(-1.1F, 1.1F);
    std::vector<TestVertex> vertices;
    for (uint32_t i = 0; i < count; ++i) {
        const float x = place(random);
        const float y = place(random);
        const Color color{static_cast<float>(i + 1), place(random), 0, static_cast<float>(random() % routes)};
        for (uint32_t corner = 0; corner < 3; ++corner)
            vertices.push_back({{x + place(random) / 3, y + place(random) / 3, place(random) / 2 + 0.5F, 1}, color});
    }
    return vertices;
}

Ref<View> floatTarget(uint32_t layers = 1) {
    return Rig::texture({.format = Format::R32G32B32A32_FLOAT, .width = 100, .height = 70, .layers = layers});
}

} // namespace

TEST_CASE("a geometry shader gets the vertices of each topology in Direct3D's order") {
    const std::string triangles = listingShader("triangle", 3);
    const std::string adjacent = listingShader("triangleadj", 6);
    CHECK(streamedVertices(Topology::LineStrip, listingShader("line", 2), 3) == Numbers{0, 1, 1, 2});
    CHECK(streamedVertices(Topology::TriangleStrip, triangles, 5) == Numbers{0, 1, 2, 1, 3, 2, 2, 3, 4});
    CHECK(streamedVertices(Topology::LineStripAdjacency, listingShader("lineadj", 4), 5) ==
          Numbers{0, 1, 2, 3, 1, 2, 3, 4});
    CHECK(streamedVertices(Topology::TriangleListAdjacency, adjacent, 11) == Numbers{0, 1, 2, 3, 4, 5});
    CHECK(streamedVertices(Topology::TriangleListAdjacency, triangles, 6) == Numbers{0, 2, 4});
    CHECK(streamedVertices(Topology::TriangleStripAdjacency, adjacent, 7) == Numbers{0, 1, 2, 5, 4, 3});
    CHECK(streamedVertices(Topology::TriangleStripAdjacency, adjacent, 10) ==
          Numbers{0, 1, 2, 6, 4, 3, 2, 5, 6, 8, 4, 0, 4, 2, 6, 9, 8, 7});
    CHECK(streamedVertices(Topology::TriangleStripAdjacency, adjacent, 15,
                           {0, 1, 2, 3, 4, 5, 0xffff, 10, 11, 12, 13, 14, 15, 16, 17}) ==
          Numbers{0, 1, 2, 5, 4, 3, 10, 11, 12, 16, 14, 13, 12, 15, 16, 17, 14, 10});
    CHECK(streamedVertices(Topology::PointList, triangles, 2) == Numbers{0, 0, 0, 1, 1, 1});
}

TEST_CASE("with no geometry shader, stream output lists the primitives") {
    CHECK(streamedVertices(Topology::TriangleStrip, kNumberingShader, 4) == Numbers{0, 1, 2, 1, 3, 2});
    CHECK(streamedVertices(Topology::LineListAdjacency, kNumberingShader, 8) == Numbers{1, 2, 5, 6});
    for (const uint32_t points : {1, 5, 32}) {
        std::vector<uint16_t> indices(9001);
        for (uint32_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<uint16_t>(i * 7919 % 60000);
        const Numbers expected(indices.begin(), indices.end() - 9001 % points);
        CHECK((streamedVertices(patchesOf(points), kNumberingShader, 9001, indices) == expected));
    }
}

TEST_CASE("emitted strips are cut, limited and streamed in order") {
    // An invocation emits (primitive + its instance) % 9 vertices, of which 7 count, and cuts after the fourth.
    const auto [cut, points, instances] = GENERATE(
        std::tuple("emit_then_cut_stream m0", 9000U, 2U), std::tuple("emit_stream m0  cut_stream m0", 5U, 700U),
        std::tuple("emit_then_cut", 20U, 1U), std::tuple("emit  cut", 20U, 1U));
    const std::string listing = R"(gs_5_0
        dcl_input v[1][0].xy  dcl_input vPrim  dcl_input vGSInstanceID  dcl_temps 1  dcl_gsinstances 3
        dcl_inputprimitive point  dcl_stream m0  dcl_outputtopology trianglestrip  dcl_output o0.xyzw  dcl_maxout 7
        iadd r0.x, vPrim, vGSInstanceID  udiv null, r0.x, r0.x, l(9)  mov r0.y, l(0)
        loop
            uge r0.z, r0.y, r0.x  retc_nz r0.z
            mov o0.xy, v[0][0].xyxx  mov o0.z, vGSInstanceID  mov o0.w, r0.y
            ieq r0.z, r0.y, l(3)
            if_nz r0.z )" + std::string(cut) +
                                R"( else  emit_stream m0  endif
            iadd r0.y, r0.y, l(1)
        endloop  ret)";
    std::vector<Row> expected;
    for (uint32_t i = 0; i < instances * points * 3; ++i) {
        const uint32_t point = i / 3 % points;
        for (const auto& triangle : {std::array{0U, 1U, 2U}, {1U, 3U, 2U}, {4U, 5U, 6U}}) {
            if (std::ranges::max(triangle) >= (point + i % 3) % 9) continue;
            for (const uint32_t vertex : triangle) expected.push_back({point, i / 3 / points, i % 3, vertex});
        }
    }
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        prepareNumbering(rig, Topology::PointList, streamingShader(listing, firstRegisterOnly()));
        const Ref<Resource> buffer = bindStreamBuffer(rig, expected.size() * sizeof(Row));
        const Statistics counts = countedDraw(rig, {.count = points, .instanceCount = instances});
        CHECK((readBuffer<Row>(rig, *buffer) == expected));
        CHECK(counts.geometryInvocations == instances * points * 3);
        CHECK(counts.geometryPrimitives == expected.size() / 3);
        CHECK(counts.primitivesWritten[0] == expected.size() / 3);
        CHECK(counts.primitivesNeeded[0] == expected.size() / 3);
        CHECK(counts.clipperInvocations == 0);
    }
}

TEST_CASE("each stream stops when one of its buffers is full, and leaves gaps alone") {
    constexpr std::string_view kListing = R"(gs_5_0
        dcl_input v[1][0].xyzw  dcl_temps 1  dcl_inputprimitive point
        dcl_stream m0  dcl_outputtopology pointlist  dcl_output o0.xyzw
        dcl_stream m1  dcl_outputtopology pointlist  dcl_output o1.x
        dcl_stream m3  dcl_outputtopology pointlist  dcl_output o0.x  dcl_maxout 3
        mov o0, v[0][0]  emit_stream m0
        and r0.x, v[0][0].x, l(1)
        if_nz r0.x  imul null, o1.x, v[0][0].x, l(10)  emit_stream m1  endif
        emit_stream m3  ret)";
    const StreamOutputDesc desc{.elements = {{.slot = 0, .componentCount = 1},
                                             {.slot = 0, .firstComponent = 2, .componentCount = 2, .offset = 8},
                                             {.slot = 1, .firstComponent = 3, .componentCount = 1},
                                             {.stream = 1, .slot = 2, .reg = 1, .componentCount = 1},
                                             {.stream = 3, .slot = 3, .componentCount = 1}},
                                .strides = {20, 4, 4, 4},
                                .rasterizedStream = std::nullopt};
    Rig rig;
    prepareNumbering(rig, Topology::PointList, streamingShader(kListing, desc));
    const Ref<Resource> first = Rig::buffer(Numbers(15, 99));
    rig->setStreamOutput(0, {first.get()});
    rig->setFilledSize(*first, 4);
    const Ref<Resource> second = bindStreamBuffer(rig, 16, 1);
    const Ref<Resource> odd = bindStreamBuffer(rig, 20, 2);

    const Statistics counts = countedDraw(rig, {.count = 6});
    CHECK(counts.primitivesNeeded == std::array<uint64_t, 4>{6, 3, 0, 6});
    CHECK(counts.primitivesWritten == std::array<uint64_t, 4>{2, 3, 0, 0});
    rig->draw({.count = 100});
    CHECK(readBuffer<uint32_t>(rig, *first) == Numbers{99, 0, 99, 7, 8, 99, 1, 99, 7, 8, 99, 99, 99, 99, 99});
    CHECK(readBuffer<uint32_t>(rig, *second) == Numbers{8, 8, 0, 0});
    CHECK(readBuffer<uint32_t>(rig, *odd) == Numbers{10, 30, 50, 10, 30});
}

TEST_CASE("a geometry shader's triangles, and those that it streams, are drawn as plain ones are") {
    const std::vector<TestVertex> triangles = randomTriangles(5000, 1);
    const StreamOutputDesc desc{.elements = {{.componentCount = 4}, {.reg = 1, .componentCount = 4, .offset = 16}},
                                .strides = {sizeof(TestVertex)}};
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        const std::array targets{floatTarget(), floatTarget(), floatTarget()};
        Rig::prepare(*rig, targets[0].get());
        Rig::draw(*rig, triangles);

        Rig::prepare(*rig, targets[1].get());
        rig->setShader(Stage::Geometry, streamingShader(routingShader("dcl_output o2.x"), desc).get());
        const Ref<Resource> buffer = bindStreamBuffer(rig, 1 << 20);
        Rig::draw(*rig, triangles);

        Rig::prepare(*rig, targets[2].get());
        rig->setShader(Stage::Geometry, nullptr);
        rig->setStreamOutput(0, {});
        rig->setVertexBuffer(0, {buffer.get(), sizeof(TestVertex), 0});
        rig->drawAuto();

        const auto expected = rig.read(targets[0]);
        CHECK(std::ranges::count(expected, 0) < std::ssize(expected) * 6 / 10);
        CHECK((rig.read(targets[1]) == expected));
        CHECK((rig.read(targets[2]) == expected));
    }
}

TEST_CASE("a primitive goes to the layer that its first vertex names, or else to the first") {
    const std::vector<TestVertex> triangles = randomTriangles(900, 4);
    Rig rig;
    const Ref<View> layered = floatTarget(3);
    Rig::prepare(*rig, layered.get());
    if (GENERATE(false, true)) {
        rig->setShader(Stage::Geometry,
                       Rig::shader(routingShader("dcl_output_siv o2.x, rendertarget_array_index")).get());
    } else {
        rig->setShader(Stage::Vertex, Rig::shader(R"(vs_5_0  dcl_input v0.xyzw  dcl_input v1.xyzw
            dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  dcl_output_siv o2.x, rendertarget_array_index
            mov o0, v0  mov o1, v1  ftou o2.x, v1.w  ret)")
                                          .get());
    }
    Rig::draw(*rig, triangles);
    rig->setShader(Stage::Geometry, nullptr);
    for (uint32_t layer = 0; layer < 3; ++layer) {
        std::vector<TestVertex> own = triangles;
        std::erase_if(own,
                      [&](const TestVertex& vertex) { return static_cast<uint32_t>(vertex.value[3]) % 3 != layer; });
        const Ref<View> single = floatTarget();
        Rig::prepare(*rig, single.get());
        Rig::draw(*rig, own);
        CHECK((rig.read(layered, layer) == rig.read(single)));
    }
}

TEST_CASE("a primitive goes to the viewport that its first vertex names, in order") {
    const float width = GENERATE(30.0F, 70.0F);
    std::array<Viewport, kViewports> viewports{};
    for (uint32_t i = 0; i < 3; ++i) viewports[i] = {static_cast<float>(i) * 30, 0, width, 70, 0, 1};
    const std::vector<TestVertex> triangles = randomTriangles(1500, kViewports + 2);
    Rig rig;
    const std::array targets{floatTarget(), floatTarget()};

    Rig::prepare(*rig, targets[0].get());
    for (size_t i = 0; i < triangles.size(); i += 3) {
        const auto index = static_cast<uint32_t>(triangles[i].value[3]);
        rig->setViewports({&viewports[index < kViewports ? index : 0], 1});
        Rig::draw(*rig, {&triangles[i], 3});
    }
    Rig::prepare(*rig, targets[1].get());
    rig->setViewports({viewports.data(), 3});
    rig->setShader(Stage::Geometry, Rig::shader(routingShader("dcl_output_siv o2.x, viewport_array_index")).get());
    Rig::draw(*rig, triangles);
    CHECK((rig.read(targets[1]) == rig.read(targets[0])));
}

TEST_CASE("the pixel shader's primitive id is the geometry shader's") {
    Rig rig;
    const Ref<View> target = Rig::texture({.format = Format::R32_UINT, .width = 2, .height = 2});
    Rig::prepare(*rig, target.get());
    rig->setShader(Stage::Geometry, Rig::shader(routingShader("dcl_output_sgv o2.x, primitive_id")).get());
    Rig::setPixelShader(*rig,
                        "ps_4_0  dcl_input_ps_sgv constant v2.x, primitive_id  dcl_output o0.x  mov o0.x, v2.x  ret");
    Rig::fill(*rig, {0, 0, 0, 42});
    CHECK(rig.read(target) == Numbers(4, 42));
}
