#include "api/d3d9_gpu.h"
#include "api/hostile.h"
#include "support/legacy_assembler.h"

#include <cstring>

namespace weft::test::d3d9 {
namespace {

class Abuse : public Hostile {
public:
    Abuse(const Gpu& gpu, uint32_t seed) : Hostile(seed), gpu_(gpu), surfaces_{gpu.target(), other_.target()} {}

    void run(int count) {
        const auto call = [&](void (Abuse::*method)()) { return [this, method] { (this->*method)(); }; };
        Hostile::run(count, {call(&Abuse::makeTexture), call(&Abuse::makeSurface), call(&Abuse::makeBuffer),
                             call(&Abuse::makeProgram), call(&Abuse::lock), call(&Abuse::copy), call(&Abuse::copy),
                             call(&Abuse::setState), call(&Abuse::setNumbers), call(&Abuse::bind), call(&Abuse::draw),
                             call(&Abuse::useTheRest)});
    }

private:
    D3DFORMAT format() {
        if (oneIn(4)) return about<D3DFORMAT>(120);
        return static_cast<D3DFORMAT>(
            pick<UINT>({D3DFMT_A8R8G8B8, D3DFMT_A8R8G8B8, D3DFMT_X8R8G8B8, D3DFMT_A32B32G32R32F, D3DFMT_DXT1,
                        D3DFMT_DXT5, D3DFMT_D24S8, D3DFMT_P8, D3DFMT_YUY2, D3DFMT_R8G8B8,
                        MAKEFOURCC('N', 'U', 'L', 'L'), MAKEFOURCC('I', 'N', 'T', 'Z'), MAKEFOURCC('A', 'T', 'I', '2'),
                        MAKEFOURCC('Y', 'V', '1', '2'), MAKEFOURCC('N', 'V', '1', '2')}));
    }
    D3DPOOL pool() { return oneIn(3) ? D3DPOOL_DEFAULT : about<D3DPOOL>(4); }
    DWORD usage() {
        return pick<DWORD>({0, 0, 0, D3DUSAGE_RENDERTARGET, D3DUSAGE_DEPTHSTENCIL, D3DUSAGE_DYNAMIC,
                            D3DUSAGE_AUTOGENMIPMAP, D3DUSAGE_RENDERTARGET | D3DUSAGE_AUTOGENMIPMAP, edge()});
    }
    DWORD bits() { return std::bit_cast<DWORD>(real()); }

    const RECT* rect() {
        RECT& area = rects_[nextRect_++ % rects_.size()];
        area = std::bit_cast<RECT>(std::array{mostly(0, 9), mostly(0, 9), mostly(4, 40), mostly(4, 40)});
        return oneIn(2) ? nullptr : &area;
    }

    void makeTexture() {
        const UINT width = side();
        const UINT height = oneIn(2) ? width : side();
        const UINT depth = about(9);
        ComPtr<IDirect3DTexture9> flat;
        ComPtr<IDirect3DCubeTexture9> cube;
        ComPtr<IDirect3DVolumeTexture9> volume;
        note(gpu_->CreateTexture(width, height, about(3), usage(), format(), pool(), orNull(flat.GetAddressOf()),
                                 nullptr));
        note(gpu_->CreateCubeTexture(width, about(3), usage(), format(), pool(), &cube, nullptr));
        note(gpu_->CreateVolumeTexture(width, height, depth, about(3), usage(), format(), pool(), &volume, nullptr));
        if (width > kSide || height > kSide || depth > 8) return;
        keep<ComPtr<IDirect3DBaseTexture9>>(textures_, flat);
        keep<ComPtr<IDirect3DBaseTexture9>>(textures_, cube);
        keep<ComPtr<IDirect3DBaseTexture9>>(textures_, volume);
        ComPtr<IDirect3DSurface9> level;
        if (cube) note(cube->GetCubeMapSurface(about<D3DCUBEMAP_FACES>(7), about(3), &level));
        if (flat && !level) note(flat->GetSurfaceLevel(about(3), &level));
        keep(surfaces_, level, 2);
        if (flat) note(flat->AddDirtyRect(rect()));
        const D3DBOX box{about(4), about(4), about(9), about(9), about(2), about(4)};
        D3DLOCKED_BOX locked{};
        if (volume && SUCCEEDED(volume->LockBox(about(2), &locked, &box, 0))) *static_cast<BYTE*>(locked.pBits) = 1;
        for (UINT index = 0; volume && index < 2; ++index) volume->UnlockBox(index);
    }

