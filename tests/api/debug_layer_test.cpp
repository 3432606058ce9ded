#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"
#include "support/assembler.h"

#include <d3d10.h>
#include <d3d11sdklayers.h>

#include <bit>

namespace weft::test {
namespace {

using Catch::Contains;

constexpr GUID kDebugName{0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};
constexpr GUID kWideDebugName{0x4cca5fd8, 0x921f, 0x42c8, {0x85, 0x66, 0x70, 0xca, 0xf2, 0xa9, 0xb7, 0x41}};

template <class Object>
ComPtr<Object> named(ComPtr<Object> object, std::string_view name) {
    if constexpr (std::is_base_of_v<IDirect3DResource9, Object>)
        succeed(object->SetPrivateData(kDebugName, name.data(), static_cast<DWORD>(name.size()), 0));
    else
        succeed(object->SetPrivateData(kDebugName, static_cast<UINT>(name.size()), name.data()));
    return object;
}

/// Ready to draw, with nothing to complain of.
class Debugged : public Gpu {
public:
    Debugged() : Gpu(D3D_FEATURE_LEVEL_11_1, D3D11_CREATE_DEVICE_DEBUG) {
        named(target, "scene");
        bind(context.Get(), color.Get());
    }

    /// Those since the last call, a line each.
    std::string messages() {
        std::string all;
        for (UINT64 index = 0; index < queue->GetNumStoredMessages(); ++index) {
            SIZE_T size = 0;
            queue->GetMessage(index, nullptr, &size);
            std::vector<D3D11_MESSAGE> room(size / sizeof(D3D11_MESSAGE) + 1);
            succeed(queue->GetMessage(index, room.data(), &size));
            all += std::string(all.empty() ? "" : "\n") + room[0].pDescription;
            last = room[0];
        }
        queue->ClearStoredMessages();
        return all;
    }

    std::string afterDraw(UINT count = 3) {
        context->Draw(count, 0);
        return messages();
    }

    [[nodiscard]] ComPtr<ID3D11VertexShader> vertexShader(const std::vector<std::byte>& code) const {
        ComPtr<ID3D11VertexShader> shader;
        succeed(device->CreateVertexShader(code.data(), code.size(), nullptr, &shader));
        return shader;
    }

