#pragma once

#include "jit/builder.h"
#include "raster/vertex_batch.h"

namespace weft::raster {

/// The vertex elements that a shader reads, and the buffers that they come from.
struct VertexFetch {
    struct Stream {
        uint8_t slot = 0;
        bool perInstance = false;
        uint32_t instanceStep = 0;
        uint32_t bytes = 0; ///< How far its elements reach into a vertex.
    };

    VertexFetch(const InputLayout* layout, const shader::Program& program);

    std::vector<Stream> streams;
    std::vector<VertexElement> elements; ///< Here `slot` is an index of `streams`.
};

/// kernel(const Draw*, const BatchInputs*, uint32_t count, Vertex*, BatchVertices*), which writes whole vectors.
/// Without `checksBounds`, every element must lie within its buffer.
void buildVertexKernel(jit::Builder& builder, const BoundShader& shader, const VertexFetch& fetch,
                       const VaryingLayout& varyings, bool checksBounds);

/// kernel(const DrawParameters*, const CullVertex*, BatchPrimitives*, uint32_t count), which reads whole vectors.
void buildCullKernel(jit::Builder& builder);

} // namespace weft::raster
