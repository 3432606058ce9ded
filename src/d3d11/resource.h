#pragma once

#include "d3d11/child.h"
#include "d3d11/format_support.h"
#include "d3d11/resource_info.h"
#include "raster/resource.h"

namespace weft::d3d11 {

/// The interfaces of buffers and textures differ only in the type that they describe themselves with. So one class
/// serves them all, and any resource of the program's is a pointer cast away from the renderer's.
struct IAnyResource : ID3D11Resource {
    virtual void STDMETHODCALLTYPE GetDesc(void* desc) = 0;
    virtual void STDMETHODCALLTYPE GetDesc1(void* desc) = 0;
};

} // namespace weft::d3d11

__CRT_UUID_DECL(weft::d3d11::IAnyResource, 0x6d0f5b1e, 0x93a4, 0x4c57, 0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x01, 0x03)

namespace weft::d3d11 {

class SharedResource;
class View;

/// As a raster::Resource it is its own first plane.
class Resource final : public Child<raster::Resource, IAnyResource, ID3D11Resource> {
public:
    using Face = ID3D11Resource;

    /// `info` must be validated.
    Resource(Device& device, const ResourceInfo& info, raster::Contents contents = raster::Contents::Zeros);
    ~Resource() override;

    [[nodiscard]] const ResourceInfo& info() const { return info_; }
    [[nodiscard]] bool canBind(UINT anyOf) const { return info_.bind & anyOf; }
    [[nodiscard]] bool allows(D3D11_MAP mode) const { return mode < 8U && (mapModes_ >> mode & 1); }

    [[nodiscard]] gsl::span<const Plane> planes() const { return planes_; }
    [[nodiscard]] bool hasChromaPlane() const { return static_cast<bool>(chroma_); }
    raster::Resource& plane(size_t index) { return index == 0 ? *this : *chroma_; }
    /// In the program's texels.
    [[nodiscard]] raster::Box bounds(UINT subresource) const;

    /// Null unless it is shared.
    [[nodiscard]] const std::shared_ptr<SharedResource>& shared() const { return shared_; }
    void shareThrough(std::shared_ptr<SharedResource> shared);

    /// Kept only for back buffers, which cannot be resized while the program holds a view of them.
    void trackView(const View& view, bool exists);
    [[nodiscard]] bool isOrHasViewHeldByProgram();

    void STDMETHODCALLTYPE GetType(D3D11_RESOURCE_DIMENSION* dimension) override;
    void STDMETHODCALLTYPE SetEvictionPriority(UINT priority) override { evictionPriority_ = priority; }
    UINT STDMETHODCALLTYPE GetEvictionPriority() override { return evictionPriority_; }
    void STDMETHODCALLTYPE GetDesc(void* desc) override;
    void STDMETHODCALLTYPE GetDesc1(void* desc) override;

    std::atomic<float> minLod{0};
    /// The subresources that the immediate context has mapped. Only the debug layer keeps this.
    std::vector<UINT> openMaps;

private:
    IUnknown* findInterface(REFIID iid) override;

    ResourceInfo info_;
    UINT mapModes_;
    Ref<raster::Resource> chroma_;
    Plane onlyPlane_;
    gsl::span<const Plane> planes_;
    std::shared_ptr<SharedResource> shared_;
    std::atomic<UINT> evictionPriority_{DXGI_RESOURCE_PRIORITY_NORMAL};
    std::vector<const View*> views_;
};

/// The rule that a resource breaks if it lacks this one bind flag.
const char* describeLack(UINT bind);

inline const PrivateData* named(ID3D11Resource* resource) { return named(unwrap<Resource>(resource)); }

Ref<Resource> makeResource(Device& device, const ResourceInfo& info, const D3D11_SUBRESOURCE_DATA* data);

/// The part of a plane that a box of the texture covers.
raster::Box toPlane(const raster::Box& box, const Plane& plane);
/// In the program's memory, the chroma rows of a box follow its luma rows.
raster::ConstPixels planePixels(raster::ConstPixels pixels, const raster::Box& box, size_t plane);

} // namespace weft::d3d11
