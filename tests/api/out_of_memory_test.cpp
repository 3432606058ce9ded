// These need the DLLs in bin/guarded, whose heap can fail an allocation.

#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"
#include "support/assembler.h"
#include "support/legacy_assembler.h"

#include <bit>
#include <functional>
#include <optional>

namespace weft::test {
namespace {

/// Fails each allocation of a scene in turn, until a whole round leaves nothing behind. A leak grows in every round,
/// while the pool of blocks soon has all that the scene needs.
class Sweep {
public:
    explicit Sweep(const char* dll) {
        fail_ = std::bit_cast<decltype(fail_)>(GetProcAddress(GetModuleHandleA(dll), "WeftFailAllocation"));
        live_ = std::bit_cast<decltype(live_)>(GetProcAddress(GetModuleHandleA(dll), "WeftLiveAllocations"));
        REQUIRE((fail_ && live_));
    }

    /// The scene returns the first result that is no success. `after` sees it, with memory to be had again.
    void run(
        const std::function<HRESULT()>& scene, const std::function<void(HRESULT)>& after,
        const std::function<void()>& settle = [] {}) {
        constexpr size_t kMostRounds = 12;
        std::vector<size_t> live;
        const auto grew = [&] { return live.size() < 2 || live.back() > live[live.size() - 2]; };
        while (grew() && live.size() < kMostRounds) {
            int refusals = 0;
            int nth = 1;
            for (bool failed = true; failed; ++nth) {
                fail_(nth);
                const HRESULT result = scene();
                failed = fail_(0);
                CAPTURE(nth, result);
                REQUIRE((failed || result == S_OK));
                refusals += result != S_OK;
                after(result);
            }
            CHECK(refusals > 20);
            settle();
            live.push_back(live_());
        }
        CAPTURE(live);
        CHECK(!grew());
    }

private:
    /// The heap's counts then repeat.
    Environment environment_{Variables{{"WEFT_THREADS", "1"}}};
    BOOL (*fail_)(int nth) = nullptr;
    size_t (*live_)() = nullptr;
};

#define WEFT_TRY(call)                                                                                                 \
    if (const HRESULT result = (call); FAILED(result)) return result

struct EveryStage {
    std::vector<std::byte> vertex = assemble(R"(vs_5_0 dcl_input v0.xyzw dcl_output o0.xyzw mov o0, v0 ret)");
    std::vector<std::byte> hull = assemble(R"(hs_5_0 hs_decls
        dcl_input_control_point_count 3  dcl_output_control_point_count 3  dcl_tessellator_domain domain_tri
        dcl_tessellator_partitioning partitioning_integer  dcl_tessellator_output_primitive output_triangle_cw
        hs_fork_phase
        dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor  dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
        dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor  dcl_output_siv o3.x, finalTriInsideTessFactor
        mov o0.x, l(2.0)  mov o1.x, l(2.0)  mov o2.x, l(2.0)  mov o3.x, l(2.0)  ret)");
    std::vector<std::byte> domain = assemble(R"(ds_5_0
        dcl_input_control_point_count 3  dcl_tessellator_domain domain_tri  dcl_input vDomain.xyz  dcl_output o0.xyzw
        mad o0, vDomain.xyxx, l(4.0, 4.0, 0, 0), l(-1.0, -1.0, 0.5, 1.0)  ret)");
    std::vector<std::byte> geometry = assemble(R"(gs_4_0
        dcl_input v[3][0].xyzw  dcl_inputprimitive triangle  dcl_outputtopology trianglestrip
        dcl_output_siv o0.xyzw, position  dcl_maxout 3
        mov o0, v[0][0]  emit  mov o0, v[1][0]  emit  mov o0, v[2][0]  emit  ret)");
    std::vector<std::byte> pixel = assemble("ps_5_0 dcl_output o0.xyzw mov o0, l(0, 1.0, 0, 1.0) ret");
    std::vector<std::byte> compute = assemble("cs_5_0 dcl_thread_group 1, 1, 1 ret");
};

HRESULT recordEveryStage(ID3D11Device* device, ID3D11DeviceContext* context, const EveryStage& code) {
    ComPtr<ID3D11VertexShader> vertex;
    ComPtr<ID3D11HullShader> hull;
    ComPtr<ID3D11DomainShader> domain;
    ComPtr<ID3D11GeometryShader> geometry;
    ComPtr<ID3D11PixelShader> pixel;
    ComPtr<ID3D11ComputeShader> compute;
    const D3D11_SO_DECLARATION_ENTRY entry{0, "SV_Position", 0, 0, 4, 0};
    WEFT_TRY(device->CreateVertexShader(code.vertex.data(), code.vertex.size(), nullptr, &vertex));
    WEFT_TRY(device->CreateHullShader(code.hull.data(), code.hull.size(), nullptr, &hull));
    WEFT_TRY(device->CreateDomainShader(code.domain.data(), code.domain.size(), nullptr, &domain));
    WEFT_TRY(device->CreateGeometryShaderWithStreamOutput(code.geometry.data(), code.geometry.size(), &entry, 1,
                                                          nullptr, 0, 0, nullptr, &geometry));
    WEFT_TRY(device->CreatePixelShader(code.pixel.data(), code.pixel.size(), nullptr, &pixel));
    WEFT_TRY(device->CreateComputeShader(code.compute.data(), code.compute.size(), nullptr, &compute));

    const D3D11_INPUT_ELEMENT_DESC element{"REG", 0, DXGI_FORMAT_R32G32B32A32_FLOAT};
    const D3D11_BUFFER_DESC bufferDesc{1 << 14, D3D11_USAGE_DEFAULT, D3D11_BIND_STREAM_OUTPUT};
    const D3D11_RASTERIZER_DESC rasterizerDesc{D3D11_FILL_SOLID, D3D11_CULL_NONE};
    const D3D11_QUERY_DESC queryDesc{D3D11_QUERY_OCCLUSION};
    ComPtr<ID3D11InputLayout> layout;
    ComPtr<ID3D11Buffer> streamed;
    ComPtr<ID3D11RasterizerState> rasterizer;
    ComPtr<ID3D11Query> query;
    WEFT_TRY(device->CreateInputLayout(&element, 1, code.vertex.data(), code.vertex.size(), &layout));
    WEFT_TRY(device->CreateBuffer(&bufferDesc, nullptr, &streamed));
    WEFT_TRY(device->CreateRasterizerState(&rasterizerDesc, &rasterizer));
    WEFT_TRY(device->CreateQuery(&queryDesc, &query));
    WEFT_TRY(query->SetPrivateData(__uuidof(IUnknown), sizeof(element), &element));

    const D3D11_VIEWPORT viewport{0, 0, Window::kSize, Window::kSize, 0, 1};
    context->IASetInputLayout(layout.Get());
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST);
    context->VSSetShader(vertex.Get(), nullptr, 0);
    context->HSSetShader(hull.Get(), nullptr, 0);
    context->DSSetShader(domain.Get(), nullptr, 0);
    context->GSSetShader(geometry.Get(), nullptr, 0);
    context->PSSetShader(pixel.Get(), nullptr, 0);
    context->CSSetShader(compute.Get(), nullptr, 0);
    context->SOSetTargets(1, streamed.GetAddressOf(), nullptr);
    context->RSSetState(rasterizer.Get());
    context->RSSetViewports(1, &viewport);
    context->Begin(query.Get());
    context->Draw(3, 0);
    context->End(query.Get());
    context->Dispatch(1, 1, 1);
    return S_OK;
}

} // namespace

