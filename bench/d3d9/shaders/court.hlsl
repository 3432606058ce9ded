#define DIRECT3D9
#include "../../../samples/kit/surface.hlsli"

// Of the vertex shaders.
float4x4 world : register(c0);
float4x4 viewProjection : register(c4);
float4x4 sunProjection : register(c8);

// Of the pixel shader.
float4 tint : register(c0);
float3 eye : register(c1);
float4 toSun : register(c2);
float4 fogColour : register(c3);
float4 lampPositions[3] : register(c4);
float4 lampColours[3] : register(c7);
sampler2D colourMap : register(s0);
sampler2D normalMap : register(s1);
sampler2D shadowMap : register(s2);

#include "../../shaders/lighting.hlsli"

static const float shadowTexel = 1.0 / 2048;

struct Varyings {
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float3 tangent : TEXCOORD2;
    float2 uv : TEXCOORD3;
    float4 inShadowMap : TEXCOORD4;
};

float4 shadowVs2(float3 position : POSITION) : POSITION { return mul(sunProjection, mul(world, float4(position, 1))); }

float4 shadowPs2() : COLOR { return 0; }

float4 courtVs3(Vertex vertex, out Varyings varyings) : POSITION {
    Surface surface = place(vertex, world, viewProjection);
    varyings.position = surface.position;
    varyings.normal = surface.normal;
    varyings.tangent = surface.tangent;
    varyings.uv = surface.uv;
    float4 fromSun = mul(sunProjection, float4(surface.position + 0.06 * surface.normal, 1));
    varyings.inShadowMap = float4(fromSun.xy * float2(0.5, -0.5) + 0.5 + shadowTexel / 2, fromSun.z - 0.0005, 1);
    return surface.clipPosition;
}

float4 courtPs3(Varyings varyings) : COLOR {
    Surface surface = {float4(0, 0, 0, 1), varyings.position, varyings.normal, varyings.tangent, varyings.uv};
    float2 side = float2(0.7, -0.7) * shadowTexel;
    float4 centre = varyings.inShadowMap;
    float sum = tex2Dproj(shadowMap, centre + float4(side.xx, 0, 0)).r + tex2Dproj(shadowMap, centre + float4(side.xy, 0, 0)).r +
                tex2Dproj(shadowMap, centre + float4(side.yx, 0, 0)).r + tex2Dproj(shadowMap, centre + float4(side.yy, 0, 0)).r;
    float3 normal = tiltedNormal(surface, tex2D(normalMap, surface.uv).ag * 2 - 1);
    return shade(tex2D(colourMap, surface.uv) * tint, surface.position, normal, sum / 4);
}
