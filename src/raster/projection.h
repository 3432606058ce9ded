#pragma once

#include "raster/record.h"
#include "shader/machine.h"

namespace weft::raster {

/// Where a vector of a batch's vertices goes.
struct VertexVector {
    jit::Pointer parameters;
    jit::Pointer vertices;
    jit::Pointer batch; ///< The BatchVertices.
    jit::Scalar first;  ///< The number of the first lane's vertex.
};

WordOf outputsOf(const shader::Machine& machine);
/// Stores a shader's outputs, as projected vertices or as records.
void storeVertices(const shader::Machine& machine, const VertexForm& form, const VertexVector& vector);

/// Starts the layout of records that are to be projected. They have their varyings where a Vertex has them.
RecordLayout projectableLayout(const RasterizerOutputs& outputs, const VaryingLayout& varyings);

/// kernel(records, const uint32_t* numbers, uint32_t count, Vertex*, BatchVertices*, const DrawParameters*), which
/// projects the records with those numbers. It reads and writes whole vectors.
void buildProjectionKernel(jit::Builder& builder, const RecordLayout& layout, const RasterizerOutputs& outputs,
                           uint32_t vertexBytes);

/// kernel(const DrawParameters*, const CullVertex*, BatchPrimitives*, uint32_t count), which reads whole vectors.
void buildCullKernel(jit::Builder& builder);

} // namespace weft::raster
