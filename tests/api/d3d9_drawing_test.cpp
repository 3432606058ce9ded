#include "api/d3d9_gpu.h"
#include "support/legacy_assembler.h"

#include <cstring>

namespace weft::test::d3d9 {
namespace {

using namespace tokens;
constexpr UINT kSize = Gpu::kSize;

template <class Element>
void write(IDirect3DVertexBuffer9& buffer, const std::vector<Element>& elements, DWORD flags = 0, UINT first = 0) {
    void* data = nullptr;
    const auto bytes = static_cast<UINT>(elements.size() * sizeof(Element));
    REQUIRE(buffer.Lock(first * sizeof(Element), bytes, &data, flags) == D3D_OK);
    std::memcpy(data, elements.data(), bytes);
    REQUIRE(buffer.Unlock() == D3D_OK);
}

void setPixelShader(const Gpu& gpu, const Assembler& code) {
    ComPtr<IDirect3DPixelShader9> shader;
    REQUIRE(gpu->CreatePixelShader(reinterpret_cast<const DWORD*>(code.end().data()), shader.GetAddressOf()) == D3D_OK);
    gpu->SetPixelShader(shader.Get());
}

ComPtr<IDirect3DSurface9> topOf(const ComPtr<IDirect3DTexture9>& texture) {
    ComPtr<IDirect3DSurface9> surface;
    REQUIRE(texture->GetSurfaceLevel(0, surface.GetAddressOf()) == D3D_OK);
    return surface;
}

} // namespace

TEST_CASE("Pixel centres are at whole coordinates", "[d3d9]") {
    const Gpu gpu;
    const std::array<std::array<float, 4>, 4> corners{
        {{3.75F, 3.75F, 0, 1}, {4.25F, 3.75F, 0, 1}, {4.25F, 4.25F, 0, 1}, {3.75F, 4.25F, 0, 1}}};
    gpu->SetFVF(D3DFVF_XYZRHW);
    REQUIRE(gpu->DrawPrimitiveUP(D3DPT_TRIANGLEFAN, 2, corners.data(), sizeof(corners[0])) == D3D_OK);
    CHECK(gpu.pixel(4, 4) == kWhite);
    CHECK(gpu.pixel(3, 3) == kBlack);
}

TEST_CASE("Flat shading takes a fan's colours from the vertex after the hub", "[d3d9]") {
    const Gpu gpu;
    gpu->SetRenderState(D3DRS_SHADEMODE, D3DSHADE_FLAT);
    gpu.draw({{-1, 1, 0, kWhite}, {1, 1, 0, kRed}, {1, -1, 0, kGreen}, {-1, -1, 0, kBlue}}, D3DPT_TRIANGLEFAN);
    CHECK(gpu.pixel(kSize - 2, 2) == kRed);
    CHECK(gpu.pixel(2, kSize - 2) == kGreen);
}

TEST_CASE("Coordinates that wrap go the short way round", "[d3d9]") {
    const Gpu gpu;
    const std::array texels{kRed, kGreen, kBlue, kWhite};
    gpu->SetTexture(0, gpu.texture(4, 1, D3DFMT_A8R8G8B8, texels.data(), sizeof(texels)).Get());
    const auto halves = [&](float left, float right) {
        std::vector<Vertex> corners = quad(kWhite);
        for (Vertex& corner : corners) corner.u = corner.x < 0 ? left : right;
        gpu.draw(corners);
        return std::array{gpu.pixel(kSize * 3 / 8), gpu.pixel(kSize * 5 / 8)};
    };
    CHECK(halves(0.8F, 0.2F) == std::array{kBlue, kGreen});
    gpu->SetRenderState(D3DRS_WRAP0, D3DWRAP_U);
    CHECK(halves(0.8F, 0.2F) == std::array{kWhite, kRed});
    CHECK(halves(0.3F, 0.7F) == std::array{kGreen, kBlue});
}

TEST_CASE("An antialiased line has its coverage in alpha", "[d3d9]") {
    const Gpu gpu;
    gpu->SetRenderState(D3DRS_ANTIALIASEDLINEENABLE, TRUE);
    constexpr float kBetweenRows = 1.0F / kSize;
    const std::array<Vertex, 2> ends{{{-1, kBetweenRows}, {1, kBetweenRows}}};
    REQUIRE(gpu->DrawPrimitiveUP(D3DPT_LINELIST, 1, ends.data(), sizeof(Vertex)) == D3D_OK);
    const D3DCOLOR above = gpu.pixel(kSize / 2, kSize / 2 - 1);
    CHECK(above >> 24 > 0);
    CHECK(above >> 24 < 0xff);
    CHECK(isNear(gpu.pixel(), above));
}

TEST_CASE("A point sprite has its size and its own coordinates", "[d3d9]") {
    const Gpu gpu;
    const std::array texels{kRed, kGreen, kBlue, kWhite};
    gpu->SetTexture(0, gpu.texture(2, 2, D3DFMT_A8R8G8B8, texels.data(), 8).Get());
    gpu->SetRenderState(D3DRS_POINTSPRITEENABLE, TRUE);
    gpu.setFloat(D3DRS_POINTSIZE, 9);
    const std::vector<Vertex> points{{5, 5}, {}};
    const WORD index = 1;
    if (GENERATE(false, true))
        REQUIRE(gpu->DrawIndexedPrimitiveUP(D3DPT_POINTLIST, 1, 1, 1, &index, D3DFMT_INDEX16, points.data(),
                                            sizeof(Vertex)) == D3D_OK);
    else
        gpu.draw(points, D3DPT_POINTLIST);
    CHECK(gpu.pixel(12, 12) == kRed);
    CHECK(gpu.pixel(20, 12) == kGreen);
    CHECK(gpu.pixel(12, 20) == kBlue);
    CHECK(gpu.pixel(11, 12) == kBlack);
    CHECK(gpu.pixel(21, 20) == kBlack);
}

TEST_CASE("Indexed blending picks world matrices, and tweening mixes positions", "[d3d9]") {
    const Gpu gpu;
    struct Skinned {
        float x, y, z;
        DWORD index;
    };
    struct Tweened {
        float x, y, z, toX, toY, toZ;
    };
    if (GENERATE(false, true)) {
        const D3DMATRIX moved = translation(0.5F, 0, 0);
        const D3DMATRIX identity = translation(0, 0, 0);
        gpu->SetTransform(D3DTS_WORLDMATRIX(200), &moved);
        gpu->SetRenderState(D3DRS_VERTEXBLEND, D3DVBF_0WEIGHTS);
        gpu->SetRenderState(D3DRS_INDEXEDVERTEXBLENDENABLE, TRUE);
        gpu->SetFVF(D3DFVF_XYZB1 | D3DFVF_LASTBETA_UBYTE4);
        const Skinned point{0, 0, 0, 200};
        gpu->DrawPrimitiveUP(D3DPT_POINTLIST, 1, &point, sizeof(point));
        gpu->SetTransform(D3DTS_WORLDMATRIX(201), &identity);
        const Skinned unmoved{-0.5F, 0, 0, 201};
        gpu->DrawPrimitiveUP(D3DPT_POINTLIST, 1, &unmoved, sizeof(unmoved));
        CHECK(gpu.pixel(kSize / 4) == kWhite);
    } else {
        const std::array<D3DVERTEXELEMENT9, 3> elements{{{0, 0, D3DDECLTYPE_FLOAT3, 0, D3DDECLUSAGE_POSITION, 0},
                                                         {0, 12, D3DDECLTYPE_FLOAT3, 0, D3DDECLUSAGE_POSITION, 1},
                                                         D3DDECL_END()}};
        ComPtr<IDirect3DVertexDeclaration9> declaration;
        REQUIRE(gpu->CreateVertexDeclaration(elements.data(), declaration.GetAddressOf()) == D3D_OK);
        gpu->SetVertexDeclaration(declaration.Get());
        gpu->SetRenderState(D3DRS_VERTEXBLEND, D3DVBF_TWEENING);
        gpu.setFloat(D3DRS_TWEENFACTOR, 0.25F);
        const Tweened point{0, 0, 0, 2, 0, 0};
        gpu->DrawPrimitiveUP(D3DPT_POINTLIST, 1, &point, sizeof(point));
    }
    CHECK(gpu.pixel(kSize * 3 / 4) == kWhite);
    CHECK(gpu.pixel() == kBlack);
}

TEST_CASE("A bump stage leaves alpha as it was", "[d3d9]") {
    const Gpu gpu;
    const WORD flat = 0;
    gpu->SetTexture(0, gpu.texture(1, 1, D3DFMT_V8U8, &flat, 2).Get());
    gpu->SetTextureStageState(0, D3DTSS_COLOROP, D3DTOP_BUMPENVMAP);
    gpu.draw(quad(0x80ff0000));
    CHECK(gpu.pixel() == 0x80ff0000);
}

TEST_CASE("Each format is sampled as Direct3D 9 defines it", "[d3d9]") {
    const auto [format, texel, expected] = GENERATE(table<D3DFORMAT, uint32_t, D3DCOLOR>({
        {D3DFMT_R8G8B8, 0x102030, 0xff102030},
        {D3DFMT_X1R5G5B5, 0x7c00, kRed},
        {D3DFMT_A8R3G3B2, 0x801c, 0x8000ff00},
        {D3DFMT_A4L4, 0x3c, 0x33cccccc},
        {D3DFMT_A8L8, 0x4080, 0x40808080},
        {D3DFMT_A2R10G10B10, 0x7ff00000, 0x55ff0000},
        {D3DFMT_G16R16, 0xffff, 0xffff00ff},
        {D3DFMT_R16F, 0, 0xff00ffff},
        {D3DFMT_YUY2, 0x80eb80eb, kWhite},
        {D3DFMT_UYVY, 0x10801080, kBlack},
    }));
    CAPTURE(format);
    const Gpu gpu;
    gpu->SetTexture(0, gpu.texture(1, 1, format, &texel, 4).Get());
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == expected);
}