    ComPtr<ID3D11InfoQueue> queue = as<ID3D11InfoQueue>(device);
    ComPtr<ID3D11Buffer> color = named(constants(kGreen, D3D11_USAGE_DYNAMIC), "color");
    D3D11_MESSAGE last{};
};

std::vector<std::byte> readsInput(const std::string& semantic) {
    return assemble("vs_4_0\n dcl_input v0.xyzw : " + semantic +
                    "\n dcl_output_siv o0.xyzw, position  mov o0, v0  ret");
}

constexpr D3D11_INPUT_ELEMENT_DESC kPosition{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT};

} // namespace

TEST_CASE_METHOD(Debugged, "The debug layer is silent on a correct frame, and absent unless asked for", "[debug]") {
    const Window window;
    const auto list = deferred();
    draw(list.Get(), kRed);
    context->ExecuteCommandList(finish(list).Get(), TRUE);
    context->Draw(3, 0);
    presentColor(makeChain(device.Get(), window.handle).Get(), kGreen);
    CHECK(shown() == packed(kGreen));
    CHECK(as<ID3D11Debug>(device)->ValidateContext(context.Get()) == S_OK);

    const Gpu plain;
    ComPtr<ID3D11Debug> debug;
    CHECK(plain.device->QueryInterface(IID_PPV_ARGS(&debug)) == E_NOINTERFACE);
    plain.context->CopyResource(nullptr, nullptr);
    CHECK(messages().empty());
}

TEST_CASE_METHOD(Debugged, "A wrong bind flag is named", "[debug]") {
    const auto albedo = named(texture(textureDesc(D3D11_BIND_SHADER_RESOURCE)), "albedo");
    CHECK(device->CreateRenderTargetView(albedo.Get(), nullptr, nullptr) == E_INVALIDARG);
    CHECK(messages() == R"(CreateRenderTargetView: the resource lacks D3D11_BIND_RENDER_TARGET ["albedo"])");
    CHECK(last.Severity == D3D11_MESSAGE_SEVERITY_ERROR);
    context->IASetIndexBuffer(color.Get(), DXGI_FORMAT_R16_UINT, 0);
    CHECK(messages() == R"(IASetIndexBuffer: the buffer lacks D3D11_BIND_INDEX_BUFFER ["color"])");
}

TEST_CASE_METHOD(Debugged, "An input layout that does not match is named", "[debug]") {
    const std::vector<std::byte> positions = readsInput("POSITION0");
    const std::vector<std::byte> normals = readsInput("NORMAL0");
    CHECK(device->CreateInputLayout(&kPosition, 1, normals.data(), normals.size(), nullptr) == E_INVALIDARG);
    CHECK(messages() == "CreateInputLayout: the shader reads NORMAL0, which no element provides");

    context->VSSetShader(named(vertexShader(normals), "lit").Get(), nullptr, 0);
    CHECK(afterDraw() == R"(Draw: the vertex shader has inputs, and no input layout is set ["lit"])");
    ComPtr<ID3D11InputLayout> layout;
    succeed(device->CreateInputLayout(&kPosition, 1, positions.data(), positions.size(), &layout));
    context->IASetInputLayout(named(layout, "plain").Get());
    CHECK_THAT(afterDraw(), Contains(R"(reads NORMAL0, which the input layout does not provide ["lit", "plain"])") &&
                                Contains("vertex buffer 0 is read, and is not set"));

    const auto mesh = named(buffer({48, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER}), "mesh");
    const std::array<UINT, 2> strideAndOffset{16, 0};
    context->VSSetShader(vertexShader(positions).Get(), nullptr, 0);
    context->IASetVertexBuffers(0, 1, mesh.GetAddressOf(), &strideAndOffset[0], &strideAndOffset[1]);
    CHECK(afterDraw(3).empty());
    CHECK(afterDraw(4) == R"(Draw: the draw reads past the end of vertex buffer 0 ["mesh"])");
}

TEST_CASE_METHOD(Debugged, "A target that is also bound as a texture is named, in either order", "[debug]") {
    const auto input = shaderView(target.Get());
    context->PSSetShaderResources(0, 1, input.GetAddressOf());
    CHECK(messages() ==
          R"(PSSetShaderResources: the resource is still bound as an output, so the slot is set to null ["scene"])");
    CHECK(last.ID == D3D11_MESSAGE_ID_DEVICE_PSSETSHADERRESOURCES_HAZARD);
    CHECK(last.Severity == D3D11_MESSAGE_SEVERITY_WARNING);
    context->OMSetRenderTargets(0, nullptr, nullptr);
    context->PSSetShaderResources(0, 1, input.GetAddressOf());
    context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
    CHECK(messages() ==
          R"(OMSetRenderTargets: the resource is still bound as an input, which is set to null ["scene"])");
}

TEST_CASE_METHOD(Debugged, "ReportLiveDeviceObjects lists what the program still holds", "[debug]") {
    const std::wstring name = L"for\u00eat";
    auto leaked = texture(textureDesc(0));
    leaked->SetPrivateData(kWideDebugName, static_cast<UINT>(2 * name.size()), name.data());
    const auto report = [&] {
        succeed(as<ID3D11Debug>(device)->ReportLiveDeviceObjects(D3D11_RLDO_DETAIL));
        return messages();
    };
    CHECK_THAT(report(), Contains("the program holds 7 objects") && Contains("live 2D texture at ") &&
                             Contains("with 1 reference [\"for\xc3\xaat\"]"));
    CHECK(last.ID == D3D11_MESSAGE_ID_LIVE_TEXTURE2D);
    leaked.Reset();
    CHECK_THAT(report(), Contains("the program holds 6 objects") && !Contains("for\xc3\xaat"));
}

TEST_CASE_METHOD(Debugged, "State that a draw needs and lacks is named", "[debug]") {
    SECTION("the viewport") {
        context->RSSetViewports(0, nullptr);
        CHECK(afterDraw() == "Draw: no viewport is set, so nothing is drawn");
    }
    SECTION("the topology") {
        context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED);
        CHECK(afterDraw() == "Draw: no primitive topology is set");
        CHECK(as<ID3D11Debug>(device)->ValidateContext(context.Get()) == E_FAIL);
    }
    SECTION("a constant buffer") {
        bind(context.Get(), nullptr);
        CHECK(afterDraw() == "Draw: the pixel shader reads constant buffer 0, which is not set");
    }
    SECTION("the indices") {
        context->DrawIndexed(3, 0, 0);
        CHECK(messages() == "DrawIndexed: no index buffer is set");
    }
    SECTION("the compute shader") {
        context->Dispatch(1, 1, 1);
        CHECK(messages() == "Dispatch: no compute shader is set");
    }
}

