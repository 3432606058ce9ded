#include "world.hlsli"

ScreenPoint screenVs(uint corner : SV_VertexID) { return screenCorner(corner); }

Surface worldVs(Vertex vertex) { return place(vertex, world, viewProjection); }

float4 boundsVs(float3 position : POSITION) : SV_Position { return mul(viewProjection, mul(world, float4(position, 1))); }

float3 controlPointVs(float3 position : POSITION) : POSITION { return position; }

float4 litPs(Surface surface) : SV_Target { return shadeSurface(surface, 1); }

float4 plainPs(Surface surface) : SV_Target {
    float3 colour = colourMap.Sample(repeating, surface.uv).rgb * tint.rgb;
    float3 normal = normalize(surface.normal);
    return finish(colour * (skyLight(normal) + sunColour * saturate(dot(normal, toSun.xyz))), surface.position);
}

float4 tintPs() : SV_Target { return tint; }

float4 copyPs(ScreenPoint input) : SV_Target { return colourMap.Load(int3(input.clipPosition.xy, 0)); }
