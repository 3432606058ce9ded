#pragma once

#include "raster/interpolator.h"
#include "raster/pixel_kernel.h"
#include "raster/stage_environment.h"

namespace weft::raster {

/// One vector of pixels.
struct PixelVector {
    TilePixels tile;
    Interpolator triangles;
    Interpolator::Place centre;
    jit::Int coverage;    ///< Bit 4 * i stands for sample i.
    jit::Int quadOffsets; ///< In a plane, if each quad is a fragment.
};

jit::Mask covers(jit::Int coverage, jit::Scalar sample);

/// Gives a pixel shader its inputs.
class PixelEnvironment final : public StageEnvironment {
public:
    using Place = Interpolator::Place;

    /// `sample` is given if the shader runs for each.
    PixelEnvironment(jit::Builder& builder, const BoundShader& shader, const PixelKey& key,
                     const Parameters& parameters, const PixelVector& pixels, std::optional<jit::Scalar> sample);

    jit::Int input(shader::File file, jit::Int vertex, uint32_t reg, uint32_t component) override;
    void execute(const shader::Instruction& instruction, shader::Machine& machine) override;

    Place placeOfSample(jit::Int sample);
    /// The line, filtered by a box of one pixel along it and across it.
    jit::Float smoothLineCoverage();
    jit::Mask frontFacing();
    jit::Float depthAt(const Place& place);

private:
    Neighbours neighboursAt(const jit::Int4& coordinates) override;
    Place evaluatedPlace(const shader::Instruction& instruction, shader::Machine& machine);
    jit::Mask coversSample(uint32_t sample);
    jit::Int inputCoverage();
    Place centroid();
    Place placeFor(shader::Interpolation mode);
    jit::Int inputAt(uint32_t reg, uint32_t component, const Place& place);

    const PixelKey& key_;
    const Parameters& parameters_;
    const PixelVector& pixels_;
    std::optional<jit::Scalar> sample_;
    VaryingLayout varyings_;
    std::array<jit::Int, size_t{shader::kIoRegisters} * 4> inputs_;
};

} // namespace weft::raster
