#include "world.hlsli"

// Eight bones a fish, and three rows a bone.
Buffer<float4> skeletons : register(t2);

struct SkinnedVertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
    uint4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

struct Fish {
    float4 clipPosition : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float3 colour : COLOR;
    float2 uv : TEXCOORD;
};

float4 blendRows(uint4 rows, float4 weights) {
    return weights.x * skeletons.Load(rows.x) + weights.y * skeletons.Load(rows.y) +
           weights.z * skeletons.Load(rows.z) + weights.w * skeletons.Load(rows.w);
}

Fish fishVs(SkinnedVertex vertex, uint instance : SV_InstanceID) {
    uint4 rows = 3 * (8 * instance + vertex.bones);
    float3x4 skin = float3x4(blendRows(rows, vertex.weights), blendRows(rows + 1, vertex.weights),
                             blendRows(rows + 2, vertex.weights));
    Fish fish;
    fish.position = mul(skin, float4(vertex.position, 1));
    fish.clipPosition = mul(viewProjection, float4(fish.position, 1));
    fish.normal = mul((float3x3)skin, vertex.normal);
    fish.colour = 0.05 + frac(instance * float3(0.618, 0.414, 0.732)) * float3(1, 0.6, 0.4);
    fish.uv = vertex.uv;
    return fish;
}

float4 fishPs(Fish fish) : SV_Target {
    float3 colour = colourMap.Sample(repeating, fish.uv).rgb * fish.colour;
    float3 normal = normalize(fish.normal);
    return finish(colour * (skyLight(normal) + sunColour * saturate(dot(normal, toSun.xyz))), fish.position);
}
