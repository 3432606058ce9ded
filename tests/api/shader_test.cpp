#include "api/gpu.h"
#include "shader/dxbc_container.h"
#include "support/assembler.h"
#include "support/assembler_container.h"

#include <algorithm>

namespace weft::test {
namespace {

using shader::fourCc;

std::vector<std::byte> withChunk(const std::vector<std::byte>& container, std::string_view tag, const Words& data) {
    constexpr size_t kSizeWord = 6;
    constexpr size_t kCountWord = 7;
    Words words(container.size() / 4);
    CopyMemory(words.data(), container.data(), container.size());
    const uint32_t count = ++words[kCountWord];
    words.insert(words.begin() + kCountWord + count, static_cast<uint32_t>(container.size()));
    for (uint32_t i = 1; i <= count; ++i) words[kCountWord + i] += 4;
    words.insert(words.end(), {fourCc(tag), static_cast<uint32_t>(4 * data.size())});
    words.insert(words.end(), data.begin(), data.end());
    words[kSizeWord] = static_cast<uint32_t>(4 * words.size());
    const auto bytes = gsl::as_writable_bytes(gsl::span(words));
    seal(bytes);
    return {bytes.begin(), bytes.end()};
}

/// The classes Red and Any implement the one slot. Any has a constant, and an instance named "one" in cb0.
Words classTable() {
    const auto at = [](uint32_t word) { return 4 * word; };
    const auto name = [](const char* threeLetters) { return fourCc({threeLetters, 4}); };
    // clang-format off
    return {1, 2, 1, 1, 0, at(7), at(17),            // Counts, and where the classes and the slots are.
            at(24), 0, 0, at(25), 1 | 1 << 16, 0,    // The classes.
            at(26), 1 | 1 << 16, 0, 0,               // The instance.
            1, 2, at(21), at(22), 1 << 16, 0, 1,     // The slot, its classes and their tables.
            name("Red"), name("Any"), name("one")};
    // clang-format on
}

} // namespace

TEST_CASE_METHOD(Gpu, "A shader with an interface runs the class that is bound with it", "[shader]") {
    const std::vector<std::byte> code = withChunk(assemble(R"(ps_5_0
        dcl_constantbuffer cb0[2], dynamicIndexed
        dcl_function_body fb0
        dcl_function_body fb1
        dcl_function_table ft0 = {fb0}
        dcl_function_table ft1 = {fb1}
        dcl_interface fp0[1][1] = {ft0, ft1}
        dcl_output o0.xyzw
        dcl_temps 2
        fcall fp0[0][0]
        mov o0, r0
        ret
        label fb0  mov r0, l(1.0, 0, 0, 1.0)  ret
        label fb1  mov r1.xy, this[0].xyxx  mov r0, cb[r1.x + 0][r1.y + 0]  ret)"),
                                                  "IFCE", classTable());
    ComPtr<ID3D11ClassLinkage> linkage;
    ComPtr<ID3D11PixelShader> shader;
    succeed(device->CreateClassLinkage(&linkage));
    succeed(device->CreatePixelShader(code.data(), code.size(), linkage.Get(), &shader));
    const std::array colors{kGreen, kBlue};
    bind(context.Get(), buffer({sizeof(colors), D3D11_USAGE_DEFAULT, D3D11_BIND_CONSTANT_BUFFER}, &colors).Get());

    ComPtr<ID3D11ClassInstance> instance;
    const auto drawn = [&] {
        context->PSSetShader(shader.Get(), instance.GetAddressOf(), 1);
        context->Draw(3, 0);
        return shown();
    };
    succeed(linkage->CreateClassInstance("Red", 0, 0, 0, 0, &instance));
    CHECK(drawn() == packed(kRed));
    succeed(linkage->CreateClassInstance("Any", 0, 1, 0, 0, &instance));
    CHECK(drawn() == packed(kBlue));
    succeed(linkage->GetClassInstance("one", 0, &instance));
    CHECK(drawn() == packed(kGreen));

    ComPtr<ID3D11PixelShader> boundShader;
    ComPtr<ID3D11ClassInstance> boundInstance;
    UINT count = 1;
    context->PSGetShader(&boundShader, &boundInstance, &count);
    CHECK(boundShader.Get() == shader.Get());
    CHECK(boundInstance.Get() == instance.Get());
    CHECK(count == 1);

    succeed(linkage->GetClassInstance("none", 0, &instance));
    CHECK(drawn() == packed(kGreen));
}

TEST_CASE_METHOD(Gpu, "Stream output follows its declaration, and appends", "[shader]") {
    const std::vector<std::byte> code = assemble(R"(vs_4_0
        dcl_input_sgv v0.x, vertex_id
        dcl_output o0.xyz : DATA0 uint
        iadd o0.xyz, v0.xxxx, l(10, 20, 30, 0)
        ret)");
    const std::array<D3D11_SO_DECLARATION_ENTRY, 3> entries{
        {{0, "data", 0, 2, 1}, {0, nullptr, 0, 0, 1}, {0, "DATA", 0, 0, 1}}};
    ComPtr<ID3D11VertexShader> vertex;
    ComPtr<ID3D11GeometryShader> output;
    succeed(device->CreateVertexShader(code.data(), code.size(), nullptr, &vertex));
    succeed(device->CreateGeometryShaderWithStreamOutput(code.data(), code.size(), entries.data(), entries.size(),
                                                         nullptr, 0, D3D11_SO_NO_RASTERIZED_STREAM, nullptr, &output));
    const auto words = buffer({36, D3D11_USAGE_DEFAULT, D3D11_BIND_STREAM_OUTPUT});
    const auto overflow = query(D3D11_QUERY_SO_OVERFLOW_PREDICATE);
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
    context->VSSetShader(vertex.Get(), nullptr, 0);
    context->GSSetShader(output.Get(), nullptr, 0);
    for (const UINT offset : {0U, ~0U}) {
        context->SOSetTargets(1, words.GetAddressOf(), &offset);
        context->Begin(overflow.Get());
        context->Draw(2, 0);
        context->End(overflow.Get());
        CHECK(data<BOOL>(overflow.Get()) == BOOL{offset != 0});
    }
    CHECK(read(words.Get()) == Words{30, 0, 10, 31, 0, 11, 30, 0, 10});
}

TEST_CASE_METHOD(Gpu, "A typeless texture of four bytes a texel is edited in place as words", "[shader]") {
    const auto [typeless, typed, green] = GENERATE(table<DXGI_FORMAT, DXGI_FORMAT, uint32_t>(
        {{DXGI_FORMAT_R10G10B10A2_TYPELESS, DXGI_FORMAT_R10G10B10A2_UNORM, 0xc00ffc00},
         {DXGI_FORMAT_R8G8B8A8_TYPELESS, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, 0xff00ff00},
         {DXGI_FORMAT_B8G8R8A8_TYPELESS, DXGI_FORMAT_B8G8R8A8_UNORM, 0xff00ff00},
         {DXGI_FORMAT_B8G8R8X8_TYPELESS, DXGI_FORMAT_B8G8R8X8_UNORM, 0x0000ff00},
         {DXGI_FORMAT_R16G16_TYPELESS, DXGI_FORMAT_R16G16_FLOAT, 0x3c000000}}));
    CAPTURE(typeless);
    constexpr UINT kBinds = D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS;
    target = texture(textureDesc(kBinds, typeless));
    const D3D11_RENDER_TARGET_VIEW_DESC targetDesc{typed, D3D11_RTV_DIMENSION_TEXTURE2D};
    const D3D11_UNORDERED_ACCESS_VIEW_DESC wordsDesc{DXGI_FORMAT_R32_UINT, D3D11_UAV_DIMENSION_TEXTURE2D};
    ComPtr<ID3D11UnorderedAccessView> words;
    succeed(device->CreateRenderTargetView(target.Get(), &targetDesc, &view));
    succeed(device->CreateUnorderedAccessView(target.Get(), &wordsDesc, &words));
    const std::vector<std::byte> code = assemble(R"(cs_5_0
        dcl_uav_typed_texture2d (uint,uint,uint,uint) u0  dcl_input vThreadID.xy  dcl_temps 1  dcl_thread_group 32, 1, 1
        ld_uav_typed r0, vThreadID.xyyy, u0  iadd r0, r0, l(5, 5, 5, 5)  store_uav_typed u0.xyzw, vThreadID.xyyy, r0  ret)");
    ComPtr<ID3D11ComputeShader> add;
    succeed(device->CreateComputeShader(code.data(), code.size(), nullptr, &add));

    context->ClearRenderTargetView(view.Get(), kGreen.data());
    context->CSSetShader(add.Get(), nullptr, 0);
    context->CSSetUnorderedAccessViews(0, 1, words.GetAddressOf(), nullptr);
    context->Dispatch(1, kSize, 1);
    const uint32_t defined = typed == DXGI_FORMAT_B8G8R8X8_UNORM ? 0xffffff : ~0U;
    CHECK((shown() & defined) == green + 5);

    const D3D11_RENDER_TARGET_VIEW_DESC wordTarget{DXGI_FORMAT_R32_UINT, D3D11_RTV_DIMENSION_TEXTURE2D};
    CHECK(device->CreateRenderTargetView(target.Get(), &wordTarget, nullptr) == E_INVALIDARG);
    const auto fixed = texture(textureDesc(kBinds));
    CHECK(device->CreateUnorderedAccessView(fixed.Get(), &wordsDesc, nullptr) == E_INVALIDARG);
}

TEST_CASE_METHOD(Gpu, "A buffer can be a render target", "[shader]") {
    const auto words = buffer({32, D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET});
    D3D11_RENDER_TARGET_VIEW_DESC desc{DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_RTV_DIMENSION_BUFFER};
    desc.Buffer.FirstElement = 2;
    desc.Buffer.NumElements = 3;
    succeed(device->CreateRenderTargetView(words.Get(), &desc, &view));
    draw(context.Get(), kGreen);
    const uint32_t green = packed(kGreen);
    CHECK(read(words.Get()) == Words{0, 0, green, green, green, 0, 0, 0});
}

TEST_CASE_METHOD(Gpu, "A pixel shader can give the stencil reference", "[shader]") {
    const auto depthStencil = texture(textureDesc(D3D11_BIND_DEPTH_STENCIL, DXGI_FORMAT_D24_UNORM_S8_UINT));
    ComPtr<ID3D11DepthStencilView> depthView;
    succeed(device->CreateDepthStencilView(depthStencil.Get(), nullptr, &depthView));
    const D3D11_DEPTH_STENCILOP_DESC face{D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_REPLACE,
                                          D3D11_COMPARISON_GREATER};
    const D3D11_DEPTH_STENCIL_DESC desc{
        .StencilEnable = TRUE, .StencilReadMask = 0xff, .StencilWriteMask = 0xff, .FrontFace = face, .BackFace = face};
    ComPtr<ID3D11DepthStencilState> keepGreatest;
    succeed(device->CreateDepthStencilState(&desc, &keepGreatest));
    const auto column = pixelShader(R"(ps_5_0
        dcl_input_ps_siv linear noperspective v0.x, position
        dcl_output oStencilRef
        dcl_temps 1
        ftou r0.x, v0.x
        iadd oStencilRef, r0.x, l(256)
        ret)");
    bind(context.Get(), nullptr);
    context->PSSetShader(column.Get(), nullptr, 0);
    context->OMSetRenderTargets(0, nullptr, depthView.Get());
    context->OMSetDepthStencilState(keepGreatest.Get(), 0);
    context->ClearDepthStencilView(depthView.Get(), D3D11_CLEAR_STENCIL, 0, 5);
    context->Draw(3, 0);
    const std::vector<uint32_t> texels = read(depthStencil.Get());
    for (uint32_t x = 0; x < kSize; ++x) CHECK(texels[x] >> 24 == std::max(x, 5U));
}

} // namespace weft::test
