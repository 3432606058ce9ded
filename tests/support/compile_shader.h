#pragma once

#include "jit/kernel.h"
#include "raster/bindings.h"

namespace weft::test {

/// With the first class that fits in each interface slot.
shader::Program linked(const shader::Program& program);
/// Binds trilinear, mipmapped textures of 8-bit colour everywhere.
raster::BoundShader withTypicalBindings(const raster::Shader& unbound);
/// Generates the code of the shader's own kernel, for any instruction set, inside a FloatMode. Returns how many nodes
/// of the IR that took, or 0 for a compute shader.
size_t compile(const raster::BoundShader& shader, jit::Isa isa);

} // namespace weft::test
