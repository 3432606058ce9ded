#pragma once

#include "jit/builder.h"
#include "raster/vertex_batch.h"

namespace weft::raster {

/// kernel(const Draw*, const BatchInputs*, uint32_t count, Vertex*, BatchVertices*), which writes whole vectors.
/// Without `checksBounds`, every element must lie within its buffer.
void buildVertexKernel(jit::Builder& builder, const BoundShader& shader, const VertexFetch& fetch,
                       const VaryingLayout& varyings, bool checksBounds);

/// kernel(const DrawParameters*, const CullVertex*, BatchPrimitives*, uint32_t count), which reads whole vectors.
void buildCullKernel(jit::Builder& builder);

} // namespace weft::raster
