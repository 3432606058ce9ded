// The light of many lamps on a G-buffer, as g_buffer.hlsl's volumePs gives it for one. cb0 is world.hlsli's Frame:
// row 17 is the lens and 18 the screen.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[19], immediateIndexed
dcl_resource_texture2d (float,float,float,float) t0    // Colour and gloss
dcl_resource_texture2d (float,float,float,float) t1    // Normal
dcl_resource_texture2d (float,float,float,float) t2    // Depth
dcl_resource_buffer (float,float,float,float) t3       // Lamps
dcl_uav_typed_texture2d (float,float,float,float) u0
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadGroupID.xy
dcl_input vThreadID.xy
dcl_temps 11
dcl_tgsm_raw g0, 12                                    // The least and greatest distance, and the list's length
dcl_tgsm_structured g1, 4, 2048                        // The first row of each lamp that reaches the tile
dcl_thread_group 16, 16, 1

if_z vThreadIDInGroupFlattened.x
    store_raw g0.xyz, l(0), l(0x7f7fffff, 0, 0, 0)
endif
sync_g_t

// The tile's range of distances, without the sky. Positive floats are ordered as their bits are.
mov r0.xy, vThreadID.xyxx
mov r0.zw, l(0, 0, 0, 0)
ld_indexable(texture2d)(float,float,float,float) r1.x, r0.xyzw, t2.xyzw
add r1.y, r1.x, -cb0[17].z
div r1.z, cb0[17].w, r1.y
lt r1.w, r1.x, l(1.0)
if_nz r1.w
    atomic_umin g0, l(0), r1.z
    atomic_umax g0, l(4), r1.z
endif
sync_g_t

// Its box in view space, from r3 to r4.
ld_raw r2.xy, l(0), g0.xyxx
utof r5.xyzw, vThreadGroupID.xyxy
add r5.xyzw, r5.xyzw, l(0, 1.0, 1.0, 0)
mul r5.xyzw, r5.xyzw, cb0[18].zwzw
mad r5.xyzw, r5.xyzw, l(32.0, -32.0, 32.0, -32.0), l(-1.0, 1.0, -1.0, 1.0)
mul r5.xyzw, r5.xyzw, cb0[17].xyxy
mul r6.xyzw, r5.xyzw, r2.xxxx
mul r5.xyzw, r5.xyzw, r2.yyyy
min r3.xy, r5.xyxx, r6.xyxx
max r4.xy, r5.zwzz, r6.zwzz
mov r3.z, r2.x
mov r4.z, r2.y

// Each thread tests every 256th lamp.
bufinfo_indexable(buffer)(float,float,float,float) r2.z, t3.xxxx
ishl r2.w, vThreadIDInGroupFlattened.x, l(1)
loop
    uge r3.w, r2.w, r2.z
    breakc_nz r3.w
    ld_indexable(buffer)(float,float,float,float) r5.xyzw, r2.wwww, t3.xyzw
    min r6.xyz, r5.xyzx, r4.xyzx
    max r6.xyz, r6.xyzx, r3.xyzx
    add r6.xyz, r6.xyzx, -r5.xyzx
    dp3 r6.x, r6.xyzx, r6.xyzx
    mul r6.y, r5.w, r5.w
    lt r6.x, r6.x, r6.y
    if_nz r6.x
        imm_atomic_iadd r6.x, g0, l(8), l(1)
        umin r6.x, r6.x, l(2047)
        store_structured g1.x, r6.x, l(0), r2.w
    endif
    iadd r2.w, r2.w, l(512)
endloop
sync_g_t

// The surface: position r1, colour r2, normal r3, direction to the eye r4, exponent r3.w, highlight's strength r4.w.
utof r5.xy, r0.xyxx
add r5.xy, r5.xyxx, l(0.5, 0.5, 0, 0)
mul r5.xy, r5.xyxx, cb0[18].zwzz
mad r5.xy, r5.xyxx, l(2.0, -2.0, 0, 0), l(-1.0, 1.0, 0, 0)
mul r5.xy, r5.xyxx, cb0[17].xyxx
mul r1.xy, r5.xyxx, r1.zzzz
ld_indexable(texture2d)(float,float,float,float) r2.xyzw, r0.xyzw, t0.xyzw
ld_indexable(texture2d)(float,float,float,float) r3.xyz, r0.xyzw, t1.xyzw
mad r3.xyz, r3.xyzx, l(2.0, 2.0, 2.0, 0), l(-1.0, -1.0, -1.0, 0)
dp3 r5.x, r3.xyzx, r3.xyzx
rsq r5.x, r5.x
mul r3.xyz, r3.xyzx, r5.xxxx
dp3 r5.x, r1.xyzx, r1.xyzx
rsq r5.x, r5.x
mul r4.xyz, -r1.xyzx, r5.xxxx
mad r3.w, r2.w, l(10.0), l(1.0)
exp r3.w, r3.w
mad r4.w, r3.w, l(0.005), l(0.04)

mov r5.xyzw, l(0, 0, 0, 1.0)
ld_raw r6.y, l(8), g0.xxxx
umin r6.y, r6.y, l(2048)
mov r6.x, l(0)
loop
    uge r6.z, r6.x, r6.y
    breakc_nz r6.z
    ld_structured r6.z, r6.x, l(0), g1.xxxx
    ld_indexable(buffer)(float,float,float,float) r7.xyzw, r6.zzzz, t3.xyzw
    add r7.xyz, r7.xyzx, -r1.xyzx
    dp3 r8.x, r7.xyzx, r7.xyzx
    mul r7.w, r7.w, r7.w
    lt r8.y, r8.x, r7.w
    if_nz r8.y
        div r7.w, r8.x, r7.w
        add r7.w, -r7.w, l(1.0)                        // The fade
        rsq r8.x, r8.x
        mul r7.xyz, r7.xyzx, r8.xxxx
        add r9.xyz, r7.xyzx, r4.xyzx                   // The half vector
        dp3 r8.x, r9.xyzx, r9.xyzx
        rsq r8.x, r8.x
        dp3 r8.y, r9.xyzx, r3.xyzx
        mul_sat r8.x, r8.x, r8.y
        log r8.x, r8.x
        mul r8.x, r8.x, r3.w
        exp r8.x, r8.x
        mad r9.xyz, r8.xxxx, r4.wwww, r2.xyzx
        dp3_sat r8.x, r7.xyzx, r3.xyzx
        mul r8.x, r8.x, r7.w
        mul r8.x, r8.x, r7.w
        iadd r6.z, r6.z, l(1)
        ld_indexable(buffer)(float,float,float,float) r10.xyz, r6.zzzz, t3.xyzw
        mul r10.xyz, r10.xyzx, r8.xxxx
        mad r5.xyz, r10.xyzx, r9.xyzx, r5.xyzx
    endif
    iadd r6.x, r6.x, l(1)
endloop
store_uav_typed u0.xyzw, r0.xyyy, r5.xyzw
ret
