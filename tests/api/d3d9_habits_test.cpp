// What Direct3D 9 games do against the rules, and get away with on a graphics card.

#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"
#include "support/legacy_assembler.h"

#include <algorithm>
#include <cstring>

namespace weft::test::d3d9 {
namespace {

constexpr UINT kQuadBytes = 4 * sizeof(Vertex);

ComPtr<IDirect3DVertexBuffer9> vertexBuffer(const Gpu& gpu, UINT size, DWORD usage, D3DPOOL pool) {
    ComPtr<IDirect3DVertexBuffer9> buffer;
    REQUIRE(gpu->CreateVertexBuffer(size, usage, 0, pool, &buffer, nullptr) == D3D_OK);
    return buffer;
}

DWORD samplesOf(IDirect3DQuery9* query) {
    DWORD samples = 0;
    while (query->GetData(&samples, sizeof(samples), 0) == S_FALSE) continue;
    return samples;
}

/// Pixels that depend on the arithmetic that d3d9.dll does on the program's thread.
std::vector<D3DCOLOR> drawWithFractions(HWND window) {
    const Gpu gpu(D3DCREATE_HARDWARE_VERTEXPROCESSING, window);
    const D3DLIGHT9 light{D3DLIGHT_SPOT,
                          {0.9F, 0.7F, 0.3F, 1},
                          {},
                          {},
                          {0.1F, 0.2F, -1},
                          {0.1F, 0, 0.9F},
                          10,
                          1.3F,
                          0.7F,
                          0.1F,
                          0.1F,
                          0.3F,
                          2.9F};
    const D3DMATERIAL9 material{.Diffuse = {1, 1, 1, 1}, .Emissive = {0.1F, 0.1F, 0.1F, 0}};
    const D3DMATRIX shift = translation(0.1F, 0.3F, 0.07F);
    const std::array<float, 24> vertices{-1, 1,  0.5F, 0, 0, -1, 1, 1,  0.5F, 0, 0, -1,
                                         -1, -1, 0.5F, 0, 0, -1, 1, -1, 0.5F, 0, 0, -1};
    gpu.clear(0xff123456);
    gpu->SetLight(0, &light);
    gpu->LightEnable(0, TRUE);
    gpu->SetMaterial(&material);
    gpu->SetTransform(D3DTS_WORLD, &shift);
    gpu->MultiplyTransform(D3DTS_WORLD, &shift);
    gpu->SetRenderState(D3DRS_LIGHTING, TRUE);
    gpu.setFloat(D3DRS_DEPTHBIAS, 0.0001F);
    gpu->SetFVF(D3DFVF_XYZ | D3DFVF_NORMAL);
    gpu->DrawPrimitiveUP(D3DPT_TRIANGLESTRIP, 2, vertices.data(), 6 * sizeof(float));
    gpu->Present(nullptr, nullptr, nullptr, nullptr);
    std::vector<D3DCOLOR> pixels;
    for (UINT i = 0; i < Gpu::kSize; ++i) pixels.push_back(gpu.pixel(i, i));
    return pixels;
}

} // namespace

TEST_CASE("A buffer takes what is written after Unlock, or a little past the lock", "[d3d9][habits]") {
    const auto [usage, pool, flags] = GENERATE(
        table<DWORD, D3DPOOL, DWORD>({{D3DUSAGE_WRITEONLY, D3DPOOL_MANAGED, 0},
                                      {D3DUSAGE_WRITEONLY, D3DPOOL_DEFAULT, 0},
                                      {D3DUSAGE_WRITEONLY | D3DUSAGE_DYNAMIC, D3DPOOL_DEFAULT, D3DLOCK_DISCARD}}));
    const UINT size = GENERATE(UINT{kQuadBytes}, 1U << 20);
    const Gpu gpu;
    const auto buffer = vertexBuffer(gpu, size, usage, pool);
    gpu->SetStreamSource(0, buffer.Get(), 0, sizeof(Vertex));
    for (const D3DCOLOR color : {kRed, kGreen, kBlue}) {
        void* data = nullptr;
        REQUIRE(buffer->Lock(0, kQuadBytes - sizeof(Vertex), &data, flags) == D3D_OK);
        REQUIRE(buffer->Unlock() == D3D_OK);
        std::memset(data, 0, kQuadBytes + 16);
        std::ranges::copy(quad(color), static_cast<Vertex*>(data));
        CHECK(static_cast<Vertex*>(data)[3].color == color);
        gpu->DrawPrimitive(D3DPT_TRIANGLESTRIP, 0, 2);
        CHECK(gpu.pixel(Gpu::kSize - 1, Gpu::kSize - 1) == color);
    }
}

TEST_CASE("A texture starts as zeros, and takes what is written after UnlockRect and a row too far", "[d3d9][habits]") {
    constexpr UINT kSide = 64;
    const Gpu gpu;
    ComPtr<IDirect3DTexture9> texture;
    REQUIRE(gpu->CreateTexture(kSide, kSide, 1, 0, D3DFMT_X8R8G8B8, D3DPOOL_MANAGED, &texture, nullptr) == D3D_OK);
    gpu->SetTexture(0, texture.Get());
    gpu.clear(kRed);
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kBlack);
    D3DLOCKED_RECT locked{};
    REQUIRE(texture->LockRect(0, &locked, nullptr, 0) == D3D_OK);
    REQUIRE(texture->UnlockRect(0) == D3D_OK);
    std::fill_n(static_cast<D3DCOLOR*>(locked.pBits), kSide * (kSide + 1), kGreen);
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kGreen);
}

