#pragma once

#include "d3d11/resource.h"

namespace weft::d3d11 {

/// As with IAnyResource, one class serves the four kinds of view.
struct IAnyView : ID3D11View {
    virtual void STDMETHODCALLTYPE GetDesc(void* desc) = 0;
    virtual void STDMETHODCALLTYPE GetDesc1(void* desc) = 0;
};

} // namespace weft::d3d11

__CRT_UUID_DECL(weft::d3d11::IAnyView, 0x6d0f5b1e, 0x93a4, 0x4c57, 0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x01, 0x02)

namespace weft::d3d11 {

/// The description of any kind of view.
struct ViewInfo {
    D3D11_BIND_FLAG kind = D3D11_BIND_SHADER_RESOURCE;
    D3D11_SRV_DIMENSION shape = D3D11_SRV_DIMENSION_UNKNOWN; ///< Those of the other kinds are among these.
    DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
    UINT firstLevel = 0;
    UINT levelCount = 1;
    UINT first = 0; ///< Layer, depth slice or element.
    UINT count = 1; ///< Of the same, or of cubes.
    UINT plane = 0;
    UINT flags = 0;
};

class View final : public Child<raster::View, IAnyView, ID3D11View> {
public:
    using Face = ID3D11View;

    /// Both descriptions must be valid.
    View(Device& device, Resource& resource, const ViewInfo& info, const raster::ViewDesc& desc);
    ~View() override;

    [[nodiscard]] const ViewInfo& info() const { return info_; }
    [[nodiscard]] Resource& viewed() const { return *viewed_; }
    /// As Resource::canBind, without touching the resource's memory.
    [[nodiscard]] bool canBind(UINT anyOf) const { return resourceBinds_ & anyOf; }
    [[nodiscard]] bool hasCounter() const {
        return info_.kind == D3D11_BIND_UNORDERED_ACCESS &&
               (info_.flags & (D3D11_BUFFER_UAV_FLAG_APPEND | D3D11_BUFFER_UAV_FLAG_COUNTER));
    }

    void STDMETHODCALLTYPE GetResource(ID3D11Resource** resource) override { handOut(resource, viewed_.get()); }
    void STDMETHODCALLTYPE GetDesc(void* desc) override;
    void STDMETHODCALLTYPE GetDesc1(void* desc) override;

private:
    IUnknown* findInterface(REFIID iid) override;

    UINT resourceBinds_;
    ViewInfo info_;
    Ref<Resource> viewed_;
};

/// Programs name either a view or its resource.
inline Subjects about(const View* view) { return view ? Subjects{named(view), named(&view->viewed())} : Subjects{}; }

/// `Desc` is one of Direct3D's seven descriptions of views. Null stands for the whole resource.
template <class Desc>
Ref<View> makeView(Device& device, ID3D11Resource* resource, const Desc* desc);

} // namespace weft::d3d11
