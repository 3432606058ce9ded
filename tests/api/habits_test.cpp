// What games do against the rules, and get away with on a graphics card.

#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace weft::test {
namespace {

void* mapToDiscard(ID3D11DeviceContext* context, ID3D11Resource* resource) {
    D3D11_MAPPED_SUBRESOURCE mapped{};
    succeed(context->Map(resource, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    return mapped.pData;
}

/// A picture that depends on the host's arithmetic wherever Weft leaves that to the program's mode.
std::vector<uint32_t> drawWithFractions(HWND window) {
    const Gpu gpu;
    const auto srgb = gpu.texture(textureDesc(D3D11_BIND_RENDER_TARGET, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB));
    const auto view = gpu.targetView(srgb.Get());
    const auto shader = gpu.pixelShader(R"(ps_4_0
        dcl_input_ps_siv linear noperspective v0.xy, position  dcl_output o0.xyzw  dcl_temps 1
        div r0, l(1.0, 2.0, 0.1, 1.0), l(3.0, 7.0, 0.0, 9.0)
        sincos r0.x, null, r0.x
        div o0, r0, v0.xyxy
        ret)");
    const D3D11_VIEWPORT viewport{0.3F, 0.7F, 20.1F, 25.9F, 0.1F, 0.9F};
    gpu.bind(gpu.context.Get(), nullptr);
    gpu.context->RSSetViewports(1, &viewport);
    gpu.context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
    gpu.context->PSSetShader(shader.Get(), nullptr, 0);
    gpu.context->ClearRenderTargetView(view.Get(), Color{0.1F, 0.3F, NAN, 0.7F}.data());
    gpu.context->Draw(3, 0);
    presentColor(makeChain(gpu.device.Get(), window).Get(), {0.1F, 0.2F, 0.3F, 1});
    return gpu.read(srgb.Get());
}

/// Called as the process ends, after its other threads have been killed, as the destructors of an engine's DLL are.
struct LateUser {
    static inline Gpu* gpu = nullptr;
    static inline d3d9::Gpu* nine = nullptr;
    static inline IDXGISwapChain1* chain = nullptr;

    static void NTAPI onEvent(void* /*module*/, DWORD reason, void* /*reserved*/) {
        if (reason != DLL_PROCESS_DETACH || !gpu) return;
        chain->Present(0, 0);
        gpu->context->ClearState();
        gpu->context->Flush();
        chain->Release();
        delete gpu;
        (*nine)->Present(nullptr, nullptr, nullptr, nullptr);
        (*nine)->Release();
    }
};
[[gnu::section(".CRT$XLW"), gnu::used]] const auto kOnProcessEvent = &LateUser::onEvent;

} // namespace

TEST_CASE_METHOD(Gpu, "What is written after Unmap is drawn, and write-only memory can be read", "[habits]") {
    const auto color = constants(kRed, D3D11_USAGE_DYNAMIC);
    bind(context.Get(), color.Get());
    auto* mapped = static_cast<Color*>(mapToDiscard(context.Get(), color.Get()));
    *mapped = kBlue;
    CHECK(*mapped == kBlue);
    context->Unmap(color.Get(), 0);
    *mapped = kGreen;
    context->Draw(3, 0);
    CHECK(shown() == packed(kGreen));
}

TEST_CASE_METHOD(Gpu, "Writing a little past a mapped buffer harms no other", "[habits]") {
    const auto [size, excess] = GENERATE(table<UINT, UINT>({{16, 16}, {1024, 64}, {1 << 16, 64}}));
    const bool isDeferred = GENERATE(false, true);
    const ComPtr<ID3D11DeviceContext> user = isDeferred ? deferred() : ComPtr<ID3D11DeviceContext>(context.Get());
    const auto overrun = buffer({size, D3D11_USAGE_DYNAMIC, D3D11_BIND_VERTEX_BUFFER, D3D11_CPU_ACCESS_WRITE});
    const auto color = constants(kRed, D3D11_USAGE_DYNAMIC);
    void* first = mapToDiscard(user.Get(), overrun.Get());
    *static_cast<Color*>(mapToDiscard(user.Get(), color.Get())) = kGreen;
    std::memset(first, 0x3f, size + excess);
    user->Unmap(overrun.Get(), 0);
    user->Unmap(color.Get(), 0);
    bind(user.Get(), color.Get());
    user->Draw(3, 0);
    if (isDeferred) context->ExecuteCommandList(finish(user).Get(), FALSE);
    CHECK(shown() == packed(kGreen));
}

TEST_CASE_METHOD(Gpu, "New resources are zero, also in memory that others have had", "[habits]") {
    const UINT size = GENERATE(8, 256);
    const std::vector<uint32_t> ones(size * size, ~0U);
    for (const UINT bind : {D3D11_BIND_SHADER_RESOURCE, D3D11_BIND_RENDER_TARGET, D3D11_BIND_UNORDERED_ACCESS}) {
        const D3D11_TEXTURE2D_DESC desc = textureDesc(bind, DXGI_FORMAT_R8G8B8A8_UNORM, size);
        CHECK(uniform(texture(desc, ones.data(), 4 * size).Get()) == ~0U);
        CHECK(uniform(texture(desc).Get()) == 0);
    }
    const D3D11_BUFFER_DESC desc{4 * size * size, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER};
    CHECK(uniform(buffer(desc, ones.data()).Get()) == ~0U);
    CHECK(uniform(buffer(desc).Get()) == 0);
}

TEST_CASE_METHOD(Gpu, "A default texture may ask for CPU access, which it does not get", "[habits]") {
    D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE;
    target = texture(desc);
    view = targetView(target.Get());
    draw(context.Get(), kGreen);
    CHECK(shown() == packed(kGreen));
    D3D11_MAPPED_SUBRESOURCE mapped{};
    CHECK(context->Map(target.Get(), 0, D3D11_MAP_READ, 0, &mapped) == E_INVALIDARG);
    desc.Format = DXGI_FORMAT_D32_FLOAT;
    desc.BindFlags = D3D11_BIND_DEPTH_STENCIL;
    CHECK(device->CreateTexture2D(&desc, nullptr, nullptr) == E_INVALIDARG);
}

TEST_CASE_METHOD(Gpu, "A query may be begun twice, or never ended", "[habits]") {
    auto abandoned = query(D3D11_QUERY_PIPELINE_STATISTICS);
    const auto counted = query(D3D11_QUERY_OCCLUSION);
    context->Begin(abandoned.Get());
    context->Begin(counted.Get());
    draw(context.Get(), kRed);
    CHECK(context->GetData(abandoned.Get(), nullptr, 0, 0) == DXGI_ERROR_INVALID_CALL);
    abandoned.Reset();
    context->Begin(counted.Get());
    draw(context.Get(), kGreen);
    context->End(counted.Get());
    CHECK(data<UINT64>(counted.Get()) == kPixels);
    context->Begin(counted.Get());
    CHECK(shown() == packed(kGreen));
}

TEST_CASE("A device that is released too often outlives its objects", "[habits]") {
    ComPtr<ID3D11Texture2D> texture;
    ID3D11Device* device = nullptr;
    {
        const Gpu gpu;
        texture = gpu.target;
        device = gpu.device.Get();
    }
    CHECK(device->Release() == 0);
    CHECK(device->Release() == 0);
    CHECK(texture.Reset() == 0);
}

TEST_CASE_METHOD(Gpu, "What is bound from a device that is gone is not handed out again", "[habits]") {
    ComPtr<ID3D11PixelShader> shader;
    ComPtr<ID3D11RasterizerState> rasterizer;
    ComPtr<ID3D11RenderTargetView> color;
    const auto countBound = [&] {
        context->PSGetShader(&shader, nullptr, nullptr);
        context->RSGetState(&rasterizer);
        context->OMGetRenderTargets(1, &color, nullptr);
        return int{shader.Get() != nullptr} + int{rasterizer.Get() != nullptr} + int{color.Get() != nullptr};
    };
    {
        const Gpu other;
        const D3D11_RASTERIZER_DESC desc{D3D11_FILL_SOLID, D3D11_CULL_NONE};
        ComPtr<ID3D11RasterizerState> state;
        succeed(other.device->CreateRasterizerState(&desc, &state));
        const auto empty = other.pixelShader("ps_4_0 ret");
        context->PSSetShader(empty.Get(), nullptr, 0);
        context->RSSetState(state.Get());
        context->OMSetRenderTargets(1, other.view.GetAddressOf(), nullptr);
        CHECK(countBound() == 3);
        shader.Reset();
        rasterizer.Reset();
        color.Reset();
    }
    CHECK(countBound() == 0);
    context->ClearState();
    draw(context.Get(), kGreen);
    CHECK(shown() == packed(kGreen));
}

TEST_CASE("Devices of both APIs, and several swap chains, take turns on one window", "[habits]") {
    const Window window;
    const Gpu first;
    const Gpu second;
    const d3d9::Gpu nine;
    std::array chains{makeChain(first.device.Get(), window.handle), makeChain(first.device.Get(), window.handle),
                      makeChain(second.device.Get(), window.handle)};
    D3DPRESENT_PARAMETERS parameters = nine.parameters();
    parameters.hDeviceWindow = window.handle;
    ComPtr<IDirect3DSwapChain9> older;
    succeed(nine->CreateAdditionalSwapChain(&parameters, &older));
    ComPtr<IDirect3DSurface9> buffer;
    succeed(older->GetBackBuffer(0, D3DBACKBUFFER_TYPE_MONO, &buffer));
    succeed(nine->ColorFill(buffer.Get(), nullptr, d3d9::kWhite));

    const std::array colors{kRed, kGreen, kBlue};
    for (int frame = 0; frame < 4; ++frame) {
        for (size_t i = 0; i < chains.size(); ++i) presentColor(chains[i].Get(), colors[i]);
        succeed(older->Present(nullptr, nullptr, nullptr, nullptr, 0));
    }
    // Releasing a swap chain waits for its frames.
    for (auto& chain : chains) chain.Reset();
    succeed(older->Present(nullptr, nullptr, nullptr, nullptr, 0));
    older.Reset();
    CHECK(window.color() == RGB(255, 255, 255));
    presentColor(makeChain(second.device.Get(), window.handle).Get(), kGreen);
    CHECK(window.color() == RGB(0, 255, 0));
}

TEST_CASE("exits with work in flight", "[.child]") {
    const auto* window = new Window;
    auto* gpu = new Gpu;
    auto* nine = new d3d9::Gpu;
    IDXGISwapChain1* chain = makeChain(gpu->device.Get(), window->handle).Detach();
    const auto slow = gpu->pixelShader(R"(ps_4_0  dcl_output o0.xyzw  dcl_temps 1
        mov r0.x, l(0)
        loop  iadd r0.x, r0.x, l(1)  ieq r0.y, r0.x, l(0x10000000)  breakc_nz r0.y  endloop
        mov o0, r0.xxxx  ret)");
    gpu->draw(gpu->context.Get(), kRed);
    gpu->context->PSSetShader(slow.Get(), nullptr, 0);
    gpu->context->Draw(3, 0);
    presentColor(chain, kGreen);
    for (int draw = 0; draw < 1000; ++draw) nine->draw(d3d9::quad(d3d9::kRed));
    succeed((*nine)->Present(nullptr, nullptr, nullptr, nullptr));
    if (GetEnvironmentVariableA("RELEASES_LATE", nullptr, 0))
        std::tie(LateUser::gpu, LateUser::nine, LateUser::chain) = std::tie(gpu, nine, chain);
}

TEST_CASE("A program may exit with work in flight, releasing nothing or releasing it after its threads are gone",
          "[habits]") {
    CHECK(runChild("exits with work in flight", {{"WEFT_THREADS", "2"}}).status == 0);
    CHECK(runChild("exits with work in flight", {{"WEFT_THREADS", "2"}, {"RELEASES_LATE", "1"}}).status == 0);
}

TEST_CASE("The program's floating-point mode changes no result, and is left as it was", "[habits]") {
    // With one thread, the program's does all the work.
    const Environment environment(Variables{{"WEFT_THREADS", GENERATE("1", "2")}});
    const Window window; // Wine cannot make one with exceptions unmasked.
    const std::vector<uint32_t> expected = drawWithFractions(window.handle);
    checkInEachRounding([&] { return drawWithFractions(window.handle) == expected; });
}

TEST_CASE("prints the adapters", "[.child]") {
    const d3d9::Gpu nine;
    ComPtr<IDirect3D9> direct3d;
    succeed(nine->GetDirect3D(&direct3d));
    D3DADAPTER_IDENTIFIER9 older{};
    succeed(direct3d->GetAdapterIdentifier(0, 0, &older));
    ComPtr<IDXGIAdapter> adapter;
    succeed(as<IDXGIDevice>(Gpu().device)->GetAdapter(&adapter));
    DXGI_ADAPTER_DESC desc{};
    succeed(adapter->GetDesc(&desc));
    std::printf("dxgi %x %x %ls %u;", desc.VendorId, desc.DeviceId, desc.Description,
                static_cast<UINT>(desc.DedicatedVideoMemory >> 20));
    std::printf("d3d9 %lx %lx %s %u;", older.VendorId, older.DeviceId, older.Description,
                nine->GetAvailableTextureMem() >> 20);
}

TEST_CASE("Video memory fits a signed 32-bit sum, and settings give the adapter another identity", "[habits]") {
    ComPtr<IDXGIAdapter> adapter;
    succeed(as<IDXGIDevice>(Gpu().device)->GetAdapter(&adapter));
    DXGI_ADAPTER_DESC desc{};
    succeed(adapter->GetDesc(&desc));
    CHECK(desc.DedicatedVideoMemory >= 128 << 20);
    CHECK(uint64_t{desc.DedicatedVideoMemory} + desc.DedicatedSystemMemory + desc.SharedSystemMemory <= INT32_MAX);
    CHECK(d3d9::Gpu()->GetAvailableTextureMem() <= INT32_MAX);

    const std::string output = runChild("prints the adapters", {{"WEFT_VENDOR_ID", "0x10de"},
                                                                {"WEFT_DEVICE_ID", "0x1c03"},
                                                                {"WEFT_ADAPTER_NAME", "Some Card"},
                                                                {"WEFT_VIDEO_MEMORY_MB", "3000"}})
                                   .output;
    CHECK_THAT(output, Catch::Contains("dxgi 10de 1c03 Some Card 3000;d3d9 10de 1c03 Some Card 2999;"));
}

TEST_CASE("presents no faster than 50 frames a second", "[.child]") {
    const auto millisecondsFor = [](const auto& present) {
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; frame < 15; ++frame) succeed(present());
        return (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    };
    // The frames that are still in flight at the end have not waited.
    constexpr int kLeast = 10 * 20;
    const Window window;
    const auto chain = makeChain(Gpu().device.Get(), window.handle);
    CHECK(millisecondsFor([&] { return chain->Present(0, 0); }) >= kLeast);
    const d3d9::Gpu nine;
    CHECK(millisecondsFor([&] { return nine->Present(nullptr, nullptr, nullptr, nullptr); }) >= kLeast);
}

TEST_CASE("The frame cap holds Present back", "[habits]") {
    CHECK(runChild("presents no faster than 50 frames a second", {{"WEFT_MAX_FPS", "50"}}).status == 0);
}

} // namespace weft::test
