#pragma once

#include "raster/vertex_batch.h"

#include <gsl/span>

namespace weft::raster {

/// A batch's vertices, once shaded.
struct ShadedVertices {
    const std::byte* first;
    const BatchVertices* batch;
    const VaryingLayout* varyings;
    uint32_t clipDistanceCount;

    [[nodiscard]] const Vertex& operator[](uint32_t index) const {
        return *reinterpret_cast<const Vertex*>(first + size_t{index} * varyings->vertexBytes());
    }
};

inline float* varyingsOf(Vertex& vertex) { return reinterpret_cast<float*>(&vertex + 1); }
inline const float* varyingsOf(const Vertex& vertex) { return reinterpret_cast<const float*>(&vertex + 1); }

/// A screen coordinate in 256ths of a pixel, and back.
int32_t toFixed(double pixels);
inline float toPixels(int32_t fixed) { return static_cast<float>(fixed) * (1 / 256.0F); }

constexpr uint32_t kMaxClippedCorners = 32;
using ClippedCorners = std::array<const Vertex*, kMaxClippedCorners>;

/// Clips a line or a triangle to the depth planes, its clip distances and the guard band. Returns how many corners are
/// left. They are new vertices, in order, and each has the flat varyings of the primitive's first.
uint32_t clip(const ShadedVertices& vertices, gsl::span<const uint32_t> corners, const DrawParameters& parameters,
              Arena& memory, ClippedCorners& result);

} // namespace weft::raster