TEST_CASE_METHOD(Debugged, "Shaders that do not fit each other, or their views, are named", "[debug]") {
    const auto shader = named(pixelShader(R"(ps_4_0
        dcl_input_ps linear v1.xyz : TEXCOORD2
        dcl_sampler s0, mode_default  dcl_resource_texturecube (float,float,float,float) t0  dcl_output o0.xyzw
        sample o0, v1.xyzx, t0, s0  ret)"),
                              "sky");
    context->PSSetShader(shader.Get(), nullptr, 0);
    const auto flat = shaderView(named(texture(textureDesc(D3D11_BIND_SHADER_RESOURCE)), "clouds").Get());
    context->PSSetShaderResources(0, 1, flat.GetAddressOf());
    CHECK_THAT(afterDraw(),
               Contains(R"(the pixel shader reads TEXCOORD2, which the vertex shader does not provide ["sky"])") &&
                   Contains(R"(declares t0 as a cube, and the view is of a 2D texture ["clouds"])") &&
                   Contains("uses sampler 0, which is not set"));
    CHECK(shown() == 0);
}

TEST_CASE_METHOD(Debugged, "Mistakes with Map are named", "[debug]") {
    D3D11_MAPPED_SUBRESOURCE mapped{};
    CHECK(context->Map(target.Get(), 0, D3D11_MAP_READ, 0, &mapped) == E_INVALIDARG);
    CHECK(messages() == R"(Map: the resource's usage and CPU access do not allow this kind of map ["scene"])");
    succeed(context->Map(color.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    CHECK(afterDraw() == R"(Draw: a resource that is read is still mapped ["color"])");
    context->Unmap(color.Get(), 0);
    context->Unmap(color.Get(), 0);
    CHECK(messages() == R"(Unmap: the subresource is not mapped ["color"])");
}

TEST_CASE_METHOD(Debugged, "Copies that cannot be made are named", "[debug]") {
    const auto half = named(texture(textureDesc(0, DXGI_FORMAT_R8G8B8A8_UNORM, kSize / 2)), "half");
    context->CopyResource(half.Get(), target.Get());
    CHECK(messages() == R"(CopyResource: the resources' sizes differ ["half", "scene"])");
    context->CopyResource(target.Get(), named(Gpu().target, "alien").Get());
    CHECK(messages() == R"(CopyResource: the object belongs to another device ["alien"])");
}

TEST_CASE_METHOD(Debugged, "Another device's target is bound, as on Windows, and is not drawn to", "[debug]") {
    const Gpu other;
    context->OMSetRenderTargets(1, named(other.view, "alien").GetAddressOf(), nullptr);
    ComPtr<ID3D11RenderTargetView> bound;
    context->OMGetRenderTargets(1, &bound, nullptr);
    CHECK(bound.Get() == other.view.Get());
    CHECK(afterDraw() == R"(Draw: a target belongs to another device ["alien"])");
    CHECK(other.shown() == 0);
}

TEST_CASE_METHOD(Debugged, "A back buffer that blocks ResizeBuffers is named", "[debug]") {
    const Window window;
    const auto chain = makeChain(device.Get(), window.handle);
    ComPtr<ID3D11Texture2D> held;
    succeed(chain->GetBuffer(0, IID_PPV_ARGS(&held)));
    named(held, "back");
    CHECK(chain->ResizeBuffers(0, 8, 8, DXGI_FORMAT_UNKNOWN, 0) == DXGI_ERROR_INVALID_CALL);
    CHECK(messages() == R"(ResizeBuffers: the buffers and their views must be released first ["back"])");
}

TEST_CASE("makes Direct3D 9's mistakes", "[.child]") {
    using namespace d3d9;
    const auto& gpu = *new d3d9::Gpu;
    ComPtr<IDirect3DTexture9> texture;
    succeed(gpu->CreateTexture(8, 8, 1, D3DUSAGE_RENDERTARGET, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT, &texture, nullptr));
    named(texture, "mirror\nweft: %s");
    gpu->BeginScene();
    gpu.draw(quad(kWhite));
    std::puts("all was well");
    std::fflush(stdout);

    D3DLOCKED_RECT locked{};
    texture->LockRect(0, &locked, nullptr, 0);
    ComPtr<IDirect3DSurface9> level;
    texture->GetSurfaceLevel(0, &level);
    gpu->SetRenderTarget(0, level.Get());
    gpu->SetTexture(0, texture.Get());
    gpu.draw(quad(kWhite));
    gpu->EndScene();
    gpu->DrawIndexedPrimitive(D3DPT_TRIANGLELIST, 0, 0, 3, 0, 1);
    D3DPRESENT_PARAMETERS parameters = gpu.parameters();
    gpu->Reset(&parameters);
    texture.Detach();
}

TEST_CASE("Direct3D 9 logs its mistakes and leaks with the objects' names, which stay text", "[d3d9][debug]") {
    const std::filesystem::path log = temporaryPath("log.txt");
    const ChildResult child =
        runChild("makes Direct3D 9's mistakes", {{"WEFT_DEBUG", "1"}, {"WEFT_LOG", log.string()}});
    CHECK(child.status == 0);
    const std::string name = R"( ["mirror?weft: %s"])";
    for (const std::string& text : {child.output, readFile(log)}) {
        CHECK_THAT(text, Contains("LockRect: the resource is not lockable" + name));
        CHECK_THAT(text, Contains("sampler 0 is also a render target, so the draw reads a copy" + name));
        CHECK_THAT(text, Contains("DrawIndexedPrimitive: the draw is outside BeginScene and EndScene"));
        CHECK_THAT(text, Contains("DrawIndexedPrimitive: no index buffer is set"));
        CHECK_THAT(text,
                   Contains("Reset: the program still holds a resource in the default pool, or a swap chain" + name));
        CHECK_THAT(text, Contains("ExitProcess: live texture at ") && Contains("with 1 reference" + name));
    }
    DeleteFileW(log.c_str());
}

TEST_CASE("binds a target as a texture", "[.child]") {
    const Gpu gpu;
    gpu.draw(gpu.context.Get(), kGreen);
    UINT support = 0;
    gpu.device->CheckFeatureSupport(static_cast<D3D11_FEATURE>(1000), &support, sizeof(support));
    std::puts("all was well");
    std::fflush(stdout);
    gpu.context->PSSetShaderResources(0, 1, gpu.shaderView(gpu.target.Get()).GetAddressOf());
}

TEST_CASE("fail_on_error ends the process at the first error or hazard", "[debug]") {
    const auto [testCase, cause] =
        GENERATE(table<std::string, std::string>({{"binds a target as a texture", "still bound as an output"},
                                                  {"makes Direct3D 9's mistakes", "not lockable"}}));
    const ChildResult child = runChild(testCase, {{"WEFT_FAIL_ON_ERROR", "1"}});
    CHECK(child.status == 70);
    CHECK_THAT(child.output, Contains("all was well") && Contains(cause) && !Contains("Reset"));
}

TEST_CASE("asks twice for what Weft lacks or refuses", "[.child]") {
    const Gpu gpu;
    const Window window;
    const auto chain = makeChain(gpu.device.Get(), window.handle);
    const auto factory = factoryOf(gpu.device.Get());
    const auto call = []<class... Arguments>(const char* name, Arguments... arguments) {
        const auto function = GetProcAddress(GetModuleHandleA("dxgi.dll"), name);
        return std::bit_cast<HRESULT(WINAPI*)(Arguments...)>(function)(arguments...);
    };
    RECT area{0, 0, 8, 8};
    POINT offset{};
    const DXGI_PRESENT_PARAMETERS scroll{.pScrollRect = &area, .pScrollOffset = &offset};
    void* object = nullptr;
    for (int round = 0; round < 2; ++round) {
        CHECK(call("DXGIReportAdapterConfiguration", object) == E_NOTIMPL);
        CHECK(call("PIXBeginCapture", 0, object) == E_NOTIMPL);
        CHECK(call("PIXEndCapture", FALSE) == E_NOTIMPL);
        CHECK(call("DXGIGetDebugInterface1", 0, &__uuidof(IUnknown), &object) == E_NOINTERFACE);
        CHECK(gpu.device->QueryInterface(__uuidof(ID3D10Device), &object) == E_NOINTERFACE);
        CHECK(gpu.device->QueryInterface(__uuidof(ID3D11VideoDevice), &object) == E_NOINTERFACE);
        CHECK(gpu.context->QueryInterface(__uuidof(ID3D11VideoContext), &object) == E_NOINTERFACE);
        CHECK(chain->GetCoreWindow(__uuidof(IUnknown), &object) == DXGI_ERROR_INVALID_CALL);
        CHECK(chain->Present1(0, 0, &scroll) == S_OK);
        CHECK(factory->RegisterStereoStatusEvent(nullptr, nullptr) == DXGI_ERROR_INVALID_CALL);
        CHECK(as<IDXGIDevice>(gpu.device)->SetGPUThreadPriority(8) == E_INVALIDARG);
        CHECK(gpu.target->GetPrivateData(kDebugName, nullptr, nullptr) == E_INVALIDARG);
        gpu.context->Unmap(nullptr, 0);
        as<ID3D11DeviceContext1>(gpu.deferred())->SwapDeviceContextState(nullptr, nullptr);
    }
}

TEST_CASE("What Weft lacks or refuses is logged once, without the debug layer", "[debug]") {
    const ChildResult child = runChild("asks twice for what Weft lacks or refuses");
    CHECK(child.status == 0);
    for (const std::string start :
         {"DXGIReportAdapterConfiguration:", "PIXBeginCapture:", "PIXEndCapture:", "DXGIGetDebugInterface1:",
          "QueryInterface: Weft has no Direct3D 10", "QueryInterface: Weft has no video device",
          "QueryInterface: Weft has no video context", "GetCoreWindow:", "Present1:", "RegisterStereoStatusEvent:",
          "SetGPUThreadPriority:", "GetPrivateData:", "Unmap:", "SwapDeviceContextState:"}) {
        CHECK_THAT(child.output, Contains("weft: " + start));
        CHECK(child.output.find(start) == child.output.rfind(start));
    }
}

TEST_CASE("sets markers", "[.child]") {
    const Gpu gpu;
    const auto annotation = as<ID3DUserDefinedAnnotation>(gpu.context);
    CHECK(annotation->GetStatus());
    CHECK(D3DPERF_GetStatus() != 0);
    CHECK(annotation->BeginEvent(L"shadow pass") == 0);
    annotation->SetMarker(L"first caster");
    D3DPERF_BeginEvent(0, L"older event");
    D3DPERF_EndEvent();
    CHECK(annotation->EndEvent() == 0);
    CHECK(annotation->EndEvent() == -1);
}

TEST_CASE("The program's markers reach the trace, also those that it sets through d3d9.dll", "[debug]") {
    const std::filesystem::path trace = temporaryPath("trace.json");
    CHECK(runChild("sets markers", {{"WEFT_TRACE", trace.string()}}).status == 0);
    CHECK_THAT(readFile(trace), Contains("shadow pass") && Contains("first caster") && Contains("older event"));
    DeleteFileW(trace.c_str());
}

} // namespace weft::test
