#include "d3d11/resource_info.h"

#include "d3d11/features.h"
#include "d3d11/format_support.h"
#include "platform/windows/refusal.h"

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

constexpr UINT kShaderBinds = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
constexpr UINT kBufferOnlyBinds =
    D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER | D3D11_BIND_CONSTANT_BUFFER | D3D11_BIND_STREAM_OUTPUT;
constexpr UINT kSharingFlags =
    D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX | D3D11_RESOURCE_MISC_SHARED_NTHANDLE;
constexpr UINT kBufferFlags = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS | D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS |
                              D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
constexpr UINT kTextureFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS | D3D11_RESOURCE_MISC_TEXTURECUBE |
                               D3D11_RESOURCE_MISC_RESOURCE_CLAMP | D3D11_RESOURCE_MISC_GDI_COMPATIBLE;

struct UsagePair {
    DXGI_USAGE usage;
    UINT bind;
};
constexpr UsagePair kUsages[] = {{DXGI_USAGE_SHADER_INPUT, D3D11_BIND_SHADER_RESOURCE},
                                 {DXGI_USAGE_RENDER_TARGET_OUTPUT, D3D11_BIND_RENDER_TARGET},
                                 {DXGI_USAGE_UNORDERED_ACCESS, D3D11_BIND_UNORDERED_ACCESS}};

template <class Desc>
ResourceInfo readDesc(const Desc& desc, D3D11_RESOURCE_DIMENSION dimension) {
    ResourceInfo info{.dimension = dimension,
                      .usage = desc.Usage,
                      .bind = desc.BindFlags,
                      .cpuAccess = desc.CPUAccessFlags,
                      .misc = desc.MiscFlags};
    if constexpr (requires { desc.ByteWidth; }) {
        info.width = desc.ByteWidth;
        if (info.misc & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED) info.stride = desc.StructureByteStride;
    } else {
        info.width = desc.Width;
        info.levels = desc.MipLevels;
        info.format = desc.Format;
    }
    if constexpr (requires { desc.Height; }) info.height = desc.Height;
    if constexpr (requires { desc.Depth; }) info.depth = desc.Depth;
    if constexpr (requires { desc.ArraySize; }) info.layers = desc.ArraySize;
    if constexpr (requires { desc.SampleDesc; }) info.samples = desc.SampleDesc;
    if constexpr (requires { desc.TextureLayout; })
        require(desc.TextureLayout == D3D11_TEXTURE_LAYOUT_UNDEFINED, "a texture's layout cannot be chosen");
    return info;
}

/// The bind flags that go with CPU access in a default resource. A texture still cannot be mapped.
UINT bindsWithCpuAccess(const ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    if (!info.isBuffer()) return kShaderBinds | D3D11_BIND_RENDER_TARGET;
    return level >= D3D_FEATURE_LEVEL_11_0 ? kShaderBinds : 0;
}

void validateUsage(const ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    require(!(info.cpuAccess & ~UINT{D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE}), "a CPU access flag is unknown");
    switch (info.usage) {
    case D3D11_USAGE_DEFAULT:
        return require(info.cpuAccess == 0 || (info.bind != 0 && !(info.bind & ~bindsWithCpuAccess(info, level))),
                       "a default resource with these bind flags has no CPU access");
    case D3D11_USAGE_IMMUTABLE:
        require(info.cpuAccess == 0, "an immutable resource has no CPU access");
        return require(info.bind != 0 && !(info.bind & kOutputBinds), "an immutable resource is bound as input only");
    case D3D11_USAGE_DYNAMIC:
        require(info.cpuAccess == D3D11_CPU_ACCESS_WRITE, "a dynamic resource has CPU write access only");
        require(info.levels == 1 && info.layers == 1, "a dynamic resource has one subresource");
        return require(info.bind != 0 && !(info.bind & kOutputBinds), "a dynamic resource is bound as input only");
    case D3D11_USAGE_STAGING:
        return require(info.bind == 0 && info.cpuAccess != 0, "a staging resource has CPU access and no bind flag");
    default: refuse("the usage is unknown");
    }
}

