// The methods of ID3D11Device5.

#include "d3d11/bytecode.h"
#include "d3d11/context.h"
#include "d3d11/debug.h"
#include "d3d11/dxgi_device.h"
#include "d3d11/features.h"
#include "d3d11/fence.h"
#include "d3d11/input_layout.h"
#include "d3d11/query.h"
#include "d3d11/shader.h"
#include "d3d11/sharing.h"
#include "d3d11/states.h"
#include "d3d11/statistics.h"
#include "d3d11/swap_buffers.h"
#include "d3d11/view.h"

#include <d3d10_1.h>

namespace weft::d3d11 {
namespace {

using shader::Stage;

constexpr const char* kNoDefaultMaps = "default textures cannot be mapped";
constexpr const char* kNoDirect3D10 = "Weft has no Direct3D 10 device";
constexpr const char* kNoCounters = "Weft has no counters";

class DeviceInterface final : public Device {
    /// The body of a method that creates a child. Without a place for the result, it only tells whether it would work.
    template <class Interface, class Make>
    HRESULT create(Interface** out, const Make& make, const char* call = __builtin_FUNCTION(),
                   const Subjects& subjects = {}) {
        setIfWanted(out, nullptr);
        return guard(
            [&] {
                requireNotRemoved();
                handOut(out, make().get());
                return out ? S_OK : S_FALSE;
            },
            site(call, subjects));
    }

    template <class Desc, class Interface>
    HRESULT createResource(const Desc* desc, const D3D11_SUBRESOURCE_DATA* data, Interface** out,
                           const char* call = __builtin_FUNCTION()) {
        const auto make = [&] {
            const ResourceInfo info = toInfo(required(desc));
            if (out) return makeResource(*this, info, data);
            validated(info, level());
            return Ref<Resource>();
        };
        return create(out, make, call);
    }

    template <class Desc, class Interface>
    HRESULT createView(ID3D11Resource* resource, const Desc* desc, Interface** out,
                       const char* call = __builtin_FUNCTION()) {
        const auto make = [&] { return makeView(*this, resource, desc); };
        return create(out, make, call, {named(resource)});
    }

    template <class Desc, class Interface>
    HRESULT createState(const Desc* desc, Interface** out, const char* call = __builtin_FUNCTION()) {
        const auto make = [&] { return states_.get(required(desc)); };
        return create(out, make, call);
    }

    /// A class linkage plays no part: instances are looked up in the shader that they are bound with.
    template <class Interface>
    HRESULT createShader(Stage stage, const void* code, SIZE_T size, Interface** out,
                         const char* call = __builtin_FUNCTION()) {
        const auto make = [&] { return makeShader(*this, stage, toBytecode(code, size)); };
        return create(out, make, call);
    }

    template <class Interface>
    HRESULT createDeferred(UINT flags, Interface** out, const char* call = __builtin_FUNCTION()) {
        const auto make = [&] {
            require(flags == 0, "there are no context flags");
            require(!(flags_ & D3D11_CREATE_DEVICE_SINGLETHREADED), "the device is single-threaded",
                    DXGI_ERROR_INVALID_CALL);
            return makeContext(*this, nullptr);
        };
        return create(out, make, call);
    }

    Ref<Query> makeQuery(const D3D11_QUERY_DESC* desc) {
        return makeRef<Query>(*this, D3D11_QUERY_DESC1{required(desc).Query, desc->MiscFlags, D3D11_CONTEXT_TYPE_ALL});
    }

public:
    DeviceInterface(IDXGIAdapter& adapter, D3D_FEATURE_LEVEL level, UINT flags)
        : Device(level, flags, readSettings()), flags_(flags) {
        addDxgiInterface(*this, adapter);
        addSwapInterface(*this);
        extensions().add<Multithread>(this, immediate().lock());
        extensions().add<Statistics>(*this);
        if (debug()) addDebugInterfaces(*this);
    }