TEST_CASE("An occlusion query may be begun twice, or never ended", "[d3d9][habits]") {
    const Gpu gpu;
    std::array<ComPtr<IDirect3DQuery9>, 2> queries;
    for (auto& query : queries) {
        REQUIRE(gpu->CreateQuery(D3DQUERYTYPE_OCCLUSION, &query) == D3D_OK);
        query->Issue(D3DISSUE_BEGIN);
    }
    gpu.draw(quad(kRed));
    CHECK(queries[0]->GetData(nullptr, 0, D3DGETDATA_FLUSH) == S_FALSE);
    queries[0].Reset();
    queries[1]->Issue(D3DISSUE_BEGIN);
    gpu.draw(quad(kGreen));
    queries[1]->Issue(D3DISSUE_END);
    CHECK(samplesOf(queries[1].Get()) == Gpu::kSize * Gpu::kSize);
}

TEST_CASE("Objects may be released while they are in use, and once too often", "[d3d9][habits]") {
    const Gpu gpu;
    IDirect3DTexture9* texture = gpu.texture(1, 1, D3DFMT_A8R8G8B8, &kGreen, 4).Detach();
    IDirect3DSurface9* level = nullptr;
    texture->GetSurfaceLevel(0, &level);
    gpu->SetTexture(0, texture);
    CHECK(level->Release() == 1);
    for (int release = 0; release < 3; ++release) CHECK(texture->Release() == 0);
    IDirect3DSurface9* backBuffer = gpu.target().Get();
    CHECK(backBuffer->Release() == 0);
    gpu.draw(quad(kWhite));
    gpu->SetTexture(0, nullptr);
    CHECK(gpu.pixel() == kGreen);

    // By now the texture is destroyed.
    CHECK(texture->Release() == 0);
    CHECK(level->Release() == 0);
    CHECK(gpu->SetTexture(0, texture) == D3DERR_INVALIDCALL);
    CHECK(gpu->StretchRect(level, nullptr, backBuffer, nullptr, D3DTEXF_NONE) == D3DERR_INVALIDCALL);
}

TEST_CASE("A device may be released until its count is zero, before its objects", "[d3d9][habits]") {
    IDirect3D9* direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS parameters{
        .BackBufferWidth = 8, .BackBufferHeight = 8, .SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
    IDirect3DDevice9* device = nullptr;
    REQUIRE(direct3d->CreateDevice(0, D3DDEVTYPE_HAL, GetDesktopWindow(),
                                   D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_FPU_PRESERVE, &parameters,
                                   &device) == D3D_OK);
    IDirect3DTexture9* texture = nullptr;
    REQUIRE(device->CreateTexture(4, 4, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture, nullptr) == D3D_OK);
    while (direct3d->Release() != 0) continue;
    while (device->Release() != 0) continue;
    CHECK(texture->Release() == 0);
    CHECK(device->Release() == 0);
    CHECK(direct3d->Release() == 0);
}

TEST_CASE("A sampler reads the texture that is bound, whatever the shader declares", "[d3d9][habits]") {
    using namespace tokens;
    const Gpu gpu;
    const auto declared = GENERATE(D3DSTT_2D, D3DSTT_CUBE, D3DSTT_VOLUME);
    std::vector<uint32_t> code = Assembler::pixel(2)
                                     .declare(s(0))
                                     .declare(t(0))
                                     .add(Op::Tex, r(0), {t(0), s(0)})
                                     .add(Op::Mov, kColor, {r(0)})
                                     .end();
    code[2] |= declared;
    ComPtr<IDirect3DPixelShader9> shader;
    REQUIRE(gpu->CreatePixelShader(reinterpret_cast<const DWORD*>(code.data()), &shader) == D3D_OK);
    gpu->SetPixelShader(shader.Get());

    gpu->SetTexture(0, gpu.texture(1, 1, D3DFMT_A8R8G8B8, &kGreen, 4).Get());
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kGreen);

    ComPtr<IDirect3DVolumeTexture9> volume;
    REQUIRE(gpu->CreateVolumeTexture(1, 1, 1, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &volume, nullptr) == D3D_OK);
    D3DLOCKED_BOX locked{};
    REQUIRE(volume->LockBox(0, &locked, nullptr, 0) == D3D_OK);
    *static_cast<D3DCOLOR*>(locked.pBits) = kBlue;
    volume->UnlockBox(0);
    gpu->SetTexture(0, volume.Get());
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kBlue);
}

TEST_CASE("The program's floating-point mode changes no result of Direct3D 9's", "[d3d9][habits]") {
    const Environment environment(Variables{{"WEFT_THREADS", GENERATE("1", "2")}});
    const Window window; // Wine cannot make one with exceptions unmasked.
    const std::vector<D3DCOLOR> expected = drawWithFractions(window.handle);
    CHECK(expected[Gpu::kSize / 2] != expected[Gpu::kSize / 2 + 4]);
    checkInEachRounding([&] { return drawWithFractions(window.handle) == expected; });
}

TEST_CASE("Without FPU_PRESERVE a 32-bit program's x87 is left at single precision", "[d3d9][habits]") {
    ComPtr<IDirect3D9> direct3d;
    *direct3d.GetAddressOf() = Direct3DCreate9(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS parameters{
        .BackBufferWidth = 8, .BackBufferHeight = 8, .SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
    ComPtr<IDirect3DDevice9> device;
    constexpr uint16_t kOdd = 0xf7b;
    const uint16_t old = x87Mode();
    setX87Mode(kOdd);
    direct3d->CreateDevice(0, D3DDEVTYPE_HAL, GetDesktopWindow(), D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters,
                           &device);
    const uint16_t left = x87Mode();
    setX87Mode(old);
    CHECK(left == (sizeof(void*) == 4 ? 0x7f : kOdd));
}

} // namespace weft::test::d3d9
