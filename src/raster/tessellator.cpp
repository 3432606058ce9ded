#include "raster/tessellator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <emmintrin.h>
#include <numeric>

namespace weft::raster {
namespace {

using shader::Partitioning;
using shader::TessellatorDomain;
using shader::TessellatorOutput;
using Segments = std::array<uint32_t, std::tuple_size_v<TessellationFactors>>;

constexpr uint32_t kOne = kDomainOne;
constexpr uint32_t kHalf = kOne / 2;
constexpr uint32_t kThird = kOne / 3;
/// About 4 MB of patterns for each thread.
constexpr size_t kMostKeptPoints = 128 << 10;

/// The rows of the table of places that follow those of the factors. A triangle's ring is set in from its edges by an
/// inset, which the other two coordinates give up about half of each.
enum Row : uint32_t { kTriangleInside = 3, kQuadInside = 4, kInset = 6, kGreaterHalfInset, kLesserHalfInset };
constexpr uint16_t entry(uint32_t row, uint32_t index) {
    return static_cast<uint16_t>(row * (kMostSegments + 1) + index);
}
constexpr uint16_t kThirdEntry = entry(kInset, kMostSegments);

constexpr auto kReciprocals = [] {
    std::array<uint32_t, kMostSegments + 1> reciprocals{};
    for (uint32_t i = 1; i < reciprocals.size(); ++i) reciprocals[i] = (kOne + i / 2) / i;
    return reciprocals;
}();

uint32_t edgeCountOf(TessellatorDomain domain) { return static_cast<uint32_t>(domain) + 1; }
uint32_t factorCountOf(TessellatorDomain domain) { return static_cast<uint32_t>(domain) * 2; }

bool isFractional(Partitioning partitioning) { return partitioning >= Partitioning::FractionalOdd; }

/// Clamps and rounds a factor, into fixed point. A NaN gives the least.
uint32_t toFixed(float factor, Partitioning partitioning, float maxFactor) {
    const float least = partitioning == Partitioning::FractionalEven ? 2 : 1;
    const float most = partitioning == Partitioning::FractionalOdd ? kMostSegments - 1 : kMostSegments;
    const float clamped = factor > least ? std::clamp(std::min(factor, maxFactor), least, most) : least;
    if (isFractional(partitioning)) return _mm_cvtss_si32(_mm_set_ss(clamped * kOne));
    const auto whole = static_cast<uint32_t>(clamped);
    return (whole + (static_cast<float>(whole) < clamped)) * kOne;
}

/// Divides the range from 0 to 1 by a factor, and returns the count of segments. Each half is a blend of two even
/// divisions, of which the finer has one point more.
uint32_t divideRange(uint32_t factor, Partitioning partitioning, int32_t* places) {
    const uint32_t odd = isFractional(partitioning) ? partitioning == Partitioning::FractionalOdd : factor / kOne % 2;
    const uint32_t half = (factor + 1) / 2 + odd * kHalf;
    const uint32_t blend = half % kOne;
    const uint32_t coarse = half / kOne;
    const uint32_t fine = coarse + (blend != 0);
    const uint32_t segments = 2 * fine - odd;

    // Points split in two from the outside in, each once, until their count has doubled.
    const uint32_t splits = coarse - odd;
    const uint32_t split = blend == 0 ? fine : splits == 0 ? 0 : 2 * (splits - std::bit_floor(splits)) + 1;
    const uint32_t coarseStep = kReciprocals[2 * coarse - odd] * (kOne - blend);
    const uint32_t fineStep = kReciprocals[segments] * blend;
    for (uint32_t i = 0; i < fine; ++i) {
        places[i] = static_cast<int32_t>(((i - (i > split)) * coarseStep + i * fineStep + kHalf) / kOne);
        places[segments - i] = kDomainOne - places[i];
    }
    if (!odd) places[fine] = kHalf;
    return segments;
}

/// A triangle or a quad is a nest of rings, the outermost divided by the edges' factors and the rest by the inside's.
class PatternMaker {
public:
    PatternMaker(const shader::Tessellator& mode, const Segments& segments) : mode_(mode), segments_(segments) {}