TEST_CASE("SRGBTEXTURE decodes narrow formats too", "[d3d9]") {
    const Gpu gpu;
    const uint8_t grey = 0xbc;
    gpu->SetTexture(0, gpu.texture(1, 1, D3DFMT_L8, &grey, 1).Get());
    gpu->SetSamplerState(0, D3DSAMP_SRGBTEXTURE, TRUE);
    gpu.draw(quad(kWhite));
    CHECK(isNear(gpu.pixel(), 0xff808080));
}

TEST_CASE("A paletted texture follows the current palette", "[d3d9]") {
    const Gpu gpu;
    const uint8_t index = 7;
    gpu->SetTexture(0, gpu.texture(1, 1, D3DFMT_P8, &index, 1).Get());
    std::array<PALETTEENTRY, 256> palette{};
    for (BYTE number = 1; number < 3; ++number) {
        palette[index] = {number, 2, 3, 0xff};
        gpu->SetPaletteEntries(number, palette.data());
        gpu->SetCurrentTexturePalette(number);
        gpu.draw(quad(kWhite));
        CHECK(gpu.pixel() == D3DCOLOR_XRGB(number, 2, 3));
    }
}

TEST_CASE("Rewriting a buffer does not change earlier draws", "[d3d9]") {
    const auto [pool, usage, flags] =
        GENERATE(table<D3DPOOL, DWORD, DWORD>({{D3DPOOL_DEFAULT, D3DUSAGE_DYNAMIC, D3DLOCK_DISCARD},
                                               {D3DPOOL_DEFAULT, D3DUSAGE_DYNAMIC, 0},
                                               {D3DPOOL_MANAGED, 0, 0},
                                               {D3DPOOL_SYSTEMMEM, D3DUSAGE_DYNAMIC, D3DLOCK_DISCARD}}));
    const UINT size = GENERATE(1024, 1 << 20);
    const Gpu gpu(GENERATE(D3DCREATE_HARDWARE_VERTEXPROCESSING, D3DCREATE_SOFTWARE_VERTEXPROCESSING));
    ComPtr<IDirect3DVertexBuffer9> buffer;
    REQUIRE(gpu->CreateVertexBuffer(size, usage, 0, pool, buffer.GetAddressOf(), nullptr) == D3D_OK);
    gpu->SetStreamSource(0, buffer.Get(), 0, sizeof(Vertex));
    gpu->SetRenderState(D3DRS_ALPHABLENDENABLE, TRUE);
    gpu->SetRenderState(D3DRS_DESTBLEND, D3DBLEND_ONE);
    const auto add = [&](D3DCOLOR color, DWORD how, UINT first) {
        write(*buffer.Get(), quad(color), how, first);
        gpu->DrawPrimitive(D3DPT_TRIANGLESTRIP, first, 2);
    };
    // Each time round a ring, what follows its start is free again.
    for (const D3DCOLOR color : {0x10000, 0x200, 0x3}) {
        add(color, flags, 0);
        add(color << 4, D3DLOCK_NOOVERWRITE, 4);
    }
    add(0x404040, pool == D3DPOOL_MANAGED ? D3DLOCK_NOOVERWRITE : flags, 4);
    CHECK(gpu.pixel() == 0xff516273);
}

