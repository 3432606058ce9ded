#include "world.hlsli"

Texture2D atlas : register(t2);
SamplerComparisonState shadowTest : register(s1);

// A cascade is its centre as the sun sees it, the reciprocal of its radius, and its place in the atlas.
cbuffer Cascades : register(b2) {
    float4x4 sunView;
    float4 drawn;
    float4 cascades[3];
};

static const float2 atlasTexel = 1.0 / float2(3 * 1024, 1024);

float2 inCascade(float4 cascade, float4 fromSun) { return (fromSun.xy - cascade.xy) * cascade.z; }

bool covers(float4 cascade, float4 fromSun) { return all(abs(inCascade(cascade, fromSun)) < 0.99); }

float4 shadowVs(float3 position : POSITION) : SV_Position {
    float4 fromSun = mul(sunView, mul(world, float4(position, 1)));
    return float4(inCascade(drawn, fromSun), fromSun.z, 1);
}

float4 shadowedPs(Surface surface) : SV_Target {
    float4 fromSun = mul(sunView, float4(surface.position + 0.04 * surface.normal, 1));
    float4 cascade = covers(cascades[0], fromSun) ? cascades[0] : covers(cascades[1], fromSun) ? cascades[1] : cascades[2];
    float2 uv = inCascade(cascade, fromSun) * float2(0.5, -0.5) + 0.5;
    uv.x = (uv.x + cascade.w) / 3;
    float sum = 0;
    [unroll] for (int tap = 0; tap < 9; ++tap)
        sum += atlas.SampleCmpLevelZero(shadowTest, uv + float2(tap % 3 - 1, tap / 3 - 1) * atlasTexel, fromSun.z - 0.0002).x;
    return shadeSurface(surface, covers(cascade, fromSun) ? sum / 9 : 1);
}