    Pattern make() && {
        if (mode_.domain == TessellatorDomain::Isoline)
            makeLines();
        else if (mode_.domain == TessellatorDomain::Triangle)
            makeTriangle();
        else
            makeQuad();
        if (mode_.output == TessellatorOutput::Point) {
            pattern_.corners = {std::vector<uint32_t>(pattern_.points.size())};
            std::iota(pattern_.corners[0].begin(), pattern_.corners[0].end(), 0);
        }
        pattern_.primitiveCount = static_cast<uint32_t>(pattern_.corners[0].size());
        for (std::vector<uint32_t>& corners : pattern_.corners) corners.insert(corners.end(), 3, 0);
        return std::move(pattern_);
    }

private:
    /// The points along a side of a ring, clockwise, with both ends.
    struct Side {
        std::array<uint16_t, kMostSegments + 1> points;
        uint32_t segments;
    };
    using Ring = std::array<Side, 4>;

    uint16_t add(const Pattern::Point& point) {
        pattern_.points.push_back(point);
        return static_cast<uint16_t>(pattern_.points.size() - 1);
    }

    void addClockwise(uint16_t first, uint16_t second, uint16_t third) {
        if (mode_.output == TessellatorOutput::TriangleCcw) std::swap(second, third);
        pattern_.corners[0].push_back(first);
        pattern_.corners[1].push_back(second);
        pattern_.corners[2].push_back(third);
    }

    void makeLines() {
        for (uint32_t line = 0; line < segments_[1]; ++line) {
            for (uint32_t i = 0; i <= segments_[0]; ++i) {
                const uint16_t point = add({.u = entry(0, i), .v = entry(1, line)});
                if (i == 0) continue;
                pattern_.corners[0].push_back(point - 1);
                pattern_.corners[1].push_back(point);
            }
        }
    }

    /// Adds the points of a ring, in which each side ends where the next starts.
    template <class SegmentsOf, class PointOf>
    Ring addRing(uint32_t sides, SegmentsOf segmentsOf, PointOf pointOf) {
        Ring ring;
        for (uint32_t side = 0; side < sides; ++side) {
            ring[side].segments = segmentsOf(side);
            for (uint32_t i = 0; i < ring[side].segments; ++i) ring[side].points[i] = add(pointOf(side, i));
        }
        for (uint32_t side = 0; side < sides; ++side)
            ring[side].points[ring[side].segments] = ring[(side + 1) % sides].points[0];
        return ring;
    }

    Ring addTriangleRing(uint32_t depth) {
        const auto rowOf = [&](uint32_t side) { return depth == 0 ? side : kTriangleInside; };
        const auto segmentsOf = [&](uint32_t side) { return segments_[rowOf(side)] - 2 * depth; };
        if (segmentsOf(0) == 0) {
            const Side centre{{add({.u = kThirdEntry, .v = kThirdEntry})}, 0};
            return {centre, centre, centre};
        }
        return addRing(3, segmentsOf, [&](uint32_t side, uint32_t i) -> Pattern::Point {
            const uint16_t rising = entry(rowOf(side), depth + i);
            const uint16_t falling = entry(rowOf(side), segments_[rowOf(side)] - depth - i);
            const uint16_t half = entry(kGreaterHalfInset, depth);
            if (side == 0) return {entry(kInset, depth), 0, falling, half};
            if (side == 1) return {rising, half, entry(kInset, depth), 0};
            return {falling, half, rising, entry(kLesserHalfInset, depth)};
        });
    }

    void makeTriangle() {
        const uint32_t inside = segments_[kTriangleInside];
        Ring outer = addTriangleRing(0);
        for (uint32_t depth = 1; depth <= inside / 2; ++depth) {
            const Ring inner = addTriangleRing(depth);
            for (uint32_t side = 0; side < 3; ++side) join(outer[side], inner[side]);
            outer = inner;
        }
        if (inside % 2 == 1) addClockwise(outer[0].points[0], outer[1].points[0], outer[2].points[0]);
    }