void validateSharing(const ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    if (!(info.misc & kSharingFlags)) return;
    require(level >= D3D_FEATURE_LEVEL_10_0, "sharing needs feature level 10_0");
    require(std::has_single_bit(info.misc & kSharingFlags & ~UINT{D3D11_RESOURCE_MISC_SHARED_NTHANDLE}),
            "a resource is shared either with or without a keyed mutex");
    require(info.usage == D3D11_USAGE_DEFAULT && info.cpuAccess == 0, "only default resources can be shared");
}

void validateBuffer(const ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    require(info.width != 0, "a buffer cannot be empty");
    require(!(info.bind & ~(kBufferOnlyBinds | kShaderBinds | D3D11_BIND_RENDER_TARGET)),
            "a bind flag is not a buffer's");
    require(!(info.misc & ~(kBufferFlags | kSharingFlags)), "a flag is not a buffer's, or is unsupported");
    require(level >= D3D_FEATURE_LEVEL_10_0 || !(info.bind & (kOutputBinds | kShaderBinds)),
            "buffers have no views or stream output below feature level 10_0");
    require(!(info.bind & D3D11_BIND_CONSTANT_BUFFER) || info.width % 16 == 0,
            "a constant buffer's size is a multiple of 16");
    const bool raw = info.misc & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS;
    require(!raw || (info.bind & kShaderBinds), "raw views need a shader resource or unordered access");
    if (!(info.misc & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED)) return;
    require(!raw && !(info.bind & ~kShaderBinds), "a structured buffer is for structured views only");
    require(info.stride != 0 && info.stride % 4 == 0 &&
                info.stride <= std::min<UINT>(info.width, D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES),
            "a structure's size is a multiple of 4, up to 2048 and the buffer's size");
}

void validateSize(ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    const Limits& limits = limitsOf(level);
    const bool cube = info.misc & D3D11_RESOURCE_MISC_TEXTURECUBE;
    const UINT longest = std::max({info.width, info.height, info.depth});
    require(std::min({info.width, info.height, info.depth, info.layers}) != 0, "a texture cannot be empty");
    require(longest <= (cube ? limits.cubeSize : (info.isVolume() ? limits.volumeSize : limits.textureSize)),
            "the texture is too large for the feature level");
    require(info.layers <= (cube && level < D3D_FEATURE_LEVEL_10_1 ? 6 : limits.layers),
            "the array is too long for the feature level");
    require(!cube ||
                (info.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D && info.width == info.height && info.layers >= 6),
            "a cube has six square faces");

    const auto fullChain = static_cast<UINT>(info.samples.Count > 1 ? 1 : std::bit_width(longest));
    if (info.levels == 0) info.levels = fullChain;
    require(info.levels <= fullChain, "the texture has too many mip levels");

    const format::FormatInfo& unit = formatInfo(info.format);
    require(info.usage == D3D11_USAGE_STAGING ||
                (info.width % unit.blockWidth == 0 && info.height % unit.blockHeight == 0),
            "the size is not a multiple of the format's blocks");
    for (const Plane& plane : videoPlanes(info.format))
        require(info.width % (1U << plane.shiftX) == 0 && info.height % (1U << plane.shiftY) == 0,
                "the video format needs an even size");
}

void validateFormat(const ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    const UINT own = formatSupport(info.format, level);
    // The three kinds of texture are in the same order in both enumerations.
    require(own & D3D11_FORMAT_SUPPORT_TEXTURE1D << (info.dimension - D3D11_RESOURCE_DIMENSION_TEXTURE1D),
            "the format is not supported for this kind of texture");
    require(info.levels == 1 || (own & D3D11_FORMAT_SUPPORT_MIP), "the format has no mipmaps");

    const UINT family =
        info.isCastable() || (info.bind & D3D11_BIND_UNORDERED_ACCESS) ? familySupport(info.format, level) : 0;
    const UINT support = info.isCastable() ? family : own;
    const auto allows = [&](UINT bind, UINT bits) { return !(info.bind & bind) || bits != 0; };
    // Windows accepts unordered access for an sRGB texture, though no such view can be made of it.
    UINT random = formatInfo(info.format).depth ? own : own | family;
    if (isEditableAsWords(info.format)) random |= formatSupport(DXGI_FORMAT_R32_UINT, level);
    require(allows(D3D11_BIND_SHADER_RESOURCE,
                   support & (D3D11_FORMAT_SUPPORT_SHADER_LOAD | D3D11_FORMAT_SUPPORT_SHADER_SAMPLE)) &&
                allows(D3D11_BIND_RENDER_TARGET, support & D3D11_FORMAT_SUPPORT_RENDER_TARGET) &&
                allows(D3D11_BIND_DEPTH_STENCIL, support & D3D11_FORMAT_SUPPORT_DEPTH_STENCIL) &&
                allows(D3D11_BIND_UNORDERED_ACCESS, random & D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW),
            "the format does not support a bind flag");
}

