#include "jit/builder.h"
#include "support/hostile_scene.h"
#include "support/lowerings.h"

#include <catch2/catch.hpp>

#include <fstream>

using namespace weft;
using namespace weft::test;

namespace {

/// Runs each shader in several scenes, on each lowering.
void survive(const std::vector<std::string>& shaders, uint32_t scenes) {
    for (const jit::Isa isa : lowerings()) {
        HostileScene scene({.isa = nameOf(isa), .threads = 2});
        for (uint32_t seed = Catch::rngSeed() + lanesOf(isa) * 100000; const std::string& text : shaders) {
            const Ref<raster::Shader> shader = Rig::shader(text);
            for (uint32_t i = 0; i < scenes; ++i, ++seed) {
                CAPTURE(nameOf(isa), seed, text);
                REQUIRE_NOTHROW(scene.run(shader, seed));
            }
        }
    }
}

/// r0 to r2 start with hostile words of each thread's own, and r3 with ones that all share. r0 is the result.
std::string computeShader(const std::string& declarations, const std::string& body) {
    return R"(cs_5_0  dcl_constantbuffer cb0[1], immediateIndexed  dcl_resource_raw t9  dcl_uav_raw u7
        dcl_input vThreadIDInGroupFlattened  dcl_temps 5  dcl_thread_group 20, 1, 1  )" +
           declarations + R"(
        and r4.x, vThreadIDInGroupFlattened, l(28)  mov r3, cb0[0]
        ishl r4.y, vThreadIDInGroupFlattened, l(2)  ld_raw r0, r4.y, t9.xyzw  ld_raw r1, r4.x, t9.wzyx
        iadd r2, vThreadIDInGroupFlattened, r3  )" +
           body + "  store_raw u7.xyzw, l(0), r0  ret";
}

/// The same, from the varyings.
std::string pixelShader(const std::string& declarations, const std::string& body) {
    return R"(ps_5_0  dcl_constantbuffer cb0[1], immediateIndexed  dcl_sampler s0, mode_default
        dcl_input_ps linear v1.xyzw  dcl_input_ps constant v2.xyzw  dcl_input_ps linear noperspective v3.xyzw
        dcl_output o0.xyzw  dcl_temps 4  )" +
           declarations + "  mov r0, v1  mov r1, v2  mov r2, v3  mov r3, cb0[0]  " + body + "  mov o0, r0  ret";
}

/// `body` with each kind of source for its "@": scattered, in runs, and uniform.
void addVariants(std::vector<std::string>& shaders, const std::string& declarations, const std::string& body,
                 std::string (*wrap)(const std::string&, const std::string&) = computeShader) {
    for (const char* source : {"r0", "r2", "r3"}) {
        std::string text = body;
        for (size_t at = 0; (at = text.find('@')) != std::string::npos;) text.replace(at, 1, source);
        shaders.push_back(wrap(declarations, text));
    }
}

const std::string kFloats = " (float,float,float,float) ";

} // namespace

TEST_CASE("A write just outside guarded memory is noticed", "[guard]") {
    GuardedMemory memory(64);
    for (const int offset : {0, 99, -1, 100}) {
        auto* const bytes = static_cast<char*>(memory.allocate(100, 64));
        bytes[offset] = 0;
        memory.deallocate(bytes, 100, 64);
    }
    CHECK(memory.overruns() == 2);
}

