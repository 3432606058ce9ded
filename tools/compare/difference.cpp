#include "compare/difference.h"

#include <algorithm>
#include <stdexcept>

namespace compare {
namespace {

using glm::ivec2;
using glm::ivec4;
using glm::vec4;

ivec4 gapBetween(kit::Pixel one, kit::Pixel other) { return glm::abs(ivec4(one) - ivec4(other)); }
int largestOf(ivec4 gap) { return std::max({gap.r, gap.g, gap.b, gap.a}); }

} // namespace

Difference measure(const kit::Image& expected, const kit::Image& actual, int allowedLevels) {
    if (expected.size != actual.size) throw std::runtime_error("the pictures differ in size");
    Difference difference;
    double total = 0;
    for (size_t i = 0; i < expected.pixels.size(); ++i) {
        const ivec4 gap = gapBetween(expected.pixels[i], actual.pixels[i]);
        total += gap.r + gap.g + gap.b;
        difference.largest = std::max(difference.largest, largestOf(gap));
        if (largestOf(gap) > allowedLevels) ++difference.pixels;
    }
    const auto pixels = static_cast<double>(expected.pixels.size());
    difference.percent = 100 * static_cast<double>(difference.pixels) / pixels;
    difference.mean = total / (3 * pixels);
    return difference;
}

kit::Image paintDifference(const kit::Image& expected, const kit::Image& actual, int allowedLevels) {
    const ivec2 common = glm::min(expected.size, actual.size);
    return kit::paint(glm::max(expected.size, actual.size), [&](ivec2 place) {
        const kit::Pixel pixel = expected.clamped(place);
        const int gap = largestOf(gapBetween(pixel, actual.clamped(place)));
        if (gap > allowedLevels || place.x >= common.x || place.y >= common.y) return vec4(1, 0, 0, 1);
        if (gap > 0) return vec4(1, 0.85F, 0, 1);
        const float brightness = static_cast<float>(pixel.r + pixel.g + pixel.b) / (3 * 255);
        return vec4(glm::vec3(0.6F + 0.4F * brightness), 1);
    });
}

} // namespace compare
