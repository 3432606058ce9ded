// Lifts a point of a patch to the height map, and gives surface.hlsli's Surface. cb0 is world.hlsli's Frame.
ds_5_0
dcl_input_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[4], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input vDomain.xyz
dcl_input vicp[3][0].xyz : POSITION
signature dcl_input_siv vpc0.x, finalTriUeq0EdgeTessFactor
signature dcl_input_siv vpc1.x, finalTriVeq0EdgeTessFactor
signature dcl_input_siv vpc2.x, finalTriWeq0EdgeTessFactor
signature dcl_input_siv vpc3.x, finalTriInsideTessFactor
dcl_output_siv o0.xyzw, position
dcl_output o1.xyz : POSITION
dcl_output o2.xyz : NORMAL
dcl_output o3.xyz : TANGENT
dcl_output o4.xy : TEXCOORD
dcl_temps 3

mul r0.xz, vDomain.xxxx, vicp[0][0].xxzx
mad r0.xz, vDomain.yyyy, vicp[1][0].xxzx, r0.xxzx
mad r0.xz, vDomain.zzzz, vicp[2][0].xxzx, r0.xxzx
mul r1.xy, r0.xzxx, l(0.00625, 0.00625, 0, 0)      // The map covers 160 units.
sample_l_indexable(texture2d)(float,float,float,float) r1.xyzw, r1.xyxx, t0.xyzw, s0, l(0.0)
mov r0.y, r1.w

mad r2.xyzw, r0.xxxx, cb0[0].xyzw, cb0[3].xyzw
mad r2.xyzw, r0.yyyy, cb0[1].xyzw, r2.xyzw
mad o0.xyzw, r0.zzzz, cb0[2].xyzw, r2.xyzw
mov o1.xyz, r0.xyzx
mov o2.xyz, r1.xyzx
mul o3.xyz, r1.yxyy, l(1.0, -1.0, 0, 0)
mul o4.xy, r0.xzxx, l(0.05, -0.05, 0, 0)
ret
