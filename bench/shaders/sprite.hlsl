// Particles and 2D shapes: a texture times a colour.

Texture2D image : register(t0);
SamplerState imageSampler : register(s0);

// The start of world.hlsli's frame constants. The canvas has only the first matrix.
cbuffer Frame : register(b0) {
    float4x4 viewProjection;
    float4x4 view;
};

struct Billboard {
    float3 position : POSITION;
    float2 right : RIGHT;
    float4 colour : COLOR;
};

struct Sprite {
    float4 clipPosition : SV_Position;
    float4 colour : COLOR;
    float2 uv : TEXCOORD;
};

Sprite particleVs(Billboard billboard, uint corner : SV_VertexID) {
    Sprite sprite;
    sprite.uv = float2(corner & 1, corner >> 1);
    float2 side = sprite.uv * 2 - 1;
    float2 offset = side.x * billboard.right + side.y * float2(-billboard.right.y, billboard.right.x);
    float3 position = billboard.position + mul(float3(offset, 0), (float3x3)view);
    sprite.clipPosition = mul(viewProjection, float4(position, 1));
    sprite.colour = billboard.colour;
    return sprite;
}

float4 spritePs(Sprite sprite) : SV_Target { return image.Sample(imageSampler, sprite.uv) * sprite.colour; }

Sprite canvasVs(float2 position : POSITION, float2 uv : TEXCOORD, float4 colour : COLOR) {
    Sprite sprite;
    sprite.clipPosition = mul(viewProjection, float4(position, 0, 1));
    sprite.colour = colour;
    sprite.uv = uv;
    return sprite;
}
