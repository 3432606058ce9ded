#include "d3d11/view.h"

#include "d3d11/d3d10_interfaces.h"

#include <algorithm>

namespace weft::d3d11 {
namespace {

constexpr UINT kRest = ~0U;

constexpr D3D11_BIND_FLAG kindOf(D3D11_SRV_DIMENSION /*dimension*/) { return D3D11_BIND_SHADER_RESOURCE; }
constexpr D3D11_BIND_FLAG kindOf(D3D11_RTV_DIMENSION /*dimension*/) { return D3D11_BIND_RENDER_TARGET; }
constexpr D3D11_BIND_FLAG kindOf(D3D11_DSV_DIMENSION /*dimension*/) { return D3D11_BIND_DEPTH_STENCIL; }
constexpr D3D11_BIND_FLAG kindOf(D3D11_UAV_DIMENSION /*dimension*/) { return D3D11_BIND_UNORDERED_ACCESS; }

/// The dimensions of all kinds are numbered alike, except that depth-stencil views leave out the buffer.
constexpr UINT shapeOffset(D3D11_BIND_FLAG kind) { return kind == D3D11_BIND_DEPTH_STENCIL ? 1 : 0; }

enum class Direction { ToInfo, ToDesc };

template <class Member>
void copyRanges(Member& member, ViewInfo& info, Direction direction) {
    [[maybe_unused]] const auto copy = [&](UINT& inDesc, UINT& inInfo) {
        direction == Direction::ToInfo ? inInfo = inDesc : inDesc = inInfo;
    };
    if constexpr (requires { member.MostDetailedMip; }) copy(member.MostDetailedMip, info.firstLevel);
    if constexpr (requires { member.MipSlice; }) copy(member.MipSlice, info.firstLevel);
    if constexpr (requires { member.MipLevels; }) copy(member.MipLevels, info.levelCount);
    if constexpr (requires { member.FirstArraySlice; }) copy(member.FirstArraySlice, info.first);
    if constexpr (requires { member.First2DArrayFace; }) copy(member.First2DArrayFace, info.first);
    if constexpr (requires { member.FirstWSlice; }) copy(member.FirstWSlice, info.first);
    if constexpr (requires { member.FirstElement; }) copy(member.FirstElement, info.first);
    if constexpr (requires { member.ArraySize; }) copy(member.ArraySize, info.count);
    if constexpr (requires { member.NumCubes; }) copy(member.NumCubes, info.count);
    if constexpr (requires { member.WSize; }) copy(member.WSize, info.count);
    if constexpr (requires { member.NumElements; }) copy(member.NumElements, info.count);
    if constexpr (requires { member.PlaneSlice; }) copy(member.PlaneSlice, info.plane);
    if constexpr (requires { member.Flags; }) copy(member.Flags, info.flags);
}

/// Copies the member of the description's union that `info.shape` names. False if there is no such member.
template <class Desc>
bool copyShape(Desc& desc, ViewInfo& info, Direction direction) {
    const auto copy = [&](D3D11_SRV_DIMENSION shape, auto& member) {
        if (shape == info.shape) copyRanges(member, info, direction);
        return shape == info.shape;
    };
    bool found = copy(D3D11_SRV_DIMENSION_TEXTURE1D, desc.Texture1D) ||
                 copy(D3D11_SRV_DIMENSION_TEXTURE1DARRAY, desc.Texture1DArray) ||
                 copy(D3D11_SRV_DIMENSION_TEXTURE2D, desc.Texture2D) ||
                 copy(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, desc.Texture2DArray);
    if constexpr (requires { desc.Buffer; })
        found = found || copy(D3D11_SRV_DIMENSION_BUFFER, desc.Buffer) ||
                copy(D3D11_SRV_DIMENSION_TEXTURE3D, desc.Texture3D);
    if constexpr (requires { desc.Texture2DMS; })
        found = found || copy(D3D11_SRV_DIMENSION_TEXTURE2DMS, desc.Texture2DMS) ||
                copy(D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY, desc.Texture2DMSArray);
    if constexpr (requires { desc.TextureCube; })
        found = found || copy(D3D11_SRV_DIMENSION_TEXTURECUBE, desc.TextureCube) ||
                copy(D3D11_SRV_DIMENSION_TEXTURECUBEARRAY, desc.TextureCubeArray) ||
                copy(D3D11_SRV_DIMENSION_BUFFEREX, desc.BufferEx);
    copyRanges(desc, info, direction); // A depth-stencil view's flags are outside the union.
    return found;
}

template <class Desc>
ViewInfo readDesc(Desc desc) {
    ViewInfo info{.kind = kindOf(desc.ViewDimension), .format = desc.Format};
    info.shape = static_cast<D3D11_SRV_DIMENSION>(desc.ViewDimension + shapeOffset(info.kind));
    require(copyShape(desc, info, Direction::ToInfo), "the view's dimension is unknown");
    return info;
}

template <class Desc>
void describeAs(ViewInfo info, void* out) {
    if (!out) return;
    Desc& desc = *static_cast<Desc*>(out);
    ZeroMemory(&desc, sizeof(desc));
    desc.Format = info.format;
    desc.ViewDimension = static_cast<decltype(desc.ViewDimension)>(info.shape - shapeOffset(info.kind));
    copyShape(desc, info, Direction::ToDesc);
}

D3D11_SRV_DIMENSION wholeShape(const ResourceInfo& resource, D3D11_BIND_FLAG kind) {
    const bool array = resource.layers > 1;
    if (resource.isVolume()) return D3D11_SRV_DIMENSION_TEXTURE3D;
    if (resource.dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D)
        return array ? D3D11_SRV_DIMENSION_TEXTURE1DARRAY : D3D11_SRV_DIMENSION_TEXTURE1D;
    if (kind == D3D11_BIND_SHADER_RESOURCE && (resource.misc & D3D11_RESOURCE_MISC_TEXTURECUBE))
        return resource.layers >= 12 ? D3D11_SRV_DIMENSION_TEXTURECUBEARRAY : D3D11_SRV_DIMENSION_TEXTURECUBE;
    if (resource.samples.Count > 1)
        return array ? D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY : D3D11_SRV_DIMENSION_TEXTURE2DMS;
    return array ? D3D11_SRV_DIMENSION_TEXTURE2DARRAY : D3D11_SRV_DIMENSION_TEXTURE2D;
}

ViewInfo wholeView(const ResourceInfo& resource, D3D11_BIND_FLAG kind) {
    if (resource.isBuffer()) {
        require(resource.stride != 0, "only a structured buffer can do without a description");
        return {.kind = kind, .shape = D3D11_SRV_DIMENSION_BUFFER, .count = resource.width / resource.stride};
    }
    const bool sampled = kind == D3D11_BIND_SHADER_RESOURCE;
    return {.kind = kind,
            .shape = wholeShape(resource, kind),
            .levelCount = sampled ? kRest : 1,
            .count = sampled && resource.isVolume() ? 1 : kRest};
}

D3D11_RESOURCE_DIMENSION dimensionOf(D3D11_SRV_DIMENSION shape) {
    switch (shape) {
    case D3D11_SRV_DIMENSION_BUFFER:
    case D3D11_SRV_DIMENSION_BUFFEREX: return D3D11_RESOURCE_DIMENSION_BUFFER;
    case D3D11_SRV_DIMENSION_TEXTURE1D:
    case D3D11_SRV_DIMENSION_TEXTURE1DARRAY: return D3D11_RESOURCE_DIMENSION_TEXTURE1D;
    case D3D11_SRV_DIMENSION_TEXTURE3D: return D3D11_RESOURCE_DIMENSION_TEXTURE3D;
    default: return D3D11_RESOURCE_DIMENSION_TEXTURE2D;
    }
}

void requireSupport(const ViewInfo& info, D3D_FEATURE_LEVEL level) {
    UINT needed = D3D11_FORMAT_SUPPORT_SHADER_LOAD | D3D11_FORMAT_SUPPORT_SHADER_SAMPLE;
    if (info.kind == D3D11_BIND_RENDER_TARGET) needed = D3D11_FORMAT_SUPPORT_RENDER_TARGET;
    if (info.kind == D3D11_BIND_DEPTH_STENCIL) needed = D3D11_FORMAT_SUPPORT_DEPTH_STENCIL;
    if (info.kind == D3D11_BIND_UNORDERED_ACCESS) needed = D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW;
    require(formatSupport(info.format, level) & needed, "the format does not support this kind of view");
}

raster::ViewDesc resolveBufferView(const ViewInfo& info, const ResourceInfo& resource, D3D_FEATURE_LEVEL level) {
    static_assert(int{D3D11_BUFFEREX_SRV_FLAG_RAW} == int{D3D11_BUFFER_UAV_FLAG_RAW});
    raster::ViewDesc desc{.firstElement = info.first, .elementCount = info.count};
    if (resource.stride != 0) {
        require(info.format == DXGI_FORMAT_UNKNOWN && !(info.flags & D3D11_BUFFER_UAV_FLAG_RAW),
                "a view of a structured buffer has no format");
        desc.elementSize = resource.stride;
    } else if (info.flags != 0) {
        require(info.flags == D3D11_BUFFER_UAV_FLAG_RAW, "only a structured buffer has a counter");
        require(info.format == DXGI_FORMAT_R32_TYPELESS && (resource.misc & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS),
                "a raw view is R32_TYPELESS, of a buffer that allows it");
        desc.format = format::Format::R32_UINT;
        desc.elementSize = 4;
    } else {
        requireSupport(info, level);
        require(formatSupport(info.format, level) & D3D11_FORMAT_SUPPORT_BUFFER, "the format is not a buffer's");
        desc.format = toFormat(info.format);
        desc.elementSize = formatInfo(info.format).bytes;
    }
    require(info.count != 0 && fits(info.first, info.count, resource.width / desc.elementSize),
            "the elements are not within the buffer");
    return desc;
}

void resolveFormat(ViewInfo& info, const ResourceInfo& resource) {
    if (info.format == DXGI_FORMAT_UNKNOWN) info.format = resource.format;
    const format::Format family = formatInfo(info.format).family;
    const gsl::span<const Plane> planes = videoPlanes(resource.format);
    if (planes.empty()) {
        require(info.plane == 0, "the format has one plane");
        const bool editsWords = info.kind == D3D11_BIND_UNORDERED_ACCESS && family == format::Format::R32_TYPELESS &&
                                isEditableAsWords(resource.format);
        require(info.format == resource.format || editsWords ||
                    (resource.isCastable() && family == formatInfo(resource.format).family),
                "the texture cannot be cast to the view's format");
        return;
    }
    // The view's format picks the plane. Shaders may also write four bytes as one word.
    const bool asWords = info.format == DXGI_FORMAT_R32_UINT && format::info(planes[0].format).bytes == 4;
    info.plane = planes.size() > 1 && planes[1].format == family;
    require(asWords || planes[info.plane].format == family, "no plane of the video format has the view's format");
}

/// Turns "the rest" into a number.
void resolveRange(UINT first, UINT& count, UINT unit, UINT limit) {
    if (count == kRest && first < limit) count = (limit - first) / unit;
    require(count != 0 && fits(first, uint64_t{count} * unit, limit), "the view's range is not within the texture");
}

raster::ViewDesc resolveTextureView(ViewInfo& info, const ResourceInfo& resource, D3D_FEATURE_LEVEL level) {
    resolveFormat(info, resource);
    requireSupport(info, level);
    const bool cubes = info.shape == D3D11_SRV_DIMENSION_TEXTURECUBEARRAY;
    const UINT faces = cubes || info.shape == D3D11_SRV_DIMENSION_TEXTURECUBE ? 6 : 1;
    require(faces == 1 || (resource.misc & D3D11_RESOURCE_MISC_TEXTURECUBE), "the texture is no cube");
    require(!cubes || level >= D3D_FEATURE_LEVEL_10_1, "cube arrays need feature level 10_1");
    resolveRange(info.firstLevel, info.levelCount, 1, resource.levels);
    resolveRange(info.first, info.count, faces,
                 resource.isVolume() ? std::max(resource.depth >> info.firstLevel, 1U) : resource.layers);
    require(info.flags <= (D3D11_DSV_READ_ONLY_DEPTH | D3D11_DSV_READ_ONLY_STENCIL), "a flag is unknown");
    return {.format = toFormat(info.format),
            .firstLevel = info.firstLevel,
            .levelCount = info.levelCount,
            .firstLayer = info.first,
            .layerCount = info.count * faces,
            .readOnlyDepth = (info.flags & D3D11_DSV_READ_ONLY_DEPTH) != 0,
            .readOnlyStencil = (info.flags & D3D11_DSV_READ_ONLY_STENCIL) != 0};
}

Ref<View> makeValidView(Device& device, Resource& resource, ViewInfo info) {
    const ResourceInfo& viewed = resource.info();
    if (!resource.canBind(info.kind)) refuse(describeLack(info.kind));
    require(info.kind == D3D11_BIND_SHADER_RESOURCE || !(viewed.swapUsage & DXGI_USAGE_READ_ONLY),
            "only a swap chain's first buffer can be written");
    require(dimensionOf(info.shape) == viewed.dimension, "the view's dimension is not the resource's");
    const raster::ViewDesc desc = viewed.isBuffer() ? resolveBufferView(info, viewed, device.level())
                                                    : resolveTextureView(info, viewed, device.level());
    return makeRef<View>(device, resource, info, desc);
}

} // namespace

View::View(Device& device, Resource& resource, const ViewInfo& info, const raster::ViewDesc& desc)
    : Child(device, resource.plane(info.plane), desc), resourceBinds_(resource.info().bind), info_(info),
      viewed_(&resource) {
    if (info.kind == D3D11_BIND_DEPTH_STENCIL) addD3d10Interface(*this);
    resource.trackView(*this, true);
}

View::~View() { viewed_->trackView(*this, false); }

void View::GetDesc(void* desc) {
    switch (info_.kind) {
    case D3D11_BIND_SHADER_RESOURCE: return describeAs<D3D11_SHADER_RESOURCE_VIEW_DESC>(info_, desc);
    case D3D11_BIND_RENDER_TARGET: return describeAs<D3D11_RENDER_TARGET_VIEW_DESC>(info_, desc);
    case D3D11_BIND_UNORDERED_ACCESS: return describeAs<D3D11_UNORDERED_ACCESS_VIEW_DESC>(info_, desc);
    default: return describeAs<D3D11_DEPTH_STENCIL_VIEW_DESC>(info_, desc);
    }
}

void View::GetDesc1(void* desc) {
    switch (info_.kind) {
    case D3D11_BIND_SHADER_RESOURCE: return describeAs<D3D11_SHADER_RESOURCE_VIEW_DESC1>(info_, desc);
    case D3D11_BIND_RENDER_TARGET: return describeAs<D3D11_RENDER_TARGET_VIEW_DESC1>(info_, desc);
    default: return describeAs<D3D11_UNORDERED_ACCESS_VIEW_DESC1>(info_, desc);
    }
}

IUnknown* View::findInterface(REFIID iid) {
    const auto isOwn = [&] {
        switch (info_.kind) {
        case D3D11_BIND_SHADER_RESOURCE: return isOneOf<ID3D11ShaderResourceView, ID3D11ShaderResourceView1>(iid);
        case D3D11_BIND_RENDER_TARGET: return isOneOf<ID3D11RenderTargetView, ID3D11RenderTargetView1>(iid);
        case D3D11_BIND_UNORDERED_ACCESS: return isOneOf<ID3D11UnorderedAccessView, ID3D11UnorderedAccessView1>(iid);
        default: return isOneOf<ID3D11DepthStencilView>(iid);
        }
    };
    return isOwn() ? this : Child::findInterface(iid);
}

template <class Desc>
Ref<View> makeView(Device& device, ID3D11Resource* resource, const Desc* desc) {
    Resource& viewed = required(ownedBy(device, unwrap<Resource>(resource)));
    return makeValidView(device, viewed,
                         desc ? readDesc(*desc) : wholeView(viewed.info(), kindOf(Desc{}.ViewDimension)));
}

template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_SHADER_RESOURCE_VIEW_DESC*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_SHADER_RESOURCE_VIEW_DESC1*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_RENDER_TARGET_VIEW_DESC*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_RENDER_TARGET_VIEW_DESC1*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_UNORDERED_ACCESS_VIEW_DESC*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_UNORDERED_ACCESS_VIEW_DESC1*);
template Ref<View> makeView(Device&, ID3D11Resource*, const D3D11_DEPTH_STENCIL_VIEW_DESC*);

} // namespace weft::d3d11