TEST_CASE("Index 65535 does not cut a strip", "[d3d9]") {
    const Gpu gpu;
    std::vector<Vertex> vertices = quad(kGreen);
    vertices.resize(0x10000, vertices.back());
    const std::array<WORD, 4> indices{0, 1, 2, 0xffff};
    gpu->DrawIndexedPrimitiveUP(D3DPT_TRIANGLESTRIP, 0, 0x10000, 2, indices.data(), D3DFMT_INDEX16, vertices.data(),
                                sizeof(Vertex));
    CHECK(gpu.pixel(kSize - 2, kSize - 2) == kGreen);
}

TEST_CASE("A draw that samples its own target sees the draws before it", "[d3d9]") {
    const Gpu gpu;
    ComPtr<IDirect3DTexture9> texture;
    REQUIRE(gpu->CreateTexture(kSize, kSize, 1, D3DUSAGE_RENDERTARGET, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT,
                               texture.GetAddressOf(), nullptr) == D3D_OK);
    gpu->SetRenderTarget(0, topOf(texture).Get());
    gpu.clear(0xff010101);
    gpu->SetTexture(0, texture.Get());
    gpu->SetTextureStageState(0, D3DTSS_COLOROP, D3DTOP_ADD);
    for (int i = 0; i < 3; ++i) gpu.draw(quad(0x102030));
    CHECK(gpu.pixel() == 0xff316191);
}

