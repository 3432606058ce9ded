#include "shader/dxbc.h"

#include "dxbc_samples.h"
#include "shader/opcode_table.h"
#include "support/assembler.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace weft::shader;
using namespace weft::test;

namespace {

using Swizzle = std::array<uint8_t, 4>;
using Words = std::array<uint32_t, 4>;

Program parse(std::string_view source) { return parseDxbc(assemble(source)); }

const Operand& relativeOf(const Program& program, const Index& index) {
    return program.relatives.at(static_cast<size_t>(index.relative));
}

} // namespace

TEST_CASE("Operands keep their components, modifiers and nested indices", "[dxbc]") {
    const Program program = parse(samples::kVertex);
    const Instruction& mad = program.instructions.at(0);
    REQUIRE(mad.opcode == Opcode::Mad);
    CHECK(mad.saturate);
    CHECK(mad.operands[0].mask == 0b0101);
    CHECK(mad.operands[1].swizzle == Swizzle{2, 1, 0, 0});
    CHECK((mad.operands[1].negate && mad.operands[1].absolute));
    CHECK(mad.operands[3].immediate == Words{0x3f000000, 0x3f000000, 0x3f000000, 0x3f000000});

    const Operand& constant = mad.operands[2];
    CHECK(constant.swizzle == Swizzle{1, 1, 1, 1});
    CHECK(constant.index[0].offset == 2);
    CHECK(constant.index[1].offset == 3);
    const Operand& outer = relativeOf(program, constant.index[1]);
    CHECK(outer.file == File::IndexableTemp);
    CHECK(outer.swizzle[0] == 3);
    CHECK(relativeOf(program, outer.index[1]).file == File::Temp);
}

TEST_CASE("A vertex shader's declarations and signatures are recorded", "[dxbc]") {
    const Program program = parse(samples::kVertex);
    CHECK(program.stage == Stage::Vertex);
    CHECK(program.major == 4);
    CHECK_FALSE(program.level9Version);
    CHECK(program.tempCount == 2);
    CHECK(program.indexableTempSizes == std::vector<uint32_t>{0, 4});
    CHECK(program.immediateConstants == std::vector<uint32_t>{0x3f800000, 2, 0x30, 0xfffffffc, 0, 0, 0, 0});
    CHECK(program.constantBufferSizes[2] == 8);
    CHECK(program.outputs[1].mask == 0b0111);
    CHECK(program.outputs[1].systemValue[1] == SystemValue::None);
    CHECK(program.outputs[1].systemValue[2] == SystemValue::ClipDistance);

    const Signature inputs = parseInputSignature(assemble(samples::kVertex));
    REQUIRE(inputs.size() == 2);
    CHECK(inputs[0].semantic == "POSITION");
    CHECK(inputs[0].mask == 0b0111);
    CHECK(inputs[1].semantic == "SV_VertexID");
    CHECK(program.outputSignature.at(1).semantic == "REG");
    CHECK(program.outputSignature.at(1).semanticIndex == 1);
}

TEST_CASE("A pixel shader keeps its opcode extensions, doubles and interfaces", "[dxbc]") {
    const Program program = parse(samples::kPixel);
    CHECK(program.forceEarlyDepthStencil);
    CHECK(program.inputs[1].interpolation == Interpolation::NoPerspectiveCentroid);
    CHECK(program.resources[6].dimension == Dimension::Texture2DMs);
    CHECK(program.outputSignature.at(0).semantic == "SV_Target");
    CHECK(program.outputSignature.at(0).componentType == 1);
    CHECK(program.outputSignature.at(1).reg == ~0U);

    const auto& code = program.instructions;
    CHECK(code.at(0).texelOffset == std::array<int8_t, 3>{-8, 7, 0});
    CHECK(code.at(0).resourceDimension == Dimension::Texture2DArray);
    CHECK(code.at(1).controls == 2);
    CHECK(code.at(2).operands[1].immediate == Words{0, 0x3ff00000, 0, 0x3ff00000});
    CHECK(code.at(2).operands[2].immediate == Words{0, 0x40000000, 0, 0xc0000000});
    CHECK(code.at(3).operands[0].mask == 1);
    CHECK(code.at(4).operands[0].index[1].offset == 1);
    CHECK(program.interfaces.at(0).arraySize == 3);
    CHECK(program.interfaces.at(0).functionTables == std::vector<uint32_t>{1, 0});
    CHECK(program.functionTables.at(1) == std::vector<uint32_t>{1});
}

