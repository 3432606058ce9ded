#include "kit/image.h"

#include <gsl/util>
#include <stb_image.h>
#include <stb_image_write.h>

#include <cstring>
#include <stdexcept>

namespace kit {

Image::Image(ivec2 extent, const void* rows, size_t pitch) : Image(extent) {
    for (int y = 0; y < size.y; ++y)
        std::memcpy(&at({0, y}).r, static_cast<const std::byte*>(rows) + y * pitch, size.x * sizeof(Pixel));
}

void Image::swapRedAndBlue() {
    for (Pixel& pixel : pixels) std::swap(pixel.r, pixel.b);
}

Image Image::halved() const {
    return paint(glm::max(size / 2, 1), [&](ivec2 place) {
        vec4 sum(0);
        for (int corner = 0; corner < 4; ++corner) sum += vec4(clamped(2 * place + ivec2(corner % 2, corner / 2)));
        return sum / (4 * 255.0F);
    });
}

void writePng(const Image& image, const std::string& path) {
    const std::vector<glm::vec<3, uint8_t>> opaque(image.pixels.begin(), image.pixels.end());
    if (stbi_write_png(path.c_str(), image.size.x, image.size.y, 3, opaque.data(), 0) == 0)
        throw std::runtime_error("cannot write " + path);
}

Image readPng(const std::string& path) {
    ivec2 size{};
    stbi_uc* data = stbi_load(path.c_str(), &size.x, &size.y, nullptr, 4);
    if (!data) throw std::runtime_error("cannot read " + path);
    const auto release = gsl::finally([data] { stbi_image_free(data); });
    return {size, data, size.x * sizeof(Pixel)};
}

} // namespace kit
