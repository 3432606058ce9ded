#include "raster/clipper.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <emmintrin.h>

namespace weft::raster {
namespace {

/// Leaves room for the width of a line or a point.
constexpr double kGuardMargin = 512;
enum Plane : uint32_t { kNearPlane, kFarPlane, kFirstGuardPlane, kEyePlane = kFirstGuardPlane + 4, kFirstUserPlane };

struct Corner {
    std::array<double, 4> position;
    std::array<double, 3> weights; ///< Of the primitive's vertices.
    const Vertex* projected;       ///< Set for one of those vertices that needs no clipping.
};

class Clipping {
public:
    Clipping(const ShadedVertices& vertices, gsl::span<const uint32_t> indices, const DrawParameters& parameters)
        : vertices_(vertices), parameters_(parameters), count_(static_cast<uint32_t>(indices.size())),
          isLine_(count_ == 2) {
        for (uint32_t i = 0; i < 3; ++i) indices_[i] = indices[std::min(i, count_ - 1)];
        for (uint32_t i = 0; i < count_; ++i) {
            Corner& corner = corners_[i] = {};
            for (size_t axis = 0; axis < 4; ++axis) corner.position[axis] = vertices.batch->clip[axis][indices[i]];
            corner.weights[i] = 1;
            if (!(vertices.batch->cull[indices[i]].outside & kNeedsClipping)) corner.projected = &vertices[indices[i]];
        }
    }

    uint32_t run(Arena& memory, ClippedCorners& result) {
        for (uint32_t plane = 0; plane < kFirstUserPlane + vertices_.clipDistanceCount; ++plane) {
            const bool clipsDepth = parameters_.depthPlanes & (plane == kNearPlane ? kNear : kFar);
            if ((plane >= kFirstGuardPlane || clipsDepth) && !cut(plane)) return 0;
        }
        for (uint32_t i = 0; i < count_; ++i) {
            auto* vertex = reinterpret_cast<Vertex*>(memory.allocate(vertices_.varyings->vertexBytes()));
            if (!project(corners_[i], *vertex)) return 0;
            interpolate(corners_[i], *vertex);
            result[i] = vertex;
        }
        return count_;
    }

private:
    [[nodiscard]] double distance(const Corner& corner, uint32_t plane) const {
        const auto& [x, y, z, w] = corner.position;
        if (plane <= kFarPlane) return plane == kNearPlane ? z : w - z;
        if (plane == kEyePlane) return w - 0x1p-100;
        if (plane > kEyePlane) {
            double sum = 0;
            for (size_t i = 0; i < 3; ++i) {
                if (corner.weights[i] != 0)
                    sum += corner.weights[i] * vertices_.batch->clip[4 + plane - kFirstUserPlane][indices_[i]];
            }
            return sum;
        }
        const size_t axis = (plane - kFirstGuardPlane) / 2;
        const double screen = corner.position[axis] * parameters_.scale[axis] + w * parameters_.offset[axis];
        const double inside =
            plane % 2 ? w * (kGuardBandHigh - kGuardMargin) - screen : screen - w * (kGuardBandLow + kGuardMargin);
        // A neighbour that is not clipped keeps this vertex, so this primitive must too.
        return corner.projected ? std::max(inside, 0.0) : inside;
    }

    /// Always from the inside out, so that primitives that share an edge agree on where it ends.
    static Corner between(const Corner& inside, const Corner& outside, double t) {
        Corner corner{};
        for (size_t i = 0; i < 4; ++i)
            corner.position[i] = inside.position[i] + t * (outside.position[i] - inside.position[i]);
        for (size_t i = 0; i < 3; ++i)
            corner.weights[i] = inside.weights[i] + t * (outside.weights[i] - inside.weights[i]);
        return corner;
    }

    /// Returns whether anything is left.
    bool cut(uint32_t plane) {
        std::array<double, kMaxClippedCorners> distances;
        bool crosses = false;
        for (uint32_t i = 0; i < count_; ++i) {
            distances[i] = distance(corners_[i], plane);
            if (std::isnan(distances[i])) return false;
            distances[i] = std::clamp(distances[i], -1e300, 1e300);
            crosses = crosses || distances[i] < 0;
        }
        if (!crosses) return true;

        std::array<Corner, kMaxClippedCorners> kept;
        uint32_t count = 0;
        for (uint32_t i = 0; i < count_ && count + 2 <= kept.size(); ++i) {
            const uint32_t next = (i + 1) % count_;
            if (distances[i] >= 0) kept[count++] = corners_[i];
            if ((isLine_ && next == 0) || (distances[i] >= 0) == (distances[next] >= 0)) continue;
            const auto [in, out] = distances[i] >= 0 ? std::pair(i, next) : std::pair(next, i);
            if (distances[in] > 0)
                kept[count++] = between(corners_[in], corners_[out], distances[in] / (distances[in] - distances[out]));
        }
        std::copy_n(kept.begin(), count, corners_.begin());
        count_ = count;
        return count >= (isLine_ ? 2U : 3U);
    }

    bool project(const Corner& corner, Vertex& vertex) const {
        if (corner.projected) {
            vertex = *corner.projected;
            return true;
        }
        const double w = corner.position[3];
        std::array<double, 3> screen{};
        for (size_t i = 0; i < 3; ++i)
            screen[i] = corner.position[i] / w * parameters_.scale[i] + parameters_.offset[i];
        if (!(w > 0) || !std::isfinite(screen[0] + screen[1] + screen[2])) return false;
        const auto snap = [](double value) {
            return toPixels(toFixed(std::clamp<double>(value, kGuardBandLow, kGuardBandHigh)));
        };
        vertex = {snap(screen[0]), snap(screen[1]), static_cast<float>(screen[2]), static_cast<float>(1 / w)};
        return true;
    }

    void interpolate(const Corner& corner, Vertex& vertex) const {
        const VaryingLayout& layout = *vertices_.varyings;
        const float* first = varyingsOf(vertices_[indices_[0]]);
        const float* second = varyingsOf(vertices_[indices_[1]]);
        const float* third = varyingsOf(vertices_[indices_[2]]);
        float* target = varyingsOf(vertex);
        std::memcpy(target, first, layout.vertexBytes() - sizeof(Vertex));
        std::array<double, 3> weights = corner.weights;
        for (uint32_t i = 0; i < layout.firstFlat; ++i) {
            if (i == layout.firstScreenLinear) {
                for (size_t j = 0; j < 3; ++j) weights[j] *= vertices_.batch->clip[3][indices_[j]] / corner.position[3];
            }
            target[i] = static_cast<float>(first[i] + weights[1] * (double{second[i]} - first[i]) +
                                           weights[2] * (double{third[i]} - first[i]));
        }
    }

    const ShadedVertices& vertices_;
    const DrawParameters& parameters_;
    uint32_t count_;
    bool isLine_;
    std::array<uint32_t, 3> indices_{};
    std::array<Corner, kMaxClippedCorners> corners_;
};

} // namespace

int32_t toFixed(double pixels) { return _mm_cvtsd_si32(_mm_set_sd(pixels * 256)); }

uint32_t clip(const ShadedVertices& vertices, gsl::span<const uint32_t> corners, const DrawParameters& parameters,
              Arena& memory, ClippedCorners& result) {
    return Clipping(vertices, corners, parameters).run(memory, result);
}

} // namespace weft::raster
