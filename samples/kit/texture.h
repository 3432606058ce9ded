#pragma once

#include "kit/gpu.h"

namespace kit {

/// An immutable texture with all its mipmaps. The format is RGBA8, BC1, BC3 or BC5.
TextureView makeTexture(const Gpu& gpu, Image image, DXGI_FORMAT format);

} // namespace kit
