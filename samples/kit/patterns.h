#pragma once

#include "kit/image.h"

namespace kit {

/// Fractal noise, roughly from -1 to 1, that tiles the unit square. The frequency is a power of two.
float noise(vec2 uv, int frequency, int octaves, int seed = 0);

struct SurfacePoint {
    vec3 colour;  ///< In sRGB.
    float gloss;  ///< From 0 to 1.
    float height; ///< The texture's side is 1.
};

/// A surface that tiles the unit square.
using Pattern = SurfacePoint (*)(vec2 uv);

SurfacePoint bricks(vec2 uv);
SurfacePoint tiles(vec2 uv);
SurfacePoint marble(vec2 uv);
SurfacePoint rock(vec2 uv);
SurfacePoint planks(vec2 uv);
SurfacePoint wovenMetal(vec2 uv);
SurfacePoint ripples(vec2 uv);

struct BakedPattern {
    Image colour;  ///< With the gloss in alpha.
    Image normals; ///< In tangent space.
};

BakedPattern bake(Pattern pattern, int side);
/// The colour alone.
Image opaqueImage(Pattern pattern, int side);

/// A white, round cloud that fades out towards its edge.
Image puff(float raggedness);

} // namespace kit
