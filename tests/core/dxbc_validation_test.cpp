#include "shader/dxbc.h"

#include "dxbc_samples.h"
#include "shader/opcode_table.h"
#include "support/assembler.h"
#include "support/assembler_container.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace weft::shader;
using namespace weft::test;
using Catch::Contains;

namespace {

Program parseVertexShader(const std::string& body) { return parseDxbc(assemble("vs_5_0 dcl_temps 1\n" + body)); }

std::string nestedLoops(uint32_t depth) {
    std::string text;
    for (uint32_t i = 0; i < 2 * depth; ++i) text += i < depth ? "loop\n" : "endloop\n";
    return text;
}

std::string callChain(uint32_t depth, uint32_t callsEach) {
    std::string text;
    for (uint32_t level = 0; level < depth; ++level) {
        for (uint32_t i = 0; i < callsEach; ++i) text += "call l" + std::to_string(level) + "\n";
        text += "ret; label l" + std::to_string(level) + "\n";
    }
    return text + "ret";
}

bool isSafe(const Program& program, const Operand& operand) {
    const auto relativeExists = [&](const Index& index) { return index.relative < std::ssize(program.relatives); };
    if (!std::ranges::all_of(operand.index, relativeExists)) return false;
    const uint32_t first = operand.index[0].offset;
    const uint32_t second = operand.index[1].offset;
    switch (operand.file) {
    case File::Temp: return first < program.tempCount && operand.index[0].relative < 0;
    case File::IndexableTemp: return second < program.indexableTempSizes.at(first);
    case File::Input:
    case File::Output: return first < kIoRegisters && second < kIoRegisters;
    case File::ConstantBuffer: return first < kConstantBufferSlots && second < kMaxConstants;
    case File::Resource: return first < kResourceSlots;
    case File::Sampler: return first < kSamplerSlots;
    case File::Uav: return program.uavs.at(first).dimension != Dimension::Unknown;
    case File::SharedMemory: return program.sharedMemory.at(first).bytes != 0;
    default: return true;
    }
}

bool isSafe(const Program& program) {
    const auto safe = [&](const Operand& operand) { return isSafe(program, operand); };
    int depth = 0;
    for (const Instruction& instruction : program.instructions) {
        const OpcodeInfo& described = info(instruction.opcode);
        if (instruction.operands.size() != described.operands.size() ||
            !std::ranges::all_of(instruction.operands, safe))
            return false;
        if (described.name == "if" || described.name == "loop" || described.name == "switch") ++depth;
        if (described.name.starts_with("end") && --depth < 0) return false;
    }
    return depth == 0 && program.tempCount <= kMaxTemps && std::ranges::all_of(program.relatives, safe);
}

} // namespace