TEST_CASE("Each stream of a geometry shader has its own outputs", "[dxbc]") {
    const Program program = parse(samples::kGeometry);
    CHECK(program.inputPrimitive == InputPrimitive::TriangleAdjacency);
    CHECK(program.inputVertexCount == 6);
    CHECK(program.geometryInstanceCount == 4);
    CHECK(program.maxOutputVertexCount == 12);
    REQUIRE(program.streams.size() == 3);
    CHECK(program.streams[2].topology == OutputTopology::PointList);
    CHECK(program.streams[2].outputs[0].mask == 1);
    CHECK(program.outputs[0].mask == 0xf);
    CHECK(program.outputSignature.at(1).stream == 2);
}

TEST_CASE("Hull phases are marked, and patch constants are kept apart", "[dxbc]") {
    const Program hull = parse(samples::kHull);
    CHECK(hull.inputVertexCount == 4);
    CHECK(hull.outputControlPointCount == 3);
    CHECK(hull.tessellator.partitioning == Partitioning::FractionalOdd);
    CHECK(hull.tessellator.output == TessellatorOutput::TriangleCcw);
    CHECK(hull.tessellator.maxFactor == 15);
    CHECK(hull.tempCount == 3);
    REQUIRE(hull.hullPhases.size() == 3);
    CHECK(hull.hullPhases[1].instanceCount == 2);
    for (const HullPhase& phase : hull.hullPhases) CHECK(hull.instructions.at(phase.marker).opcode == phase.kind);
    CHECK(hull.outputs[0].mask == 0b0111);
    CHECK(hull.patchConstants[0].mask == 1);
    CHECK(hull.patchSignature.size() == 3);
    CHECK(hull.indexRanges.at(0).count == 2);

    const Program domain = parse(samples::kDomain);
    CHECK(domain.tessellator.domain == TessellatorDomain::Quad);
    CHECK(domain.inputs[1].mask == 0b0111);
    CHECK(domain.patchConstants[4].mask == 0b0011);
}

TEST_CASE("A compute shader's group and memory are recorded", "[dxbc]") {
    const Program program = parse(samples::kCompute);
    CHECK(program.threadGroupSize == std::array<uint32_t, 3>{8, 4, 2});
    CHECK(program.resources[1].stride == 20);
    CHECK(program.uavs[0].dimension == Dimension::Texture3D);
    CHECK(program.uavs[63].globallyCoherent);
    CHECK(program.sharedMemory.at(2).bytes == 120);
    CHECK(program.sharedMemory.at(2).stride == 12);
    const Instruction& sync = program.instructions.at(2);
    CHECK(sync.controls == 0b0111);
    CHECK_FALSE(sync.saturate);
}

TEST_CASE("Every instruction assembles and parses", "[dxbc]") {
    const auto opcode = static_cast<Opcode>(GENERATE(filter(
        [](uint32_t number) {
            const OpcodeInfo& described = info(static_cast<Opcode>(number));
            const bool standsAlone =
                !described.operands.empty() && described.operands.find_first_of("?#lLf") == std::string_view::npos;
            return standsAlone && static_cast<Opcode>(number) != Opcode::Switch;
        },
        range(0U, kOpcodeCount))));
    const OpcodeInfo& described = info(opcode);
    std::string source = described.stages == stages::kGeometry ? "gs_5_0 dcl_inputprimitive point\n" : "ps_5_0\n";
    source += "dcl_temps 1; dcl_resource_texture2d (float,float,float,float) t0; dcl_uav_raw u1\n"
              "dcl_uav_typed_buffer (uint,uint,uint,uint) u0; dcl_uav_structured u2, 4\n"
              "dcl_resource_texture2dms (float,float,float,float) t1\n";
    source += described.name;
    const auto examples = std::to_array<std::pair<std::string_view, const char*>>({{"ds", " r0,"},
                                                                                   {"v", " v0,"},
                                                                                   {"m", " m0,"},
                                                                                   {"p", " s0,"},
                                                                                   {"xtqz", " t0,"},
                                                                                   {"uUA", " u0,"},
                                                                                   {"M", " t1,"},
                                                                                   {"rRQ", " u1,"},
                                                                                   {"bBC", " u2,"}});
    for (const char kind : described.operands)
        for (const auto& [kinds, text] : examples)
            if (kinds.contains(kind)) source += text;
    source.pop_back();
    CAPTURE(source);
    CHECK(parse(source).instructions.at(0).opcode == opcode);
}

TEST_CASE("Memory that an instruction writes counts as a destination", "[dxbc]") {
    CHECK(info(Opcode::If).destinations == 0);
    CHECK(info(Opcode::LdRaw).destinations == 1);
    CHECK(info(Opcode::StoreRaw).destinations == 1);
    CHECK(info(Opcode::Sincos).destinations == 2);
    CHECK(info(Opcode::ImmAtomicIadd).destinations == 2);
}
