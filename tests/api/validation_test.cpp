#include "api/gpu.h"
#include "support/assembler.h"

#include <d3d11sdklayers.h>

namespace weft::test {
namespace {

HRESULT tryTexture(const Gpu& gpu, const D3D11_TEXTURE2D_DESC& desc) {
    return gpu.device->CreateTexture2D(&desc, nullptr, nullptr);
}

ID3D11ShaderResourceView* boundView(const Gpu& gpu) {
    ComPtr<ID3D11ShaderResourceView> view;
    gpu.context->PSGetShaderResources(0, 1, &view);
    return view.Get();
}

ID3D11RenderTargetView* boundTarget(const Gpu& gpu) {
    ComPtr<ID3D11RenderTargetView> view;
    gpu.context->OMGetRenderTargets(1, &view, nullptr);
    return view.Get();
}

} // namespace

TEST_CASE("D3D11CreateDevice takes the first feature level that there is", "[device]") {
    const auto choose = [](const std::vector<D3D_FEATURE_LEVEL>& levels) {
        D3D_FEATURE_LEVEL chosen{};
        const HRESULT result =
            D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_WARP, nullptr, 0, levels.data(),
                              static_cast<UINT>(levels.size()), D3D11_SDK_VERSION, nullptr, &chosen, nullptr);
        return result == S_FALSE ? static_cast<HRESULT>(chosen) : result;
    };
    CHECK(choose({}) == D3D_FEATURE_LEVEL_11_0);
    CHECK(choose({D3D_FEATURE_LEVEL_12_0, D3D_FEATURE_LEVEL_11_1}) == D3D_FEATURE_LEVEL_11_1);
    CHECK(choose({D3D_FEATURE_LEVEL_9_3, D3D_FEATURE_LEVEL_11_0}) == D3D_FEATURE_LEVEL_9_3);
    CHECK(choose({D3D_FEATURE_LEVEL_12_1}) == DXGI_ERROR_UNSUPPORTED);
}

TEST_CASE("Textures are created exactly as CheckFormatSupport says", "[validation]") {
    const Gpu gpu(GENERATE(D3D_FEATURE_LEVEL_9_1, D3D_FEATURE_LEVEL_10_0, D3D_FEATURE_LEVEL_11_1));
    const std::pair<UINT, UINT> uses[] = {
        {0, D3D11_FORMAT_SUPPORT_TEXTURE2D},
        {D3D11_BIND_RENDER_TARGET, D3D11_FORMAT_SUPPORT_RENDER_TARGET},
        {D3D11_BIND_DEPTH_STENCIL, D3D11_FORMAT_SUPPORT_DEPTH_STENCIL},
        {D3D11_BIND_UNORDERED_ACCESS, D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW}};
    for (const DXGI_FORMAT format : {DXGI_FORMAT_R32G32B32_FLOAT, DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_FORMAT_R8_UINT,
                                     DXGI_FORMAT_B8G8R8X8_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_D32_FLOAT,
                                     DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC7_UNORM, DXGI_FORMAT_NV12, DXGI_FORMAT_P8}) {
        UINT support = 0;
        gpu.device->CheckFormatSupport(format, &support);
        for (const auto& [bind, bit] : uses) {
            CAPTURE(format, bind);
            CHECK(tryTexture(gpu, textureDesc(bind, format)) == (support & bit ? S_FALSE : E_INVALIDARG));
        }
    }
}

TEST_CASE("A feature level has its limits", "[validation]") {
    const Gpu old(D3D_FEATURE_LEVEL_9_1);
    const Gpu middle(D3D_FEATURE_LEVEL_10_0);
    const auto sized = [](UINT size) { return textureDesc(0, DXGI_FORMAT_R8G8B8A8_UNORM, size); };
    CHECK(tryTexture(old, sized(2048)) == S_FALSE);
    CHECK(tryTexture(old, sized(2049)) == E_INVALIDARG);
    CHECK(tryTexture(middle, sized(8192)) == S_FALSE);
    CHECK(tryTexture(middle, sized(8193)) == E_INVALIDARG);

    const auto tryShader = [](const Gpu& gpu, const std::string& profile) {
        const std::vector<std::byte> code = assemble(profile + "\nret");
        return gpu.device->CreatePixelShader(code.data(), code.size(), nullptr, nullptr);
    };
    CHECK(tryShader(old, "ps_4_0") == E_INVALIDARG);
    CHECK(tryShader(middle, "ps_4_0") == S_FALSE);
    CHECK(tryShader(middle, "ps_4_1") == E_INVALIDARG);
    CHECK(tryShader(middle, "vs_4_0") == E_INVALIDARG);
}

