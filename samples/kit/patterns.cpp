#include "kit/patterns.h"

#include <stb_perlin.h>

namespace kit {
namespace {

/// Where a point lies among the slabs of a wall or a floor.
struct Slab {
    ivec2 index;
    float edgeDistance;
    float variation; ///< From 0 to 1, the same all over a slab.
};

Slab slabAt(vec2 uv, ivec2 count, float rowShift) {
    vec2 place = uv * vec2(count);
    place.x += rowShift * std::floor(place.y);
    const ivec2 index = ivec2(place) % count;
    const vec2 margin = (0.5F - glm::abs(glm::fract(place) - 0.5F)) / vec2(count);
    const int scrambled = (index.x * 37 + index.y * 59 + index.x * index.y * 17 + 11) % 23;
    return {index, std::min(margin.x, margin.y), static_cast<float>(scrambled) / 22};
}

float veins(vec2 uv, int seed) {
    const float wave = std::sin((uv.x + 2 * uv.y) * kTurn + 5 * noise(uv, 4, 5, seed));
    return std::pow(1 - std::abs(wave), 5.0F);
}

} // namespace

float noise(vec2 uv, int frequency, int octaves, int seed) {
    float sum = 0;
    float weight = 1;
    for (int octave = 0; octave < octaves; ++octave, frequency *= 2, weight /= 2) {
        const vec2 place = uv * static_cast<float>(frequency);
        const int period = std::min(frequency, 256);
        sum += weight * stb_perlin_noise3_seed(place.x, place.y, 0.37F, period, period, 0, seed + octave);
    }
    return sum;
}

SurfacePoint bricks(vec2 uv) {
    const Slab slab = slabAt(uv, {4, 8}, 0.5F);
    const float grain = noise(uv, 16, 4);
    const float face = glm::smoothstep(0.003F, 0.011F, slab.edgeDistance + 0.003F * grain);
    const vec3 brick = glm::mix(vec3(0.62F, 0.52F, 0.42F), vec3(0.78F, 0.69F, 0.57F), slab.variation);
    return {glm::mix(vec3(0.4F, 0.36F, 0.32F), brick, face) * (1 + 0.16F * grain), 0.25F * face,
            0.005F * face + 0.003F * grain};
}

SurfacePoint tiles(vec2 uv) {
    const Slab slab = slabAt(uv, {4, 4}, 0);
    const float face = glm::smoothstep(0.001F, 0.006F, slab.edgeDistance);
    const float vein = veins(uv + slab.variation, 3);
    const bool dark = (slab.index.x + slab.index.y) % 2 == 1;
    const vec3 stone = dark ? glm::mix(vec3(0.2F, 0.27F, 0.3F), vec3(0.42F, 0.48F, 0.48F), vein)
                            : glm::mix(vec3(0.88F, 0.84F, 0.77F), vec3(0.68F, 0.62F, 0.56F), vein);
    return {glm::mix(vec3(0.25F), stone * (0.92F + 0.08F * slab.variation), face), 0.8F * face,
            0.003F * face + 0.0004F * noise(uv, 8, 3)};
}

SurfacePoint marble(vec2 uv) {
    const float grain = noise(uv, 16, 4, 7);
    const vec3 colour = glm::mix(vec3(0.92F, 0.89F, 0.83F), vec3(0.7F, 0.65F, 0.6F), 0.8F * veins(uv, 9));
    return {colour * (0.97F + 0.05F * grain), 0.5F, 0.0012F * grain};
}

SurfacePoint rock(vec2 uv) {
    const float crags = 1 - std::abs(noise(uv, 4, 6, 13));
    const float moss = glm::smoothstep(0.1F, 0.5F, noise(uv, 4, 4, 21));
    return {glm::mix(vec3(0.5F, 0.46F, 0.43F), vec3(0.36F, 0.42F, 0.25F), moss) * (0.45F + 0.6F * crags), 0.2F,
            0.03F * crags};
}

SurfacePoint planks(vec2 uv) {
    const Slab slab = slabAt(uv, {1, 4}, 0);
    const float face = glm::smoothstep(0.004F, 0.02F, slab.edgeDistance);
    const float rings = std::sin(uv.y * kTurn * 24 + 9 * noise(uv + slab.variation, 2, 3, 27));
    return {vec3(0.78F, 0.62F, 0.44F) * (0.4F + 0.45F * face + 0.15F * slab.variation + 0.06F * rings), 0.3F,
            0.01F * face + 0.0005F * rings};
}

SurfacePoint wovenMetal(vec2 uv) {
    const Slab slab = slabAt(uv, {6, 6}, 0);
    const vec2 within = glm::fract(uv * 6.0F) - 0.5F;
    const bool warpOnTop = (slab.index.x + slab.index.y) % 2 == 1;
    const vec2 thread = warpOnTop ? within : vec2(within.y, within.x);
    const float bulge = std::cos(thread.x * kPi) * (0.6F + 0.4F * std::cos(thread.y * kPi));
    return {vec3(0.86F + 0.14F * bulge), 0.75F + 0.2F * bulge, 0.012F * bulge};
}

SurfacePoint ripples(vec2 uv) { return {vec3(0.1F, 0.2F, 0.25F), 1, 0.03F * noise(uv, 4, 4, 33)}; }

Image puff(float raggedness) {
    constexpr int kSide = 128;
    return paint(ivec2(kSide), [&](ivec2 texel) {
        const vec2 uv = (vec2(texel) + 0.5F) / vec2(kSide);
        const float billow = raggedness * noise(uv, 4, 4);
        const float core = glm::smoothstep(0.0F, 0.4F, 0.5F - glm::distance(uv, vec2(0.5F)));
        return vec4(vec3(0.85F + 0.3F * billow), core * (0.8F + billow));
    });
}

Image opaqueImage(Pattern pattern, int side) {
    return paint(ivec2(side),
                 [&](ivec2 texel) { return vec4(pattern((vec2(texel) + 0.5F) / vec2(ivec2(side))).colour, 1); });
}

BakedPattern bake(Pattern pattern, int side) {
    std::vector<float> heights;
    Image colour = paint(ivec2(side), [&](ivec2 texel) {
        const SurfacePoint point = pattern((vec2(texel) + 0.5F) / vec2(ivec2(side)));
        heights.push_back(point.height);
        return vec4(point.colour, point.gloss);
    });
    const auto heightAt = [&](ivec2 texel) {
        texel = (texel + side) % side;
        return heights[texel.y * side + texel.x];
    };
    Image normals = paint(ivec2(side), [&](ivec2 texel) {
        const auto fall = [&](ivec2 step) { return heightAt(texel - step) - heightAt(texel + step); };
        const vec3 normal = glm::normalize(vec3(fall({1, 0}), fall({0, 1}), 2 / static_cast<float>(side)));
        return vec4(normal * 0.5F + 0.5F, 1);
    });
    return {std::move(colour), std::move(normals)};
}

} // namespace kit
