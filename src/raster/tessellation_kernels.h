#pragma once

#include "raster/tessellator.h"
#include "raster/vertex_batch.h"

namespace weft::jit {
class Builder;
}

namespace weft::raster {

/// What a hull shader leaves of a patch: its TessellationFactors, a record of constants, and one for each control
/// point.
struct PatchLayout {
    static constexpr uint32_t kConstantsOffset = 32;

    PatchLayout(const shader::Program& hull, const shader::Program& domain);

    [[nodiscard]] uint32_t pointsOffset() const { return kConstantsOffset + constants.bytes(); }
    [[nodiscard]] uint32_t bytes() const { return pointsOffset() + pointCount * point.bytes(); }

    RecordLayout input; ///< Of the vertex shader's records.
    RecordLayout constants;
    RecordLayout point;
    uint32_t inputCount;
    uint32_t pointCount;

private:
    /// Keeps the control points' registers that a later phase of the hull shader reads with this operand.
    void includeRead(const shader::Program& hull, const shader::Operand& operand);
};

/// What a domain shader runs on. Each patch starts a new quad of lanes, so a quad loads its patch's data only once.
struct alignas(64) DomainPoints {
    struct Quad {
        uint32_t patchOffset;
        uint32_t primitiveId;
        int32_t pointsLeft; ///< In its patch, from its first on. Any further lanes are padding.
        uint32_t unused;
    };

    BatchVertices::Each<int32_t> u;
    BatchVertices::Each<int32_t> v;
    std::array<Quad, kMostShadedVertices / 4> quads;
};
static_assert(kMostShadedVertices >= kMostPatchPoints + 3 + 16);

/// kernel(const Slot*, records, const BatchPrimitives*, uint32_t count, patches), with a patch a lane. It writes whole
/// vectors.
void buildHullKernel(jit::Builder& builder, const BoundShader& shader, const PatchLayout& layout);

/// kernel(const Slot*, const DomainPoints*, uint32_t count, vertices, BatchVertices*, const DrawParameters*, patches),
/// which writes whole vectors.
void buildDomainKernel(jit::Builder& builder, const BoundShader& shader, const PatchLayout& layout,
                       const VertexForm& form);

} // namespace weft::raster
