struct ScreenPoint {
    float4 clipPosition : SV_Position;
    float2 uv : TEXCOORD;
};
