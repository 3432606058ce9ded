#pragma once

#include "kit/patterns.h"
#include "kit/texture.h"

namespace kit {

/// A pattern as the block-compressed textures that surface.hlsli samples.
class Material {
public:
    Material(const Gpu& gpu, Pattern pattern, int side = 512) : Material(gpu, bake(pattern, side)) {}

    void bind(Context& context) const { bindTextures(context, 0, {colour_.Get(), normals_.Get()}); }

private:
    Material(const Gpu& gpu, BakedPattern baked)
        : colour_(makeTexture(gpu, std::move(baked.colour), DXGI_FORMAT_BC3_UNORM_SRGB)),
          normals_(makeTexture(gpu, std::move(baked.normals), DXGI_FORMAT_BC5_UNORM)) {}

    TextureView colour_;
    TextureView normals_;
};

} // namespace kit