    void makeSurface() {
        const UINT width = side();
        const UINT height = oneIn(2) ? width : side();
        const auto samples = static_cast<D3DMULTISAMPLE_TYPE>(mostly(0, 9));
        std::array<ComPtr<IDirect3DSurface9>, 3> made;
        note(gpu_->CreateOffscreenPlainSurface(width, height, format(), pool(), &made[0], nullptr));
        note(gpu_->CreateRenderTarget(width, height, format(), samples, mostly(0, 4), oneIn(3), &made[1], nullptr));
        note(gpu_->CreateDepthStencilSurface(width, height, format(), samples, mostly(0, 4), FALSE, &made[2], nullptr));
        if (width > kSide || height > kSide) return;
        for (const auto& surface : made) keep(surfaces_, surface, 2);
    }

    template <class Buffer>
    void fill(Buffer* buffer) {
        std::conditional_t<std::is_same_v<Buffer, IDirect3DIndexBuffer9>, D3DINDEXBUFFER_DESC, D3DVERTEXBUFFER_DESC>
            desc{};
        if (!buffer || FAILED(buffer->GetDesc(&desc))) return;
        const UINT offset = mostly(0, kBytes);
        void* data = nullptr;
        note(buffer->Lock(offset, about(kBytes), orNull(&data),
                          pick<DWORD>({0, D3DLOCK_DISCARD, D3DLOCK_NOOVERWRITE, D3DLOCK_READONLY, edge()})));
        if (data) std::memcpy(data, noise(), desc.Size - offset);
        if (!oneIn(16)) note(buffer->Unlock());
    }

    void makeBuffer() {
        const UINT size = about(kBytes);
        ComPtr<IDirect3DVertexBuffer9> vertices;
        ComPtr<IDirect3DIndexBuffer9> indices;
        note(gpu_->CreateVertexBuffer(size, usage(), mostly(D3DFVF_XYZRHW, 0x400), pool(), &vertices, nullptr));
        note(gpu_->CreateIndexBuffer(size, usage(), pick({D3DFMT_INDEX16, D3DFMT_INDEX32, format()}), pool(), &indices,
                                     nullptr));
        if (size > kBytes) return;
        fill(vertices.Get());
        keep(vertices_, vertices);
        keep(indices_, indices);
    }

    void makeProgram() {
        using namespace tokens;
        const auto mangled = [&](std::vector<uint32_t> code) {
            if (oneIn(2)) code[below(code.size())] ^= 1U << below(32);
            code.resize(1 << 16, static_cast<uint32_t>(Op::End)); // Past the longest comment.
            return code;
        };
        const auto vertexCode = mangled(Assembler::vertex(2)
                                            .declare(v(0))
                                            .add(Op::Mova, kAddress, {v(0)})
                                            .add(Op::Add, kPosition, {v(0), c(3).plus(Register::Address)})
                                            .add(Op::Mov, o(0), {v(0)})
                                            .end());
        const auto pixelCode = mangled(Assembler::pixel(2)
                                           .declare(s(0))
                                           .declare(t(0))
                                           .add(Op::Tex, r(0), {t(0), s(0)})
                                           .add(Op::Mov, kColor, {r(0)})
                                           .end());
        ComPtr<IDirect3DVertexShader9> vertex;
        ComPtr<IDirect3DPixelShader9> pixel;
        note(gpu_->CreateVertexShader(orNull(reinterpret_cast<const DWORD*>(vertexCode.data())), &vertex));
        note(gpu_->CreatePixelShader(orNull(reinterpret_cast<const DWORD*>(pixelCode.data())), &pixel));
        gpu_->SetVertexShader(oneIn(2) ? vertex.Get() : nullptr);
        gpu_->SetPixelShader(oneIn(2) ? pixel.Get() : nullptr);

        const auto element = [&](UINT meaning) {
            return D3DVERTEXELEMENT9{static_cast<WORD>(mostly(0, 3)),
                                     static_cast<WORD>(4 * about(8)),
                                     static_cast<BYTE>(mostly(D3DDECLTYPE_FLOAT4, 18)),
                                     0,
                                     static_cast<BYTE>(mostly(meaning, 15)),
                                     static_cast<BYTE>(mostly(0, 17))};
        };
        const std::array<D3DVERTEXELEMENT9, 3> elements{element(D3DDECLUSAGE_POSITION), element(D3DDECLUSAGE_TEXCOORD),
                                                        D3DDECL_END()};
        declaration_.Reset();
        note(gpu_->CreateVertexDeclaration(orNull(elements.data()), &declaration_));
        note(oneIn(3) ? gpu_->SetVertexDeclaration(declaration_.Get())
                      : gpu_->SetFVF(pick<DWORD>({Vertex::kFvf, D3DFVF_XYZRHW | D3DFVF_TEX1, about(0x10000)})));
    }

