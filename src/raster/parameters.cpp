#include "raster/parameters.h"

#include "raster/sample_pattern.h"
#include "raster/vertex_batch.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::raster {
namespace {

/// Rounded down, and 0 for anything left of the target or a NaN.
int32_t toPixel(float coordinate) { return coordinate > 0 ? static_cast<int32_t>(std::min(coordinate, 65536.0F)) : 0; }

int32_t sampleReachOf(uint32_t samples) {
    int32_t reach = 0;
    for (const SampleOffset sample : samplePattern(samples))
        reach = std::max({reach, std::abs(sample.x) * 16, std::abs(sample.y) * 16});
    return reach;
}

} // namespace

CoverageRule coverageRuleOf(const RasterizerDesc& rasterizer, uint32_t samples, uint32_t cornerCount) {
    const bool lines = cornerCount == 2 || (cornerCount == 3 && rasterizer.wireframe);
    const bool byPixel = lines && !rasterizer.multisample;
    const bool forced = rasterizer.forcedSampleCount != 0;
    return {.pattern = forced ? rasterizer.forcedSampleCount : static_cast<uint8_t>(byPixel && samples > 1),
            .forced = forced,
            .smoothLines = byPixel && rasterizer.antialiasedLines};
}

DrawParameters makeParameters(const State& state, const Framebuffer& framebuffer, uint32_t cornerCount,
                              uint32_t viewportIndex) {
    const RasterizerDesc& rasterizer = descOrDefault(state.rasterizer);
    const Viewport& viewport = state.viewports[viewportIndex];
    Rect bounds = intersection(
        {toPixel(viewport.x), toPixel(viewport.y), toPixel(viewport.x + viewport.width),
         toPixel(viewport.y + viewport.height)},
        {0, 0, static_cast<int32_t>(framebuffer.grid.width), static_cast<int32_t>(framebuffer.grid.height)});
    if (rasterizer.scissor) bounds = intersection(bounds, state.scissors[viewportIndex]);
    if (bounds.empty()) bounds = {};

    const bool triangles = cornerCount == 3;
    const auto keeps = [&](bool counterClockwise) {
        const Cull facing = counterClockwise == rasterizer.frontCounterClockwise ? Cull::Front : Cull::Back;
        return triangles && !rasterizer.wireframe && rasterizer.cull == facing ? 0 : ~0U;
    };
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    return {.scale = {viewport.width / 2, -viewport.height / 2, viewport.maxDepth - viewport.minDepth},
            .offset = {viewport.x + viewport.width / 2, viewport.y + viewport.height / 2, viewport.minDepth},
            .minDepth = std::min(viewport.minDepth, viewport.maxDepth),
            .maxDepth = std::max(viewport.minDepth, viewport.maxDepth),
            .bounds = bounds,
            .sampleReach = sampleReachOf(std::max(framebuffer.formats.samples, rasterizer.forcedSampleCount)),
            .depthPlanes = rasterizer.depthClip ? kNear | kFar : 0U,
            .keepClockwise = keeps(false),
            .keepCounterClockwise = keeps(true),
            .depthBias = triangles ? static_cast<float>(rasterizer.depthBias) : 0,
            .slopeScaledDepthBias = triangles ? rasterizer.slopeScaledDepthBias : 0,
            .minDepthBias = rasterizer.depthBiasClamp < 0 ? rasterizer.depthBiasClamp : -kInfinity,
            .maxDepthBias = rasterizer.depthBiasClamp > 0 ? rasterizer.depthBiasClamp : kInfinity,
            .blendFactor = state.blend.factor,
            .stencilReference = state.depthStencil.stencilReference & 0xff,
            .rasterizer = rasterizer,
            .outlines = static_cast<uint8_t>(!triangles             ? 1
                                             : rasterizer.wireframe ? 3
                                                                    : 0),
            .cutsBlocks = (bounds.left | bounds.top | bounds.right | bounds.bottom) % kBlockSize != 0};
}

} // namespace weft::raster
