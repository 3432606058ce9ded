#include "d3d11/transfers.h"

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

using command::Recorder;
using format::Format;
using raster::Box;

/// The texels that cannot be split: a compressed block, or those that share their chroma.
struct Granule {
    uint32_t width;
    uint32_t height;
};

Granule granuleOf(const Resource& resource) {
    const format::FormatInfo& info = formatInfo(resource.info().format);
    const Plane coarsest = resource.planes().back();
    return {uint32_t{info.blockWidth} << coarsest.shiftX, uint32_t{info.blockHeight} << coarsest.shiftY};
}

uint32_t divideUp(uint32_t value, uint32_t divisor) { return value / divisor + (value % divisor != 0); }

Box boundsOf(const Subresource& subresource) {
    require(subresource.index < subresource.resource.layout().subresourceCount(), "there is no such subresource");
    return subresource.resource.bounds(subresource.index);
}

Box toBox(const D3D11_BOX* box, const Subresource& subresource) {
    const Box whole = boundsOf(subresource);
    return box ? std::bit_cast<Box>(*box) : whole;
}

/// The width, height and depth of a box, in granules. It may end inside a granule only at the subresource's edge.
std::array<uint32_t, 3> granulesIn(const Box& box, const Subresource& subresource) {
    const Box whole = boundsOf(subresource);
    const Granule granule = granuleOf(subresource.resource);
    const auto count = [](uint32_t start, uint32_t end, uint32_t size, uint32_t unit) {
        require(start % unit == 0 && (end % unit == 0 || end == size), "the box splits a block");
        require(divideUp(end, unit) <= divideUp(size, unit), "the box is not within the subresource");
        return divideUp(end - start, unit);
    };
    return {count(box.left, box.right, whole.right, granule.width),
            count(box.top, box.bottom, whole.bottom, granule.height), count(box.front, box.back, whole.back, 1)};
}

/// Whether texels of the one format may be copied to and from blocks of the other.
bool standsForBlocks(const format::FormatInfo& plain, const format::FormatInfo& packed) {
    if (packed.family == Format::R9G9B9E5_SHAREDEXP) return plain.family == Format::R32_TYPELESS;
    return packed.compression != format::Compression::None && packed.bytes == plain.bytes &&
           (plain.family == Format::R32G32B32A32_TYPELESS || plain.family == Format::R16G16B16A16_TYPELESS ||
            plain.family == Format::R32G32_TYPELESS);
}

void requireCopyable(const Resource& target, const Resource& source) {
    require(target.info().usage != D3D11_USAGE_IMMUTABLE, "the target is immutable");
    require(target.info().isBuffer() == source.info().isBuffer(), "one is a buffer and the other a texture");
    require(target.desc().samples == source.desc().samples, "the sample counts differ");
    const format::FormatInfo& to = formatInfo(target.info().format);
    const format::FormatInfo& from = formatInfo(source.info().format);
    require(to.family == from.family || (target.device().level() >= D3D_FEATURE_LEVEL_10_1 &&
                                         (standsForBlocks(to, from) || standsForBlocks(from, to))),
            "the formats cannot be copied into each other");
}

bool isCopiedWhole(const Resource& resource) {
    return resource.canBind(D3D11_BIND_DEPTH_STENCIL) || resource.desc().samples > 1;
}

void copyPlanes(Recorder& recorder, const Subresource& target, const std::array<uint32_t, 3>& corner,
                const Subresource& source, const Box& box) {
    const std::array<uint32_t, 3> size = granulesIn(box, source);
    const Box room = boundsOf(target);
    const Granule granule = granuleOf(target.resource);
    require(corner[0] % granule.width == 0 && corner[1] % granule.height == 0, "the corner splits a block");
    require(fits(corner[0] / granule.width, size[0], divideUp(room.right, granule.width)) &&
                fits(corner[1] / granule.height, size[1], divideUp(room.bottom, granule.height)) &&
                fits(corner[2], size[2], room.back),
            "the copy is not within the target");
    for (size_t i = 0; i < target.resource.planes().size(); ++i) {
        const Plane plane = target.resource.planes()[i];
        recorder.copy(target.resource.plane(i), target.index,
                      {corner[0] >> plane.shiftX, corner[1] >> plane.shiftY, corner[2]}, source.resource.plane(i),
                      source.index, toPlane(box, plane));
    }
}

template <class T>
std::array<T, 4> fourOf(const T* values) {
    return {required(values), values[1], values[2], values[3]};
}

} // namespace

void copyRegion(Recorder& recorder, Subresource target, const std::array<uint32_t, 3>& corner, Subresource source,
                const D3D11_BOX* box) {
    const Box region = toBox(box, source);
    if (region.empty()) return;
    requireCopyable(target.resource, source.resource);
    if (isCopiedWhole(target.resource) || isCopiedWhole(source.resource))
        require(region == boundsOf(source) && corner == std::array<uint32_t, 3>{},
                "a depth-stencil or multisampled subresource is copied whole");
    copyPlanes(recorder, target, corner, source, region);
}

