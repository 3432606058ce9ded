#include "world.hlsli"

static const float farthest = 60;

float smoothUnion(float one, float other, float width) {
    float overlap = max(width - abs(one - other), 0) / width;
    return min(one, other) - overlap * overlap * width / 4;
}

// The ground, with an endless grid of pedestals. On each stands a ring, through which a drop bobs.
float field(float3 position, float bob) {
    float3 local = float3(frac(position.x / 5 + 0.5) * 5 - 2.5, position.y, frac(position.z / 5 + 0.5) * 5 - 2.5);
    float pedestal = length(max(abs(local) - float3(0.9, 0.4, 0.9), 0)) - 0.1;
    float ring = length(float2(length(local.xy - float2(0, 1.5)) - 0.9, local.z)) - 0.18;
    float drop = length(local - float3(0, 1.5 + bob, 0)) - 0.4;
    return min(position.y, smoothUnion(pedestal, smoothUnion(ring, drop, 0.4), 0.3));
}

float march(float3 ray, float bob) {
    float travelled = 0.5;
    [loop] for (int i = 0; i < 128; ++i) {
        float gap = field(eye + travelled * ray, bob);
        if (gap < 0.0005 * travelled || travelled > farthest) break;
        travelled += gap;
    }
    return travelled;
}

float softShadow(float3 position, float bob) {
    float light = 1;
    float travelled = 0.05;
    [loop] for (int i = 0; i < 32; ++i) {
        float gap = field(position + travelled * toSun.xyz, bob);
        light = min(light, 10 * gap / travelled);
        travelled += clamp(gap, 0.03, 0.5);
        if (light < 0.002 || travelled > 5) break;
    }
    return saturate(light);
}

float4 marchPs(ScreenPoint input) : SV_Target {
    float3 ray = normalize(mul(viewPosition(input.uv, 0), (float3x3)view));
    float bob = 0.45 * sin(2 * seconds);
    float travelled = march(ray, bob);
    float4 result = fogColour;
    if (travelled < farthest) {
        float3 position = eye + travelled * ray;
        float2 side = float2(0.004, -0.004);
        float3 normal = normalize(side.xyy * field(position + side.xyy, bob) + side.yyx * field(position + side.yyx, bob) +
                                  side.yxy * field(position + side.yxy, bob) + side.xxx * field(position + side.xxx, bob));
        float openness = saturate(0.4 + field(position + 0.2 * normal, bob) + 0.6 * field(position + 0.6 * normal, bob));
        float3 colour = lerp(0.35, 0.5 + 0.45 * cos(0.3 * (position.x + position.z) + float3(0, 2, 4)), saturate(2 * position.y));
        result = shade(float4(colour * openness, 0.5), position, normal, softShadow(position, bob));
        result = lerp(result, fogColour, smoothstep(0.4 * farthest, farthest, travelled));
    }
    return result;
}
