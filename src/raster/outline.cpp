#include "raster/outline.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace weft::raster {
namespace {

constexpr double kMultisampledLineWidth = 1.4;

Vertex* copyOf(const Vertex& vertex, const VaryingLayout& varyings, Arena& memory) {
    return static_cast<Vertex*>(std::memcpy(memory.allocate(varyings.vertexBytes()), &vertex, varyings.vertexBytes()));
}

Vertex* shift(Vertex* vertex, float x, float y) {
    vertex->x += x;
    vertex->y += y;
    return vertex;
}

/// The vertex a part `t` of the way along a line on the screen, which may be a little past its ends.
Vertex* along(const Vertex& from, const Vertex& to, double t, const Vertex& leading, const VaryingLayout& varyings,
              Arena& memory) {
    const auto mix = [](double a, double b, double part) { return part == 1 ? b : a + (b - a) * part; };
    Vertex* vertex = copyOf(leading, varyings, memory);
    vertex->x = toPixels(toFixed(mix(from.x, to.x, t)));
    vertex->y = toPixels(toFixed(mix(from.y, to.y, t)));
    // Past the end of a short, steep line, the perspective may have no meaning.
    if (!(mix(from.reciprocalW, to.reciprocalW, t) > 0)) t = std::clamp(t, 0.0, 1.0);
    const double reciprocalW = mix(from.reciprocalW, to.reciprocalW, t);
    vertex->z = static_cast<float>(mix(from.z, to.z, t));
    vertex->reciprocalW = static_cast<float>(reciprocalW);
    for (uint32_t i = 0; i < varyings.firstFlat; ++i) {
        const double part = i < varyings.firstScreenLinear ? t * to.reciprocalW / reciprocalW : t;
        varyingsOf(*vertex)[i] = static_cast<float>(mix(varyingsOf(from)[i], varyingsOf(to)[i], part));
    }
    return vertex;
}

/// By the diamond-exit rule, a line takes the pixels along its major axis from this boundary for its start to that
/// for its end. In 256ths.
int32_t boundaryAt(const Vertex& end, bool yMajor, bool forwards) {
    // A pixel's diamond has its lower edges and corner, and for a y-major line its right corner.
    const auto fromCentre = [](float pixels) { return ((toFixed(pixels) - 1) & 0xff) - 127; };
    const int32_t x = fromCentre(end.x);
    const int32_t y = fromCentre(end.y);
    const int32_t distance = std::abs(x) + std::abs(y);
    const bool inDiamond = distance < 128 || (distance == 128 && (y > 0 || (yMajor && x == 128)));
    const int32_t major = yMajor ? y : x;
    const bool takesPixel = inDiamond || (forwards ? major < 0 : major > 0);
    const int32_t centre = toFixed(yMajor ? end.y : end.x) - major;
    return centre + (takesPixel == forwards ? -128 : 128);
}

/// A rectangle that reaches as far as the filter: a pixel to each side, and half a pixel past each end.
Outline outlineSmoothLine(const Vertex& from, const Vertex& to, const Vertex& leading, const VaryingLayout& varyings,
                          Arena& memory) {
    const double length = std::hypot(double{to.x} - from.x, double{to.y} - from.y);
    const double x = (double{to.x} - from.x) / length;
    const double y = (double{to.y} - from.y) / length;
    const auto snap = [](double pixels) { return toPixels(toFixed(pixels)); };
    const auto corner = [&](const Vertex* end, double outwards, double across) {
        auto* vertex = reinterpret_cast<Vertex*>(memory.allocate(varyings.vertexBytes() + 4 * sizeof(float)));
        std::memcpy(vertex, end, varyings.vertexBytes());
        shift(vertex, snap(x * outwards - y * across), snap(y * outwards + x * across));
        const double pastStart = outwards < 0 ? outwards : length + outwards;
        const std::array<float, 4> distances{static_cast<float>(across), static_cast<float>(pastStart),
                                             static_cast<float>(pastStart - length)};
        std::ranges::copy(distances, varyingsOf(*vertex) + firstLineDistance(varyings));
        return vertex;
    };
    const Vertex* start = along(from, to, 0, leading, varyings, memory);
    const Vertex* end = along(from, to, 1, leading, varyings, memory);
    return {corner(start, -0.5, -1), corner(end, 0.5, -1), corner(end, 0.5, 1), corner(start, -0.5, 1)};
}

} // namespace

Outline outlinePoint(const Vertex& centre, const VaryingLayout& varyings, Arena& memory) {
    const auto corner = [&](float x, float y) { return shift(copyOf(centre, varyings, memory), x, y); };
    return {corner(-0.5F, -0.5F), corner(0.5F, -0.5F), corner(0.5F, 0.5F), corner(-0.5F, 0.5F)};
}

std::optional<Outline> outlineLine(const Vertex& from, const Vertex& to, const Vertex& leading,
                                   const VaryingLayout& varyings, const RasterizerDesc& rasterizer, Arena& memory) {
    const double x = double{to.x} - from.x;
    const double y = double{to.y} - from.y;
    if (x == 0 && y == 0) return std::nullopt;
    if (rasterizer.antialiasedLines && !rasterizer.multisample)
        return outlineSmoothLine(from, to, leading, varyings, memory);

    std::array<double, 2> ends{0, 1};
    std::array<float, 2> side{};
    if (rasterizer.multisample) {
        const double scale = kMultisampledLineWidth / 2 / std::sqrt(x * x + y * y);
        side = {toPixels(toFixed(-y * scale)), toPixels(toFixed(x * scale))};
    } else {
        const bool yMajor = std::abs(y) > std::abs(x);
        const double length = yMajor ? y : x;
        const std::array boundaries{boundaryAt(from, yMajor, length > 0), boundaryAt(to, yMajor, length > 0)};
        if (length * (boundaries[1] - boundaries[0]) <= 0) return std::nullopt;
        for (size_t i = 0; i < 2; ++i) ends[i] = (toPixels(boundaries[i]) - double{yMajor ? from.y : from.x}) / length;
        side[yMajor ? 0 : 1] = 0.5F;
    }
    Outline outline{};
    for (size_t i = 0; i < 2; ++i) {
        Vertex* end = along(from, to, ends[i], leading, varyings, memory);
        outline[3 - i] = shift(copyOf(*end, varyings, memory), side[0], side[1]);
        outline[i] = shift(end, -side[0], -side[1]);
    }
    return outline;
}

} // namespace weft::raster
