#pragma once

#include "d3d9/pipeline.h"

namespace weft::d3d9 {

/// Part of one subresource.
struct Region {
    static Region of(Surface& surface, const Rect& area);
    /// All of a resource that has one subresource.
    static Region of(raster::Resource& resource);

    [[nodiscard]] Box box() const { return toBox(area); }
    [[nodiscard]] bool isWhole() const { return box() == resource->layout().bounds(subresource); }

    Ref<raster::Resource> resource;
    uint32_t subresource = 0;
    Rect area;
    legacy::Swizzle swizzle = legacy::Swizzle::Rgba;
};

/// The work that the device does with draws of its own.
class Blitter {
public:
    Blitter(Backend& backend, Pipeline& pipeline)
        : backend_(backend), recorder_(backend.recorder), pipeline_(pipeline) {}

    /// Converts, scales and resolves as needed.
    void stretch(const Region& target, Region source, bool linear);
    /// Both are whole, of one size, and have depth formats. The source may be multisampled.
    void copyDepth(const Region& target, const Region& source);
    /// Runs the vertex stage on at most legacy::kCaptureWidth vertices. Row n of the result has their output n.
    raster::Pixels capture(gsl::span<const legacy::Semantic> outputs, uint32_t firstVertex, uint32_t count);

private:
    /// A single-sampled copy of the source's subresource.
    Region copyOf(const Region& source);
    void bindPlainState(const raster::Targets& targets, const Rect& area);
    void drawRectangle(raster::Shader& pixelShader, raster::View& source, const Vector& coordinates);

    Backend& backend_;
    command::Recorder& recorder_;
    Pipeline& pipeline_;
    Ref<raster::Resource> scratch_;
    Ref<raster::Resource> captured_;
    enum Program : uint8_t { kRectangle = 0xf0, kDepthResolve, kCapture }; ///< Below these, a copy by its Swizzle.
    raster::Shader& program(uint8_t which);
    Cache<uint8_t, Ref<raster::Shader>> programs_;
    Cache<bool, Ref<raster::Sampler>> samplers_;
    Ref<raster::RasterizerState> rasterizer_ =
        makeRef<raster::RasterizerState>(raster::RasterizerDesc{.cull = raster::Cull::None});
    Ref<raster::DepthStencilState> overwriteDepth_ =
        makeRef<raster::DepthStencilState>(raster::DepthStencilDesc{raster::Compare::Always});
};

/// The body of ProcessVertices. `elements` describe a vertex of `target`.
void processVertices(Blitter& blitter, const D3DVIEWPORT9& viewport, uint32_t firstVertex, uint32_t count,
                     gsl::span<const D3DVERTEXELEMENT9> elements, Buffer& target, uint32_t firstTarget);

} // namespace weft::d3d9
