#pragma once

#include "d3d9/state.h"

// What the state says of how programs are to be specialised. What has no effect is left out, so that it makes no
// variant.
namespace weft::d3d9 {

using SamplerKeys = std::array<legacy::SamplerKey, kSamplers>;

legacy::SamplerKey samplerKey(const State& state, uint32_t slot);
legacy::Wraps wrapsOf(const State& state);
legacy::FixedVertexKey fixedVertexKey(const State& state, bool widePoints);
legacy::FixedPixelKey fixedPixelKey(const State& state, const SamplerKeys& samplers);
/// `used` has a bit for each sampler that the program reads.
legacy::PixelKey pixelKey(const State& state, const SamplerKeys& samplers, uint32_t used, const legacy::Wraps& wraps,
                          bool sprites);
/// How points are to be drawn. `vertexShader` is the one in effect.
legacy::VertexKey::Points pointStyle(const State& state, const VertexShader* vertexShader);

} // namespace weft::d3d9
