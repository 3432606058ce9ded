// The forward lighting of both versions of Direct3D. It reads constants that the including file declares.

static const float3 sunColour = float3(1.0, 0.9, 0.75);

float3 skyLight(float3 normal) { return lerp(float3(0.14, 0.11, 0.09), float3(0.22, 0.28, 0.38), normal.y * 0.5 + 0.5); }

float4 finish(float3 light, float3 position) {
    float3 displayed = sqrt(light / (0.6 + 0.4 * light));
    return float4(lerp(fogColour.rgb, displayed, exp2(-0.006 * distance(position, eye))), 1);
}

// The colour's alpha is its gloss.
float4 shade(float4 colour, float3 position, float3 normal, float sunlit) {
    float3 toEye = normalize(eye - position);
    float3 light = colour.rgb * skyLight(normal);
    light += sunlit * sunColour * reflectance(normal, toEye, toSun.xyz, colour.rgb, 0.04, colour.a);
    [unroll] for (int lamp = 0; lamp < 3; ++lamp) {
        float3 toLamp = lampPositions[lamp].xyz - position;
        float3 arriving = lampColours[lamp].rgb / (1 + dot(toLamp, toLamp));
        light += arriving * reflectance(normal, toEye, normalize(toLamp), colour.rgb, 0.04, colour.a);
    }
    return finish(light, position);
}