TEST_CASE_METHOD(Gpu, "Bad descriptions are refused", "[validation]") {
    const auto changed = [&](const auto& change) {
        D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_SHADER_RESOURCE);
        change(desc);
        return tryTexture(*this, desc);
    };
    CHECK(changed([](auto& desc) { desc.MipLevels = 6; }) == S_FALSE);
    CHECK(changed([](auto& desc) { desc.MipLevels = 7; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.Width = 0; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.SampleDesc.Count = 8; }) == S_FALSE);
    CHECK(changed([](auto& desc) { desc.SampleDesc.Count = 3; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.Usage = D3D11_USAGE_DYNAMIC; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.CPUAccessFlags = 1; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.MiscFlags = D3D11_RESOURCE_MISC_TILED; }) == E_INVALIDARG);
    CHECK(changed([](auto& desc) { desc.Format = static_cast<DXGI_FORMAT>(256 + desc.Format); }) == E_INVALIDARG);

    ComPtr<ID3D11Texture2D> huge;
    const D3D11_TEXTURE2D_DESC fourGibibytes = textureDesc(0, DXGI_FORMAT_R32G32B32A32_FLOAT, 16384);
    CHECK(device->CreateTexture2D(&fourGibibytes, nullptr, &huge) == E_OUTOFMEMORY);

    const auto words = buffer({64, D3D11_USAGE_DEFAULT, D3D11_BIND_SHADER_RESOURCE});
    const auto tryView = [&](UINT first, UINT count) {
        D3D11_SHADER_RESOURCE_VIEW_DESC desc{DXGI_FORMAT_R32_UINT, D3D11_SRV_DIMENSION_BUFFER};
        desc.Buffer.FirstElement = first;
        desc.Buffer.NumElements = count;
        return device->CreateShaderResourceView(words.Get(), &desc, nullptr);
    };
    CHECK(tryView(4, 12) == S_FALSE);
    CHECK(tryView(4, 13) == E_INVALIDARG);
    CHECK(tryView(~0U, 2) == E_INVALIDARG);
    CHECK(device->CreateRenderTargetView(words.Get(), nullptr, nullptr) == E_INVALIDARG);
    CHECK(device->CreatePixelShader("DXBC", 4, nullptr, nullptr) == E_INVALIDARG);
}

TEST_CASE_METHOD(Gpu, "A copy or update that does not fit changes nothing", "[validation]") {
    const auto other = texture(textureDesc(0));
    const auto swapped = texture(textureDesc(0, DXGI_FORMAT_B8G8R8A8_UNORM));
    const std::vector<uint32_t> ones(size_t{2} * kPixels, 1);
    const D3D11_BOX tooWide{0, 0, 0, kSize + 1, 1, 1};
    context->ClearRenderTargetView(view.Get(), kRed.data());
    context->CopySubresourceRegion(other.Get(), 0, 1, 0, 0, target.Get(), 0, nullptr);
    context->CopySubresourceRegion(other.Get(), 0, ~0U, 0, 0, target.Get(), 0, nullptr);
    context->CopySubresourceRegion(other.Get(), 1, 0, 0, 0, target.Get(), 0, nullptr);
    context->CopySubresourceRegion(other.Get(), 0, 0, 0, 0, target.Get(), 0, &tooWide);
    context->UpdateSubresource(other.Get(), 0, &tooWide, ones.data(), 0, 0);
    context->CopyResource(other.Get(), nullptr);
    context->CopyResource(swapped.Get(), target.Get());
    CHECK(uniform(other.Get()) == 0);
    CHECK(uniform(swapped.Get()) == 0);
}

TEST_CASE_METHOD(Gpu, "A subresource is never both an input and an output", "[binding]") {
    D3D11_TEXTURE2D_DESC desc =
        textureDesc(D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS);
    desc.MipLevels = 2;
    const auto both = texture(desc);
    const auto top = targetView(both.Get());
    const auto whole = shaderView(both.Get());
    D3D11_SHADER_RESOURCE_VIEW_DESC lowerDesc{desc.Format, D3D11_SRV_DIMENSION_TEXTURE2D};
    lowerDesc.Texture2D = {1, 1};
    ComPtr<ID3D11ShaderResourceView> lower;
    succeed(device->CreateShaderResourceView(both.Get(), &lowerDesc, &lower));
    ComPtr<ID3D11UnorderedAccessView> random;
    succeed(device->CreateUnorderedAccessView(both.Get(), nullptr, &random));

    context->PSSetShaderResources(0, 1, whole.GetAddressOf());
    context->OMSetRenderTargets(1, top.GetAddressOf(), nullptr);
    CHECK(boundView(*this) == nullptr);
    context->PSSetShaderResources(0, 1, lower.GetAddressOf());
    CHECK(boundView(*this) == lower.Get());
    context->PSSetShaderResources(0, 1, whole.GetAddressOf());
    CHECK(boundView(*this) == nullptr);

    const std::array twice{view.Get(), view.Get()};
    context->OMSetRenderTargets(2, twice.data(), nullptr);
    CHECK(boundTarget(*this) == top.Get());
    context->CSSetUnorderedAccessViews(0, 1, random.GetAddressOf(), nullptr);
    CHECK(boundTarget(*this) == nullptr);
    context->OMSetRenderTargets(1, top.GetAddressOf(), nullptr);
    ComPtr<ID3D11UnorderedAccessView> left;
    context->CSGetUnorderedAccessViews(0, 1, &left);
    CHECK(!left);
}

