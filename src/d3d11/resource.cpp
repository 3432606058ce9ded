#include "d3d11/resource.h"

#include "d3d11/d3d10_interfaces.h"
#include "d3d11/dxgi_resource.h"
#include "d3d11/sharing.h"
#include "d3d11/view.h"

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

std::mutex trackedViewsMutex;

UINT mapModesOf(const ResourceInfo& info) {
    if (info.usage == D3D11_USAGE_DYNAMIC)
        return 1U << D3D11_MAP_WRITE_DISCARD | UINT{info.isBuffer()} << D3D11_MAP_WRITE_NO_OVERWRITE;
    if (info.usage == D3D11_USAGE_DEFAULT && !info.isBuffer()) return 0;
    const UINT read = (info.cpuAccess & D3D11_CPU_ACCESS_READ) != 0;
    const UINT write = (info.cpuAccess & D3D11_CPU_ACCESS_WRITE) != 0;
    return read << D3D11_MAP_READ | write << D3D11_MAP_WRITE | (read & write) << D3D11_MAP_READ_WRITE;
}

raster::ResourceDesc planeDesc(const ResourceInfo& info, size_t index) {
    const gsl::span<const Plane> video = videoPlanes(info.format);
    const Plane plane = video.empty() ? Plane{toFormat(info.format)} : video[index];
    return {.format = plane.format,
            .width = info.width >> plane.shiftX,
            .height = info.height >> plane.shiftY,
            .depth = info.depth,
            .layers = info.layers,
            .levels = info.levels,
            .samples = info.samples.Count,
            .mappable = mapModesOf(info) != 0,
            .randomWrites = (info.bind & D3D11_BIND_UNORDERED_ACCESS) != 0,
            .shared = info.isShared()};
}

template <class Desc>
void describeAs(const ResourceInfo& info, void* desc) {
    if (desc) describe(info, *static_cast<Desc*>(desc));
}

void initialize(Resource& resource, const D3D11_SUBRESOURCE_DATA* data) {
    require(resource.desc().samples == 1, "a multisampled texture has no initial data");
    for (UINT index = 0; index < resource.layout().subresourceCount(); ++index) {
        const raster::ConstPixels pixels{&required(static_cast<const std::byte*>(data[index].pSysMem)),
                                         data[index].SysMemPitch, data[index].SysMemSlicePitch};
        for (size_t plane = 0; plane < resource.planes().size(); ++plane)
            resource.plane(plane).initialize(index, planePixels(pixels, resource.bounds(index), plane));
    }
}

} // namespace

Resource::Resource(Device& device, const ResourceInfo& info, raster::Contents contents)
    : Child(device, planeDesc(info, 0), contents), info_(info), mapModes_(mapModesOf(info)), onlyPlane_{desc().format},
      planes_(videoPlanes(info.format)) {
    if (planes_.empty()) planes_ = {&onlyPlane_, 1};
    if (planes_.size() > 1) chroma_ = makeRef<raster::Resource>(planeDesc(info, 1));
    addDxgiInterfaces(*this);
    addD3d10Interface(*this);
}

Resource::~Resource() {
    if (shared_) shared_->keyedMutex().abandonIfHeldBy(this);
}

raster::Box Resource::bounds(UINT subresource) const {
    raster::Box box = layout().bounds(subresource);
    box.right <<= planes_[0].shiftX;
    return box;
}

void Resource::shareThrough(std::shared_ptr<SharedResource> shared) {
    shared_ = std::move(shared);
    device().sharesResources = true;
}

void Resource::trackView(const View& view, bool exists) {
    if (!info_.isBackBuffer()) return;
    const std::lock_guard lock(trackedViewsMutex);
    if (exists)
        views_.push_back(&view);
    else
        std::erase(views_, &view);
}

bool Resource::isOrHasViewHeldByProgram() {
    const std::lock_guard lock(trackedViewsMutex);
    return heldByProgram() || std::ranges::any_of(views_, [](const View* view) { return view->heldByProgram(); });
}

void Resource::GetType(D3D11_RESOURCE_DIMENSION* dimension) { setIfWanted(dimension, info_.dimension); }

void Resource::GetDesc(void* desc) {
    switch (info_.dimension) {
    case D3D11_RESOURCE_DIMENSION_BUFFER: return describeAs<D3D11_BUFFER_DESC>(info_, desc);
    case D3D11_RESOURCE_DIMENSION_TEXTURE1D: return describeAs<D3D11_TEXTURE1D_DESC>(info_, desc);
    case D3D11_RESOURCE_DIMENSION_TEXTURE2D: return describeAs<D3D11_TEXTURE2D_DESC>(info_, desc);
    default: return describeAs<D3D11_TEXTURE3D_DESC>(info_, desc);
    }
}

void Resource::GetDesc1(void* desc) {
    if (info_.isVolume()) return describeAs<D3D11_TEXTURE3D_DESC1>(info_, desc);
    describeAs<D3D11_TEXTURE2D_DESC1>(info_, desc);
}

IUnknown* Resource::findInterface(REFIID iid) {
    const auto isOwn = [&] {
        switch (info_.dimension) {
        case D3D11_RESOURCE_DIMENSION_BUFFER: return isOneOf<ID3D11Buffer>(iid);
        case D3D11_RESOURCE_DIMENSION_TEXTURE1D: return isOneOf<ID3D11Texture1D>(iid);
        case D3D11_RESOURCE_DIMENSION_TEXTURE2D: return isOneOf<ID3D11Texture2D, ID3D11Texture2D1>(iid);
        default: return isOneOf<ID3D11Texture3D, ID3D11Texture3D1>(iid);
        }
    };
    return isOwn() ? this : Child::findInterface(iid);
}

const char* describeLack(UINT bind) {
    constexpr std::array kRules{
        "the buffer lacks D3D11_BIND_VERTEX_BUFFER",   "the buffer lacks D3D11_BIND_INDEX_BUFFER",
        "the buffer lacks D3D11_BIND_CONSTANT_BUFFER", "the resource lacks D3D11_BIND_SHADER_RESOURCE",
        "the buffer lacks D3D11_BIND_STREAM_OUTPUT",   "the resource lacks D3D11_BIND_RENDER_TARGET",
        "the resource lacks D3D11_BIND_DEPTH_STENCIL", "the resource lacks D3D11_BIND_UNORDERED_ACCESS"};
    return kRules.at(static_cast<size_t>(std::countr_zero(bind)));
}

Ref<Resource> makeResource(Device& device, const ResourceInfo& info, const D3D11_SUBRESOURCE_DATA* data) {
    const ResourceInfo valid = validated(info, device.level());
    require(data || info.usage != D3D11_USAGE_IMMUTABLE, "an immutable resource needs initial data");
    Ref<Resource> resource = makeRef<Resource>(device, valid, data ? raster::Contents::Given : raster::Contents::Zeros);
    if (data) initialize(*resource, data);
    if (info.isShared()) SharedResource::publish(*resource);
    return resource;
}

raster::Box toPlane(const raster::Box& box, const Plane& plane) {
    return {box.left >> plane.shiftX,  box.top >> plane.shiftY,    box.front,
            box.right >> plane.shiftX, box.bottom >> plane.shiftY, box.back};
}

raster::ConstPixels planePixels(raster::ConstPixels pixels, const raster::Box& box, size_t plane) {
    pixels.data += plane * pixels.rowPitch * (box.bottom - box.top);
    return pixels;
}

} // namespace weft::d3d11
