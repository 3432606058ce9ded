// scripts/wine build/x86/bin/weft_api_tests.exe '[soak]' takes 20 minutes, or SOAK_SECONDS.

#include "api/d3d9_gpu.h"
#include "api/window.h"
#include "support/assembler.h"
#include "support/legacy_assembler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <random>
#include <thread>

namespace weft::test {
namespace {

using namespace std::chrono_literals;

struct Usage {
    size_t committedMb = 0;
    size_t addressesMb = 0;
    size_t handles = 0;
};

Usage measure() {
    size_t committed = 0;
    size_t addresses = 0;
    MEMORY_BASIC_INFORMATION region{};
    for (const char* at = nullptr; VirtualQuery(at, &region, sizeof(region)); at += region.RegionSize) {
        if (region.State == MEM_COMMIT) committed += region.RegionSize;
        if (region.State != MEM_FREE) addresses += region.RegionSize;
    }
    // Wine does not count handles, but it hands out the lowest that is free.
    size_t handles = GetGuiResources(GetCurrentProcess(), GR_GDIOBJECTS);
    for (ULONG handle = 4; handle < 8192; handle += 4) {
        DWORD flags = 0;
        handles += GetHandleInformation(ULongToHandle(handle), &flags) != FALSE;
    }
    return {committed >> 20, addresses >> 20, handles};
}

/// Loaders stream textures, buffers and shaders that were never seen before into both APIs, and draw with them.
/// Catch2's assertions are for the main thread, so they count their failures.
class Streaming {
public:
    void load(std::mt19937& random) {
        const uint32_t serial = ++loads;
        const UINT side = 16U << random() % 6;
        loadIntoEleven(serial, side, random() % 2 ? DXGI_FORMAT_BC1_UNORM : DXGI_FORMAT_R8G8B8A8_UNORM);
        loadIntoNine(serial, side, random() % 2 ? D3DFMT_DXT5 : D3DFMT_A8R8G8B8);
    }

    void showFrame() {
        const std::lock_guard lock(mutex_);
        for (const auto& list : std::exchange(lists_, {})) eleven_.context->ExecuteCommandList(list.Get(), FALSE);
        presentColor(chain_.Get(), kBlue);
        succeed(nine_->Present(nullptr, nullptr, nullptr, nullptr));
    }

    void checkPictures() {
        const std::lock_guard lock(mutex_);
        CHECK((eleven_.shown() & 0xffffff) == (packed(kGreen) & 0xffffff));
        CHECK((nine_.pixel() & 0xffffff) == (d3d9::kGreen & 0xffffff));
    }

    std::atomic<uint32_t> loads{0};
    std::atomic<uint32_t> failures{0};

private:
    bool works(HRESULT result) { return SUCCEEDED(result) || ++failures == 0; }

    void loadIntoEleven(uint32_t serial, UINT side, DXGI_FORMAT format) {
        const std::vector<std::byte> code =
            assemble("ps_4_0 dcl_resource_texture2d (float,float,float,float) t0 dcl_sampler s0, mode_default "
                     "dcl_output o0.xyzw "
                     "dcl_temps 1 sample r0, l(0.5, 0.5, 0, 0), t0, s0 mad o0, r0, l(0, 0, 0, " +
                     std::to_string(serial) + ".0), l(0, 1.0, 0, 0) ret");
        const D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_SHADER_RESOURCE, format, side);
        const D3D11_BUFFER_DESC bufferDesc{side * side, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER,
                                           D3D11_CPU_ACCESS_WRITE};
        const D3D11_SUBRESOURCE_DATA data{texels_.data(), 4 * side};
        ID3D11Device* device = eleven_.device.Get();
        ComPtr<ID3D11PixelShader> shader;
        ComPtr<ID3D11Texture2D> texture;
        ComPtr<ID3D11ShaderResourceView> view;
        ComPtr<ID3D11Buffer> buffer;
        ComPtr<ID3D11DeviceContext> context;
        ComPtr<ID3D11CommandList> list;
        D3D11_MAPPED_SUBRESOURCE mapped{};
        if (!(works(device->CreatePixelShader(code.data(), code.size(), nullptr, &shader)) &&
              works(device->CreateTexture2D(&desc, &data, &texture)) &&
              works(device->CreateShaderResourceView(texture.Get(), nullptr, &view)) &&
              works(device->CreateBuffer(&bufferDesc, &data, &buffer)) &&
              works(device->CreateDeferredContext(0, &context)) &&
              works(context->Map(buffer.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped))))
            return;
        context->Unmap(buffer.Get(), 0);
        eleven_.bind(context.Get(), buffer.Get());
        context->PSSetShader(shader.Get(), nullptr, 0);
        context->PSSetShaderResources(0, 1, view.GetAddressOf());
        context->Draw(3, 0);
        if (!works(context->FinishCommandList(FALSE, &list))) return;
        const std::lock_guard lock(mutex_);
        lists_.push_back(list);
    }

