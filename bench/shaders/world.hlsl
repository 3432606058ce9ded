#include "../../samples/kit/surface.hlsli"

cbuffer Frame : register(b0) {
    float4x4 viewProjection;
    float4x4 view;
    float4 eye;
    float4 toSun;
    float4 fogColour;
    float4 lampPositions[3];
    float4 lampColours[3];
};

cbuffer Object : register(b1) {
    float4x4 world;
    float4 tint;
};

static const float3 sunColour = float3(1.0, 0.9, 0.75);

float3 skyLight(float3 normal) { return lerp(float3(0.14, 0.11, 0.09), float3(0.22, 0.28, 0.38), normal.y * 0.5 + 0.5); }

float4 finish(float3 light, float3 position) {
    float3 displayed = sqrt(light / (0.6 + 0.4 * light));
    return float4(lerp(fogColour.rgb, displayed, exp2(-0.006 * distance(position, eye.xyz))), 1);
}

Surface worldVs(Vertex vertex) { return place(vertex, world, viewProjection); }

float4 boundsVs(float3 position : POSITION) : SV_Position { return mul(viewProjection, mul(world, float4(position, 1))); }

float4 litPs(Surface surface) : SV_Target {
    float4 colour = colourMap.Sample(repeating, surface.uv) * tint;
    float3 normal = tiltedNormal(surface, sampleTilt(surface.uv));
    float3 toEye = normalize(eye.xyz - surface.position);
    float3 light = colour.rgb * skyLight(normal);
    light += sunColour * reflectance(normal, toEye, toSun.xyz, colour.rgb, 0.04, colour.a);
    [unroll] for (int lamp = 0; lamp < 3; ++lamp) {
        float3 toLamp = lampPositions[lamp].xyz - surface.position;
        float3 arriving = lampColours[lamp].rgb / (1 + dot(toLamp, toLamp));
        light += arriving * reflectance(normal, toEye, normalize(toLamp), colour.rgb, 0.04, colour.a);
    }
    return finish(light, surface.position);
}

float4 plainPs(Surface surface) : SV_Target {
    float3 colour = colourMap.Sample(repeating, surface.uv).rgb * tint.rgb;
    float3 normal = normalize(surface.normal);
    return finish(colour * (skyLight(normal) + sunColour * saturate(dot(normal, toSun.xyz))), surface.position);
}
