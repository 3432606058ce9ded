#pragma once

#include "raster/clipper.h"

namespace weft::raster {

/// The corners, in order around it, of the quadrilateral that a point or a line is drawn as.
using Outline = std::array<const Vertex*, 4>;

/// The corners of an antialiased line have these distances after their varyings, in pixels.
enum LineDistance : uint32_t { kAcrossLine, kPastStart, kPastEnd };
inline uint32_t firstLineDistance(const VaryingLayout& varyings) {
    return (varyings.vertexBytes() - sizeof(Vertex)) / sizeof(float);
}

Outline outlinePoint(const Vertex& centre, const VaryingLayout& varyings, Arena& memory);
/// Nothing if the line covers no pixel. Every corner gets the flat varyings of `leading`.
std::optional<Outline> outlineLine(const Vertex& from, const Vertex& to, const Vertex& leading,
                                   const VaryingLayout& varyings, const RasterizerDesc& rasterizer, Arena& memory);

} // namespace weft::raster
