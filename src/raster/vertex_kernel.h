#pragma once

#include "jit/builder.h"
#include "raster/vertex_batch.h"

namespace weft::raster {

/// kernel(const Draw*, const BatchInputs*, uint32_t count, vertices, BatchVertices*), which writes whole vectors.
/// Without `checksBounds`, every element must lie within its buffer.
void buildVertexKernel(jit::Builder& builder, const BoundShader& shader, const VertexFetch& fetch,
                       const VertexForm& form, bool checksBounds);

} // namespace weft::raster
