// The shader side of kit::Vertex and kit::Material.

#ifndef DIRECT3D9
Texture2D colourMap : register(t0);
Texture2D normalMap : register(t1);
SamplerState repeating : register(s0);

float2 sampleTilt(float2 uv) { return normalMap.Sample(repeating, uv).xy * 2 - 1; }
#endif

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

struct Surface {
    float4 clipPosition : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

Surface place(Vertex vertex, float4x4 world, float4x4 viewProjection) {
    Surface surface;
    float4 position = mul(world, float4(vertex.position, 1));
    surface.clipPosition = mul(viewProjection, position);
    surface.position = position.xyz;
    surface.normal = normalize(mul((float3x3)world, vertex.normal));
    surface.tangent = normalize(mul((float3x3)world, vertex.tangent));
    surface.uv = vertex.uv;
    return surface;
}

float3 tiltedNormal(Surface surface, float2 tilt) {
    float3 bitangent = cross(surface.normal, surface.tangent);
    return normalize(tilt.x * surface.tangent + tilt.y * bitangent + sqrt(saturate(1 - dot(tilt, tilt))) * surface.normal);
}

// Normalised Blinn-Phong, times the cosine of the light's angle.
float3 reflectance(float3 normal, float3 toEye, float3 toLight, float3 diffuse, float3 specular, float gloss) {
    float exponent = exp2(1 + 10 * gloss);
    float highlight = pow(saturate(dot(normal, normalize(toEye + toLight))), exponent) * (exponent + 8) / 8;
    return (diffuse + specular * highlight) * saturate(dot(normal, toLight));
}
