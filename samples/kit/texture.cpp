#include "kit/texture.h"

#include <gsl/narrow>
#include <stb_dxt.h>

#include <array>

namespace kit {
namespace {

struct Level {
    std::vector<uint8_t> bytes;
    int pitch;
};

/// Bytes in a block of 4x4 pixels; 0 if the format is not compressed.
int blockSize(DXGI_FORMAT format) {
    switch (format) {
    case DXGI_FORMAT_BC1_UNORM:
    case DXGI_FORMAT_BC1_UNORM_SRGB: return 8;
    case DXGI_FORMAT_BC3_UNORM:
    case DXGI_FORMAT_BC3_UNORM_SRGB:
    case DXGI_FORMAT_BC5_UNORM: return 16;
    default: return 0;
    }
}

void compressBlock(const Image& image, ivec2 corner, DXGI_FORMAT format, uint8_t* block) {
    const int channels = format == DXGI_FORMAT_BC5_UNORM ? 2 : 4;
    std::array<uint8_t, 64> texels{};
    for (int i = 0; i < 16 * channels; ++i) {
        const int texel = i / channels;
        texels.at(i) = image.clamped(corner + ivec2(texel % 4, texel / 4))[i % channels];
    }
    if (channels == 2)
        stb_compress_bc5_block(block, texels.data());
    else
        stb_compress_dxt_block(block, texels.data(), blockSize(format) == 16, STB_DXT_NORMAL);
}

Level encode(const Image& image, DXGI_FORMAT format) {
    const int size = blockSize(format);
    if (size == 0) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(image.pixels.data());
        return {{bytes, bytes + image.pixels.size() * sizeof(Pixel)}, image.size.x * 4};
    }
    const ivec2 blocks = (image.size + 3) / 4;
    Level level{std::vector<uint8_t>(static_cast<size_t>(blocks.x) * blocks.y * size), blocks.x * size};
    for (int y = 0; y < blocks.y; ++y)
        for (int x = 0; x < blocks.x; ++x)
            compressBlock(image, ivec2(x, y) * 4, format, &level.bytes[y * level.pitch + x * size]);
    return level;
}

} // namespace

TextureView makeTexture(const Gpu& gpu, Image image, DXGI_FORMAT format) {
    D3D11_TEXTURE2D_DESC description = describeTexture(image.size, format, D3D11_BIND_SHADER_RESOURCE);
    std::vector<Level> levels{encode(image, format)};
    while (image.size != ivec2(1)) {
        image = image.halved();
        levels.push_back(encode(image, format));
    }
    std::vector<D3D11_SUBRESOURCE_DATA> contents;
    contents.reserve(levels.size());
    for (const Level& level : levels) contents.push_back({level.bytes.data(), gsl::narrow<UINT>(level.pitch)});
    description.MipLevels = gsl::narrow<UINT>(levels.size());
    description.Usage = D3D11_USAGE_IMMUTABLE;
    return gpu.view(gpu.texture(description, contents.data()).Get());
}

} // namespace kit