    // Resources.

    HRESULT STDMETHODCALLTYPE CreateBuffer(const D3D11_BUFFER_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                           ID3D11Buffer** out) override {
        return createResource(desc, data, out);
    }
    HRESULT STDMETHODCALLTYPE CreateTexture1D(const D3D11_TEXTURE1D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                              ID3D11Texture1D** out) override {
        return createResource(desc, data, out);
    }
    HRESULT STDMETHODCALLTYPE CreateTexture2D(const D3D11_TEXTURE2D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                              ID3D11Texture2D** out) override {
        return createResource(desc, data, out);
    }
    HRESULT STDMETHODCALLTYPE CreateTexture2D1(const D3D11_TEXTURE2D_DESC1* desc, const D3D11_SUBRESOURCE_DATA* data,
                                               ID3D11Texture2D1** out) override {
        return createResource(desc, data, out);
    }
    HRESULT STDMETHODCALLTYPE CreateTexture3D(const D3D11_TEXTURE3D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                              ID3D11Texture3D** out) override {
        return createResource(desc, data, out);
    }
    HRESULT STDMETHODCALLTYPE CreateTexture3D1(const D3D11_TEXTURE3D_DESC1* desc, const D3D11_SUBRESOURCE_DATA* data,
                                               ID3D11Texture3D1** out) override {
        return createResource(desc, data, out);
    }

    HRESULT STDMETHODCALLTYPE OpenSharedResource(HANDLE handle, REFIID iid, void** out) override {
        return createAs(iid, out, E_INVALIDARG,
                        [&] { return SharedResource::open(*this, Shareable::fromGlobalHandle(handle), false); });
    }
    HRESULT STDMETHODCALLTYPE OpenSharedResource1(HANDLE handle, REFIID iid, void** out) override {
        return createAs(iid, out, E_INVALIDARG,
                        [&] { return SharedResource::open(*this, Shareable::fromHandle(handle), true); });
    }
    HRESULT STDMETHODCALLTYPE OpenSharedResourceByName(LPCWSTR name, DWORD /*access*/, REFIID iid,
                                                       void** out) override {
        return createAs(iid, out, E_INVALIDARG,
                        [&] { return SharedResource::open(*this, Shareable::fromName(name), true); });
    }

    void STDMETHODCALLTYPE WriteToSubresource(ID3D11Resource*, UINT, const D3D11_BOX*, const void*, UINT,
                                              UINT) override {
        report(kNoDefaultMaps);
    }
    void STDMETHODCALLTYPE ReadFromSubresource(void*, UINT, UINT, ID3D11Resource*, UINT, const D3D11_BOX*) override {
        report(kNoDefaultMaps);
    }
    /// No resource is tiled.
    void STDMETHODCALLTYPE GetResourceTiling(ID3D11Resource* /*resource*/, UINT* tiles, D3D11_PACKED_MIP_DESC* packed,
                                             D3D11_TILE_SHAPE* shape, UINT* tilingCount, UINT /*firstTiling*/,
                                             D3D11_SUBRESOURCE_TILING* /*tilings*/) override {
        setIfWanted(tiles, 0);
        setIfWanted(packed, D3D11_PACKED_MIP_DESC{});
        setIfWanted(shape, D3D11_TILE_SHAPE{});
        setIfWanted(tilingCount, 0);
    }

    // Views.