void copyResource(Recorder& recorder, Resource& target, Resource& source) {
    requireCopyable(target, source);
    require(&target != &source, "a resource cannot be copied to itself");
    require(target.desc().levels == source.desc().levels && target.desc().layers == source.desc().layers &&
                granulesIn(target.bounds(0), {target, 0}) == granulesIn(source.bounds(0), {source, 0}),
            "the resources' sizes differ");
    for (UINT index = 0; index < source.layout().subresourceCount(); ++index)
        copyPlanes(recorder, {target, index}, {}, {source, index}, source.bounds(index));
}

void copyCounter(Recorder& recorder, Resource& target, UINT offset, View& view) {
    require(view.hasCounter(), "the view has no counter");
    require(target.info().usage != D3D11_USAGE_IMMUTABLE, "the target is immutable");
    require(offset % 4 == 0 && fits(offset, 4, target.info().width), "the offset is not that of a word in the buffer");
    recorder.copyCounter(target, offset, view);
}

void update(Recorder& recorder, Subresource target, const D3D11_BOX* box, raster::ConstPixels source) {
    Resource& resource = target.resource;
    const ResourceInfo& info = resource.info();
    require(source.data != nullptr, "there is no data");
    require(info.usage != D3D11_USAGE_IMMUTABLE && info.samples.Count == 1,
            "an immutable or multisampled resource cannot be updated");
    if (info.isBuffer()) {
        // Programs update constant buffers for each draw, so this is kept short.
        const Box range = box ? std::bit_cast<Box>(*box) : Box{0, 0, 0, info.width, 1, 1};
        if (range.empty()) return;
        require(info.usage != D3D11_USAGE_STAGING, "a staging buffer cannot be updated");
        require(target.index == 0 && range.right <= info.width, "the box is not within the buffer");
        return recorder.update(resource, 0, {range.left, 0, 0, range.right, 1, 1}, source);
    }
    const Box region = toBox(box, target);
    if (region.empty()) return;
    granulesIn(region, target);
    for (size_t i = 0; i < resource.planes().size(); ++i)
        recorder.update(resource.plane(i), target.index, toPlane(region, resource.planes()[i]),
                        planePixels(source, region, i));
}

void resolve(Recorder& recorder, Subresource target, Subresource source, DXGI_FORMAT format) {
    require(target.resource.desc().samples == 1 && target.resource.info().usage == D3D11_USAGE_DEFAULT,
            "the target has default usage and one sample");
    require(boundsOf(target) == boundsOf(source), "the subresources' sizes differ");
    require(formatSupport(format, target.resource.device().level()) & D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE,
            "the format cannot be resolved");
    for (const Resource* resource : {&target.resource, &source.resource})
        require(formatInfo(resource->info().format).family == formatInfo(format).family, "the formats differ");
    if (source.resource.desc().samples == 1) return copyRegion(recorder, target, {}, source, nullptr);
    recorder.resolve(target.resource, target.index, source.resource, source.index, toFormat(format));
}

void generateMips(Recorder& recorder, View& view) {
    require(view.viewed().info().misc & D3D11_RESOURCE_MISC_GENERATE_MIPS,
            "the resource lacks D3D11_RESOURCE_MISC_GENERATE_MIPS");
    require(formatSupport(view.info().format, view.device().level()) & D3D11_FORMAT_SUPPORT_MIP_AUTOGEN,
            "the format cannot be filtered into mipmaps");
    if (view.desc().levelCount > 1) recorder.generateMips(view);
}

void clear(Recorder& recorder, View& view, const float* color, gsl::span<const D3D11_RECT> rects) {
    std::vector<raster::Rect> converted(rects.size());
    std::ranges::transform(rects, converted.begin(),
                           [](const RECT& rect) { return std::bit_cast<raster::Rect>(rect); });
    require(view.info().kind != D3D11_BIND_SHADER_RESOURCE, "a shader resource view cannot be cleared");
    require(view.desc().format != Format::UNKNOWN, "a structured buffer has no format to convert a colour to");
    if (view.info().kind != D3D11_BIND_DEPTH_STENCIL) return recorder.clearColor(view, fourOf(color), converted);
    require(!format::info(view.desc().format).stencil, "a colour cannot clear stencil");
    clearDepthStencil(recorder, view, D3D11_CLEAR_DEPTH, required(color), 0, converted);
}

void clearBits(Recorder& recorder, View& view, const UINT* values) { recorder.clearBits(view, fourOf(values)); }

void clearDepthStencil(Recorder& recorder, View& view, UINT flags, float depth, UINT8 stencil,
                       gsl::span<const raster::Rect> rects) {
    const raster::ViewDesc& desc = view.desc();
    std::optional<float> newDepth;
    std::optional<uint8_t> newStencil;
    if ((flags & D3D11_CLEAR_DEPTH) && !desc.readOnlyDepth) newDepth = depth;
    if ((flags & D3D11_CLEAR_STENCIL) && !desc.readOnlyStencil) newStencil = stencil;
    if (newDepth || newStencil) recorder.clearDepthStencil(view, newDepth, newStencil, rects);
}

} // namespace weft::d3d11
