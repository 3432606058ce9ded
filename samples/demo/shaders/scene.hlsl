#include "../../kit/surface.hlsli"
#include "../../kit/screen.hlsli"

Texture2D shadowMap : register(t2);
TextureCube environment : register(t3);
Texture2D cloudMap : register(t4);
Texture2D mirror : register(t5);
SamplerState clamping : register(s1);
SamplerComparisonState shadowTest : register(s2);

cbuffer View : register(b0) {
    float4x4 viewProjection;
    float4x4 clipToWorld;
    float4x4 sunProjection;
    float3 eye;
    float seconds;
    float4 toSun;
    float4 lamps[8]; // Position and colour in turn.
};

cbuffer Object : register(b1) {
    float4x4 world;
    float3 tint;
    float metalness;
    float3 glow;
    float polish;
};

static const float3 sunColour = float3(5.0, 2.6, 1.1);
static const float3 deepWater = float3(0.004, 0.022, 0.03);
static const float shadowTexel = 1.0 / 1024;
// Keeps a single glint from flooding the bloom.
static const float brightest = 40;

float2 toTexture(float4x4 projection, float3 position) {
    float4 clipPosition = mul(projection, float4(position, 1));
    return clipPosition.xy / clipPosition.w * float2(0.5, -0.5) + 0.5;
}

float sunlit(float3 position) {
    float2 uv = toTexture(sunProjection, position);
    float depth = mul(sunProjection, float4(position, 1)).z - 0.0004;
    float sum = 0;
    [unroll] for (int tap = 0; tap < 4; ++tap) {
        float2 offset = (float2(tap & 1, tap >> 1) - 0.5) * 1.2 * shadowTexel;
        sum += shadowMap.SampleCmpLevelZero(shadowTest, uv + offset, depth).x;
    }
    return max(sum / 4, step(0.5, max(abs(uv.x - 0.5), abs(uv.y - 0.5))));
}

float fresnel(float facing) { return pow(1 - saturate(facing), 5); }

float3 waterColour(float3 reflected, float facing) { return lerp(deepWater, reflected, 0.16 + 0.84 * fresnel(facing)); }

Surface propVs(Vertex vertex) { return place(vertex, world, viewProjection); }

float4 propPs(Surface surface) : SV_Target {
    float4 colour = lerp(colourMap.Sample(repeating, surface.uv), float4(1, 1, 1, 0.95), polish) * float4(tint, 1);
    float3 normal = tiltedNormal(surface, sampleTilt(surface.uv) * (1 - polish));
    float3 toEye = normalize(eye - surface.position);
    float3 diffuse = colour.rgb * (1 - metalness);
    float3 specular = lerp(0.04, colour.rgb, metalness);

    float3 light = glow + 1.05 * diffuse * environment.SampleLevel(clamping, normal, 7).rgb;
    float3 reflected = environment.SampleLevel(clamping, reflect(-toEye, normal), 8 * (1 - colour.a)).rgb;
    light += reflected * lerp(specular, 1, colour.a * colour.a * 0.6 * fresnel(dot(normal, toEye)));
    light += sunColour * sunlit(surface.position + 0.03 * surface.normal) *
             reflectance(normal, toEye, toSun.xyz, diffuse, specular, colour.a);
    [unroll] for (int lamp = 0; lamp < 8; lamp += 2) {
        float3 toLamp = lamps[lamp].xyz - surface.position;
        float3 arriving = lamps[lamp + 1].rgb / (1 + dot(toLamp, toLamp));
        light += arriving * reflectance(normal, toEye, normalize(toLamp), diffuse, specular, colour.a);
    }
    return float4(min(light, brightest), 1);
}

float4 waterPs(Surface surface) : SV_Target {
    float2 tilt = 0.22 * sampleTilt(surface.uv + seconds * float2(0.012, 0.007)) +
                  0.14 * sampleTilt(surface.uv * 2.7 - seconds * float2(0.02, -0.025));
    float3 normal = tiltedNormal(surface, tilt);
    float3 toEye = normalize(eye - surface.position);
    float2 uv = toTexture(viewProjection, surface.position) + tilt * float2(0.2, 1.0) * sqrt(toEye.y) * 0.5;
    float3 light = waterColour(mirror.SampleLevel(clamping, uv, 0).rgb, dot(normal, toEye));
    light += sunColour * sunlit(surface.position) * reflectance(normal, toEye, toSun.xyz, deepWater, 0.02, 1);
    return float4(min(light, brightest), 1);
}

float3 clearSky(float3 ray) {
    float nearSun = saturate(dot(ray, toSun.xyz) * 0.5 + 0.5);
    float3 horizon = lerp(float3(0.5, 0.3, 0.42), float3(1.5, 0.52, 0.14), pow(nearSun, 6));
    float3 sky = lerp(float3(0.035, 0.11, 0.33), horizon, exp2(-8 * ray.y));
    return sky + sunColour * (0.05 * pow(nearSun, 60) + 0.25 * pow(nearSun, 900));
}

float3 addClouds(float3 sky, float3 ray) {
    float2 uv = 0.17 * ray.xz / (ray.y + 0.12) + 0.002 * seconds;
    float density = cloudMap.Sample(repeating, uv).r;
    float towardSun = cloudMap.Sample(repeating, uv + 0.012 * toSun.xz).r;
    float nearSun = pow(saturate(dot(ray, toSun.xyz) * 0.5 + 0.5), 8);
    float3 litSide = lerp(float3(0.85, 0.42, 0.38), float3(2.2, 0.9, 0.35), nearSun);
    float3 cloud = lerp(float3(0.13, 0.11, 0.19), litSide, saturate(0.3 + 5 * (density - towardSun)));
    return lerp(sky, cloud, smoothstep(0.44, 0.68, density) * smoothstep(0.02, 0.15, ray.y));
}

float3 addHills(float3 sky, float3 ray, float2 seed, float height, float haze) {
    float2 noise = cloudMap.SampleLevel(repeating, seed + 0.16 * normalize(ray.xz), 1).rg;
    float ridge = height * (noise.r * 1.6 + noise.g * 0.3 - 0.5);
    float3 hill = lerp(float3(0.02, 0.028, 0.06), sky, haze + 0.15 * exp2(-70 * ray.y));
    return lerp(hill, sky, smoothstep(0, 0.0012, ray.y - ridge));
}

float4 skyPs(ScreenPoint input) : SV_Target {
    float4 far = mul(clipToWorld, float4(input.uv * float2(2, -2) + float2(-1, 1), 0.5, 1));
    float3 direction = normalize(far.xyz / far.w - eye);
    // Below the horizon this stands in for the lake, which the cube maps do not draw.
    float3 ray = float3(direction.x + 1e-6, abs(direction.y), direction.z);
    float3 clear = clearSky(ray);
    float3 sky = addClouds(clear, ray) + 8 * sunColour * smoothstep(0.99975, 0.99985, dot(ray, toSun.xyz));
    sky = addHills(sky, ray, float2(0.3, 0.1), 0.15, 0.3);
    sky = addHills(sky, ray, float2(0.7, 0.55), 0.07, 0.22);
    return float4(lerp(sky, waterColour(sky, ray.y), step(direction.y, -0.02)), 1);
}
