#pragma once

#include "shader/program.h"

#include <unordered_map>

namespace weft::raster {

/// A patch's factors in the order of their system values: the edges and then the inside, or detail and then density.
using TessellationFactors = std::array<float, 6>;

constexpr uint32_t kMostSegments = 64;
constexpr uint32_t kMostPatchPoints = (kMostSegments + 1) * (kMostSegments + 1);
/// Domain coordinates have 16 bits of fraction.
constexpr int32_t kDomainOne = 1 << 16;

/// Of the primitives that a tessellator makes.
uint32_t cornerCountOf(const shader::Tessellator& mode);
/// Bounds the points of a patch. It has at most twice as many primitives.
uint32_t mostPointsOf(const shader::Tessellator& mode);

/// How the points of a patch are joined, which depends only on the count of segments that each factor gives.
struct Pattern {
    /// Each coordinate is one entry of the tessellator's table of places, less another.
    struct Point {
        uint16_t u = 0;
        uint16_t lessU = 0;
        uint16_t v = 0;
        uint16_t lessV = 0;
    };

    std::vector<Point> points;
    std::array<std::vector<uint32_t>, 3>
        corners; ///< Of each primitive, and padding for a vector that starts at the last.
    uint32_t primitiveCount = 0;
};

/// The fixed-function tessellator. It keeps the patterns that it has made.
class Tessellator {
public:
    /// Null if the patch is culled. The pattern stays valid until `trim`.
    const Pattern* divide(const shader::Tessellator& mode, const TessellationFactors& factors);
    /// Writes the coordinates of the points of the pattern that `divide` returned last.
    void place(const Pattern& pattern, int32_t* u, int32_t* v) const;
    /// Forgets the patterns if they take too much memory.
    void trim();

private:
    /// What a row of the places holds. Neighbouring patches often agree in that, most of all at the least factor.
    struct Division {
        uint32_t factor = 0;
        shader::Partitioning partitioning = shader::Partitioning::Undefined;
        uint32_t segments = 0;
    };

    void placeRings(uint32_t segments);

    /// A row for each factor, and three for the rings of a triangle.
    std::array<int32_t, size_t{9} * (kMostSegments + 1)> places_{};
    std::array<Division, std::tuple_size_v<TessellationFactors>> divisions_{};
    std::unordered_map<uint64_t, Pattern> patterns_;
    const std::pair<const uint64_t, Pattern>* latest_ = nullptr;
    size_t keptPoints_ = 0;
};

} // namespace weft::raster