    void loadIntoNine(uint32_t serial, UINT side, D3DFORMAT format) {
        using namespace tokens;
        const std::vector<uint32_t> code = Assembler::pixel(2)
                                               .define(c(0), 0.0F, 0.0F, 0.0F, static_cast<float>(serial))
                                               .define(c(1), 0.0F, 1.0F, 0.0F, 0.0F)
                                               .declare(s(0))
                                               .declare(t(0))
                                               .add(Op::Tex, r(0), {t(0), s(0)})
                                               .add(Op::Mul, r(0), {r(0), c(0)})
                                               .add(Op::Add, kColor, {r(0), c(1)})
                                               .end();
        ComPtr<IDirect3DPixelShader9> shader;
        ComPtr<IDirect3DTexture9> texture;
        ComPtr<IDirect3DVertexBuffer9> vertices;
        void* data = nullptr;
        if (!(works(nine_->CreatePixelShader(reinterpret_cast<const DWORD*>(code.data()), &shader)) &&
              works(nine_->CreateTexture(side, side, 0, 0, format, D3DPOOL_MANAGED, &texture, nullptr)) &&
              works(nine_->CreateVertexBuffer(side * side, 0, 0, D3DPOOL_DEFAULT, &vertices, nullptr)) &&
              works(vertices->Lock(0, 0, &data, 0))))
            return;
        std::ranges::copy(d3d9::quad(d3d9::kWhite), static_cast<d3d9::Vertex*>(data));
        vertices->Unlock();
        const std::lock_guard lock(mutex_);
        nine_->SetPixelShader(shader.Get());
        nine_->SetTexture(0, texture.Get());
        nine_->SetStreamSource(0, vertices.Get(), 0, sizeof(d3d9::Vertex));
        works(nine_->DrawPrimitive(D3DPT_TRIANGLESTRIP, 0, 2));
    }

    const std::vector<uint32_t> texels_ = std::vector<uint32_t>(size_t{512} * 512, 0x12345678);
    const Window window_;
    const Gpu eleven_;
    const d3d9::Gpu nine_{D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_MULTITHREADED};
    const ComPtr<IDXGISwapChain1> chain_ = makeChain(eleven_.device.Get(), window_.handle);
    std::mutex mutex_;
    std::vector<ComPtr<ID3D11CommandList>> lists_;
};

} // namespace

TEST_CASE("Memory and handles stay flat while four threads stream resources and new shaders", "[.soak]") {
    constexpr int kSamples = 20;
    const char* chosen = std::getenv("SOAK_SECONDS");
    const std::chrono::milliseconds length = std::chrono::seconds(chosen ? std::stoi(chosen) : 1200);
    Streaming streaming;
    std::vector<std::jthread> loaders;
    for (uint32_t seed = 0; seed < 4; ++seed) {
        loaders.emplace_back([&, seed](const std::stop_token& stop) {
            for (std::mt19937 random(seed); !stop.stop_requested(); Sleep(300)) streaming.load(random);
        });
    }
    std::vector<Usage> samples;
    for (const auto start = std::chrono::steady_clock::now(); samples.size() < kSamples; Sleep(100)) {
        streaming.showFrame();
        const auto elapsed = std::chrono::steady_clock::now() - start;
        if (elapsed < length * (samples.size() + 1) / kSamples) continue;
        const Usage& usage = samples.emplace_back(measure());
        std::printf("%5d s: %6u loads, %4zu MB committed, %4zu MB of addresses, %3zu handles\n",
                    static_cast<int>(elapsed / 1s), streaming.loads.load(), usage.committedMb, usage.addressesMb,
                    usage.handles);
        std::fflush(stdout);
        streaming.checkPictures();
    }
    CHECK(streaming.failures == 0);
    // The first half fills the caches and pools.
    const auto growth = [&](size_t Usage::* field) {
        const auto most = [&](auto first, auto last) {
            return (*std::ranges::max_element(first, last, {}, field)).*field;
        };
        const auto middle = samples.begin() + kSamples / 2;
        return static_cast<ptrdiff_t>(most(middle, samples.end()) - most(samples.begin(), middle));
    };
    CHECK(growth(&Usage::committedMb) <= 8);
    CHECK(growth(&Usage::addressesMb) <= 32);
    CHECK(growth(&Usage::handles) <= 8);
}

} // namespace weft::test
