#include "support/assembler.h"

#include "shader/dxbc_container.h"
#include "support/assembler_container.h"

#include <catch2/catch.hpp>

#include <cstring>

using namespace weft::shader;
using namespace weft::test;

namespace {

Words tokensOf(const std::string& statement) {
    const std::vector<std::byte> bytes = assemble("ps_5_0\n" + statement);
    const auto code = Container(bytes).code().subspan(2 * sizeof(uint32_t));
    Words words(code.size() / sizeof(uint32_t));
    std::memcpy(words.data(), code.data(), code.size());
    return words;
}

} // namespace

// The parser shares its tables with the assembler, so only literal tokens can show a mistake in both.
TEST_CASE("Statements have the tokens of the DXBC format", "[assembler]") {
    CHECK(tokensOf("ret") == Words{0x0100003e});
    CHECK(tokensOf("discard_nz r1.y") == Words{0x0304000d, 0x0010001a, 1});
    CHECK(tokensOf("mov_sat o0.xy, -r2.zwzz") == Words{0x06002036, 0x00102032, 0, 0x80100ae6, 0x41, 2});
    CHECK(tokensOf("utod r0.xy, l(-1)") == Words{0x050000d9, 0x00100032, 0, 0x00004001, 0xffffffff});
    CHECK(tokensOf("dcl_input_ps linear v1.xy") == Words{0x03001062, 0x00101032, 1});
    CHECK(tokensOf("dcl_constantbuffer CB0[4], dynamicIndexed") == Words{0x04000859, 0x00208e46, 0, 4});
    CHECK(tokensOf("dcl_resource_texture2d (float,float,float,float) t3") == Words{0x04001858, 0x00107000, 3, 0x5555});
}

TEST_CASE("Only a point or an exponent makes a number a float", "[assembler]") {
    const Words words = tokensOf("mov r0, l(10, 1e1, 0x1e, -inf)");
    CHECK(Words(words.end() - 4, words.end()) == Words{10, 0x41200000, 0x1e, 0xff800000});
}

TEST_CASE("A long function table has its length in a word of its own", "[assembler]") {
    std::string source = "vs_5_0 dcl_function_table ft0 = {fb0";
    for (int i = 1; i < 200; ++i) source += ", fb" + std::to_string(i);
    CHECK(parseDxbc(assemble(source + "}")).functionTables.at(0).at(199) == 199);
}

TEST_CASE("Annotations and signature statements shape the signature", "[assembler]") {
    const Program program = parseDxbc(assemble(R"(vs_4_0
        signature dcl_input v2.x
        dcl_input v0.xy : TEXCOORD3 sint // A comment.
        dcl_input v1.x
        dcl_input v1.y)"));
    const Signature& inputs = program.inputSignature;
    REQUIRE(inputs.size() == 3);
    CHECK(inputs[0].semantic == "TEXCOORD");
    CHECK(inputs[0].semanticIndex == 3);
    CHECK(inputs[0].componentType == 2);
    CHECK(inputs[1].mask == 0b0011);
    CHECK(inputs[2].reg == 2);
    CHECK(program.inputs[2].mask == 0);
}

TEST_CASE("A syntax error names its line", "[assembler]") {
    const auto* statement =
        GENERATE("move r0, r1", "mov r0 r1", "mov r0.xq, r1", "mov r0, l(1, 2, 3, 4, 5)", "mov r0,");
    CHECK_THROWS_WITH(tokensOf(statement), Catch::StartsWith("line 2: expected"));
}
