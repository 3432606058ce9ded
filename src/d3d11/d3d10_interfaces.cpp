#include "d3d11/d3d10_interfaces.h"

#include "d3d11/context.h"
#include "d3d11/states.h"
#include "d3d11/view.h"

#include <d3d10_1.h>

#include <bit>

namespace weft::d3d11 {
namespace {

template <class Object, class... Interfaces>
class Child10 : public WithPrivateData<ExtensionFor<Interfaces..., ID3D10DeviceChild>> {
public:
    explicit Child10(Object& object) : Child10::WithPrivateData(&object), object_(object) {}
    void STDMETHODCALLTYPE GetDevice(ID3D10Device** device) final { setIfWanted(device, nullptr); }

protected:
    Object& object_;
};

template <class Interface, class Desc>
class Resource10 : public Child10<Resource, Interface, ID3D10Resource> {
public:
    using Child10<Resource, Interface, ID3D10Resource>::Child10;

    void STDMETHODCALLTYPE GetType(D3D10_RESOURCE_DIMENSION* dimension) final {
        setIfWanted(dimension, static_cast<D3D10_RESOURCE_DIMENSION>(this->object_.info().dimension));
    }
    void STDMETHODCALLTYPE SetEvictionPriority(UINT priority) final { this->object_.SetEvictionPriority(priority); }
    UINT STDMETHODCALLTYPE GetEvictionPriority() final { return this->object_.GetEvictionPriority(); }

    void STDMETHODCALLTYPE GetDesc(Desc* desc) final {
        ResourceInfo info = this->object_.info();
        const UINT misc = info.misc;
        info.misc &= D3D10_RESOURCE_MISC_GENERATE_MIPS | D3D10_RESOURCE_MISC_SHARED | D3D10_RESOURCE_MISC_TEXTURECUBE;
        if (misc & D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX) info.misc |= D3D10_RESOURCE_MISC_SHARED_KEYEDMUTEX;
        if (misc & D3D11_RESOURCE_MISC_GDI_COMPATIBLE) info.misc |= D3D10_RESOURCE_MISC_GDI_COMPATIBLE;
        if (desc) describe(info, *desc);
    }

protected:
    /// What each kind of resource returns is the start of what Direct3D 11 does.
    template <class Mapped>
    HRESULT map(UINT subresource, D3D10_MAP mode, UINT flags, Mapped* out) {
        if (!out) return report("there is no place for the result", E_INVALIDARG, "Map");
        D3D11_MAPPED_SUBRESOURCE mapped{};
        const HRESULT result = context().Map(&this->object_, subresource, static_cast<D3D11_MAP>(mode), flags, &mapped);
        CopyMemory(out, &mapped, sizeof(Mapped));
        return result;
    }
    void unmap(UINT subresource) { context().Unmap(&this->object_, subresource); }

private:
    Context& context() { return this->object_.device().immediate(); }
};

class Buffer10 final : public Resource10<ID3D10Buffer, D3D10_BUFFER_DESC> {
public:
    using Resource10::Resource10;
    HRESULT STDMETHODCALLTYPE Map(D3D10_MAP mode, UINT flags, void** data) override {
        return map(0, mode, flags, data);
    }
    void STDMETHODCALLTYPE Unmap() override { unmap(0); }
};

template <class Interface, class Desc, class Mapped>
class Texture10 final : public Resource10<Interface, Desc> {
public:
    using Resource10<Interface, Desc>::Resource10;
    HRESULT STDMETHODCALLTYPE Map(UINT subresource, D3D10_MAP mode, UINT flags, Mapped* mapped) override {
        return this->map(subresource, mode, flags, mapped);
    }
    void STDMETHODCALLTYPE Unmap(UINT subresource) override { this->unmap(subresource); }
};

class DepthStencilView10 final : public Child10<View, ID3D10DepthStencilView, ID3D10View> {
public:
    using Child10::Child10;

