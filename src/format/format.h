#pragma once

#include <array>
#include <cstdint>

namespace weft::format {

/// Named and numbered as DXGI_FORMAT.
enum class Format : uint8_t {
    UNKNOWN,
    R32G32B32A32_TYPELESS,
    R32G32B32A32_FLOAT,
    R32G32B32A32_UINT,
    R32G32B32A32_SINT,
    R32G32B32_TYPELESS,
    R32G32B32_FLOAT,
    R32G32B32_UINT,
    R32G32B32_SINT,
    R16G16B16A16_TYPELESS,
    R16G16B16A16_FLOAT,
    R16G16B16A16_UNORM,
    R16G16B16A16_UINT,
    R16G16B16A16_SNORM,
    R16G16B16A16_SINT,
    R32G32_TYPELESS,
    R32G32_FLOAT,
    R32G32_UINT,
    R32G32_SINT,
    R32G8X24_TYPELESS,
    D32_FLOAT_S8X24_UINT,
    R32_FLOAT_X8X24_TYPELESS,
    X32_TYPELESS_G8X24_UINT,
    R10G10B10A2_TYPELESS,
    R10G10B10A2_UNORM,
    R10G10B10A2_UINT,
    R11G11B10_FLOAT,
    R8G8B8A8_TYPELESS,
    R8G8B8A8_UNORM,
    R8G8B8A8_UNORM_SRGB,
    R8G8B8A8_UINT,
    R8G8B8A8_SNORM,
    R8G8B8A8_SINT,
    R16G16_TYPELESS,
    R16G16_FLOAT,
    R16G16_UNORM,
    R16G16_UINT,
    R16G16_SNORM,
    R16G16_SINT,
    R32_TYPELESS,
    D32_FLOAT,
    R32_FLOAT,
    R32_UINT,
    R32_SINT,
    R24G8_TYPELESS,
    D24_UNORM_S8_UINT,
    R24_UNORM_X8_TYPELESS,
    X24_TYPELESS_G8_UINT,
    R8G8_TYPELESS,
    R8G8_UNORM,
    R8G8_UINT,
    R8G8_SNORM,
    R8G8_SINT,
    R16_TYPELESS,
    R16_FLOAT,
    D16_UNORM,
    R16_UNORM,
    R16_UINT,
    R16_SNORM,
    R16_SINT,
    R8_TYPELESS,
    R8_UNORM,
    R8_UINT,
    R8_SNORM,
    R8_SINT,
    A8_UNORM,
    R1_UNORM,
    R9G9B9E5_SHAREDEXP,
    R8G8_B8G8_UNORM,
    G8R8_G8B8_UNORM,
    BC1_TYPELESS,
    BC1_UNORM,
    BC1_UNORM_SRGB,
    BC2_TYPELESS,
    BC2_UNORM,
    BC2_UNORM_SRGB,
    BC3_TYPELESS,
    BC3_UNORM,
    BC3_UNORM_SRGB,
    BC4_TYPELESS,
    BC4_UNORM,
    BC4_SNORM,
    BC5_TYPELESS,
    BC5_UNORM,
    BC5_SNORM,
    B5G6R5_UNORM,
    B5G5R5A1_UNORM,
    B8G8R8A8_UNORM,
    B8G8R8X8_UNORM,
    R10G10B10_XR_BIAS_A2_UNORM,
    B8G8R8A8_TYPELESS,
    B8G8R8A8_UNORM_SRGB,
    B8G8R8X8_TYPELESS,
    B8G8R8X8_UNORM_SRGB,
    BC6H_TYPELESS,
    BC6H_UF16,
    BC6H_SF16,
    BC7_TYPELESS,
    BC7_UNORM,
    BC7_UNORM_SRGB,
    AYUV,
    Y410,
    Y416,
    NV12,
    P010,
    P016,
    OPAQUE_420,
    YUY2,
    Y210,
    Y216,
    NV11,
    AI44,
    IA44,
    P8,
    A8P8,
    B4G4R4A4_UNORM,
};
constexpr uint32_t kFormatCount = static_cast<uint32_t>(Format::B4G4R4A4_UNORM) + 1;

/// `Float` has 32, 16, 11 or 10 bits. `SharedExponent` is a 9-bit mantissa with the exponent in bits 27 to 31.
enum class Numeric : uint8_t { Typeless, Unorm, Snorm, Uint, Sint, Float, Srgb, SharedExponent };

enum class Compression : uint8_t { None, Bc1, Bc2, Bc3, Bc4, Bc5, Bc6, Bc7 };

/// A bit field of a texel. It never crosses a 32-bit word.
struct Channel {
    uint8_t offset = 0;
    uint8_t bits = 0; ///< 0 where the format lacks the channel.
    Numeric numeric = Numeric::Typeless;
};

struct FormatInfo {
    Format family = Format::UNKNOWN; ///< The typeless format that it can be cast through, or else itself.
    uint8_t bytes = 0;               ///< Of a texel or a block; 0 for a format that Weft cannot store.
    uint8_t blockWidth = 1;
    uint8_t blockHeight = 1;
    /// Red, green, blue, alpha. Depth is in red and stencil in green. An sRGB format's alpha is `Unorm`.
    std::array<Channel, 4> channels{};
    Compression compression = Compression::None;
    Format decoded = Format::UNKNOWN; ///< What `decodeBlocks` turns it into; itself if it has no blocks.
    bool typeless = false;
    bool depth = false;   ///< One of the four formats of a depth-stencil view.
    bool stencil = false; ///< Those of them with stencil.
};

/// `format` must be below kFormatCount.
const FormatInfo& info(Format format);

} // namespace weft::format