TEST_CASE("Direct3D 11 survives the failure of each allocation of a scene with every stage", "[.guarded]") {
    Sweep sweep("d3d11.dll");
    const EveryStage code;
    const Window window;
    const DXGI_SWAP_CHAIN_DESC desc{
        {.Format = DXGI_FORMAT_B8G8R8A8_UNORM}, {1, 0}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 1, window.handle, TRUE};
    ComPtr<ID3D11Device> device;
    ComPtr<ID3D11DeviceContext> context;
    bool inCallWithoutResult = false;
    const auto scene = [&]() -> HRESULT {
        ComPtr<IDXGISwapChain> chain;
        ComPtr<ID3D11Texture2D> buffer;
        ComPtr<ID3D11RenderTargetView> view;
        ComPtr<ID3D11DeviceContext> deferred;
        ComPtr<ID3D11CommandList> list;
        inCallWithoutResult = false;
        WEFT_TRY(D3D11CreateDeviceAndSwapChain(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, D3D11_CREATE_DEVICE_DEBUG,
                                               nullptr, 0, D3D11_SDK_VERSION, &desc, &chain, &device, nullptr,
                                               &context));
        WEFT_TRY(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)));
        WEFT_TRY(device->CreateRenderTargetView(buffer.Get(), nullptr, &view));
        WEFT_TRY(device->CreateDeferredContext(0, &deferred));
        deferred->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
        WEFT_TRY(recordEveryStage(device.Get(), deferred.Get(), code));
        WEFT_TRY(deferred->FinishCommandList(FALSE, &list));
        context->ExecuteCommandList(list.Get(), FALSE);
        inCallWithoutResult = FAILED(device->GetDeviceRemovedReason());
        return chain->Present(0, 0);
    };
    sweep.run(scene, [&](HRESULT result) {
        if (result == S_OK) CHECK(window.color() == RGB(0, 255, 0));
        if (result != S_OK) REQUIRE(result == (inCallWithoutResult ? DXGI_ERROR_DEVICE_REMOVED : E_OUTOFMEMORY));
        if (device) CHECK(device->GetDeviceRemovedReason() == (inCallWithoutResult ? E_OUTOFMEMORY : S_OK));
        context.Reset();
        CHECK(device.Reset() == 0);
    });
}

