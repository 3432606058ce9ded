// A material with features that are switched on and off at compile time, as a game's are.
// variants 40

#include "world.hlsli"

float4 materialPs(Surface surface) : SV_Target {
    float4 colour = tint;
    float3 normal = normalize(surface.normal);
#if VARIANT & 1
    colour *= colourMap.Sample(repeating, surface.uv);
#endif
#if VARIANT & 2
    normal = tiltedNormal(surface, sampleTilt(surface.uv));
#endif
#if VARIANT & 4
    colour.rgb *= 0.5 + colourMap.Sample(repeating, 3 * surface.uv).rgb;
#endif
    float3 toEye = normalize(eye - surface.position);
    float3 light = colour.rgb * skyLight(normal) + sunColour * reflectance(normal, toEye, toSun.xyz, colour.rgb, 0.04, colour.a);
    [unroll] for (int lamp = 0; lamp < (VARIANT >> 3 & 3); ++lamp) {
        float3 toLamp = lampPositions[lamp].xyz - surface.position;
        float3 arriving = lampColours[lamp].rgb / (1 + dot(toLamp, toLamp));
        light += arriving * reflectance(normal, toEye, normalize(toLamp), colour.rgb, 0.04, colour.a);
    }
#if VARIANT & 32
    light += fogColour.rgb * pow(1 - saturate(dot(normal, toEye)), 3);
#endif
    return finish(light, surface.position);
}
