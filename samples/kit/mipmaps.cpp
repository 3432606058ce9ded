#include "kit/mipmaps.h"

#include <stb_dxt.h>

namespace kit {
namespace {

void compressBlock(const Image& image, ivec2 corner, Encoding encoding, uint8_t* block) {
    const int channels = encoding == Encoding::Bc5 ? 2 : 4;
    std::array<uint8_t, 64> texels{};
    for (int i = 0; i < 16 * channels; ++i) {
        const int texel = i / channels;
        texels.at(i) = image.clamped(corner + ivec2(texel % 4, texel / 4))[i % channels];
    }
    if (encoding == Encoding::Bc5)
        stb_compress_bc5_block(block, texels.data());
    else
        stb_compress_dxt_block(block, texels.data(), encoding == Encoding::Bc3, STB_DXT_NORMAL);
}

MipmapLevel encode(const Image& image, Encoding encoding) {
    if (encoding == Encoding::Rgba8 || encoding == Encoding::Bgra8) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(image.pixels.data());
        return {{bytes, bytes + image.pixels.size() * sizeof(Pixel)}, image.size.x * 4U};
    }
    const unsigned blockSize = encoding == Encoding::Bc1 ? 8 : 16;
    const ivec2 blocks = (image.size + 3) / 4;
    MipmapLevel level{std::vector<uint8_t>(static_cast<size_t>(blocks.x) * blocks.y * blockSize), blocks.x * blockSize};
    for (int y = 0; y < blocks.y; ++y)
        for (int x = 0; x < blocks.x; ++x)
            compressBlock(image, ivec2(x, y) * 4, encoding, &level.bytes[y * level.pitch + x * blockSize]);
    return level;
}

} // namespace

std::vector<MipmapLevel> encodeMipmaps(Image image, Encoding encoding) {
    if (encoding == Encoding::Bgra8) image.swapRedAndBlue();
    std::vector<MipmapLevel> levels{encode(image, encoding)};
    while (image.size != ivec2(1)) {
        image = image.halved();
        levels.push_back(encode(image, encoding));
    }
    return levels;
}

} // namespace kit
