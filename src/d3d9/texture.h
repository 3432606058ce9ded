#pragma once

#include "d3d9/image.h"

namespace weft::d3d9 {

/// Makes a texture of the type in `desc`, with one reference for the program.
IDirect3DBaseTexture9* createTexture(Backend& backend, const ImageDesc& desc);

/// Null for null. It does not look at the table of methods, which some programs replace.
Image* imageOf(IDirect3DBaseTexture9* texture);
inline IDirect3DBaseTexture9* textureOf(Image* image) {
    return image ? static_cast<IDirect3DBaseTexture9*>(&image->counted()) : nullptr;
}

} // namespace weft::d3d9
