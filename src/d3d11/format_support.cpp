#include "d3d11/format_support.h"

#include "raster/sample_pattern.h"

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

using format::Format;
using format::FormatInfo;
using format::Numeric;
using enum format::Format;

constexpr UINT kTexture = D3D11_FORMAT_SUPPORT_TEXTURE2D | D3D11_FORMAT_SUPPORT_CPU_LOCKABLE;
constexpr UINT kFiltered = D3D11_FORMAT_SUPPORT_SHADER_SAMPLE | D3D11_FORMAT_SUPPORT_SHADER_GATHER;
constexpr UINT kCompared =
    D3D11_FORMAT_SUPPORT_SHADER_SAMPLE_COMPARISON | D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON;
constexpr UINT kTarget = D3D11_FORMAT_SUPPORT_RENDER_TARGET | D3D11_FORMAT_SUPPORT_MULTISAMPLE_RENDERTARGET;
constexpr UINT kAveraged = D3D11_FORMAT_SUPPORT_MIP_AUTOGEN | D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE;
constexpr UINT kDisplayed = D3D11_FORMAT_SUPPORT_DISPLAY | D3D11_FORMAT_SUPPORT_BACK_BUFFER_CAST;

template <class... Formats>
bool isAnyOf(Format format, Formats... formats) {
    return (... || (format == formats));
}

bool has(const FormatInfo& info, Numeric numeric) {
    return std::ranges::any_of(info.channels, [&](auto channel) { return channel.numeric == numeric; });
}

/// What a format can do beyond being sampled, if its texels can be written one by one.
UINT writableSupport(Format format, const FormatInfo& info, bool integer) {
    UINT support = 0;
    const bool srgb = has(info, Numeric::Srgb);
    if (!srgb && format != A8_UNORM) support |= D3D11_FORMAT_SUPPORT_BUFFER | D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER;
    if (isAnyOf(format, R16_UINT, R32_UINT)) support |= D3D11_FORMAT_SUPPORT_IA_INDEX_BUFFER;
    if (info.channels[0].bits == 32) support |= D3D11_FORMAT_SUPPORT_SO_BUFFER;
    if (info.family == R32G32B32_TYPELESS) return support;

    support |= kTarget | D3D11_FORMAT_SUPPORT_MULTISAMPLE_LOAD;
    if (!integer) support |= D3D11_FORMAT_SUPPORT_BLENDABLE | kAveraged;
    if (!srgb && !isAnyOf(format, B8G8R8X8_UNORM, B5G6R5_UNORM, B5G5R5A1_UNORM, B4G4R4A4_UNORM))
        support |= D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW;
    if (isAnyOf(format, R8G8B8A8_UNORM, R8G8B8A8_UNORM_SRGB, B8G8R8A8_UNORM, B8G8R8A8_UNORM_SRGB, R10G10B10A2_UNORM,
                R16G16B16A16_FLOAT))
        support |= kDisplayed;
    return support;
}

/// At the highest feature level.
UINT fullSupport(Format format) {
    const FormatInfo& info = format::info(format);
    if (info.bytes == 0) return 0;
    if (format == R10G10B10_XR_BIAS_A2_UNORM)
        return kTexture | kDisplayed | D3D11_FORMAT_SUPPORT_CAST_WITHIN_BIT_LAYOUT;

    const bool holdsStencil = isAnyOf(info.family, R24G8_TYPELESS, R32G8X24_TYPELESS);
    UINT support = kTexture | D3D11_FORMAT_SUPPORT_TEXTURECUBE | D3D11_FORMAT_SUPPORT_MIP;
    if (info.blockHeight == 1) support |= D3D11_FORMAT_SUPPORT_TEXTURE1D;
    if (!holdsStencil && !info.depth) support |= D3D11_FORMAT_SUPPORT_TEXTURE3D;
    if (format::info(info.family).typeless) support |= D3D11_FORMAT_SUPPORT_CAST_WITHIN_BIT_LAYOUT;
    if (info.typeless) return support;
    if (info.depth) return support | D3D11_FORMAT_SUPPORT_DEPTH_STENCIL | D3D11_FORMAT_SUPPORT_MULTISAMPLE_RENDERTARGET;

    const bool integer = has(info, Numeric::Uint) || has(info, Numeric::Sint);
    support |= D3D11_FORMAT_SUPPORT_SHADER_LOAD | (integer ? 0 : kFiltered);
    if (isAnyOf(format, R16_UNORM, R32_FLOAT, R24_UNORM_X8_TYPELESS, R32_FLOAT_X8X24_TYPELESS)) support |= kCompared;
    if (holdsStencil) return support | D3D11_FORMAT_SUPPORT_MULTISAMPLE_LOAD;
    if (info.blockWidth > 1 || has(info, Numeric::SharedExponent)) return support;
    return support | writableSupport(format, info, integer);
}