// NOLINTBEGIN(performance-inefficient-string-concatenation): the listings read best this way.
TEST_CASE("Sampling stays inside its texture, whatever the coordinates, gradients and levels", "[guard]") {
    std::vector<std::string> shaders;
    for (const std::string kind : {"1d", "2d", "3d", "cube", "1darray", "2darray", "cubearray"}) {
        const std::string declaration = "dcl_resource_texture" + kind + kFloats + "t0";
        std::vector<std::string> bodies{"sample r0, r0, t0, s0",
                                        "sample_b r0, r1, t0, s0, r2.x",
                                        "sample_l r0, r0, t0, s0, r1.x",
                                        "sample_l r0, r3, t0, s0, r3.w",
                                        "sample_d r0, r1, t0, s0, r0, r2  resinfo r1, r2.x, t0  add r0, r0, r1",
                                        "sample_c r0, r0, t0, s0, r1.x",
                                        "gather4 r0, r0, t0, s0.y"};
        if (!kind.starts_with("cube")) {
            bodies.insert(bodies.end(), {"sample_aoffimmi(-8,7,7) r0, r0, t0, s0", "gather4_po r0, r0, r1, t0, s0.x",
                                         "ld_aoffimmi(7,-8,-8) r0, r1, t0", "ld r0, r3, t0"});
        }
        for (const std::string& body : bodies) shaders.push_back(pixelShader(declaration, body));
    }
    for (const std::string kind : {"2dms(4)", "2dmsarray(4)"}) {
        addVariants(shaders, "dcl_resource_texture" + kind + kFloats + "t0",
                    "ldms r1, @, t0, @.w  samplepos r0, t0, @.z  add r0, r0, r1");
    }
    survive(shaders, 3);
}

TEST_CASE("Loads, stores and atomics stay inside their buffer, texture or shared memory", "[guard]") {
    std::vector<std::string> shaders;
    addVariants(shaders, "dcl_constantbuffer cb1[4096], dynamicIndexed", "iadd r0, cb1[@.x + 3], cb1[4095]");
    addVariants(shaders, "dcl_resource_buffer" + kFloats + "t0", "ld r0, @, t0");
    for (const std::string mask : {"x", "xy", "xyzw"}) {
        const std::string target = " r0." + mask + ", ";
        addVariants(shaders, "dcl_resource_raw t0", "ld_raw" + target + "@.x, t0.xyzw");
        addVariants(shaders, "dcl_resource_structured t0, 24", "ld_structured" + target + "@.x, @.y, t0.xyzw");
        for (const std::string memory : {"u0", "g0"}) {
            const bool shared = memory == "g0";
            addVariants(shaders, shared ? "dcl_tgsm_raw g0, 64" : "dcl_uav_raw u0",
                        "store_raw " + memory + "." + mask + ", @.x, r1  imm_atomic_imax r1.x, " + memory +
                            ", @.y, r1.x  ld_raw" + target + "@.z, " + memory + ".xyzw  iadd r0, r0, r1");
            addVariants(shaders, shared ? "dcl_tgsm_structured g0, 8, 8" : "dcl_uav_structured u0, 8",
                        "store_structured " + memory + "." + mask + ", @.x, @.y, r1  atomic_iadd " + memory +
                            ", @.zwzw, r1.x  sync_g_t  ld_structured" + target + "@.y, l(4), " + memory + ".xyzw");
        }
    }
    addVariants(shaders, "dcl_uav_structured u0, 4",
                "imm_atomic_consume r0.x, u0  store_structured u0.x, r0.x, l(0), @.x");
    for (const std::string kind :
         {"buffer", "texture1d", "texture1darray", "texture2d", "texture2darray", "texture3d"}) {
        const std::string declaration = "dcl_uav_typed_" + kind + kFloats + "u1";
        const std::string body =
            "store_uav_typed u1.xyzw, @, r1  atomic_or u1, @.yzwx, r1.x  ld_uav_typed r0, @.wzyx, u1";
        addVariants(shaders, declaration, body);
        shaders.push_back(pixelShader(declaration, "store_uav_typed u1.xyzw, r1, r0"));
    }
    survive(shaders, 3);
}

