#pragma once

#include "kit/image.h"

namespace kit {

enum class Encoding { Rgba8, Bgra8, Bc1, Bc3, Bc5 };

struct MipmapLevel {
    std::vector<uint8_t> bytes;
    unsigned pitch; ///< Of a row of pixels or of blocks.
};

/// Every level, from the image itself down to one pixel.
std::vector<MipmapLevel> encodeMipmaps(Image image, Encoding encoding);

} // namespace kit
