#pragma once

#include <array>

/// A valid shader of each stage. Between them they have every kind of declaration.
namespace weft::test::samples {

constexpr const char* kVertex = R"(vs_4_0
    dcl_immediateConstantBuffer { { 1.0, 2, 0x30, -4 },
                                  { 0, 0, 0, 0 } }
    dcl_constantbuffer cb2[8], dynamicIndexed
    dcl_input v0.xyz : POSITION
    dcl_input_sgv v1.x, vertex_id
    dcl_output_siv o0.xyzw, position
    dcl_output o1.xy
    dcl_output_siv o1.z, clip_distance
    dcl_temps 2
    dcl_indexableTemp x1[4], 4
    mad_sat r1.xz, -|v0.zyxx|, cb2[x1[r0.y + 1].w + 3].y, l(0.5)
    switch v1.x
        case l(1)
        default
            loop
                breakc_nz r0.x
                continuec_z icb[r0.x + 1].x
            endloop
            break
    endswitch
    callc_nz r0.x, l7
    ret
    label l7
    if_z r0.x; mov o1.xy, v0; else; retc_nz r0.y; endif
    ret)";

constexpr const char* kPixel = R"(ps_5_0
    dcl_globalFlags refactoringAllowed | forceEarlyDepthStencil
    dcl_function_body fb0
    dcl_function_body fb1
    dcl_function_table ft0 = {fb0}
    dcl_function_table ft1 = {fb1}
    dcl_interface_dynamicindexed fp0[3][1] = {ft1, ft0}
    dcl_sampler s1, mode_comparison
    dcl_resource_texture2darray (float,float,float,float) t5
    dcl_resource_texture2dms(4) (uint,uint,uint,uint) t6
    dcl_input_ps linear noperspective centroid v1.xyz
    dcl_output o0.xyzw : uint
    dcl_output oDepth
    dcl_temps 1
    sample_c_aoffimmi_indexable(-8,7,0)(texture2darray)(float,float,float,float) r0.x, v1.xyzx, t5.xxxx, s1, l(0.5)
    resinfo_indexable(texture2dms)(uint,uint,uint,uint)_uint r0.xy, l(0), t6.xyzw
    dadd [precise(xy)] r0.xy, d(1.0l), d(2.0l, -2.0l)
    mov oDepth, r0.x {min16f as def32}
    fcall fp0[r0.x + 1][0]
    ret
    label fb0
    sample_indexable(texture2d)(float,float,float,float) o0, v1, t[r0.x + 0].xyzw, s[r0.y + 0]
    ret
    label fb1
    mov r0, this[1]
    ret)";

constexpr const char* kGeometry = R"(gs_5_0
    dcl_input_siv v[6][0].xyzw, position
    dcl_input vPrim
    dcl_inputprimitive triangleadj
    dcl_gsinstances 4
    dcl_stream m0
    dcl_outputtopology trianglestrip
    dcl_output_siv o0.xyzw, position
    dcl_stream m2
    dcl_outputtopology pointlist
    dcl_output o0.x
    dcl_maxout 12
    mov o0, v[5][0]
    emit_then_cut_stream m2
    ret)";

constexpr const char* kHull = R"(hs_5_0
    hs_decls
    dcl_input_control_point_count 4
    dcl_output_control_point_count 3
    dcl_tessellator_domain domain_tri
    dcl_tessellator_partitioning partitioning_fractional_odd
    dcl_tessellator_output_primitive output_triangle_ccw
    dcl_hs_max_tessfactor l(15.0)
    hs_control_point_phase
    dcl_input v[4][0].xyz
    dcl_output o0.xyz
    dcl_temps 3
    mov o0.xyz, v[r2.x + 0][0]
    ret
    hs_fork_phase
    dcl_hs_fork_phase_instance_count 2
    dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor
    dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
    dcl_indexrange o0.x 2
    dcl_temps 1
    mov r0.x, vForkInstanceID.x
    mov o[r0.x + 0].x, vocp[2][0].x
    ret
    hs_join_phase
    dcl_input vpc0.x
    dcl_output_siv o3.x, finalTriInsideTessFactor
    mov o3.x, vpc0.x
    ret)";

constexpr const char* kDomain = R"(ds_5_0
    dcl_input_control_point_count 3
    dcl_tessellator_domain domain_quad
    dcl_input vDomain.xy
    dcl_input vicp[3][1].xyz
    dcl_input vpc4.xy
    dcl_output_siv o0.xyzw, position
    mad o0, vicp[2][1], vDomain.xyxy, vpc4.x
    ret)";

constexpr const char* kCompute = R"(cs_5_0
    dcl_resource_raw t0
    dcl_resource_structured t1, 20
    dcl_uav_typed_texture3d (uint,uint,uint,uint) u0
    dcl_uav_raw u1
    dcl_uav_structured_glc u63, 8
    dcl_tgsm_raw g0, 64
    dcl_tgsm_structured g2, 12, 10
    dcl_temps 1
    dcl_thread_group 8, 4, 2
    ld_structured_indexable(structured_buffer, stride=20)(mixed,mixed,mixed,mixed) r0, vThreadID.x, l(4), t1.xyzw
    store_raw g0.xy, l(0), r0
    sync_ugroup_g_t
    imm_atomic_cmp_exch r0.x, u0, vThreadID, l(1), l(2)
    imm_atomic_alloc r0.y, u63
    ret)";

inline constexpr std::array kAll{kPixel, kVertex, kGeometry, kHull, kDomain, kCompute};

} // namespace weft::test::samples
