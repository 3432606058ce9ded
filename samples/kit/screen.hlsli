// For passes that cover the screen.

struct ScreenPoint {
    float4 clipPosition : SV_Position;
    float2 uv : TEXCOORD;
};

// Of one triangle that covers the screen, at the far plane.
ScreenPoint screenCorner(uint corner) {
    ScreenPoint result;
    result.uv = float2(corner & 1, corner >> 1) * 2;
    result.clipPosition = float4(result.uv * float2(2, -2) + float2(-1, 1), 1, 1);
    return result;
}

// Narkowicz's fit of the ACES film curve, then the display's gamma.
float3 toneMap(float3 light) {
    return pow(saturate(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14)), 1 / 2.2);
}
