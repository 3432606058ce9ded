#include "world.hlsli"

// The input of bladeGs.asm.
struct Blade {
    float4 rootAndSegments : ROOT;
    float3 side : SIDE;
    float3 tip : TIP;
};

Blade seedVs(float3 root : POSITION, float3 traits : TRAITS) {
    float away = distance(root, eye);
    float wind = 0.3 + 0.25 * sin(2 * seconds + 0.5 * root.x + 0.3 * root.z + traits.z);
    Blade blade;
    blade.rootAndSegments = float4(root, mul(view, float4(root, 1)).z < -1 ? 0 : away < 12 ? 3 : away < 22 ? 2 : 1);
    blade.side = float3(cos(traits.x), 0, sin(traits.x));
    blade.tip = traits.y * float3(wind - 0.3 * blade.side.z, 1, 0.3 * blade.side.x);
    return blade;
}
