#include "shader/complexity.h"

#include "shader/legacy_variant.h"
#include "support/assembler.h"
#include "support/compile_shader.h"
#include "support/legacy_assembler.h"

#include <catch2/catch.hpp>

#include <ctime>
#include <iostream>

using namespace weft;
using namespace weft::shader;
using namespace weft::test;
using Catch::Contains;

namespace {

/// In copy number i, "#" is i, and "$" is a register that depends on i.
std::string repeated(std::string_view text, uint32_t count, uint32_t temps = 16) {
    std::string result;
    for (uint32_t i = 0; i < count; ++i) {
        for (const char letter : text)
            result += letter == '#'   ? std::to_string(i)
                      : letter == '$' ? "r" + std::to_string(1 + i % (temps - 1))
                                      : std::string(1, letter);
        result += '\n';
    }
    return result;
}

/// All that `body` writes reaches the output.
Program pixelShader(const std::string& body, uint32_t temps = 16, const std::string& subroutines = "") {
    return parseDxbc(assemble(R"(ps_5_0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_sampler s0, mode_default
        dcl_resource_texture2d (float,float,float,float) t0  dcl_uav_raw u1  dcl_indexableTemp x0[8], 4
        dcl_constantbuffer cb0[9], dynamicIndexed  dcl_temps )" +
                              std::to_string(temps) + "  mov r0, v1\n" + body +
                              repeated("add r0, r0, $", temps - 1, temps) + "mov o0, r0  ret\n" + subroutines));
}

constexpr std::string_view kStep = "mad $, r0, r0, v1  add r0, r0.yzwx, $\n";

/// Valid shaders that grow with `n` in the ways that are hardest on the compiler.
const std::map<std::string, Program (*)(uint32_t)> kShapes{
    {"arithmetic", [](uint32_t n) { return pixelShader(repeated(kStep, n)); }},
    {"independent", [](uint32_t n) { return pixelShader(repeated("mad $, v1, l(#.5), $", n, 4096), 4096); }},
    {"functions", [](uint32_t n) { return pixelShader(repeated("log r0, r0  udiv $, r0, r0, v1", n)); }},
    {"samples", [](uint32_t n) { return pixelShader(repeated("sample r0, r0, t0, s0", n)); }},
    {"stores",
     [](uint32_t n) {
         return pixelShader(repeated("imm_atomic_imax r0.x, u1, r0.y, r0.x  store_raw u1.xyzw, r0.x, r0", n));
     }},
    {"arrays", [](uint32_t n) { return pixelShader(repeated("mov x0[r0.x], cb0[r0.y]  mov r0, x0[r0.z]", n)); }},
    {"branches",
     [](uint32_t n) {
         return pixelShader(repeated("if_nz r0.x  sample $, r0, t0, s0  else  add r0, r0, $  endif", n));
     }},
    {"loops",
     [](uint32_t n) { return pixelShader(repeated("loop  breakc_z r0.x  " + std::string(kStep) + "endloop", n)); }},
    {"breaks",
     [](uint32_t n) {
         return pixelShader("loop\n" + repeated("breakc_z r0.x  " + std::string(kStep), n) + "endloop\n");
     }},
    {"returns",
     [](uint32_t n) {
         return pixelShader(repeated("mov o0, r0  retc_z r0.x  discard_z r0.y  " + std::string(kStep), n));
     }},
    {"cases",
     [](uint32_t n) {
         return pixelShader("switch r0.x\n" + repeated("case l(#)  " + std::string(kStep) + "break", n) +
                            "endswitch\n");
     }},
    {"nesting",
     [](uint32_t n) {
         const std::string level = "loop  " + repeated("breakc_z r0.x  " + std::string(kStep), 2);
         return pixelShader(repeated(level, kMaxNesting) + "call l0\n" + repeated("endloop", kMaxNesting), 16,
                            "label l0\n" + repeated(level, kMaxNesting) + repeated(kStep, n) +
                                repeated("endloop", kMaxNesting) + "ret");
     }},
    {"calls",
     [](uint32_t n) {
         return pixelShader(repeated("callc_nz r0.x, l#", n), 16,
                            repeated("label l#  " + std::string(kStep) + "ret", n));
     }},
};