    HRESULT STDMETHODCALLTYPE CreateShaderResourceView(ID3D11Resource* resource,
                                                       const D3D11_SHADER_RESOURCE_VIEW_DESC* desc,
                                                       ID3D11ShaderResourceView** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateShaderResourceView1(ID3D11Resource* resource,
                                                        const D3D11_SHADER_RESOURCE_VIEW_DESC1* desc,
                                                        ID3D11ShaderResourceView1** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateUnorderedAccessView(ID3D11Resource* resource,
                                                        const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc,
                                                        ID3D11UnorderedAccessView** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateUnorderedAccessView1(ID3D11Resource* resource,
                                                         const D3D11_UNORDERED_ACCESS_VIEW_DESC1* desc,
                                                         ID3D11UnorderedAccessView1** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateRenderTargetView(ID3D11Resource* resource,
                                                     const D3D11_RENDER_TARGET_VIEW_DESC* desc,
                                                     ID3D11RenderTargetView** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateRenderTargetView1(ID3D11Resource* resource,
                                                      const D3D11_RENDER_TARGET_VIEW_DESC1* desc,
                                                      ID3D11RenderTargetView1** out) override {
        return createView(resource, desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDepthStencilView(ID3D11Resource* resource,
                                                     const D3D11_DEPTH_STENCIL_VIEW_DESC* desc,
                                                     ID3D11DepthStencilView** out) override {
        return createView(resource, desc, out);
    }

    // Shaders.

    HRESULT STDMETHODCALLTYPE CreateVertexShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                                 ID3D11VertexShader** out) override {
        return createShader(Stage::Vertex, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreateHullShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                               ID3D11HullShader** out) override {
        return createShader(Stage::Hull, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDomainShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                                 ID3D11DomainShader** out) override {
        return createShader(Stage::Domain, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreateGeometryShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                                   ID3D11GeometryShader** out) override {
        return createShader(Stage::Geometry, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreatePixelShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                                ID3D11PixelShader** out) override {
        return createShader(Stage::Pixel, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreateComputeShader(const void* code, SIZE_T size, ID3D11ClassLinkage* /*linkage*/,
                                                  ID3D11ComputeShader** out) override {
        return createShader(Stage::Compute, code, size, out);
    }
    HRESULT STDMETHODCALLTYPE CreateGeometryShaderWithStreamOutput(
        const void* code, SIZE_T size, const D3D11_SO_DECLARATION_ENTRY* entries, UINT entryCount, const UINT* strides,
        UINT strideCount, UINT rasterizedStream, ID3D11ClassLinkage* /*linkage*/, ID3D11GeometryShader** out) override {
        return create(out, [&] {
            require(!entries == (entryCount == 0) && (strides || strideCount == 0), "an array and its length disagree");
            return makeStreamOutputShader(*this, toBytecode(code, size),
                                          {{entries, entryCount}, {strides, strideCount}, rasterizedStream});
        });
    }
    HRESULT STDMETHODCALLTYPE CreateClassLinkage(ID3D11ClassLinkage** out) override {
        return create(out, [&] { return makeRef<ClassLinkage>(*this); });
    }
    HRESULT STDMETHODCALLTYPE CreateInputLayout(const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* code,
                                                SIZE_T size, ID3D11InputLayout** out) override {
        return create(
            out, [&] { return makeInputLayout(*this, gsl::span(&required(elements), count), toBytecode(code, size)); });
    }

    // State objects.

    HRESULT STDMETHODCALLTYPE CreateBlendState(const D3D11_BLEND_DESC* desc, ID3D11BlendState** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateBlendState1(const D3D11_BLEND_DESC1* desc, ID3D11BlendState1** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDepthStencilState(const D3D11_DEPTH_STENCIL_DESC* desc,
                                                      ID3D11DepthStencilState** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateRasterizerState(const D3D11_RASTERIZER_DESC* desc,
                                                    ID3D11RasterizerState** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateRasterizerState1(const D3D11_RASTERIZER_DESC1* desc,
                                                     ID3D11RasterizerState1** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateRasterizerState2(const D3D11_RASTERIZER_DESC2* desc,
                                                     ID3D11RasterizerState2** out) override {
        return createState(desc, out);
    }
    HRESULT STDMETHODCALLTYPE CreateSamplerState(const D3D11_SAMPLER_DESC* desc, ID3D11SamplerState** out) override {
        return createState(desc, out);
    }

    // Queries, counters and fences.

    HRESULT STDMETHODCALLTYPE CreateQuery(const D3D11_QUERY_DESC* desc, ID3D11Query** out) override {
        return create(out, [&] { return makeQuery(desc); });
    }
    HRESULT STDMETHODCALLTYPE CreateQuery1(const D3D11_QUERY_DESC1* desc, ID3D11Query1** out) override {
        return create(out, [&] { return makeRef<Query>(*this, required(desc)); });
    }
    HRESULT STDMETHODCALLTYPE CreatePredicate(const D3D11_QUERY_DESC* desc, ID3D11Predicate** out) override {
        return create(out, [&] {
            require(required(desc).Query == D3D11_QUERY_OCCLUSION_PREDICATE ||
                        desc->Query == D3D11_QUERY_SO_OVERFLOW_PREDICATE,
                    "this kind of query is made with CreateQuery");
            return makeQuery(desc);
        });
    }

    void STDMETHODCALLTYPE CheckCounterInfo(D3D11_COUNTER_INFO* info) override {
        setIfWanted(info, D3D11_COUNTER_INFO{});
    }
    HRESULT STDMETHODCALLTYPE CheckCounter(const D3D11_COUNTER_DESC*, D3D11_COUNTER_TYPE*, UINT*, LPSTR, UINT*, LPSTR,
                                           UINT*, LPSTR, UINT*) override {
        return report(kNoCounters);
    }
    HRESULT STDMETHODCALLTYPE CreateCounter(const D3D11_COUNTER_DESC* desc, ID3D11Counter** out) override {
        setIfWanted(out, nullptr);
        const bool wellKnown = desc && desc->Counter < D3D11_COUNTER_DEVICE_DEPENDENT_0;
        return report(kNoCounters, wellKnown ? DXGI_ERROR_UNSUPPORTED : E_INVALIDARG);
    }

    HRESULT STDMETHODCALLTYPE CreateFence(UINT64 value, D3D11_FENCE_FLAG flags, REFIID iid, void** out) override {
        return createAs(iid, out, E_INVALIDARG, [&] { return makeRef<Fence>(*this, value, flags); });
    }
    HRESULT STDMETHODCALLTYPE OpenSharedFence(HANDLE handle, REFIID iid, void** out) override {
        return createAs(iid, out, E_INVALIDARG, [&] { return makeRef<Fence>(*this, Shareable::fromHandle(handle)); });
    }

    // Contexts.

    void STDMETHODCALLTYPE GetImmediateContext(ID3D11DeviceContext** out) override { handOut(out, &immediate()); }
    void STDMETHODCALLTYPE GetImmediateContext1(ID3D11DeviceContext1** out) override { handOut(out, &immediate()); }
    void STDMETHODCALLTYPE GetImmediateContext2(ID3D11DeviceContext2** out) override { handOut(out, &immediate()); }
    void STDMETHODCALLTYPE GetImmediateContext3(ID3D11DeviceContext3** out) override { handOut(out, &immediate()); }

    HRESULT STDMETHODCALLTYPE CreateDeferredContext(UINT flags, ID3D11DeviceContext** out) override {
        return createDeferred(flags, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDeferredContext1(UINT flags, ID3D11DeviceContext1** out) override {
        return createDeferred(flags, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDeferredContext2(UINT flags, ID3D11DeviceContext2** out) override {
        return createDeferred(flags, out);
    }
    HRESULT STDMETHODCALLTYPE CreateDeferredContext3(UINT flags, ID3D11DeviceContext3** out) override {
        return createDeferred(flags, out);
    }

    HRESULT STDMETHODCALLTYPE CreateDeviceContextState(UINT /*flags*/, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                                       UINT /*sdkVersion*/, REFIID emulated, D3D_FEATURE_LEVEL* chosen,
                                                       ID3DDeviceContextState** out) override {
        setIfWanted(chosen, D3D_FEATURE_LEVEL{});
        return create(out, [&] {
            require(levels && levelCount != 0, "there is no feature level to choose");
            require(!isOneOf<ID3D10Device, ID3D10Device1>(emulated), kNoDirect3D10, DXGI_ERROR_UNSUPPORTED);
            require(isOneOf<ID3D11Device, ID3D11Device1>(emulated), "the interface cannot be emulated");
            Ref<ContextState> state = makeRef<ContextState>(*this, chooseLevel({levels, levelCount}));
            setIfWanted(chosen, state->level);
            return state;
        });
    }

    // What the device is and can do.

    HRESULT STDMETHODCALLTYPE CheckFeatureSupport(D3D11_FEATURE feature, void* data, UINT size) override {
        return guard([&] { return checkFeatureSupport(level(), feature, data, size); });
    }
    HRESULT STDMETHODCALLTYPE CheckFormatSupport(DXGI_FORMAT format, UINT* support) override {
        return guard([&] { return (required(support) = formatSupport(format, level())) != 0 ? S_OK : E_FAIL; });
    }
    HRESULT STDMETHODCALLTYPE CheckMultisampleQualityLevels(DXGI_FORMAT format, UINT samples, UINT* levels) override {
        return CheckMultisampleQualityLevels1(format, samples, 0, levels);
    }
    /// The only flag asks about tiled resources.
    HRESULT STDMETHODCALLTYPE CheckMultisampleQualityLevels1(DXGI_FORMAT format, UINT samples, UINT flags,
                                                             UINT* levels) override {
        if (!levels || !isBetween(format, DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_V408))
            return report("the format is unknown, or there is no place for the result");
        *levels = flags == 0 && supportsSampleCount(format, samples, level());
        return isBetween<UINT>(samples, 1, D3D11_MAX_MULTISAMPLE_SAMPLE_COUNT) ? S_OK : E_FAIL;
    }

    D3D_FEATURE_LEVEL STDMETHODCALLTYPE GetFeatureLevel() override { return level(); }
    UINT STDMETHODCALLTYPE GetCreationFlags() override { return flags_; }
    HRESULT STDMETHODCALLTYPE GetDeviceRemovedReason() override {
        if (!removed()) return S_OK;
        switch (queue().loss()) {
        case raster::Loss::Hung: return DXGI_ERROR_DEVICE_HUNG;
        case raster::Loss::OutOfMemory: return E_OUTOFMEMORY;
        case raster::Loss::InternalError: return DXGI_ERROR_DRIVER_INTERNAL_ERROR;
        default: return DXGI_ERROR_DEVICE_REMOVED;
        }
    }

    /// The one mode is about the driver's internal errors, of which Weft reports none.
    HRESULT STDMETHODCALLTYPE SetExceptionMode(UINT mode) override {
        if (mode > D3D11_RAISE_FLAG_DRIVER_INTERNAL_ERROR) return report("a flag is unknown");
        exceptionMode_ = mode;
        return S_OK;
    }
    UINT STDMETHODCALLTYPE GetExceptionMode() override { return exceptionMode_; }

private:
    IUnknown* findInterface(REFIID iid) override {
        if (isOneOf<ID3D10Device, ID3D10Device1>(iid))
            announce({Severity::Info}, kNoDirect3D10, site("QueryInterface"));
        if (isOneOf<ID3D11VideoDevice>(iid))
            announce({Severity::Info}, "Weft has no video device", site("QueryInterface"));
        return Device::findInterface(iid);
    }

    UINT flags_;
    std::atomic<UINT> exceptionMode_{0};
    StateCache states_{*this};
};

} // namespace

Ref<Device> makeDevice(IDXGIAdapter& adapter, D3D_FEATURE_LEVEL level, UINT flags) {
    return new DeviceInterface(adapter, level, flags);
}

} // namespace weft::d3d11
