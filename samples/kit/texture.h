#pragma once

#include "kit/gpu.h"
#include "kit/mipmaps.h"

namespace kit {

/// An image with all its mipmaps, as a texture file holds it. The format is RGBA8, BC1, BC3 or BC5.
struct TextureFile {
    TextureFile(Image image, DXGI_FORMAT textureFormat);

    /// Makes an immutable texture of it.
    [[nodiscard]] TextureView load(const Gpu& gpu) const;

    ivec2 size;
    DXGI_FORMAT format;
    std::vector<MipmapLevel> levels;
};

inline TextureView makeTexture(const Gpu& gpu, Image image, DXGI_FORMAT format) {
    return TextureFile(std::move(image), format).load(gpu);
}

} // namespace kit