    void STDMETHODCALLTYPE GetResource(ID3D10Resource** resource) override {
        if (resource) *resource = query<ID3D10Resource>(&object_.viewed()).Detach();
    }
    void STDMETHODCALLTYPE GetDesc(D3D10_DEPTH_STENCIL_VIEW_DESC* desc) override {
        if (!desc) return;
        D3D11_DEPTH_STENCIL_VIEW_DESC full{};
        object_.GetDesc(&full);
        *desc = {full.Format, static_cast<D3D10_DSV_DIMENSION>(full.ViewDimension)};
        // The union's largest member, which covers the others.
        desc->Texture2DArray = std::bit_cast<D3D10_TEX2D_ARRAY_DSV>(full.Texture2DArray);
    }
};

/// The description that both versions lay out alike.
template <class Desc10, class Desc11, class State>
Desc10 sameDesc(State& state) {
    Desc11 desc{};
    state.GetDesc(&desc);
    return std::bit_cast<Desc10>(desc);
}

class BlendState10 final : public Child10<BlendState, ID3D10BlendState1, ID3D10BlendState> {
public:
    using Child10::Child10;

    void STDMETHODCALLTYPE GetDesc1(D3D10_BLEND_DESC1* desc) override {
        setIfWanted(desc, sameDesc<D3D10_BLEND_DESC1, D3D11_BLEND_DESC>(object_));
    }
    void STDMETHODCALLTYPE GetDesc(D3D10_BLEND_DESC* desc) override {
        if (!desc) return;
        const auto full = sameDesc<D3D10_BLEND_DESC1, D3D11_BLEND_DESC>(object_);
        const auto& first = full.RenderTarget[0];
        *desc = {full.AlphaToCoverageEnable,
                 {},
                 first.SrcBlend,
                 first.DestBlend,
                 first.BlendOp,
                 first.SrcBlendAlpha,
                 first.DestBlendAlpha,
                 first.BlendOpAlpha};
        for (size_t i = 0; i < raster::kColorTargets; ++i) {
            desc->BlendEnable[i] = full.RenderTarget[i].BlendEnable;
            desc->RenderTargetWriteMask[i] = full.RenderTarget[i].RenderTargetWriteMask;
        }
    }
};

class SamplerState10 final : public Child10<SamplerState, ID3D10SamplerState> {
public:
    using Child10::Child10;
    void STDMETHODCALLTYPE GetDesc(D3D10_SAMPLER_DESC* desc) override {
        setIfWanted(desc, sameDesc<D3D10_SAMPLER_DESC, D3D11_SAMPLER_DESC>(object_));
    }
};

} // namespace

void addD3d10Interface(Resource& resource) {
    if (resource.info().misc & (D3D11_RESOURCE_MISC_BUFFER_STRUCTURED | D3D11_RESOURCE_MISC_RESOURCE_CLAMP)) return;
    Extensions& extensions = resource.extensions();
    switch (resource.info().dimension) {
    case D3D11_RESOURCE_DIMENSION_BUFFER: extensions.add<Buffer10>(resource); break;
    case D3D11_RESOURCE_DIMENSION_TEXTURE1D:
        extensions.add<Texture10<ID3D10Texture1D, D3D10_TEXTURE1D_DESC, void*>>(resource);
        break;
    case D3D11_RESOURCE_DIMENSION_TEXTURE2D:
        extensions.add<Texture10<ID3D10Texture2D, D3D10_TEXTURE2D_DESC, D3D10_MAPPED_TEXTURE2D>>(resource);
        break;
    default: extensions.add<Texture10<ID3D10Texture3D, D3D10_TEXTURE3D_DESC, D3D10_MAPPED_TEXTURE3D>>(resource);
    }
}

void addD3d10Interface(View& view) { view.extensions().add<DepthStencilView10>(view); }
void addD3d10Interface(BlendState& state) { state.extensions().add<BlendState10>(state); }
void addD3d10Interface(SamplerState& state) { state.extensions().add<SamplerState10>(state); }

} // namespace weft::d3d11
