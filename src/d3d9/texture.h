#pragma once

#include "d3d9/image.h"

namespace weft::d3d9 {

/// Makes a texture of the type in `desc`, with one reference for the program.
IDirect3DBaseTexture9* createTexture(Backend& backend, const ImageDesc& desc);

/// As `unwrap`. It does not tell the kinds apart by the table of methods, which some programs replace.
Image* imageOf(IDirect3DBaseTexture9* texture, const Backend& backend);
/// What names the texture in a message. Null for null, or for one that is destroyed.
const PrivateData* named(IDirect3DBaseTexture9* texture);
inline IDirect3DBaseTexture9* textureOf(Image* image) {
    return image ? static_cast<IDirect3DBaseTexture9*>(&image->counted()) : nullptr;
}

} // namespace weft::d3d9