size_t nodesFor(const Program& program, jit::Isa isa) {
    const jit::FloatMode mode;
    return compile(withTypicalBindings(*makeRef<raster::Shader>(program)), isa);
}

} // namespace

TEST_CASE("The code for a shader grows no faster than the shader, or than its estimate", "[limits]") {
    const auto& [name, shape] = *std::next(kShapes.begin(), GENERATE(range(0, static_cast<int>(kShapes.size()))));
    CAPTURE(name);
    const Program large = shape(128);
    const size_t nodes = nodesFor(large, jit::Isa::Avx2);
    CHECK(nodes < nodesFor(shape(32), jit::Isa::Avx2) * 9 / 2);
    CHECK(nodes < checkComplexity(large) * 64);
}

TEST_CASE("A shader that would take too long to compile is refused, with the cause", "[limits]") {
    CHECK_THROWS_WITH(kShapes.at("samples")(kMaxCost / 32), Contains("too long"));
    CHECK_THROWS_WITH(pixelShader(repeated("mov $, v1  retc_z r0.x", 1000, 4096), 4096), Contains("too many branches"));

    const auto nested = [](const std::string& body) {
        return repeated("if_z r0.x", kMaxNesting) + body + repeated("endif", kMaxNesting);
    };
    CHECK_NOTHROW(pixelShader(nested("call l0\n"), 16, "label l0\n" + nested("") + "ret"));
    CHECK_THROWS_WITH(
        pixelShader(nested("call l0\n"), 16, "label l0\n" + nested("call l1\n") + "ret  label l1  loop  endloop  ret"),
        Contains("nests too deeply through calls"));

    const std::string hull = R"(hs_5_0  hs_decls  dcl_tessellator_domain domain_tri
        dcl_tessellator_partitioning partitioning_integer  dcl_tessellator_output_primitive output_point )";
    CHECK_THROWS_WITH(parseDxbc(assemble(hull + repeated("hs_fork_phase  ret", 5000))), Contains("too long"));
    CHECK_THROWS_WITH(parseDxbc(assemble(hull + "hs_fork_phase  dcl_hs_fork_phase_instance_count 128\n" +
                                         repeated("mov o0, l(0)", 5000))),
                      Contains("too long"));
}

TEST_CASE("A Direct3D 9 shader has the same limits", "[limits]") {
    using namespace tokens;
    const auto callsOfSamples = [](uint32_t calls) {
        Assembler code = Assembler::pixel(3).declare(v(0), Meaning::Texcoord).add(Op::Mov, r(0), {v(0)});
        for (uint32_t i = 0; i < calls; ++i) code.flow(Op::Call, {label(0)});
        code.add(Op::Mov, kColor, {r(0)}).flow(Op::Ret).flow(Op::Label, {label(0)});
        for (uint32_t i = 0; i < 200; ++i) code.add(Op::Tex, r(0), {r(0), s(0)});
        return code.flow(Op::Ret).end();
    };
    CHECK_NOTHROW(legacy::parse(callsOfSamples(20)));
    CHECK_THROWS_WITH(legacy::parse(callsOfSamples(200)), Contains("too long"));
}

TEST_CASE("Prints how long each shape takes to compile, at a 32nd and a quarter of the limit", "[.limits-times]") {
    const auto& [name, shape] = *std::next(kShapes.begin(), GENERATE(range(0, static_cast<int>(kShapes.size()))));
    SECTION(name) {
        const uint64_t base = checkComplexity(shape(1000));
        const uint64_t step = checkComplexity(shape(2000)) - base;
        const auto most = static_cast<uint32_t>(1000 + (kMaxCost - base) * 1000 / step);
        std::cout << name;
        for (const uint32_t n : {most / 32, most / 4}) {
            const Program program = shape(n);
            const std::clock_t before = std::clock();
            const size_t nodes = nodesFor(program, jit::Isa::Avx2);
            std::cout << "; " << program.instructions.size() << " instructions, " << nodes << " nodes, "
                      << (std::clock() - before) * 1000 / CLOCKS_PER_SEC << " ms";
        }
        std::cout << std::endl;
    }
}
