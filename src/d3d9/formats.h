#pragma once

#include "d3d9/backend.h"

namespace weft::d3d9 {

/// How the texels that a program sees become those that the renderer stores.
enum class Codec : uint8_t { Same, Fields, Paletted, Yuy2, Uyvy, Yv12, Nv12 };

struct Format {
    enum Trait : uint16_t {
        kTarget = 1 << 0,
        kDepth = 1 << 1,
        kShadow = 1 << 2, ///< Sampling it compares depths.
        kLockableDepth = 1 << 3,
        kNotTexture = 1 << 4,
        kNotPlain = 1 << 5, ///< It cannot be an offscreen plain surface, except in the scratch pool.
        kBytePitched =
            1 << 6, ///< Locks are laid out as if it had a byte a texel, since Windows does not know its blocks.
        kAutogen = 1 << 7,
        kBump = 1 << 8,
        kDisplayable = 1 << 9,
    };

    [[nodiscard]] bool has(Trait trait) const { return traits & trait; }
    [[nodiscard]] bool hasBlocks() const { return blockWidth > 1; }
    [[nodiscard]] bool isCompressed() const { return blockHeight == 4; }
    [[nodiscard]] bool isPlanar() const { return codec >= Codec::Yv12; }
    [[nodiscard]] bool hasStencil() const { return format::info(stored).stencil && name != D3DFMT_D24X8; }
    /// Whether SRGBTEXTURE applies to it, though the renderer has no such view of it.
    [[nodiscard]] bool needsSrgbInShader() const;
    /// The format of a view that samples it.
    [[nodiscard]] format::Format sampled(bool asSrgb) const;
    [[nodiscard]] format::Format rendered(bool asSrgb) const;

    D3DFORMAT name = D3DFMT_UNKNOWN;
    format::Format stored = format::Format::UNKNOWN; ///< UNKNOWN for NULL, which has no texels.
    uint16_t traits = 0;
    legacy::Swizzle swizzle = legacy::Swizzle::Rgba;
    Codec codec = Codec::Same;
    uint8_t bytes = 0; ///< Of a texel or a block, as the program sees it.
    uint8_t blockWidth = 1;
    uint8_t blockHeight = 1;
    std::array<format::Channel, 4> fields{};
};

/// Null for a format that Weft does not have.
const Format* findFormat(D3DFORMAT name);
/// Answers CheckDeviceFormat.
HRESULT checkFormat(D3DFORMAT name, DWORD usage, D3DRESOURCETYPE type);
/// Whether StretchRect and Present can go from one format to the other.
bool converts(D3DFORMAT source, D3DFORMAT target);
/// How many qualities a kind of multisampling has; 0 if it is not supported.
DWORD multisampleQualities(const Format& format, D3DMULTISAMPLE_TYPE type);
uint32_t sampleCount(D3DMULTISAMPLE_TYPE type, DWORD quality);

/// Converts a box of a whole level to the stored format. `height` is the level's, which places any planes of chroma.
void decodeTexels(const Format& format, raster::ConstPixels level, uint32_t height, const Box& box,
                  const Palette& palette, raster::Pixels target);
/// Fills a box of a level that is compressed or has a codec.
void fillTexels(const Format& format, raster::Pixels level, uint32_t height, const Box& box, D3DCOLOR color);

} // namespace weft::d3d9
