#include "d3d11/debug.h"

#include "d3d11/context.h"
#include "d3d11/draw_checks.h"
#include "d3d11/info_queue.h"

namespace weft::d3d11 {
namespace {

template <class Interface>
constexpr DebugLayer::ObjectKind kind(const char* name, D3D11_MESSAGE_ID id) {
    return {__uuidof(Interface), name, id};
}

constexpr std::array kKinds{
    kind<ID3D11Buffer>("buffer", D3D11_MESSAGE_ID_LIVE_BUFFER),
    kind<ID3D11Texture1D>("1D texture", D3D11_MESSAGE_ID_LIVE_TEXTURE1D),
    kind<ID3D11Texture2D>("2D texture", D3D11_MESSAGE_ID_LIVE_TEXTURE2D),
    kind<ID3D11Texture3D>("3D texture", D3D11_MESSAGE_ID_LIVE_TEXTURE3D),
    kind<ID3D11ShaderResourceView>("shader resource view", D3D11_MESSAGE_ID_LIVE_SHADERRESOURCEVIEW),
    kind<ID3D11RenderTargetView>("render target view", D3D11_MESSAGE_ID_LIVE_RENDERTARGETVIEW),
    kind<ID3D11DepthStencilView>("depth-stencil view", D3D11_MESSAGE_ID_LIVE_DEPTHSTENCILVIEW),
    kind<ID3D11UnorderedAccessView>("unordered-access view", D3D11_MESSAGE_ID_LIVE_UNORDEREDACCESSVIEW),
    kind<ID3D11VertexShader>("vertex shader", D3D11_MESSAGE_ID_LIVE_VERTEXSHADER),
    kind<ID3D11HullShader>("hull shader", D3D11_MESSAGE_ID_LIVE_HULLSHADER),
    kind<ID3D11DomainShader>("domain shader", D3D11_MESSAGE_ID_LIVE_DOMAINSHADER),
    kind<ID3D11GeometryShader>("geometry shader", D3D11_MESSAGE_ID_LIVE_GEOMETRYSHADER),
    kind<ID3D11PixelShader>("pixel shader", D3D11_MESSAGE_ID_LIVE_PIXELSHADER),
    kind<ID3D11ComputeShader>("compute shader", D3D11_MESSAGE_ID_LIVE_COMPUTESHADER),
    kind<ID3D11InputLayout>("input layout", D3D11_MESSAGE_ID_LIVE_INPUTLAYOUT),
    kind<ID3D11SamplerState>("sampler", D3D11_MESSAGE_ID_LIVE_SAMPLER),
    kind<ID3D11BlendState>("blend state", D3D11_MESSAGE_ID_LIVE_BLENDSTATE),
    kind<ID3D11DepthStencilState>("depth-stencil state", D3D11_MESSAGE_ID_LIVE_DEPTHSTENCILSTATE),
    kind<ID3D11RasterizerState>("rasterizer state", D3D11_MESSAGE_ID_LIVE_RASTERIZERSTATE),
    kind<ID3D11Predicate>("predicate", D3D11_MESSAGE_ID_LIVE_PREDICATE),
    kind<ID3D11Query>("query", D3D11_MESSAGE_ID_LIVE_QUERY),
    kind<ID3D11DeviceContext>("context", D3D11_MESSAGE_ID_LIVE_CONTEXT),
    kind<ID3D11CommandList>("command list", D3D11_MESSAGE_ID_LIVE_COMMANDLIST),
    kind<ID3D11ClassLinkage>("class linkage", D3D11_MESSAGE_ID_LIVE_CLASSLINKAGE),
    kind<ID3D11ClassInstance>("class instance", D3D11_MESSAGE_ID_LIVE_CLASSINSTANCE),
    kind<ID3DDeviceContextState>("context state", D3D11_MESSAGE_ID_LIVE_DEVICECONTEXTSTATE),
    kind<ID3D11Fence>("fence", D3D11_MESSAGE_ID_UNKNOWN),
    kind<IUnknown>("swap chain", D3D11_MESSAGE_ID_LIVE_SWAPCHAIN), // Its buffers are the one other kind of child.
};

class Debug final : public ExtensionFor<ID3D11Debug> {
public:
    explicit Debug(Device& device) : ExtensionFor(&device), device_(device) {}

    HRESULT STDMETHODCALLTYPE ReportLiveDeviceObjects(D3D11_RLDO_FLAGS flags) override {
        return guard([&] { device_.debug()->reportLiveObjects("ReportLiveDeviceObjects", flags & D3D11_RLDO_DETAIL); });
    }

    HRESULT STDMETHODCALLTYPE ValidateContext(ID3D11DeviceContext* context) override {
        return validate(context, [](Context& checked, const Site& site) { return checkDraw(checked, {}, site); });
    }
    HRESULT STDMETHODCALLTYPE ValidateContextForDispatch(ID3D11DeviceContext* context) override {
        return validate(context, checkDispatch);
    }

    // These ask for a flush or a Present after each draw. The setting capture_draws shows more, with no change of code.
    HRESULT STDMETHODCALLTYPE SetFeatureMask(UINT mask) override { return mask == 0 ? S_OK : lack(); }
    UINT STDMETHODCALLTYPE GetFeatureMask() override { return 0; }
    HRESULT STDMETHODCALLTYPE SetPresentPerRenderOpDelay(UINT delay) override { return delay == 0 ? S_OK : lack(); }
    UINT STDMETHODCALLTYPE GetPresentPerRenderOpDelay() override { return 0; }
    HRESULT STDMETHODCALLTYPE SetSwapChain(IDXGISwapChain* swapChain) override { return swapChain ? lack() : S_OK; }
    HRESULT STDMETHODCALLTYPE GetSwapChain(IDXGISwapChain** swapChain) override {
        return guard([&] { required(swapChain) = nullptr; });
    }

private:
    template <class Check>
    HRESULT validate(ID3D11DeviceContext* context, const Check& check, const char* call = __builtin_FUNCTION()) {
        const Site site = device_.site(call);
        return guard([&] { return check(static_cast<Context&>(required(context)), site) ? S_OK : E_FAIL; }, site);
    }

    HRESULT lack(const char* call = __builtin_FUNCTION()) {
        announce({Severity::Warning}, "the debug layer does not flush or present after each draw", device_.site(call));
        return DXGI_ERROR_UNSUPPORTED;
    }

    Device& device_;
};

} // namespace

std::unique_ptr<DebugLayer> makeDebugLayer() {
    return std::make_unique<DebugLayer>(kKinds, D3D11_MESSAGE_ID_LIVE_OBJECT_SUMMARY);
}

void addDebugInterfaces(Device& device) {
    device.extensions().add<Debug>(device);
    addInfoQueue(device);
}

} // namespace weft::d3d11
