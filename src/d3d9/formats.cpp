#include "d3d9/formats.h"

namespace weft::d3d9 {
namespace {

using enum format::Format;
using enum legacy::Swizzle;
using format::Channel;
using Stored = format::Format;

constexpr uint16_t kColor = Format::kTarget | Format::kAutogen;
constexpr uint16_t kDisplay = kColor | Format::kDisplayable;
constexpr uint16_t kRawDepth = Format::kDepth | Format::kNotPlain;
constexpr uint16_t kShadowDepth = kRawDepth | Format::kShadow;
constexpr uint16_t kVendorBlocks = Format::kBytePitched | Format::kNotPlain;

Format same(D3DFORMAT name, Stored stored, uint16_t traits = 0, legacy::Swizzle swizzle = Rgba) {
    const format::FormatInfo& info = format::info(stored);
    return {name, stored, traits, swizzle, Codec::Same, info.bytes, info.blockWidth, info.blockHeight};
}

constexpr Channel unorm(uint8_t offset, uint8_t bits) { return {offset, bits, format::Numeric::Unorm}; }
constexpr Channel snorm(uint8_t offset, uint8_t bits) { return {offset, bits, format::Numeric::Snorm}; }

Format fields(D3DFORMAT name, uint8_t bytes, Stored stored, const std::array<Channel, 4>& channels) {
    const uint16_t traits = stored == R16G16B16A16_SNORM ? Format::kBump : 0;
    return {name, stored, traits, Rgba, Codec::Fields, bytes, 1, 1, channels};
}

const std::vector<Format>& formats() {
    static const auto& kFormats = *new std::vector<Format>{
        same(D3DFMT_A8R8G8B8, B8G8R8A8_UNORM, kDisplay),
        same(D3DFMT_X8R8G8B8, B8G8R8X8_UNORM, kDisplay),
        same(D3DFMT_R5G6B5, B5G6R5_UNORM, kDisplay),
        same(D3DFMT_X1R5G5B5, B5G5R5A1_UNORM, Format::kTarget | Format::kDisplayable, Rgb1),
        same(D3DFMT_A1R5G5B5, B5G5R5A1_UNORM, Format::kTarget | Format::kDisplayable),
        same(D3DFMT_A4R4G4B4, B4G4R4A4_UNORM, kColor),
        same(D3DFMT_X4R4G4B4, B4G4R4A4_UNORM, kColor, Rgb1),
        same(D3DFMT_A8B8G8R8, R8G8B8A8_UNORM, kColor),
        same(D3DFMT_X8B8G8R8, R8G8B8A8_UNORM, kColor, Rgb1),
        same(D3DFMT_A2B10G10R10, R10G10B10A2_UNORM, kColor),
        same(D3DFMT_G16R16, R16G16_UNORM, kColor, Rg11),
        same(D3DFMT_A16B16G16R16, R16G16B16A16_UNORM, kColor),
        same(D3DFMT_A8, A8_UNORM, kColor),
        same(D3DFMT_L8, R8_UNORM, kColor, Rrr1),
        same(D3DFMT_L16, R16_UNORM, kColor, Rrr1),
        same(D3DFMT_A8L8, R8G8_UNORM, 0, Rrrg),
        same(D3DFMT_R16F, R16_FLOAT, kColor, R111),
        same(D3DFMT_G16R16F, R16G16_FLOAT, kColor, Rg11),
        same(D3DFMT_A16B16G16R16F, R16G16B16A16_FLOAT, kColor),
        same(D3DFMT_R32F, R32_FLOAT, kColor, R111),
        same(D3DFMT_G32R32F, R32G32_FLOAT, kColor, Rg11),
        same(D3DFMT_A32B32G32R32F, R32G32B32A32_FLOAT, kColor),
        same(D3DFMT_V8U8, R8G8_SNORM, Format::kBump, Rg11),
        same(D3DFMT_V16U16, R16G16_SNORM, Format::kBump, Rg11),
        same(D3DFMT_Q8W8V8U8, R8G8B8A8_SNORM, Format::kBump),
        same(D3DFMT_Q16W16V16U16, R16G16B16A16_SNORM, Format::kBump),
        same(D3DFMT_DXT1, BC1_UNORM),
        same(D3DFMT_DXT2, BC2_UNORM),
        same(D3DFMT_DXT3, BC2_UNORM),
        same(D3DFMT_DXT4, BC3_UNORM),
        same(D3DFMT_DXT5, BC3_UNORM),
        same(fourCcFormat("ATI1"), BC4_UNORM, kVendorBlocks, Rrrr),
        same(fourCcFormat("ATI2"), BC5_UNORM, kVendorBlocks, Gr11),
        same(D3DFMT_D16, D16_UNORM, kShadowDepth),
        same(D3DFMT_D16_LOCKABLE, D16_UNORM, kShadowDepth | Format::kLockableDepth),
        same(D3DFMT_D24S8, D24_UNORM_S8_UINT, kShadowDepth),
        same(D3DFMT_D24X8, D24_UNORM_S8_UINT, kShadowDepth),
        same(D3DFMT_D32F_LOCKABLE, D32_FLOAT, kShadowDepth | Format::kLockableDepth),
        same(fourCcFormat("INTZ"), D24_UNORM_S8_UINT, kRawDepth, Rrrr),
        same(fourCcFormat("DF16"), D16_UNORM, kRawDepth, R001),
        same(fourCcFormat("DF24"), D24_UNORM_S8_UINT, kRawDepth, R001),
        fields(D3DFMT_R8G8B8, 3, B8G8R8A8_UNORM, {unorm(16, 8), unorm(8, 8), unorm(0, 8)}),
        fields(D3DFMT_R3G3B2, 1, B8G8R8A8_UNORM, {unorm(5, 3), unorm(2, 3), unorm(0, 2)}),
        fields(D3DFMT_A8R3G3B2, 2, B8G8R8A8_UNORM, {unorm(5, 3), unorm(2, 3), unorm(0, 2), unorm(8, 8)}),
        fields(D3DFMT_A4L4, 1, B8G8R8A8_UNORM, {unorm(0, 4), unorm(0, 4), unorm(0, 4), unorm(4, 4)}),
        fields(D3DFMT_A2R10G10B10, 4, R16G16B16A16_UNORM, {unorm(20, 10), unorm(10, 10), unorm(0, 10), unorm(30, 2)}),
        fields(D3DFMT_L6V5U5, 2, R16G16B16A16_SNORM, {snorm(0, 5), snorm(5, 5), unorm(10, 6)}),
        fields(D3DFMT_X8L8V8U8, 4, R16G16B16A16_SNORM, {snorm(0, 8), snorm(8, 8), unorm(16, 8)}),
        fields(D3DFMT_A2W10V10U10, 4, R16G16B16A16_SNORM, {snorm(0, 10), snorm(10, 10), snorm(20, 10), unorm(30, 2)}),
        {D3DFMT_P8, B8G8R8A8_UNORM, 0, Rgba, Codec::Paletted, 1},
        {D3DFMT_A8P8, B8G8R8A8_UNORM, 0, Rgba, Codec::Paletted, 2},
        {D3DFMT_YUY2, B8G8R8A8_UNORM, 0, Rgba, Codec::Yuy2, 4, 2},
        {D3DFMT_UYVY, B8G8R8A8_UNORM, 0, Rgba, Codec::Uyvy, 4, 2},
        {fourCcFormat("YV12"), B8G8R8A8_UNORM, Format::kNotTexture, Rgba, Codec::Yv12, 1},
        {fourCcFormat("NV12"), B8G8R8A8_UNORM, Format::kNotTexture, Rgba, Codec::Nv12, 1},
        {fourCcFormat("NULL"), UNKNOWN, Format::kTarget | Format::kNotPlain, Rgba, Codec::Same, 4},
    };
    return kFormats;
}

Stored srgbOf(Stored stored) {
    switch (stored) {
    case B8G8R8A8_UNORM: return B8G8R8A8_UNORM_SRGB;
    case B8G8R8X8_UNORM: return B8G8R8X8_UNORM_SRGB;
    case R8G8B8A8_UNORM: return R8G8B8A8_UNORM_SRGB;
    case BC1_UNORM: return BC1_UNORM_SRGB;
    case BC2_UNORM: return BC2_UNORM_SRGB;
    case BC3_UNORM: return BC3_UNORM_SRGB;
    default: return stored;
    }
}

bool suitsUsage(const Format& format, DWORD usage, D3DRESOURCETYPE type) {
    const auto allows = [&](DWORD flags, bool able) { return !(usage & flags) || able; };
    const bool target = format.has(Format::kTarget) && type != D3DRTYPE_VOLUMETEXTURE;
    const bool srgb = srgbOf(format.stored) != format.stored;
    return allows(D3DUSAGE_RENDERTARGET | D3DUSAGE_QUERY_POSTPIXELSHADER_BLENDING, target) &&
           allows(D3DUSAGE_DEPTHSTENCIL, format.has(Format::kDepth)) &&
           allows(D3DUSAGE_QUERY_SRGBREAD, srgb || format.needsSrgbInShader()) &&
           allows(D3DUSAGE_QUERY_SRGBWRITE,
                  srgb && target && (type != D3DRTYPE_SURFACE || (usage & D3DUSAGE_RENDERTARGET))) &&
           allows(D3DUSAGE_QUERY_LEGACYBUMPMAP, format.has(Format::kBump)) &&
           allows(D3DUSAGE_AUTOGENMIPMAP, type == D3DRTYPE_TEXTURE || type == D3DRTYPE_CUBETEXTURE) &&
           allows(D3DUSAGE_DMAP, false);
}

} // namespace

bool Format::needsSrgbInShader() const {
    const Channel& red = format::info(stored).channels[0];
    return srgbOf(stored) == stored && red.numeric == format::Numeric::Unorm && red.bits <= 8;
}

Stored Format::sampled(bool asSrgb) const {
    if (stored == D16_UNORM) return R16_UNORM;
    if (stored == D32_FLOAT) return R32_FLOAT;
    return stored == D24_UNORM_S8_UINT ? R24_UNORM_X8_TYPELESS : rendered(asSrgb);
}

Stored Format::rendered(bool asSrgb) const { return asSrgb ? srgbOf(stored) : stored; }

const Format* findFormat(D3DFORMAT name) {
    const auto found = std::ranges::find(formats(), name, &Format::name);
    return found == formats().end() ? nullptr : &*found;
}

HRESULT checkFormat(D3DFORMAT name, DWORD usage, D3DRESOURCETYPE type) {
    // Vendors announce these features as formats.
    if (name == fourCcFormat("RESZ") || name == fourCcFormat("ATOC"))
        return type == D3DRTYPE_SURFACE ? D3D_OK : D3DERR_NOTAVAILABLE;
    const Format* format = findFormat(name);
    if (type == D3DRTYPE_VOLUME) type = D3DRTYPE_VOLUMETEXTURE;
    if (!format || !suitsUsage(*format, usage, type)) return D3DERR_NOTAVAILABLE;
    const bool attached = usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL);
    if (type == D3DRTYPE_SURFACE ? !attached && format->has(Format::kNotPlain) : format->has(Format::kNotTexture))
        return D3DERR_NOTAVAILABLE;
    if (type == D3DRTYPE_VOLUMETEXTURE && (format->has(Format::kDepth) || format->stored == UNKNOWN))
        return D3DERR_NOTAVAILABLE;
    return (usage & D3DUSAGE_AUTOGENMIPMAP) && !format->has(Format::kAutogen) ? D3DOK_NOAUTOGEN : D3D_OK;
}

bool converts(D3DFORMAT source, D3DFORMAT target) {
    if (source == target) return true;
    const Format* from = findFormat(source);
    const Format* to = findFormat(target);
    const auto isColor = [](const Format* format) {
        return format && !format->has(Format::kDepth) && format::info(format->stored).channels[2].bits != 0;
    };
    return isColor(from) && isColor(to) && to->has(Format::kTarget);
}

DWORD multisampleQualities(const Format& format, D3DMULTISAMPLE_TYPE type) {
    if (type == D3DMULTISAMPLE_NONE) return 1;
    if (!format.has(Format::kTarget) && (!format.has(Format::kDepth) || format.has(Format::kLockableDepth))) return 0;
    if (type == D3DMULTISAMPLE_NONMASKABLE) return 3;
    return type == D3DMULTISAMPLE_2_SAMPLES || type == D3DMULTISAMPLE_4_SAMPLES || type == D3DMULTISAMPLE_8_SAMPLES;
}

uint32_t sampleCount(D3DMULTISAMPLE_TYPE type, DWORD quality) {
    return type == D3DMULTISAMPLE_NONMASKABLE ? 2U << quality : std::max<uint32_t>(type, 1);
}

} // namespace weft::d3d9
