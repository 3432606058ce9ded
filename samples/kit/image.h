#pragma once

#include "kit/maths.h"

#include <string>
#include <vector>

namespace kit {

using Pixel = glm::vec<4, uint8_t>;

inline Pixel toPixel(vec4 colour) { return {glm::clamp(colour, 0.0F, 1.0F) * 255.0F + 0.5F}; }

/// RGBA with 8 bits a channel, rows from the top, no padding.
struct Image {
    ivec2 size{};
    std::vector<Pixel> pixels;

    Image() = default;
    explicit Image(ivec2 extent) : size(extent), pixels(static_cast<size_t>(extent.x) * extent.y, Pixel(0)) {}
    /// Copies rows that lie `pitch` bytes apart.
    Image(ivec2 extent, const void* rows, size_t pitch);

    Pixel& at(ivec2 place) { return pixels[static_cast<size_t>(place.y) * size.x + place.x]; }
    /// Past the right or bottom edge, this gives the pixel at the edge.
    [[nodiscard]] Pixel clamped(ivec2 place) const {
        place = glm::min(place, size - 1);
        return pixels[static_cast<size_t>(place.y) * size.x + place.x];
    }
    /// The next mipmap level.
    [[nodiscard]] Image halved() const;
    /// From RGBA to BGRA, or back.
    void swapRedAndBlue();
};

/// An image whose pixel at each ivec2 has the vec4 colour that the function returns.
template <class Function>
Image paint(ivec2 size, Function colourAt) {
    Image image(size);
    for (int y = 0; y < size.y; ++y)
        for (int x = 0; x < size.x; ++x) image.at({x, y}) = toPixel(colourAt(ivec2(x, y)));
    return image;
}

/// A file that these make is opaque: alpha is dropped. They throw std::runtime_error, in which `name` stands for the
/// bytes.
std::string encodePng(const Image& image);
Image decodePng(const std::string& bytes, const std::string& name);
void writePng(const Image& image, const std::string& path);
Image readPng(const std::string& path);

} // namespace kit
