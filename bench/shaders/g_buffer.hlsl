#include "world.hlsli"

// The G-buffer's colours and normals are in colourMap and normalMap.
Texture2D depths : register(t2);
Buffer<float4> lamps : register(t3);
Texture2D lampLight : register(t4);

struct Texels {
    float4 colour : SV_Target0;
    float4 normal : SV_Target1;
};

Texels fillPs(Surface surface) {
    Texels texels;
    texels.colour = colourMap.Sample(repeating, surface.uv) * tint;
    texels.normal = float4(mul((float3x3)view, tiltedNormal(surface, sampleTilt(surface.uv))) * 0.5 + 0.5, 0);
    return texels;
}

struct Volume {
    float4 clipPosition : SV_Position;
    nointerpolation float4 place : PLACE;
    nointerpolation float3 colour : COLOR;
};

// The mesh is a coarse sphere, enlarged to hold the true one.
Volume volumeVs(float3 position : POSITION, uint lamp : SV_InstanceID) {
    Volume volume;
    volume.place = lamps.Load(2 * lamp);
    volume.colour = lamps.Load(2 * lamp + 1).rgb;
    float3 corner = volume.place.xyz + 1.08 * volume.place.w * position;
    volume.clipPosition = float4(corner.xy / lens.xy, lens.z * corner.z + lens.w, corner.z);
    return volume;
}

float4 volumePs(Volume volume) : SV_Target {
    int3 pixel = int3(volume.clipPosition.xy, 0);
    float4 colour = colourMap.Load(pixel);
    float3 normal = normalize(normalMap.Load(pixel).xyz * 2 - 1);
    float3 position = viewPosition(volume.clipPosition.xy * screen.zw, depths.Load(pixel).r);
    float3 toLamp = volume.place.xyz - position;
    float fade = saturate(1 - dot(toLamp, toLamp) / (volume.place.w * volume.place.w));
    return float4(volume.colour * fade * fade *
                  reflectance(normal, -normalize(position), normalize(toLamp), colour.rgb, 0.04, colour.a), 1);
}

float4 composePs(ScreenPoint input) : SV_Target {
    int3 pixel = int3(input.clipPosition.xy, 0);
    float3 normal = mul(normalMap.Load(pixel).xyz * 2 - 1, (float3x3)view);
    float3 moonlight = 0.1 * skyLight(normal) + float3(0.02, 0.03, 0.06) * saturate(dot(normal, toSun.xyz));
    float3 light = colourMap.Load(pixel).rgb * moonlight + lampLight.Load(pixel).rgb;
    return float4(toneMap(depths.Load(pixel).r < 1 ? light : 0.03 * fogColour.rgb), 1);
}