TEST_CASE("INTZ can be sampled while it is the depth buffer", "[d3d9]") {
    const Gpu gpu;
    ComPtr<IDirect3DTexture9> depth;
    const auto intz = static_cast<D3DFORMAT>(MAKEFOURCC('I', 'N', 'T', 'Z'));
    REQUIRE(gpu->CreateTexture(kSize, kSize, 1, D3DUSAGE_DEPTHSTENCIL, intz, D3DPOOL_DEFAULT, depth.GetAddressOf(),
                               nullptr) == D3D_OK);
    gpu->SetDepthStencilSurface(topOf(depth).Get());
    gpu.clear();
    gpu.draw(quad(kRed, 0.25F));
    gpu->SetRenderState(D3DRS_ZWRITEENABLE, FALSE);
    gpu->SetTexture(0, depth.Get());
    gpu.draw(quad(kWhite, 0));
    CHECK(isNear(gpu.pixel(), 0x40404040));
}

TEST_CASE("An infinite constant times zero is zero", "[d3d9]") {
    const Gpu gpu;
    setPixelShader(gpu,
                   Assembler::pixel(2).add(Op::Mad, r(0), {c(0)[0], c(0)[1], c(0)[2]}).add(Op::Mov, kColor, {r(0)}));
    const std::array<float, 4> values{INFINITY, 0, 1};
    gpu->SetPixelShaderConstantF(0, values.data(), 1);
    gpu.draw(quad(kBlack));
    CHECK(gpu.pixel() == kWhite);
}