TEST_CASE("Direct3D 9 survives the failure of each allocation, and the device goes on", "[.guarded]") {
    using namespace tokens;
    Sweep sweep("d3d9.dll");
    std::optional<d3d9::Gpu> current(std::in_place);
    const d3d9::Gpu& gpu = *current;
    const std::vector<uint32_t> code = Assembler::pixel(2)
                                           .declare(s(0))
                                           .declare(t(0))
                                           .add(Op::Tex, r(0), {t(0), s(0)})
                                           .add(Op::Mov, kColor, {r(0)})
                                           .end();
    const std::vector<d3d9::Vertex> corners = d3d9::quad(d3d9::kWhite);
    const auto scene = [&]() -> HRESULT {
        ComPtr<IDirect3DTexture9> texture;
        ComPtr<IDirect3DVertexBuffer9> vertices;
        ComPtr<IDirect3DPixelShader9> shader;
        ComPtr<IDirect3DStateBlock9> block;
        ComPtr<IDirect3DSurface9> target;
        D3DPRESENT_PARAMETERS parameters = gpu.parameters();
        WEFT_TRY(gpu->Reset(&parameters));
        WEFT_TRY(gpu->CreateStateBlock(D3DSBT_PIXELSTATE, &block));
        WEFT_TRY(gpu->CreateTexture(64, 64, 0, 0, D3DFMT_R8G8B8, D3DPOOL_MANAGED, &texture, nullptr));
        WEFT_TRY(gpu->CreateRenderTarget(16, 16, D3DFMT_R5G6B5, D3DMULTISAMPLE_NONE, 0, FALSE, &target, nullptr));
        WEFT_TRY(gpu->CreateVertexBuffer(1 << 16, 0, 0, D3DPOOL_DEFAULT, &vertices, nullptr));
        WEFT_TRY(gpu->CreatePixelShader(reinterpret_cast<const DWORD*>(code.data()), &shader));
        WEFT_TRY(gpu->SetFVF(d3d9::Vertex::kFvf));
        WEFT_TRY(gpu->LightEnable(3, TRUE));
        gpu->SetTexture(0, texture.Get());
        gpu->SetPixelShader(shader.Get());
        gpu->SetStreamSource(0, vertices.Get(), 0, sizeof(d3d9::Vertex));
        for (int draw = 0; draw < 2; ++draw) {
            void* data = nullptr;
            WEFT_TRY(vertices->Lock(0, 0, &data, 0));
            std::ranges::copy(corners, static_cast<d3d9::Vertex*>(data));
            WEFT_TRY(vertices->Unlock());
            WEFT_TRY(gpu->DrawPrimitive(D3DPT_TRIANGLESTRIP, 0, 2));
        }
        WEFT_TRY(block->Apply());
        WEFT_TRY(gpu->StretchRect(gpu.target().Get(), nullptr, target.Get(), nullptr, D3DTEXF_LINEAR));
        return gpu->Present(nullptr, nullptr, nullptr, nullptr);
    };
    const auto after = [&](HRESULT result) {
        REQUIRE((result == S_OK || result == E_OUTOFMEMORY));
        D3DPRESENT_PARAMETERS parameters = gpu.parameters();
        succeed(gpu->Reset(&parameters));
        gpu->SetRenderState(D3DRS_LIGHTING, FALSE);
        gpu->SetFVF(d3d9::Vertex::kFvf);
        gpu.clear();
        gpu.draw(d3d9::quad(d3d9::kGreen));
        REQUIRE(gpu.pixel() == d3d9::kGreen);
    };
    // The count is of a new device, with empty caches, and with only queries in the memory that lingers.
    sweep.run(scene, after, [&] {
        current.emplace();
        for (int i = 0; i < 2048; ++i) gpu->CreateQuery(D3DQUERYTYPE_EVENT, ComPtr<IDirect3DQuery9>().GetAddressOf());
    });
}

} // namespace weft::test
