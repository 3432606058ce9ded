#include "../../samples/kit/surface.hlsli"
#include "../../samples/kit/screen.hlsli"

cbuffer Frame : register(b0) {
    float4x4 viewProjection;
    float4x4 view;
    float3 eye;
    float seconds;
    float4 toSun;
    float4 fogColour;
    float4 lampPositions[3];
    float4 lampColours[3];
    float4 lens;   // Half the view's width and height at distance 1; then depth = z + w / distance.
    float4 screen; // The size in pixels, and its reciprocal.
};

cbuffer Object : register(b1) {
    float4x4 world;
    float4 tint;
};

#include "lighting.hlsli"

float viewDistance(float depth) { return lens.w / (depth - lens.z); }

float3 viewPosition(float2 uv, float depth) {
    return float3((uv * float2(2, -2) + float2(-1, 1)) * lens.xy, 1) * viewDistance(depth);
}

float4 shadeSurface(Surface surface, float sunlit) {
    float4 colour = colourMap.Sample(repeating, surface.uv) * tint;
    return shade(colour, surface.position, tiltedNormal(surface, sampleTilt(surface.uv)), sunlit);
}
