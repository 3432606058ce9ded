#include "api/gpu.h"

#include <algorithm>
#include <numeric>

namespace weft::test {
namespace {

ComPtr<ID3D11Texture2D> sharedTexture(const Gpu& gpu, UINT flags) {
    D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
    desc.MiscFlags = flags;
    return gpu.texture(desc);
}

} // namespace

TEST_CASE_METHOD(Gpu, "What one device has flushed, another sees in a shared texture", "[sharing]") {
    const Gpu other;
    const auto ours = sharedTexture(*this, D3D11_RESOURCE_MISC_SHARED);
    HANDLE handle = nullptr;
    succeed(as<IDXGIResource>(ours)->GetSharedHandle(&handle));
    ComPtr<ID3D11Texture2D> theirs;
    CHECK(other.device->OpenSharedResource1(handle, IID_PPV_ARGS(&theirs)) == E_INVALIDARG);
    succeed(other.device->OpenSharedResource(handle, IID_PPV_ARGS(&theirs)));

    view = targetView(ours.Get());
    context->ClearRenderTargetView(view.Get(), kRed.data());
    context->Flush();
    CHECK(other.uniform(theirs.Get()) == packed(kRed));

    const std::vector<uint32_t> blue(kPixels, packed(kBlue));
    draw(context.Get(), kGreen);
    context->UpdateSubresource(ours.Get(), 0, nullptr, blue.data(), 4 * kSize, 0);
    context->Flush();
    CHECK(other.uniform(theirs.Get()) == packed(kBlue));
}

TEST_CASE_METHOD(Gpu, "A keyed mutex hands a texture from one device to another", "[sharing]") {
    const Gpu other;
    const auto ours = sharedTexture(*this, D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX | D3D11_RESOURCE_MISC_SHARED_NTHANDLE);
    const std::wstring name = L"weft-test-" + std::to_wstring(GetCurrentProcessId());
    HANDLE handle = nullptr;
    succeed(as<IDXGIResource1>(ours)->CreateSharedHandle(nullptr, GENERIC_ALL, name.c_str(), &handle));
    ComPtr<ID3D11Texture2D> theirs;
    succeed(other.device->OpenSharedResourceByName(name.c_str(), GENERIC_ALL, IID_PPV_ARGS(&theirs)));
    CHECK(CloseHandle(handle));

    succeed(as<IDXGIKeyedMutex>(ours)->AcquireSync(0, 0));
    CHECK(as<IDXGIKeyedMutex>(theirs)->AcquireSync(0, 0) == WAIT_TIMEOUT);
    view = targetView(ours.Get());
    draw(context.Get(), kGreen);
    succeed(as<IDXGIKeyedMutex>(ours)->ReleaseSync(7));
    CHECK(as<IDXGIKeyedMutex>(theirs)->AcquireSync(0, 0) == WAIT_TIMEOUT);
    succeed(as<IDXGIKeyedMutex>(theirs)->AcquireSync(7, INFINITE));
    CHECK(other.uniform(theirs.Get()) == packed(kGreen));
}

TEST_CASE_METHOD(Gpu, "A shared fence orders two devices", "[sharing]") {
    const Gpu other;
    ComPtr<ID3D11Fence> ours;
    ComPtr<ID3D11Fence> theirs;
    HANDLE handle = nullptr;
    succeed(device->CreateFence(0, D3D11_FENCE_FLAG_SHARED, IID_PPV_ARGS(&ours)));
    succeed(ours->CreateSharedHandle(nullptr, GENERIC_ALL, nullptr, &handle));
    succeed(other.device->OpenSharedFence(handle, IID_PPV_ARGS(&theirs)));
    CloseHandle(handle);
    draw(context.Get(), kGreen);
    succeed(context->Signal(ours.Get(), 3));
    succeed(other.context->Wait(theirs.Get(), 3));
    CHECK(theirs->GetCompletedValue() == 3);
}

TEST_CASE_METHOD(Gpu, "NV12 has a luma and a chroma plane, which map as one", "[resource]") {
    constexpr UINT kSide = 4;
    constexpr size_t kLumaBytes = size_t{kSide} * kSide;
    std::vector<uint8_t> bytes(kLumaBytes * 3 / 2);
    std::iota(bytes.begin(), bytes.end(), uint8_t{1});
    const auto video = texture(textureDesc(D3D11_BIND_RENDER_TARGET, DXGI_FORMAT_NV12, kSide), bytes.data(), kSide);
    const auto staging = texture({kSide,
                                  kSide,
                                  1,
                                  1,
                                  DXGI_FORMAT_NV12,
                                  {1, 0},
                                  D3D11_USAGE_STAGING,
                                  0,
                                  D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE});
    const auto edit = [&](const auto& change) {
        context->CopyResource(staging.Get(), video.Get());
        D3D11_MAPPED_SUBRESOURCE mapped{};
        succeed(context->Map(staging.Get(), 0, D3D11_MAP_READ_WRITE, 0, &mapped));
        auto* data = static_cast<uint8_t*>(mapped.pData);
        REQUIRE(mapped.RowPitch == kSide);
        CHECK(std::vector(data, data + bytes.size()) == bytes);
        change(data);
        change(bytes.data());
        context->Unmap(staging.Get(), 0);
        context->CopyResource(video.Get(), staging.Get());
    };
    edit([](uint8_t* data) { data[0] = data[kLumaBytes] = 99; });
    edit([](uint8_t* /*data*/) {});

    const D3D11_RENDER_TARGET_VIEW_DESC chromaDesc{DXGI_FORMAT_R8G8_UNORM, D3D11_RTV_DIMENSION_TEXTURE2D};
    ComPtr<ID3D11RenderTargetView> chroma;
    succeed(device->CreateRenderTargetView(video.Get(), &chromaDesc, &chroma));
    context->ClearRenderTargetView(chroma.Get(), Color{1, 1}.data());
    std::fill(bytes.begin() + kLumaBytes, bytes.end(), 255);
    edit([](uint8_t* /*data*/) {});
}

TEST_CASE_METHOD(Gpu, "GDI draws on what Direct3D drew", "[resource]") {
    D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_RENDER_TARGET, DXGI_FORMAT_B8G8R8A8_UNORM);
    desc.MiscFlags = D3D11_RESOURCE_MISC_GDI_COMPATIBLE;
    const auto canvas = texture(desc);
    const auto surface = as<IDXGISurface1>(canvas);
    context->ClearRenderTargetView(targetView(canvas.Get()).Get(), kRed.data());
    HDC dc = nullptr;
    succeed(surface->GetDC(FALSE, &dc));
    CHECK(GetPixel(dc, 5, 5) == RGB(255, 0, 0));
    SetPixel(dc, 1, 2, RGB(0, 0, 255));
    succeed(surface->ReleaseDC(nullptr));
    const std::vector<uint32_t> texels = read(canvas.Get());
    CHECK(texels[0] == 0xffff0000);
    CHECK((texels[2 * kSize + 1] & 0xffffff) == 0x0000ff);
}

TEST_CASE_METHOD(Gpu, "ClearView clears only its rectangles", "[resource]") {
    const std::array<D3D11_RECT, 2> rects{{{-4, -4, 2, 3}, {30, 31, 99, 99}}};
    context->ClearView(view.Get(), kGreen.data(), rects.data(), rects.size());
    const std::vector<uint32_t> texels = read(target.Get());
    CHECK(std::ranges::count(texels, packed(kGreen)) == 2 * 3 + 2 * 1);
    CHECK(texels.front() == packed(kGreen));
    CHECK(texels.back() == packed(kGreen));
}

} // namespace weft::test
