// Grows a blade of 0 to 3 segments, as a strip that narrows to a point.
gs_5_0
dcl_globalFlags refactoringAllowed
dcl_input v[1][0].xyzw : ROOT
dcl_input v[1][1].xyz : SIDE
dcl_input v[1][2].xyz : TIP
dcl_temps 4
dcl_inputprimitive point
dcl_stream m0
dcl_outputtopology trianglestrip
dcl_output o0.xyz : POSITION
dcl_output o1.xyz : NORMAL
dcl_output o2.xyz : TANGENT
dcl_output o3.xy : TEXCOORD
dcl_maxout 7

ftou r0.y, v[0][0].w
retc_z r0.y
ishl r0.y, r0.y, l(1)                        // The tip's number
mov r0.x, l(0)
loop
    ult r0.z, r0.y, r0.x
    breakc_nz r0.z
    and r0.z, r0.x, l(1)
    ushr r0.w, r0.x, l(1)
    utof r1.xy, r0.zwzz
    div r1.y, r1.y, v[0][0].w                // Across and along the blade, from 0 to 1

    mul r2.xz, r1.yyyy, r1.yyyy              // It bends as a parabola.
    mov r2.y, r1.y
    mad r2.xyz, r2.xyzx, v[0][2].xyzx, v[0][0].xyzx
    mad r1.z, r1.x, l(0.08), l(-0.04)
    mad r1.z, -r1.z, r1.y, r1.z
    mad o0.xyz, r1.zzzz, v[0][1].xyzx, r2.xyzx

    mul r3.xz, v[0][1].zzxx, l(-0.6, 0, 0.6, 0)
    mov r3.y, l(0.8)                         // Normals lean upwards, so that both sides are lit.
    mov o1.xyz, r3.xyzx
    mov o2.xyz, v[0][1].xyzx
    mul o3.xy, r1.yxyy, l(0.5, 0.1, 0, 0)
    emit_stream m0
    iadd r0.x, r0.x, l(1)
endloop
cut_stream m0
ret