TEST_CASE_METHOD(Gpu, "Only the program's references count, and bound objects live on", "[binding]") {
    const ULONG before = referenceCount(device.Get());
    ID3D11Buffer* color = constants(kGreen).Detach();
    CHECK(referenceCount(device.Get()) == before + 1);
    bind(context.Get(), color);
    CHECK(color->Release() == 0);
    CHECK(referenceCount(device.Get()) == before);
    CHECK(shown() == 0);
    CHECK(boundColor(context.Get()) == color);
    context->Draw(3, 0);
    CHECK(shown() == packed(kGreen));
}

TEST_CASE_METHOD(Gpu, "Equal states are one object, of at most 4096", "[binding]") {
    D3D11_RASTERIZER_DESC desc{D3D11_FILL_SOLID, D3D11_CULL_NONE};
    std::vector<ComPtr<ID3D11RasterizerState>> states(4096);
    for (auto& state : states) {
        ++desc.DepthBias;
        device->CreateRasterizerState(&desc, &state);
    }
    ComPtr<ID3D11RasterizerState> another;
    succeed(device->CreateRasterizerState(&desc, &another));
    CHECK(another.Get() == states.back().Get());
    ++desc.DepthBias;
    CHECK(device->CreateRasterizerState(&desc, &another) == D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS);
    states.front().Reset();
    CHECK(device->CreateRasterizerState(&desc, &another) == S_OK);
}

TEST_CASE_METHOD(Gpu, "Context states swap what is bound, and the feature level", "[binding]") {
    const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_10_1;
    ComPtr<ID3DDeviceContextState> other;
    ComPtr<ID3DDeviceContextState> first;
    succeed(
        device->CreateDeviceContextState(0, &level, 1, D3D11_SDK_VERSION, __uuidof(ID3D11Device1), nullptr, &other));
    bind(context.Get(), constants(kGreen).Get());
    context->SwapDeviceContextState(other.Get(), &first);
    CHECK(device->GetFeatureLevel() == level);
    CHECK(boundColor(context.Get()) == nullptr);
    draw(context.Get(), kRed);
    CHECK(shown() == packed(kRed));
    context->SwapDeviceContextState(first.Get(), nullptr);
    CHECK(device->GetFeatureLevel() == D3D_FEATURE_LEVEL_11_1);
    context->Draw(3, 0);
    CHECK(shown() == packed(kGreen));
}

TEST_CASE("A debug device's info queue says why a call was refused", "[device]") {
    const Gpu gpu(D3D_FEATURE_LEVEL_11_0, D3D11_CREATE_DEVICE_DEBUG);
    const auto queue = as<ID3D11InfoQueue>(gpu.device);
    const auto refuse = [&] { tryTexture(gpu, textureDesc(0, DXGI_FORMAT_R8_UNORM, 0)); };
    refuse();
    SIZE_T size = 0;
    CHECK(queue->GetMessage(0, nullptr, &size) == S_FALSE);
    std::vector<D3D11_MESSAGE> room(size / sizeof(D3D11_MESSAGE) + 1);
    succeed(queue->GetMessage(0, room.data(), &size));
    CHECK(std::string(room[0].pDescription) == "CreateTexture2D: a texture cannot be empty");

    D3D11_MESSAGE_SEVERITY error = D3D11_MESSAGE_SEVERITY_ERROR;
    D3D11_INFO_QUEUE_FILTER filter{.DenyList = {.NumSeverities = 1, .pSeverityList = &error}};
    succeed(queue->PushStorageFilter(&filter));
    refuse();
    CHECK(queue->GetNumMessagesDeniedByStorageFilter() == 1);
    queue->PopStorageFilter();
    refuse();
    CHECK(queue->GetNumStoredMessages() == 2);
}

TEST_CASE_METHOD(Gpu, "A call that is refused for one slot sets no other", "[validation]") {
    const auto own = constants(kRed);
    const auto foreign = Gpu().constants(kRed);
    ComPtr<ID3D11Buffer> bound;
    context->PSSetConstantBuffers(0, 2, std::array{own.Get(), foreign.Get()}.data());
    context->PSGetConstantBuffers(0, 1, &bound);
    CHECK(bound.Get() == nullptr);
    context->IASetVertexBuffers(0, 2, std::array{own.Get(), own.Get()}.data(), std::array{16U, 4096U}.data(),
                                std::array{0U, 0U}.data());
    context->IAGetVertexBuffers(0, 1, &bound, nullptr, nullptr);
    CHECK(bound.Get() == nullptr);
}

} // namespace weft::test