    /// The column and row of a point on a side of a rectangle, from where the side at u = 0 starts.
    static std::array<uint32_t, 2> onRectangle(uint32_t side, uint32_t i, uint32_t width, uint32_t height) {
        if (side % 2 == 0) return {side == 0 ? 0 : width, side == 0 ? height - i : i};
        return {side == 1 ? i : width - i, side == 1 ? 0 : height};
    }

    void makeQuad() {
        Ring outer = addRing(
            4, [&](uint32_t side) { return segments_[side]; },
            [&](uint32_t side, uint32_t i) {
                const auto [u, v] = onRectangle(side, i, segments_[side], segments_[side]);
                return Pattern::Point{.u = entry(side, u), .v = entry(side, v)};
            });
        const uint32_t width = segments_[kQuadInside];
        const uint32_t height = segments_[kQuadInside + 1];
        const size_t first = pattern_.points.size();
        for (uint32_t v = 1; v < height; ++v) {
            for (uint32_t u = 1; u < width; ++u) add({.u = entry(kQuadInside, u), .v = entry(kQuadInside + 1, v)});
        }

        const uint32_t narrowest = std::min(width, height);
        for (uint32_t depth = 1; depth <= narrowest / 2; ++depth) {
            Ring inner;
            for (uint32_t side = 0; side < 4; ++side) {
                inner[side].segments = (side % 2 ? width : height) - 2 * depth;
                for (uint32_t i = 0; i <= inner[side].segments; ++i) {
                    const auto [u, v] = onRectangle(side, i, width - 2 * depth, height - 2 * depth);
                    inner[side].points[i] =
                        static_cast<uint16_t>(first + (v + depth - 1) * (width - 1) + u + depth - 1);
                }
                join(outer[side], inner[side]);
            }
            outer = inner;
        }
        if (narrowest % 2 == 1) fillStrip(outer, width > height ? 1 : 0);
    }

    /// Fills a ring that is one segment wide, along the given side. The patch's centre, if it is in a quad, is a Z.
    void fillStrip(const Ring& ring, uint32_t along) {
        const uint32_t count = ring[along].segments;
        const auto& near = ring[along].points;
        const auto& far = ring[along + 2].points;
        for (uint32_t i = 0; i < count; ++i) {
            if (along == 0 && 2 * i + 1 == count) {
                addClockwise(near[i], near[i + 1], far[count - i - 1]);
                addClockwise(near[i], far[count - i - 1], far[count - i]);
            } else {
                addClockwise(far[count - i], near[i], near[i + 1]);
                addClockwise(far[count - i], near[i + 1], far[count - i - 1]);
            }
        }
    }

    /// Fills the trapezoid between a side and the one within it. It walks the places that half a side has at the
    /// greatest factor, and steps along each side that is fine enough to have a point there. So each point is joined
    /// to the one that it would merge into.
    void join(const Side& outer, const Side& inner) {
        const uint16_t* outside = outer.points.data();
        const uint16_t* inside = inner.points.data();
        const auto stepOutside = [&](bool taken) {
            if (taken) addClockwise(outside[0], outside[1], inside[0]);
            outside += taken;
        };
        const auto stepInside = [&](bool taken) {
            if (taken) addClockwise(inside[0], outside[0], inside[1]);
            inside += taken;
        };
        constexpr uint32_t kPlaces = kMostSegments / 2;
        const auto rankOf = [](uint32_t place) { return (kPlaces + place) >> (std::countr_zero(place) + 1); };
        const uint32_t outerHalf = outer.segments / 2;
        const uint32_t innerHalf = inner.segments / 2 + 1;
        const uint32_t step = kPlaces / std::bit_ceil(std::max(outerHalf, innerHalf));

        stepOutside(outerHalf > 0);
        for (uint32_t place = step; place < kPlaces; place += step) {
            stepInside(rankOf(place) < innerHalf);
            stepOutside(rankOf(place) < outerHalf);
        }
        stepInside(inner.segments % 2 == 1);
        stepOutside(outer.segments % 2 == 1);
        for (uint32_t place = kPlaces - step; place > 0; place -= step) {
            stepOutside(rankOf(place) < outerHalf);
            stepInside(rankOf(place) < innerHalf);
        }
        stepOutside(outerHalf > 0);
    }

