#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace weft::test {

/// Assembles a shader of model 4.0 to 5.0, written as fxc lists it, into a DXBC container:
///
///     vs_5_0
///     dcl_constantbuffer cb0[1], immediateIndexed
///     dcl_input v0.xyzw : POSITION
///     dcl_output_siv o0.xyzw, position
///     dcl_output o1.xy
///     add o0.xyzw, v0.xyzw, -cb0[0].xyzw  // A comment.
///     mov_sat o1.xy, l(0.5, 1.0, 0, 0)
///     ret
///
/// Case does not matter, and statements may share a line. A number with a point or an exponent, `inf` or `nan` is a
/// float; any other is an integer, so `l(1)` is not `l(1.0)`. A missing mask or swizzle is `.xyzw`, and a swizzle of
/// two or three letters repeats its last. The `_indexable(...)(...)` suffix is optional.
///
/// The signatures come from the declarations. vN and oN have the semantic REG with index N, a pixel shader's oN is
/// SV_Target with index N, and system values have their SV_ names. Two additions to fxc's syntax change that:
///
///     dcl_input v1.xy : TEXCOORD3 uint   // A semantic, a type (float, uint or sint), or both, on the same line.
///     signature dcl_output o2.x          // In the signature only, not in the code.
///
/// A hull shader without a control point phase has its input signature as its output signature.
///
/// Throws std::invalid_argument, with the line, on a syntax error. It does not validate, so it can make bad shaders.
std::vector<std::byte> assemble(std::string_view source);

} // namespace weft::test