    void lock() {
        fill(pick(vertices_));
        fill(pick(indices_));
        IDirect3DSurface9* surface = pick(surfaces_);
        if (!surface) return;
        // Windows does not check a rectangle either, so only a whole surface is written.
        const RECT* area = rect();
        D3DLOCKED_RECT locked{};
        note(surface->LockRect(orNull(&locked), area, pick<DWORD>({0, D3DLOCK_DISCARD, D3DLOCK_READONLY, edge()})));
        if (locked.pBits && !area) std::memcpy(locked.pBits, noise(), locked.Pitch);
        if (!oneIn(16)) note(surface->UnlockRect());
    }

    void copy() {
        const POINT corner{about<LONG>(2) * 4, about<LONG>(9)};
        for (int attempt = 0; attempt < 4; ++attempt) {
            note(gpu_->StretchRect(pick(surfaces_), rect(), pick(surfaces_), rect(), about<D3DTEXTUREFILTERTYPE>(3)));
            note(gpu_->UpdateSurface(pick(surfaces_), rect(), pick(surfaces_), oneIn(2) ? &corner : nullptr));
            note(gpu_->UpdateTexture(pick(textures_), pick(textures_)));
            note(gpu_->GetRenderTargetData(pick(surfaces_), pick(surfaces_)));
        }
        note(gpu_->ColorFill(pick(surfaces_), rect(), bits()));
        note(gpu_->GetFrontBufferData(mostly(0, 2), pick(surfaces_)));
        note(gpu_->Clear(about(2) & 1, reinterpret_cast<const D3DRECT*>(rect()), about(8), bits(), real(), edge()));
    }

    void setState() {
        for (int state = 0; state < 6; ++state)
            note(gpu_->SetRenderState(about<D3DRENDERSTATETYPE>(210), oneIn(4) ? bits() : about(4)));
        note(gpu_->SetRenderState(
            pick({D3DRS_POINTSIZE, D3DRS_DEPTHBIAS, D3DRS_SLOPESCALEDEPTHBIAS, D3DRS_POINTSIZE_MAX}),
            oneIn(8) ? 0x7fa05000 : bits()));
        note(gpu_->SetTextureStageState(mostly(0, 9), about<D3DTEXTURESTAGESTATETYPE>(33), about(27)));
        note(gpu_->SetSamplerState(mostly(0, 262), about<D3DSAMPLERSTATETYPE>(14), oneIn(4) ? bits() : about(5)));
        DWORD value = 0;
        note(gpu_->GetRenderState(about<D3DRENDERSTATETYPE>(260), orNull(&value)));
        note(gpu_->GetTextureStageState(about(9), about<D3DTEXTURESTAGESTATETYPE>(34), orNull(&value)));
        note(gpu_->GetSamplerState(about(262), about<D3DSAMPLERSTATETYPE>(15), orNull(&value)));
    }

    void setNumbers() {
        const auto* numbers = static_cast<const float*>(noise());
        D3DLIGHT9 light{};
        std::memcpy(&light, numbers, sizeof(light));
        light.Type = about<D3DLIGHTTYPE>(4);
        const D3DVIEWPORT9 viewport{mostly(0, 40), mostly(0, 40), mostly(32, 80), mostly(32, 80), real(), real()};
        note(gpu_->SetViewport(orNull(&viewport)));
        note(gpu_->SetScissorRect(rect()));
        note(gpu_->SetLight(about(10), orNull(&light)));
        note(gpu_->LightEnable(about(10), oneIn(2)));
        note(gpu_->SetMaterial(orNull(reinterpret_cast<const D3DMATERIAL9*>(numbers))));
        note(gpu_->SetTransform(about<D3DTRANSFORMSTATETYPE>(oneIn(2) ? 24 : 520),
                                orNull(reinterpret_cast<const D3DMATRIX*>(numbers))));
        note(gpu_->SetClipPlane(about(9), orNull(numbers)));
        note(gpu_->SetVertexShaderConstantF(about(260), orNull(numbers), about(8)));
        note(gpu_->SetPixelShaderConstantF(about(230), orNull(numbers), about(8)));
        note(gpu_->SetVertexShaderConstantB(about(17), orNull(static_cast<const BOOL*>(noise())), about(4)));
        note(gpu_->SetPaletteEntries(about(2), orNull(static_cast<const PALETTEENTRY*>(noise()))));
        note(gpu_->SetCurrentTexturePalette(about(3)));
    }

