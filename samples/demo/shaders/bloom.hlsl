#include "../../kit/screen.hlsli"

Texture2D source : register(t0);
Texture2D picture : register(t1);
SamplerState clamping : register(s0);

cbuffer Filter : register(b0) { float4 texelSize; };

ScreenPoint screenVs(uint corner : SV_VertexID) { return screenCorner(corner); }

float3 tap(float2 uv, float x, float y) { return source.SampleLevel(clamping, uv + float2(x, y) * texelSize.xy, 0).rgb; }

float3 blur(float2 uv, float reach) {
    return (tap(uv, -reach, -reach) + tap(uv, reach, -reach) + tap(uv, -reach, reach) + tap(uv, reach, reach)) / 4;
}

float4 shrinkPs(ScreenPoint input) : SV_Target { return float4(blur(input.uv, 0.9), 1); }

// Blended over the next larger level.
float4 growPs(ScreenPoint input) : SV_Target { return float4(blur(input.uv, 0.7), 0.7); }

float4 toneMapPs(ScreenPoint input) : SV_Target {
    float3 light = lerp(picture.SampleLevel(clamping, input.uv, 0).rgb, tap(input.uv, 0, 0), 0.14);
    float2 fromCentre = input.uv - 0.5;
    light *= 0.85 - 0.7 * dot(fromCentre, fromCentre);
    return float4(toneMap(light), 1);
}