TEST_CASE("Relative indices stay inside the registers of each stage", "[guard]") {
    std::vector<std::string> shaders;
    addVariants(shaders, "dcl_indexableTemp x0[3], 4  dcl_indexableTemp x1[70], 4",
                "mov x0[@.x + 2], r1  mov x1[@.y], r1  iadd r0, x0[@.z], x1[x0[@.w].x + 69]");
    addVariants(shaders, "dcl_immediateConstantBuffer { {1, 2, 3, 4}, {5, 6, 7, 8} }", "mov r0, icb[@.x + 1]");
    addVariants(shaders, "",
                "eval_sample_index r1, v1, @.x  eval_snapped r2, v3, @.xyxx  add r0, v[@.y + 1], r1  add r0, r0, r2",
                pixelShader);
    const std::string outputs = "dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  dcl_temps 1  ";
    shaders.push_back("gs_5_0  dcl_inputprimitive triangle  dcl_input v[3][0].xyzw  dcl_input v[3][1].xyzw  " +
                      outputs + R"(
        dcl_output_siv o2.x, rendertarget_array_index  dcl_output_siv o2.y, viewport_array_index
        dcl_outputtopology trianglestrip  dcl_maxout 3
        mov r0, v[0][1]  mov o2.xy, r0.zwzz  mov o1, v[r0.x + 0][r0.y + 0]
        mov o0, v[0][0]  emit  mov o0, v[1][0]  emit  mov o0, v[2][0]  emit  mov o[r0.x + 0], r0  emit  emit  ret)");
    shaders.emplace_back(R"(hs_5_0  hs_decls  dcl_input_control_point_count 3  dcl_output_control_point_count 3
        dcl_tessellator_domain domain_tri  dcl_tessellator_partitioning partitioning_fractional_odd
        dcl_tessellator_output_primitive output_triangle_cw  dcl_hs_max_tessfactor l(9.0)
        hs_fork_phase  dcl_input vicp[3][1].xyzw  dcl_input vocp[3][1].xyzw  dcl_temps 1
        dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor  dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
        dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor  dcl_output_siv o3.x, finalTriInsideTessFactor
        mov r0, vicp[0][1]  mov o0.x, |vicp[r0.x + 0][1].x|  mov o1.x, |vocp[r0.y + 0][1].y|  mov o2.x, |r0.z|
        mov o3.x, r0.w  ret)");
    shaders.push_back(
        "ds_5_0  dcl_tessellator_domain domain_quad  dcl_input_control_point_count 4  dcl_input vDomain.xy  dcl_input "
        "vicp[4][1].xyzw  dcl_input vpc0.x  " +
        outputs + "mov r0, vicp[0][1]  add o0, vicp[r0.x + 0][r0.y + 1], vDomain.xyxy  mov o1, vpc[r0.z + 0].x  ret");
    survive(shaders, 6);
}

TEST_CASE("Vertex fetch stays inside its buffers, whatever the indices, strides and offsets", "[guard]") {
    std::string text = "vs_4_0  dcl_input v0.xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  dcl_temps 1  "
                       "mov o0, v0  mov r0, l(0)";
    for (const std::string input : {"v1", "v3", "v4", "v7"})
        text += "  dcl_input " + input + ".xyzw  xor r0, r0, " + input;
    survive({text + "  mov o1, r0  ret"}, 100);
}
// NOLINTEND(performance-inefficient-string-concatenation)

#ifdef __linux__
// CTest runs this under WEFT_DUMP too.
TEST_CASE("No page is both writable and executable", "[pages]") {
    const jit::Isa isa = lowerings().back();
    jit::Builder builder(lanesOf(isa), lanesOf(isa));
    builder.store(builder.argument(0), jit::Scalar(7));
    const jit::Kernel kernel(builder.finish(), isa);
    uint32_t result = 0;
    jit::Frame frame;
    kernel(frame, &result);
    CHECK(result == 7);

    std::ifstream maps("/proc/self/maps");
    REQUIRE(maps);
    for (std::string line; std::getline(maps, line);)
        CHECK_THAT(line, !Catch::Contains(" rwx") && !Catch::Contains(" -wx"));
}
#endif