TEST_CASE("A shader that breaks a promise of Program is refused, with its fault", "[dxbc]") {
    const auto [source, fault] = GENERATE(table<const char*, const char*>({
        {"vs_5_1", "shader model"},
        {"vs_5_0 dcl_temps 4097", "too many temporaries"},
        {"vs_5_0 dcl_temps 1; mov r1, l(0)", "out of range"},
        {"vs_5_0 dcl_temps 1; mov r[r0.x], l(0)", "relative index"},
        {"vs_5_0 dcl_indexableTemp x0[2], 4; mov x0[2], l(0)", "out of range"},
        {"vs_5_0 dcl_indexableTemp x0[4096], 4; dcl_indexableTemp x1[1], 4", "too many indexable"},
        {"vs_5_0 mov o0, cb0[r0.x]", "out of range"},
        {"vs_5_0 mov o0, cb15[0]", "out of range"},
        {"vs_5_0 mov o0, cb[v0.x][0]", "relative index"},
        {"vs_5_0 mov o0, cb0[s0]", "not a value"},
        {"vs_5_0 mov o0, icb[0]", "out of range"},
        {"vs_5_0 mov o32, v0", "out of range"},
        {"ps_5_0 mov o8, v0", "out of range"},
        {"vs_5_0 mov o0, v[0][0]", "number of indices"},
        {"vs_5_0 mov v0, l(0)", "operand 0 does not suit mov"},
        {"vs_5_0 mov oDepth, l(0)", "does not exist in this stage"},
        {"vs_5_0 discard_z v0.x", "not allowed in this stage"},
        {"ps_5_0 sample o0, v0, t0, s0", "operand 2 does not suit sample"},
        {"ps_5_0 dcl_resource_raw t0; store_raw t0.x, l(0), l(0)", "does not suit"},
        {"ps_5_0 dcl_resource_raw t0; resinfo o0, l(0), t0", "does not suit resinfo"},
        {"ps_5_0 dcl_resource_texturecube (int,int,int,int) t0; ld o0, v0, t0", "does not suit ld"},
        {"ps_5_0 dcl_resource_structured t0, 6", "multiple of 4"},
        {"ps_5_0 dcl_uav_raw u64", "slot is out of range"},
        {"vs_5_0 if_z v0.x", "not closed"},
        {"vs_5_0 loop; endif", "does not nest"},
        {"vs_5_0 if_z v0.x; else; else; endif", "repeated"},
        {"vs_5_0 break", "outside any loop"},
        {"vs_5_0 switch v0.x; default; continue; endswitch", "outside any loop"},
        {"vs_5_0 switch v0.x; nop; endswitch", "first case"},
        {"vs_5_0 switch v0.x; case l(1); case l(1); endswitch", "repeated"},
        {"vs_5_0 call l0", "no label"},
        {"vs_5_0 nop; label l0; ret", "does not follow ret"},
        {"vs_5_0 ret; label l0; ret; label l0; ret", "repeated"},
        {"vs_5_0 ret; label l0; call l1; ret; label l1; call l0; ret", "recurse"},
        {"vs_5_0 dcl_interface fp0[1][1] = {ft0}", "function table"},
        {"vs_5_0 dcl_function_table ft0 = {fb0}; dcl_interface fp0[1][1] = {ft0}; fcall fp0[0][1]", "call site"},
        {"vs_5_0 dcl_function_table ft0 = {fb0}; dcl_interface fp0[2][1] = {ft0}; dcl_interface fp1[1][1] = {ft0}",
         "share a slot"},
        {"gs_5_0 ret", "no input primitive"},
        {"gs_5_0 dcl_inputprimitive line; mov o0, v[2][0]", "out of range"},
        {"gs_5_0 dcl_inputprimitive patch32; emit_stream m1", "out of range"},
        {"hs_5_0 hs_decls; ret", "outside its hull phase"},
        {"hs_5_0 hs_decls; hs_join_phase; hs_fork_phase", "out of order"},
        {"cs_5_0 ret", "no thread group"},
        {"cs_5_0 dcl_thread_group 32, 32, 2", "too large"},
        {"cs_5_0 dcl_thread_group 1, 1, 1; dcl_tgsm_raw g0, 32768; dcl_tgsm_raw g1, 4", "too much shared"},
    }));
    CAPTURE(source);
    CHECK_THROWS_WITH(parseDxbc(assemble(source)), Contains(fault));
}

TEST_CASE("Nesting and calls may reach their limits, but not pass them", "[dxbc]") {
    CHECK(parseVertexShader(nestedLoops(kMaxNesting)).instructions.size() == 128);
    CHECK_THROWS_WITH(parseVertexShader(nestedLoops(kMaxNesting + 1)), Contains("nests too deeply"));
    CHECK(parseVertexShader(callChain(kMaxCallDepth, 1)).instructions.size() == 97);
    CHECK_THROWS_WITH(parseVertexShader(callChain(kMaxCallDepth + 1, 1)), Contains("nest too deeply"));
    CHECK_THROWS_WITH(parseVertexShader(callChain(kMaxCallDepth, 2)), Contains("inlined"));
}

TEST_CASE("A cut or altered container is refused", "[dxbc]") {
    std::vector<std::byte> bytes = assemble(samples::kDomain);
    for (size_t size = 0; size < bytes.size(); ++size)
        CHECK_THROWS_AS(parseDxbc(gsl::span(bytes).first(size)), InvalidShader);
    bytes.back() ^= std::byte{1};
    CHECK_THROWS_WITH(parseDxbc(bytes), Contains("checksum"));
}

TEST_CASE("A mutated shader is refused or keeps the promises", "[dxbc]") {
    const std::vector<std::byte> original = assemble(GENERATE(from_range(samples::kAll)));
    std::mt19937 random(static_cast<uint32_t>(original.size()));
    constexpr int kMutants = 2000;
    int refused = 0;
    int unsafe = 0;
    for (int n = 0; n < kMutants; ++n) {
        std::vector<std::byte> bytes = original;
        for (int change = 0; change <= n % 3; ++change) {
            std::byte& target = bytes[random() % bytes.size()];
            target ^= static_cast<std::byte>(n % 2 == 0 ? random() : 1U << random() % 8);
        }
        seal(bytes);
        try {
            if (!isSafe(parseDxbc(bytes))) ++unsafe;
        } catch (const InvalidShader&) {
            ++refused;
        }
    }
    CHECK(unsafe == 0);
    CHECK(refused > kMutants / 10);
    CHECK(refused < kMutants * 9 / 10);
}