/// The first of the levels 9_1, 9_2 and 9_3 that has each use, as 1, 2 or 3; or 0 for none.
struct Level9Format {
    Format format;
    uint8_t texture;
    uint8_t target = 0;
    uint8_t blend = 0;
    uint8_t vertex = 0;
    uint8_t index = 0;
};

// clang-format off
constexpr Level9Format kLevel9Formats[] = {
    {R32G32B32A32_FLOAT, 3, 3, 0, 1}, {R32G32B32_FLOAT, 0, 0, 0, 1}, {R32G32_FLOAT, 3, 3, 0, 1}, {R32_FLOAT, 2, 2, 0, 1},
    {R16G16B16A16_FLOAT, 2, 2, 3, 3}, {R16G16B16A16_UNORM, 2, 2}, {R16G16B16A16_SNORM, 0, 0, 0, 1},
    {R16G16B16A16_SINT, 0, 0, 0, 1}, {R16G16_FLOAT, 2, 2, 0, 3}, {R16G16_UNORM, 2, 2}, {R16G16_SNORM, 1, 0, 0, 1},
    {R16G16_SINT, 0, 0, 0, 1}, {R32_UINT, 0, 0, 0, 0, 2}, {R16_UINT, 0, 0, 0, 0, 1},
    {R8G8B8A8_TYPELESS, 1}, {R8G8B8A8_UNORM, 1, 1, 1, 1}, {R8G8B8A8_UNORM_SRGB, 1, 1, 1}, {R8G8B8A8_SNORM, 1},
    {R8G8B8A8_UINT, 0, 0, 0, 1}, {R8G8_UNORM, 1, 1, 1}, {R8G8_SNORM, 1}, {R8_UNORM, 1, 1, 1}, {A8_UNORM, 1, 1, 1},
    {B8G8R8A8_TYPELESS, 1}, {B8G8R8A8_UNORM, 1, 1, 1}, {B8G8R8A8_UNORM_SRGB, 1, 1, 1},
    {B8G8R8X8_TYPELESS, 1}, {B8G8R8X8_UNORM, 1, 1, 1}, {B8G8R8X8_UNORM_SRGB, 1, 1, 1},
    {B5G6R5_UNORM, 1, 1, 1}, {B5G5R5A1_UNORM, 1}, {B4G4R4A4_UNORM, 1},
    {R24G8_TYPELESS, 1}, {D24_UNORM_S8_UINT, 1, 1}, {R24_UNORM_X8_TYPELESS, 1},
    {R16_TYPELESS, 1}, {D16_UNORM, 1, 1}, {R16_UNORM, 1},
    {BC1_TYPELESS, 1}, {BC1_UNORM, 1}, {BC1_UNORM_SRGB, 1}, {BC2_TYPELESS, 1}, {BC2_UNORM, 1}, {BC2_UNORM_SRGB, 1},
    {BC3_TYPELESS, 1}, {BC3_UNORM, 1}, {BC3_UNORM_SRGB, 1},
};
// clang-format on

UINT level9Mask(Format format, D3D_FEATURE_LEVEL level) {
    const auto* entry = std::ranges::find(kLevel9Formats, format, &Level9Format::format);
    if (entry == std::end(kLevel9Formats)) return 0;
    const int minor = level >> 8 & 0xf;
    const auto from = [&](uint8_t first, UINT bits) { return first != 0 && minor >= first ? bits : 0; };
    return from(entry->texture, kTexture | D3D11_FORMAT_SUPPORT_TEXTURE3D | D3D11_FORMAT_SUPPORT_TEXTURECUBE |
                                    D3D11_FORMAT_SUPPORT_MIP | D3D11_FORMAT_SUPPORT_SHADER_SAMPLE) |
           from(entry->target, kTarget | kAveraged | D3D11_FORMAT_SUPPORT_DEPTH_STENCIL) |
           from(entry->blend, D3D11_FORMAT_SUPPORT_BLENDABLE | (format == R16G16B16A16_FLOAT ? 0 : kDisplayed)) |
           from(entry->vertex, D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER) |
           from(entry->index, D3D11_FORMAT_SUPPORT_IA_INDEX_BUFFER);
}

