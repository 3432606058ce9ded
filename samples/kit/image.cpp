#include "kit/image.h"

#include <gsl/narrow>
#include <gsl/util>
#include <stb_image.h>
#include <stb_image_write.h>

#include <cstring>
#include <fstream>
#include <sstream>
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

std::string encodePng(const Image& image) {
    const std::vector<glm::vec<3, uint8_t>> opaque(image.pixels.begin(), image.pixels.end());
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    };
    if (stbi_write_png_to_func(append, &bytes, image.size.x, image.size.y, 3, opaque.data(), 0) == 0)
        throw std::bad_alloc();
    return bytes;
}

Image decodePng(const std::string& bytes, const std::string& name) {
    const auto* start = reinterpret_cast<const stbi_uc*>(bytes.data());
    const int length = gsl::narrow<int>(bytes.size());
    // Reading it as 8 bits would hide differences.
    if (stbi_is_16_bit_from_memory(start, length)) throw std::runtime_error(name + " has 16 bits a channel, not 8");
    ivec2 size{};
    stbi_uc* data = stbi_load_from_memory(start, length, &size.x, &size.y, nullptr, 4);
    if (!data) throw std::runtime_error("cannot read " + name + " as a PNG");
    const auto release = gsl::finally([data] { stbi_image_free(data); });
    return {size, data, size.x * sizeof(Pixel)};
}

void writePng(const Image& image, const std::string& path) {
    if (!(std::ofstream(path, std::ios::binary) << encodePng(image) << std::flush))
        throw std::runtime_error("cannot write " + path);
}

Image readPng(const std::string& path) {
    return decodePng((std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str(), path);
}

} // namespace kit
