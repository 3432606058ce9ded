#pragma once

#include "raster/bindings.h"
#include "raster/texture.h"

#include <optional>

namespace weft::jit {
class Packer;
}

namespace weft::raster {

struct SampleRequest {
    jit::Float4 coordinates;
    std::array<jit::Int, 3> offset{}; ///< In texels.
    std::optional<jit::Float> reference = std::nullopt;
    /// With neither a level nor gradients, the gradients are taken across each quad.
    std::optional<jit::Float> level = std::nullopt;
    std::optional<std::array<std::array<jit::Float, 3>, 2>> gradients = std::nullopt;
    std::optional<jit::Float> bias = std::nullopt;
    uint32_t channels = 0xf;       ///< Those that are likely to be used.
    jit::Packer* packer = nullptr; ///< Set if the lanes have been taken out of their quads.
};

/// A sampler in generated code. `desc` points to its SamplerDesc.
struct BoundSampler {
    SamplerKey key;
    jit::Pointer desc;
};

jit::Int4 sample(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request);
/// One channel of each of the four texels that a bilinear filter would read from the first level.
jit::Int4 gatherTexels(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request,
                       uint32_t channel);
/// The level that `sample` would use, with and without clamping.
std::array<jit::Float, 2> queryLevel(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request);

} // namespace weft::raster
