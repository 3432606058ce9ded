#include "api/d3d9_gpu.h"
#include "api/host.h"

#include <array>
#include <thread>

namespace weft::test::d3d9 {
namespace {

/// The middle of what a swap chain last presented.
D3DCOLOR shown(const Gpu& gpu, IDirect3DSwapChain9& chain) {
    ComPtr<IDirect3DSurface9> copy;
    REQUIRE(gpu->CreateOffscreenPlainSurface(Gpu::kSize, Gpu::kSize, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM,
                                             copy.GetAddressOf(), nullptr) == D3D_OK);
    REQUIRE(chain.GetFrontBufferData(copy.Get()) == D3D_OK);
    D3DLOCKED_RECT locked{};
    REQUIRE(copy->LockRect(&locked, nullptr, D3DLOCK_READONLY) == D3D_OK);
    return static_cast<const D3DCOLOR*>(locked.pBits)[Gpu::kSize * (Gpu::kSize + 1) / 2];
}

} // namespace

TEST_CASE("Scenes do not nest, and only one that has begun can end", "[d3d9]") {
    const Gpu gpu;
    CHECK(gpu->EndScene() == D3DERR_INVALIDCALL);
    CHECK(gpu->BeginScene() == D3D_OK);
    CHECK(gpu->BeginScene() == D3DERR_INVALIDCALL);
    CHECK(gpu->EndScene() == D3D_OK);
    CHECK(gpu->EndScene() == D3DERR_INVALIDCALL);
}

TEST_CASE("EndScene starts the work and does not wait for it", "[d3d9]") {
    const Environment environment(Variables{{"WEFT_THREADS", "2"}}); // With one, this thread does the work.
    const Gpu gpu;
    std::array<ComPtr<IDirect3DQuery9>, 2> stamps;
    for (auto& stamp : stamps) REQUIRE(gpu->CreateQuery(D3DQUERYTYPE_TIMESTAMP, stamp.GetAddressOf()) == D3D_OK);
    ComPtr<IDirect3DSurface9> large;
    REQUIRE(gpu->CreateRenderTarget(2048, 2048, D3DFMT_A8R8G8B8, D3DMULTISAMPLE_NONE, 0, FALSE, large.GetAddressOf(),
                                    nullptr) == D3D_OK);
    gpu->SetRenderTarget(0, large.Get());
    gpu->SetDepthStencilSurface(nullptr);
    gpu->SetRenderState(D3DRS_ALPHABLENDENABLE, TRUE);
    gpu->SetRenderState(D3DRS_DESTBLEND, D3DBLEND_ONE);

    // A busy machine may hold this thread up until a scene is finished, but not for scene after ever longer scene.
    UINT64 time = 0;
    bool outran = false;
    for (D3DCOLOR draws = 8; !outran && draws < 256; draws += 8) {
        gpu->ColorFill(large.Get(), nullptr, 0);
        gpu->BeginScene();
        for (D3DCOLOR i = 0; i < draws; ++i) gpu.draw(quad(1));
        stamps[0]->Issue(D3DISSUE_END);
        REQUIRE(gpu->EndScene() == D3D_OK);
        outran = stamps[0]->GetData(&time, sizeof(time), 0) == S_FALSE;
        CHECK(gpu.pixel() == draws);
    }
    CHECK(outran);

    // No call follows this scene until it has surely finished. Had it not started, the first poll would find nothing.
    bool started = false;
    for (DWORD pause = 10; !started && pause < 10000; pause *= 2) {
        gpu->BeginScene();
        gpu.draw(quad(1));
        stamps[1]->Issue(D3DISSUE_END);
        gpu->EndScene();
        Sleep(pause);
        started = stamps[1]->GetData(&time, sizeof(time), 0) == S_OK;
    }
    CHECK(started);
}

TEST_CASE("Bindings survive scenes and Present", "[d3d9]") {
    const Gpu gpu;
    gpu->SetTexture(0, gpu.texture(1, 1, D3DFMT_A8R8G8B8, &kGreen, 4).Get());
    for (int frame = 0; frame < 3; ++frame) {
        gpu.clear();
        gpu->BeginScene();
        gpu.draw(quad(kWhite));
        gpu->EndScene();
        CHECK(gpu.pixel() == kGreen);
        CHECK(gpu->Present(nullptr, nullptr, nullptr, nullptr) == D3D_OK);
    }
}

TEST_CASE("Draws outside a scene, and several scenes a frame, all land in order", "[d3d9]") {
    const Gpu gpu;
    gpu.draw(quad(kRed, 0.5F));
    CHECK(gpu.pixel() == kRed);
    for (const auto& [color, depth] : {std::pair{kGreen, 0.25F}, std::pair{kBlue, 0.4F}}) {
        gpu->BeginScene();
        gpu.draw(quad(color, depth));
        gpu->EndScene();
    }
    CHECK(gpu.pixel() == kGreen);
}

TEST_CASE("One scene draws to several swap chains", "[d3d9]") {
    const Gpu gpu;
    std::array<ComPtr<IDirect3DSwapChain9>, 2> chains;
    D3DPRESENT_PARAMETERS parameters = gpu.parameters();
    REQUIRE(gpu->GetSwapChain(0, chains[0].GetAddressOf()) == D3D_OK);
    REQUIRE(gpu->CreateAdditionalSwapChain(&parameters, chains[1].GetAddressOf()) == D3D_OK);
    gpu->BeginScene();
    for (size_t i = 0; i < chains.size(); ++i) {
        ComPtr<IDirect3DSurface9> buffer;
        CHECK(chains[i]->GetBackBuffer(0, D3DBACKBUFFER_TYPE_MONO, nullptr) == D3DERR_INVALIDCALL);
        REQUIRE(chains[i]->GetBackBuffer(0, D3DBACKBUFFER_TYPE_MONO, buffer.GetAddressOf()) == D3D_OK);
        gpu->SetRenderTarget(0, buffer.Get());
        gpu.draw(quad(i == 0 ? kRed : kBlue));
    }
    gpu->EndScene();
    for (const auto& chain : chains) CHECK(chain->Present(nullptr, nullptr, nullptr, nullptr, 0) == D3D_OK);
    CHECK(shown(gpu, *chains[0].Get()) == kRed);
    CHECK(shown(gpu, *chains[1].Get()) == kBlue);
}

TEST_CASE("A refused Reset keeps the device whole, and a good one keeps managed textures", "[d3d9]") {
    const Gpu gpu;
    const ComPtr<IDirect3DTexture9> texture = gpu.texture(1, 1, D3DFMT_A8R8G8B8, &kGreen, 4);
    D3DPRESENT_PARAMETERS parameters = gpu.parameters();
    ComPtr<IDirect3DSurface9> held = gpu.target();
    CHECK(gpu->Reset(&parameters) == D3DERR_INVALIDCALL);
    CHECK(gpu->TestCooperativeLevel() == D3DERR_DEVICENOTRESET);
    gpu.draw(quad(kRed));
    CHECK(gpu.pixel() == kRed);

    held.Reset();
    REQUIRE(gpu->Reset(&parameters) == D3D_OK);
    gpu.clear();
    gpu->SetFVF(Vertex::kFvf);
    gpu->SetTextureStageState(0, D3DTSS_COLOROP, D3DTOP_SELECTARG1);
    gpu->SetTexture(0, texture.Get());
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kGreen);
}

TEST_CASE("A MULTITHREADED device takes calls from several threads", "[d3d9]") {
    const Gpu gpu(D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_MULTITHREADED);
    gpu->SetRenderState(D3DRS_ALPHABLENDENABLE, TRUE);
    gpu->SetRenderState(D3DRS_DESTBLEND, D3DBLEND_ONE);
    const auto work = [&](D3DCOLOR step) {
        for (int i = 0; i < 200; ++i) {
            ComPtr<IDirect3DTexture9> texture;
            gpu->CreateTexture(4, 4, 0, 0, D3DFMT_DXT1, D3DPOOL_MANAGED, texture.GetAddressOf(), nullptr);
            gpu->SetTexture(3, texture.Get());
            gpu->DrawPrimitiveUP(D3DPT_TRIANGLESTRIP, 2, quad(step).data(), sizeof(Vertex));
        }
    };
    std::thread other(work, 0x100);
    work(1);
    other.join();
    CHECK(gpu.pixel() == D3DCOLOR_XRGB(0, 200, 200));
}

} // namespace weft::test::d3d9
