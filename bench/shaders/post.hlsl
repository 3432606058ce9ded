#include "world.hlsli"

// Each pass has its main source in colourMap. The combining one has the depths in normalMap.
Texture2D occlusionMap : register(t2);
Texture2D softPicture : register(t3);
Texture2D fineBloom : register(t4);
Texture2D middleBloom : register(t5);
Texture2D coarseBloom : register(t6);
SamplerState clamping : register(s1);

cbuffer Filter : register(b2) {
    float2 stride;
    float threshold;
};

float4 tap(float2 uv) { return colourMap.Sample(clamping, uv); }

float4 radiancePs(Surface surface) : SV_Target {
    float4 colour = colourMap.Sample(repeating, surface.uv) * tint;
    float3 normal = normalize(surface.normal);
    float3 sun = reflectance(normal, normalize(eye - surface.position), toSun.xyz, colour.rgb, 0.04, colour.a);
    return float4(colour.rgb * skyLight(normal) + 2 * sunColour * sun, 1);
}

float distanceAt(float2 pixel) { return viewDistance(colourMap.Load(int3(clamp(pixel, 0, screen.xy - 1), 0)).r); }

// Opposite taps on a spiral: a crease has both nearer than its middle.
float4 occlusionPs(ScreenPoint input) : SV_Target {
    float2 pixel = floor(input.clipPosition.xy) * 2 + 0.5;
    float here = distanceAt(pixel);
    float2 arm = float2(screen.y * 0.05 / here, 0);
    float sum = 0;
    [unroll] for (int pair = 1; pair <= 6; ++pair) {
        arm = float2(dot(arm, float2(-0.737, -0.676)), dot(arm, float2(0.676, -0.737)));
        float2 offset = round(arm * pair);
        float2 rise = here - float2(distanceAt(pixel + offset), distanceAt(pixel - offset));
        sum += saturate(3 * (rise.x + rise.y)) * saturate(1.5 - max(abs(rise.x), abs(rise.y)));
    }
    return 1 - sum / 6;
}

float4 shrinkPs(ScreenPoint input) : SV_Target {
    float2 across = float2(stride.x, -stride.y);
    float4 sum = tap(input.uv - stride) + tap(input.uv + stride) + tap(input.uv - across) + tap(input.uv + across);
    return max(sum / 4 - threshold, 0);
}

// Nine binomial weights, from five bilinear taps.
float4 blurPs(ScreenPoint input) : SV_Target {
    return 0.2734 * tap(input.uv) + 0.3281 * (tap(input.uv - 1.333 * stride) + tap(input.uv + 1.333 * stride)) +
           0.0352 * (tap(input.uv - 3.111 * stride) + tap(input.uv + 3.111 * stride));
}

// Leaves the brightness in alpha.
float4 combinePs(ScreenPoint input) : SV_Target {
    float distance = viewDistance(normalMap.Load(int3(input.clipPosition.xy, 0)).r);
    float3 light = lerp(tap(input.uv).rgb, softPicture.Sample(clamping, input.uv).rgb, smoothstep(12, 26, distance));
    light *= occlusionMap.Sample(clamping, input.uv).r;
    light += 0.4 * (fineBloom.Sample(clamping, input.uv).rgb + middleBloom.Sample(clamping, input.uv).rgb +
                    coarseBloom.Sample(clamping, input.uv).rgb);
    float2 fromCentre = input.uv - 0.5;
    float3 colour = toneMap(light * (0.7 - 0.7 * dot(fromCentre, fromCentre)));
    return float4(colour, dot(colour, float3(0.3, 0.59, 0.11)));
}

// Blurs along the edges that differences of brightness show.
float4 smoothEdgesPs(ScreenPoint input) : SV_Target {
    float2 corner = 0.5 * screen.zw;
    float falling = tap(input.uv + corner).a - tap(input.uv - corner).a;
    float rising = tap(input.uv + corner * float2(1, -1)).a - tap(input.uv - corner * float2(1, -1)).a;
    float2 gradient = float2(falling + rising, falling - rising);
    float contrast = length(gradient);
    float4 colour = tap(input.uv);
    if (contrast > 0.08) {
        float2 along = float2(-gradient.y, gradient.x) / contrast * screen.zw;
        float4 sum = 0;
        [unroll] for (int i = 0; i < 4; ++i) sum += colourMap.SampleLevel(clamping, input.uv + (i - 1.5) * along, 0);
        colour = lerp(colour, sum / 4, smoothstep(0.08, 0.2, contrast));
    }
    return float4(colour.rgb, 1);
}