    void bind() {
        note(gpu_->SetTexture(mostly(0, 262), pick(textures_)));
        note(gpu_->SetStreamSource(mostly(0, 17), pick(vertices_), mostly(0, kBytes), mostly(32, 64)));
        // A huge number of instances is valid and merely slow.
        note(gpu_->SetStreamSourceFreq(about(3), oneIn(2) ? 1 : below(4) << 30 | below(4)));
        note(gpu_->SetIndices(pick(indices_)));
        note(gpu_->SetRenderTarget(mostly(0, 5), pick(surfaces_)));
        note(gpu_->SetDepthStencilSurface(pick(surfaces_)));
    }

    void draw() {
        const auto type = [&] { return static_cast<D3DPRIMITIVETYPE>(1 + about(6)); };
        const auto primitives = [&] { return oneIn(16) ? edge() | 0x800000 : below(12); };
        note(gpu_->DrawPrimitive(type(), about(32), primitives()));
        note(gpu_->DrawIndexedPrimitive(type(), about<INT>(4), about(4), about(64), about(32), primitives()));
        note(gpu_->DrawPrimitiveUP(type(), primitives(), orNull(noise()), oneIn(16) ? 0x80000000 | edge() : below(64)));
        note(gpu_->DrawIndexedPrimitiveUP(type(), below(8), oneIn(16) ? 0x80000000 | edge() : below(64), primitives(),
                                          orNull(noise()), pick({D3DFMT_INDEX16, D3DFMT_INDEX32, format()}),
                                          orNull(noise()), below(64)));
    }

    void useTheRest() {
        ComPtr<IDirect3DQuery9> query;
        note(gpu_->CreateQuery(about<D3DQUERYTYPE>(14), &query));
        std::array<DWORD, 2> data{};
        if (query) note(query->Issue(about(4)));
        if (query) note(query->GetData(orNull(data.data()), about(9), about(2)));
        note(oneIn(2) ? gpu_->BeginScene() : gpu_->EndScene());
        if (IDirect3DBaseTexture9* texture = pick(textures_)) {
            texture->SetLOD(about(4));
            texture->GenerateMipSubLevels();
        }
        if (!oneIn(4)) return;
        note(gpu_->ProcessVertices(about(8), about(8), about(16), pick(vertices_),
                                   oneIn(2) ? declaration_.Get() : nullptr, 0));
        note(gpu_->Present(rect(), rect(), nullptr, nullptr));
        note(gpu_->EvictManagedResources());
        ComPtr<IDirect3DStateBlock9> block;
        note(gpu_->CreateStateBlock(about<D3DSTATEBLOCKTYPE>(4), orNull(block.GetAddressOf())));
        if (block && oneIn(4)) saved_ = block;
        if (saved_) note(saved_->Apply());
    }

    const Gpu& gpu_;
    const Gpu other_;
    std::vector<ComPtr<IDirect3DSurface9>> surfaces_;
    std::vector<ComPtr<IDirect3DBaseTexture9>> textures_;
    std::vector<ComPtr<IDirect3DVertexBuffer9>> vertices_;
    std::vector<ComPtr<IDirect3DIndexBuffer9>> indices_;
    ComPtr<IDirect3DVertexDeclaration9> declaration_;
    ComPtr<IDirect3DStateBlock9> saved_;
    std::array<RECT, 4> rects_{};
    size_t nextRect_ = 0;
};

} // namespace

TEST_CASE("Direct3D 9 refuses hostile arguments or gives them a result, and goes on", "[d3d9][hostile]") {
    const uint32_t index = GENERATE(0, 1);
    CAPTURE(hostileSeed(index));
    const Environment environment(Variables{{"WEFT_DEBUG", std::to_string(index)}});
    const Gpu gpu(index == 0 ? D3DCREATE_HARDWARE_VERTEXPROCESSING : D3DCREATE_SOFTWARE_VERTEXPROCESSING);
    {
        Abuse abuse(gpu, hostileSeed(index));
        abuse.run(1500);
        CHECK(abuse.results[D3D_OK] > 1000);
        CHECK(abuse.results[D3DERR_INVALIDCALL] > 1000);
        for (const HRESULT known : {D3D_OK, S_FALSE, D3DERR_INVALIDCALL, D3DERR_NOTAVAILABLE, E_OUTOFMEMORY, E_FAIL})
            abuse.results.erase(known);
        for (const auto& [result, count] : abuse.results) FAIL_CHECK(count << " calls gave " << std::hex << result);
    }
    D3DPRESENT_PARAMETERS parameters = gpu.parameters();
    REQUIRE(gpu->Reset(&parameters) == D3D_OK);
    gpu->SetRenderState(D3DRS_LIGHTING, FALSE);
    gpu->SetFVF(Vertex::kFvf);
    gpu.clear();
    gpu.draw(quad(kGreen));
    CHECK(gpu.pixel() == kGreen);
}

} // namespace weft::test::d3d9
