#pragma once

#include "raster/kernel_support.h"
#include "raster/tile_layout.h"

namespace weft::raster {

/// The pixels of a tile that a vector stands for: one block, or any four quads.
class TilePixels {
public:
    TilePixels(jit::Builder& builder, jit::Pointer planes, gsl::span<const jit::Scalar> offsets);

    /// `plane` is the plane's offset.
    [[nodiscard]] jit::Int load(jit::Scalar plane) const;
    /// Quads may be in the same place if they do not write the same pixels.
    void store(jit::Scalar plane, jit::Int value, jit::Mask lanes) const;

private:
    jit::Builder& builder_;
    std::vector<jit::Pointer> addresses_;
};

/// The depth and stencil tests, reduced to what has an effect on this target.
struct DepthTest {
    DepthTest() = default;
    DepthTest(const DepthStencilDesc& state, const View* target);

    [[nodiscard]] bool testsStencil() const { return desc.front != StencilFace{} || desc.back != StencilFace{}; }
    [[nodiscard]] bool writes() const { return desc.depthWrite || desc.stencilWriteMask != 0; }
    [[nodiscard]] bool usesTarget() const {
        return desc.depthCompare != Compare::Always || desc.depthWrite || testsStencil();
    }
    /// 1 if only lesser or equal depths pass, -1 if only greater or equal ones do, or else 0.
    [[nodiscard]] int direction() const;
    /// Whether a sample that fails the depth test changes nothing.
    [[nodiscard]] bool ignoresHiddenSamples() const;

    Format format = Format::UNKNOWN;
    DepthStencilDesc desc{
        .depthCompare = Compare::Always, .depthWrite = false, .stencilWriteMask = 0, .front = {}, .back = {}};
};

/// Depth across a triangle. Every kernel finds it in this one way, so that passes agree to the last bit.
struct DepthPlane {
    /// From the first corner's depth, and the x, y and z from there to the other two.
    static DepthPlane through(jit::Float depth, const std::array<jit::Float, 3>& first,
                              const std::array<jit::Float, 3>& second, Format format, const Parameters& parameters);
    /// At an offset from the first corner.
    [[nodiscard]] jit::Float at(jit::Float x, jit::Float y) const { return mulAdd(stepX, x, mulAdd(stepY, y, depth)); }

    jit::Float depth;
    jit::Float stepX;
    jit::Float stepY;
};

/// Clamps a depth to the viewport and gives it as stored. Stored depths compare as integers.
jit::Int quantizeDepth(jit::Float depth, Format format, const Parameters& parameters);
/// The bits of a texel's first word that hold its depth.
uint32_t depthBitsOf(Format format);

struct SampleTest {
    jit::Scalar plane; ///< The offset of the sample's first depth plane.
    uint32_t wordBytes = 0;
    jit::Int depth;
    jit::Mask covered;
    jit::Mask frontFacing;
    std::optional<jit::Int> stencilReference; ///< The shader's, in place of the bound one.
};

/// Tests and updates one sample of each pixel, and returns those that pass.
jit::Mask testDepthStencil(const DepthTest& test, const TilePixels& pixels, const Parameters& parameters,
                           const SampleTest& sample);

} // namespace weft::raster