TEST_CASE("A shader may sample in as many slots as the caps say, however deep in branches", "[d3d9]") {
    constexpr uint32_t kGreater = 1 << 16;
    constexpr uint32_t kProjected = 1 << 16;
    const Gpu gpu;
    D3DCAPS9 caps{};
    REQUIRE(gpu->GetDeviceCaps(&caps) == D3D_OK);
    const int depth = caps.PS20Caps.DynamicFlowControlDepth;
    Assembler code = Assembler::pixel(3).declare(v(0), Meaning::Texcoord).declare(s(0)).add(Op::Mov, r(0), {v(0)});
    for (int i = 0; i < depth; ++i) code.flow(Op::Ifc, {r(0)[0], c(0)[0]}, kGreater);
    for (DWORD i = 0; i < caps.MaxPixelShader30InstructionSlots; ++i) code.add(Op::Tex, r(0), {r(0), s(0)}, kProjected);
    for (int i = 0; i < depth; ++i) code.flow(Op::Endif);
    ComPtr<IDirect3DPixelShader9> shader;
    CHECK(gpu->CreatePixelShader(reinterpret_cast<const DWORD*>(code.add(Op::Mov, kColor, {r(0)}).end().data()),
                                 &shader) == D3D_OK);
}

TEST_CASE("ProcessVertices lights and projects any number of vertices", "[d3d9]") {
    const Gpu gpu(D3DCREATE_SOFTWARE_VERTEXPROCESSING);
    struct Processed {
        std::array<float, 4> position;
        D3DCOLOR color;
    };
    constexpr UINT kCount = 5000;
    std::vector<Vertex> vertices(kCount + 1);
    vertices.back() = {0.5F, 0.5F, 0.25F};
    ComPtr<IDirect3DVertexBuffer9> source;
    ComPtr<IDirect3DVertexBuffer9> target;
    gpu->CreateVertexBuffer((kCount + 1) * sizeof(Vertex), 0, 0, D3DPOOL_SYSTEMMEM, source.GetAddressOf(), nullptr);
    gpu->CreateVertexBuffer(kCount * sizeof(Processed), 0, D3DFVF_XYZRHW | D3DFVF_DIFFUSE, D3DPOOL_SYSTEMMEM,
                            target.GetAddressOf(), nullptr);
    write(*source.Get(), vertices);
    gpu->SetStreamSource(0, source.Get(), 0, sizeof(Vertex));
    const D3DMATERIAL9 material{.Emissive = {0, 1, 0, 0}};
    gpu->SetMaterial(&material);
    gpu->SetRenderState(D3DRS_LIGHTING, TRUE);
    CHECK(gpu->ProcessVertices(1, 1, kCount, target.Get(), nullptr, 0) == D3DERR_INVALIDCALL);
    REQUIRE(gpu->ProcessVertices(1, 0, kCount, target.Get(), nullptr, 0) == D3D_OK);

    void* data = nullptr;
    REQUIRE(target->Lock(0, 0, &data, D3DLOCK_READONLY) == D3D_OK);
    const Processed& last = static_cast<const Processed*>(data)[kCount - 1];
    CHECK(last.position == std::array<float, 4>{24, 8, 0.25F, 1});
    CHECK(last.color == kGreen);
    gpu.draw(quad(kWhite));
    CHECK(gpu.pixel() == kGreen);
}

} // namespace weft::test::d3d9