UINT levelMask(Format format, D3D_FEATURE_LEVEL level) {
    if (level >= D3D_FEATURE_LEVEL_11_0) return ~0U;
    if (level < D3D_FEATURE_LEVEL_10_0) return level9Mask(format, level);
    const FormatInfo& info = format::info(format);
    if (isAnyOf(info.family, BC6H_TYPELESS, BC7_TYPELESS)) return 0;
    UINT absent = D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW | D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON;
    if (level == D3D_FEATURE_LEVEL_10_0)
        absent |= D3D11_FORMAT_SUPPORT_SHADER_GATHER | (has(info, Numeric::Snorm) ? D3D11_FORMAT_SUPPORT_BLENDABLE : 0);
    return ~absent;
}

} // namespace

gsl::span<const Plane> videoPlanes(DXGI_FORMAT format) {
    static constexpr Plane kPlanar8[] = {{R8_TYPELESS}, {R8G8_TYPELESS, 1, 1}};
    static constexpr Plane kPlanar16[] = {{R16_TYPELESS}, {R16G16_TYPELESS, 1, 1}};
    static constexpr Plane kPairs8[] = {{R8G8B8A8_TYPELESS, 1}};
    static constexpr Plane kPacked8[] = {{R8G8B8A8_TYPELESS}};
    switch (format) {
    case DXGI_FORMAT_NV12: return kPlanar8;
    case DXGI_FORMAT_P010:
    case DXGI_FORMAT_P016: return kPlanar16;
    case DXGI_FORMAT_YUY2: return kPairs8;
    case DXGI_FORMAT_AYUV: return kPacked8;
    default: return {};
    }
}

UINT formatSupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level) {
    if (format == DXGI_FORMAT_UNKNOWN)
        return level >= D3D_FEATURE_LEVEL_10_0 ? D3D11_FORMAT_SUPPORT_BUFFER | D3D11_FORMAT_SUPPORT_CPU_LOCKABLE : 0;
    if (!videoPlanes(format).empty()) {
        constexpr UINT kVideo = kTexture | kFiltered | D3D11_FORMAT_SUPPORT_SHADER_LOAD |
                                D3D11_FORMAT_SUPPORT_RENDER_TARGET | D3D11_FORMAT_SUPPORT_BLENDABLE |
                                D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW;
        return kVideo & levelMask(R8_UNORM, level);
    }
    return fullSupport(toFormat(format)) & levelMask(toFormat(format), level);
}

UINT familySupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level) {
    const Format family = formatInfo(format).family;
    UINT support = 0;
    for (uint32_t member = 1; member < format::kFormatCount; ++member)
        if (format::info(static_cast<Format>(member)).family == family)
            support |= formatSupport(static_cast<DXGI_FORMAT>(member), level);
    return support;
}

UINT formatSupport2(DXGI_FORMAT format, D3D_FEATURE_LEVEL level) {
    constexpr UINT kAtomics =
        D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_ADD | D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_BITWISE_OPS |
        D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_COMPARE_STORE_OR_COMPARE_EXCHANGE | D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_EXCHANGE |
        D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_SIGNED_MIN_OR_MAX | D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_UNSIGNED_MIN_OR_MAX;
    if (level < D3D_FEATURE_LEVEL_10_0) return 0;
    const UINT first = formatSupport(format, level);
    UINT support = first & D3D11_FORMAT_SUPPORT_TEXTURE2D ? D3D11_FORMAT_SUPPORT2_SHAREABLE : 0;
    if ((first & D3D11_FORMAT_SUPPORT_RENDER_TARGET) && has(formatInfo(format), Numeric::Uint))
        support |= D3D11_FORMAT_SUPPORT2_OUTPUT_MERGER_LOGIC_OP;
    if (!(first & D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW)) return support;
    support |= D3D11_FORMAT_SUPPORT2_UAV_TYPED_LOAD | D3D11_FORMAT_SUPPORT2_UAV_TYPED_STORE;
    return isAnyOf(toFormat(format), R32_UINT, R32_SINT) ? support | kAtomics : support;
}

bool isEditableAsWords(DXGI_FORMAT format) {
    return isAnyOf(toFormat(format), R10G10B10A2_TYPELESS, R8G8B8A8_TYPELESS, B8G8R8A8_TYPELESS, B8G8R8X8_TYPELESS,
                   R16G16_TYPELESS);
}

bool supportsSampleCount(DXGI_FORMAT format, UINT samples, D3D_FEATURE_LEVEL level) {
    if (samples == 1) return formatSupport(format, level) & D3D11_FORMAT_SUPPORT_TEXTURE2D;
    return std::has_single_bit(samples) && samples <= raster::kMaxSamples &&
           (familySupport(format, level) & D3D11_FORMAT_SUPPORT_MULTISAMPLE_RENDERTARGET);
}

} // namespace weft::d3d11