void validateTexture(ResourceInfo& info, D3D_FEATURE_LEVEL level) {
    require(!(info.bind & ~(kShaderBinds | D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL)),
            "a bind flag is not a texture's, or is for video");
    require(!(info.misc & ~(kTextureFlags | kSharingFlags)), "a flag is not a texture's, or is unsupported");
    validateSize(info, level);
    validateFormat(info, level);
    require(!(info.bind & D3D11_BIND_DEPTH_STENCIL) ||
                (!info.isVolume() && !(info.bind & (D3D11_BIND_RENDER_TARGET | D3D11_BIND_UNORDERED_ACCESS))),
            "a depth-stencil texture is no volume and no other kind of output");

    require(supportsSampleCount(info.format, info.samples.Count, level), "the sample count is not supported");
    require(info.samples.Quality == 0 || info.samples.Quality == D3D11_STANDARD_MULTISAMPLE_PATTERN,
            "only the standard sample patterns are supported");
    require(info.samples.Count == 1 ||
                (info.usage == D3D11_USAGE_DEFAULT && !(info.bind & D3D11_BIND_UNORDERED_ACCESS) &&
                 !(info.misc & D3D11_RESOURCE_MISC_TEXTURECUBE)),
            "a multisampled texture has default usage, no unordered access and no cube");

    constexpr UINT kMipBinds = D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE;
    require(!(info.misc & D3D11_RESOURCE_MISC_GENERATE_MIPS) || (info.bind & kMipBinds) == kMipBinds,
            "generating mipmaps needs a render target that is a shader resource");
    require(!(info.misc & D3D11_RESOURCE_MISC_GDI_COMPATIBLE) ||
                (info.usage == D3D11_USAGE_DEFAULT && info.samples.Count == 1 &&
                 formatInfo(info.format).family == format::Format::B8G8R8A8_TYPELESS),
            "GDI needs a default B8G8R8A8 texture with one sample");
}

} // namespace

bool ResourceInfo::isCastable() const { return isBackBuffer() || formatInfo(format).typeless; }

ResourceInfo toInfo(const D3D11_BUFFER_DESC& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_BUFFER); }
ResourceInfo toInfo(const D3D11_TEXTURE1D_DESC& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_TEXTURE1D); }
ResourceInfo toInfo(const D3D11_TEXTURE2D_DESC& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_TEXTURE2D); }
ResourceInfo toInfo(const D3D11_TEXTURE2D_DESC1& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_TEXTURE2D); }
ResourceInfo toInfo(const D3D11_TEXTURE3D_DESC& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_TEXTURE3D); }
ResourceInfo toInfo(const D3D11_TEXTURE3D_DESC1& desc) { return readDesc(desc, D3D11_RESOURCE_DIMENSION_TEXTURE3D); }

UINT toBindFlags(DXGI_USAGE usage) {
    UINT bind = 0;
    for (const UsagePair& pair : kUsages) bind |= usage & pair.usage ? pair.bind : 0;
    return bind;
}

DXGI_USAGE toDxgiUsage(UINT bindFlags) {
    DXGI_USAGE usage = 0;
    for (const UsagePair& pair : kUsages) usage |= bindFlags & pair.bind ? pair.usage : 0;
    return usage;
}

ResourceInfo validated(ResourceInfo info, D3D_FEATURE_LEVEL level) {
    if (info.isBuffer())
        validateBuffer(info, level);
    else
        validateTexture(info, level);
    validateUsage(info, level);
    validateSharing(info, level);
    return info;
}

} // namespace weft::d3d11