    const shader::Tessellator& mode_;
    const Segments& segments_;
    Pattern pattern_;
};

} // namespace

uint32_t cornerCountOf(const shader::Tessellator& mode) {
    return mode.output == TessellatorOutput::Point ? 1 : mode.domain == TessellatorDomain::Isoline ? 2 : 3;
}

uint32_t mostPointsOf(const shader::Tessellator& mode) {
    const uint32_t side = std::min(static_cast<uint32_t>(std::ceil(mode.maxFactor)) + 1, kMostSegments) + 1;
    return mode.domain == TessellatorDomain::Triangle ? (3 * side * side + 3) / 4 : side * side;
}

const Pattern* Tessellator::divide(const shader::Tessellator& mode, const TessellationFactors& factors) {
    const uint32_t edges = edgeCountOf(mode.domain);
    const uint32_t count = factorCountOf(mode.domain);
    if (!std::all_of(factors.begin(), factors.begin() + edges, [](float factor) { return factor > 0; })) return nullptr;

    const auto partitioningOf = [&](uint32_t i) {
        return mode.domain == TessellatorDomain::Isoline && i == 1 ? Partitioning::Integer : mode.partitioning;
    };
    Segments fixed{};
    bool divided = false;
    for (uint32_t i = 0; i < count; ++i) {
        fixed[i] = toFixed(factors[i], partitioningOf(i), mode.maxFactor);
        divided |= fixed[i] > kOne;
    }
    // A patch that is divided at all has points inside, for its edges to be joined to.
    if (divided) {
        const uint32_t least = isFractional(mode.partitioning) ? kOne + 1 : 2 * kOne;
        for (uint32_t i = edges; i < count; ++i) fixed[i] = std::max(fixed[i], least);
    }

    Segments segments{};
    uint64_t key = static_cast<uint64_t>(mode.domain) << 56 | static_cast<uint64_t>(mode.output) << 48;
    for (uint32_t i = 0; i < count; ++i) {
        Division& division = divisions_[i];
        if (division.factor != fixed[i] || division.partitioning != partitioningOf(i))
            division = {fixed[i], partitioningOf(i), divideRange(fixed[i], partitioningOf(i), &places_[entry(i, 0)])};
        segments[i] = division.segments;
        key |= uint64_t{segments[i]} << i * 8;
    }
    if (mode.domain == TessellatorDomain::Triangle) placeRings(segments[kTriangleInside]);

    if (latest_ && latest_->first == key) return &latest_->second;
    auto found = patterns_.find(key);
    if (found == patterns_.end()) {
        found = patterns_.emplace(key, PatternMaker(mode, segments).make()).first;
        keptPoints_ += found->second.points.size();
    }
    latest_ = &*found;
    return &found->second;
}

void Tessellator::placeRings(uint32_t segments) {
    for (uint32_t depth = 1; 2 * depth < segments; ++depth) {
        const auto inset = static_cast<int32_t>((places_[entry(kTriangleInside, depth)] * (2 * kThird) + kHalf) / kOne);
        places_[entry(kInset, depth)] = inset;
        places_[entry(kGreaterHalfInset, depth)] = inset - inset / 2;
        places_[entry(kLesserHalfInset, depth)] = inset / 2;
    }
    places_[kThirdEntry] = kThird;
}

void Tessellator::place(const Pattern& pattern, int32_t* u, int32_t* v) const {
    for (const Pattern::Point& point : pattern.points) {
        *u++ = places_[point.u] - places_[point.lessU];
        *v++ = places_[point.v] - places_[point.lessV];
    }
}

void Tessellator::trim() {
    if (keptPoints_ <= kMostKeptPoints) return;
    patterns_.clear();
    latest_ = nullptr;
    keptPoints_ = 0;
}

} // namespace weft::raster
