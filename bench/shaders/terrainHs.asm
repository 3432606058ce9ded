// Divides each edge by the nearness of its middle, so that neighbouring patches agree. cb0 is world.hlsli's Frame.
hs_5_0
hs_decls
dcl_input_control_point_count 3
dcl_output_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_tessellator_partitioning partitioning_fractional_odd
dcl_tessellator_output_primitive output_triangle_cw
dcl_hs_max_tessfactor l(31.0)
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[9], immediateIndexed

hs_fork_phase
dcl_input vicp[3][0].xyz : POSITION
dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor
dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor
dcl_output_siv o3.x, finalTriInsideTessFactor
dcl_temps 2
add r0.xyz, vicp[1][0].xyzx, vicp[2][0].xyzx
mad r0.xyz, r0.xyzx, l(0.5, 0.5, 0.5, 0), -cb0[8].xyzx
dp3 r1.x, r0.xyzx, r0.xyzx
add r0.xyz, vicp[2][0].xyzx, vicp[0][0].xyzx
mad r0.xyz, r0.xyzx, l(0.5, 0.5, 0.5, 0), -cb0[8].xyzx
dp3 r1.y, r0.xyzx, r0.xyzx
add r0.xyz, vicp[0][0].xyzx, vicp[1][0].xyzx
mad r0.xyz, r0.xyzx, l(0.5, 0.5, 0.5, 0), -cb0[8].xyzx
dp3 r1.z, r0.xyzx, r0.xyzx
rsq r1.xyz, r1.xyzx
mul r1.xyz, r1.xyzx, l(500.0, 500.0, 500.0, 0)
min r1.xyz, r1.xyzx, l(31.0, 31.0, 31.0, 0)
mov o0.x, r1.x
mov o1.x, r1.y
mov o2.x, r1.z
dp3 o3.x, r1.xyzx, l(0.333, 0.333, 0.333, 0)
ret
