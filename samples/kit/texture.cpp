#include "kit/texture.h"

#include <gsl/narrow>

namespace kit {
namespace {

Encoding encodingOf(DXGI_FORMAT format) {
    switch (format) {
    case DXGI_FORMAT_BC1_UNORM:
    case DXGI_FORMAT_BC1_UNORM_SRGB: return Encoding::Bc1;
    case DXGI_FORMAT_BC3_UNORM:
    case DXGI_FORMAT_BC3_UNORM_SRGB: return Encoding::Bc3;
    case DXGI_FORMAT_BC5_UNORM: return Encoding::Bc5;
    default: return Encoding::Rgba8;
    }
}

} // namespace

TextureFile::TextureFile(Image image, DXGI_FORMAT textureFormat)
    : size(image.size), format(textureFormat), levels(encodeMipmaps(std::move(image), encodingOf(format))) {}

TextureView TextureFile::load(const Gpu& gpu) const {
    std::vector<D3D11_SUBRESOURCE_DATA> contents;
    contents.reserve(levels.size());
    for (const MipmapLevel& level : levels) contents.push_back({level.bytes.data(), level.pitch});
    D3D11_TEXTURE2D_DESC description = describeTexture(size, format, D3D11_BIND_SHADER_RESOURCE);
    description.MipLevels = gsl::narrow<UINT>(levels.size());
    description.Usage = D3D11_USAGE_IMMUTABLE;
    return gpu.view(gpu.texture(description, contents.data()).Get());
}

} // namespace kit
