#pragma once

#include "d3d9/device_state.h"
#include "d3d9/query.h"
#include "platform/windows/identity.h"

namespace weft::d3d9 {

/// The methods that make objects and manage their memory.
class DeviceResources : public DeviceState {
public:
    using DeviceState::DeviceState;

    HRESULT STDMETHODCALLTYPE CreateTexture(UINT width, UINT height, UINT levels, DWORD usage, D3DFORMAT format,
                                            D3DPOOL pool, IDirect3DTexture9** texture, HANDLE* shared) final {
        return makeTexture({D3DRTYPE_TEXTURE, format, width, height, 1, levels, usage, pool}, texture, shared);
    }
    HRESULT STDMETHODCALLTYPE CreateVolumeTexture(UINT width, UINT height, UINT depth, UINT levels, DWORD usage,
                                                  D3DFORMAT format, D3DPOOL pool, IDirect3DVolumeTexture9** texture,
                                                  HANDLE* shared) final {
        return makeTexture({D3DRTYPE_VOLUMETEXTURE, format, width, height, depth, levels, usage, pool}, texture,
                           shared);
    }
    HRESULT STDMETHODCALLTYPE CreateCubeTexture(UINT size, UINT levels, DWORD usage, D3DFORMAT format, D3DPOOL pool,
                                                IDirect3DCubeTexture9** texture, HANDLE* shared) final {
        return makeTexture({D3DRTYPE_CUBETEXTURE, format, size, size, 1, levels, usage, pool}, texture, shared);
    }

    HRESULT STDMETHODCALLTYPE CreateRenderTargetEx(UINT width, UINT height, D3DFORMAT format,
                                                   D3DMULTISAMPLE_TYPE multisample, DWORD quality, BOOL lockable,
                                                   IDirect3DSurface9** surface, HANDLE* shared, DWORD usage) final {
        return makeSurface({D3DRTYPE_SURFACE, format, width, height, 1, 1, D3DUSAGE_RENDERTARGET, D3DPOOL_DEFAULT,
                            multisample, quality, lockable != 0},
                           usage, surface, shared);
    }
    HRESULT STDMETHODCALLTYPE CreateDepthStencilSurfaceEx(UINT width, UINT height, D3DFORMAT format,
                                                          D3DMULTISAMPLE_TYPE multisample, DWORD quality,
                                                          BOOL /*discard*/, IDirect3DSurface9** surface, HANDLE* shared,
                                                          DWORD usage) final {
        return makeSurface({D3DRTYPE_SURFACE, format, width, height, 1, 1, D3DUSAGE_DEPTHSTENCIL, D3DPOOL_DEFAULT,
                            multisample, quality},
                           usage, surface, shared);
    }
    HRESULT STDMETHODCALLTYPE CreateOffscreenPlainSurfaceEx(UINT width, UINT height, D3DFORMAT format, D3DPOOL pool,
                                                            IDirect3DSurface9** surface, HANDLE* shared,
                                                            DWORD usage) final {
        return makeSurface({.format = format, .width = width, .height = height, .pool = pool, .lockable = true}, usage,
                           surface, shared);
    }
    HRESULT STDMETHODCALLTYPE CreateRenderTarget(UINT width, UINT height, D3DFORMAT format,
                                                 D3DMULTISAMPLE_TYPE multisample, DWORD quality, BOOL lockable,
                                                 IDirect3DSurface9** surface, HANDLE* shared) final {
        return CreateRenderTargetEx(width, height, format, multisample, quality, lockable, surface, shared, 0);
    }
    HRESULT STDMETHODCALLTYPE CreateDepthStencilSurface(UINT width, UINT height, D3DFORMAT format,
                                                        D3DMULTISAMPLE_TYPE multisample, DWORD quality, BOOL discard,
                                                        IDirect3DSurface9** surface, HANDLE* shared) final {
        return CreateDepthStencilSurfaceEx(width, height, format, multisample, quality, discard, surface, shared, 0);
    }
    HRESULT STDMETHODCALLTYPE CreateOffscreenPlainSurface(UINT width, UINT height, D3DFORMAT format, D3DPOOL pool,
                                                          IDirect3DSurface9** surface, HANDLE* shared) final {
        return CreateOffscreenPlainSurfaceEx(width, height, format, pool, surface, shared, 0);
    }

    HRESULT STDMETHODCALLTYPE CreateVertexBuffer(UINT size, DWORD usage, DWORD fvf, D3DPOOL pool,
                                                 IDirect3DVertexBuffer9** buffer, HANDLE* shared) final {
        return create(buffer, [&] {
            refuseSharing(shared);
            return share(new VertexBuffer(backend_, BufferDesc{size, usage, pool, D3DFMT_VERTEXDATA, fvf}));
        });
    }
    HRESULT STDMETHODCALLTYPE CreateIndexBuffer(UINT size, DWORD usage, D3DFORMAT format, D3DPOOL pool,
                                                IDirect3DIndexBuffer9** buffer, HANDLE* shared) final {
        return create(buffer, [&] {
            refuseSharing(shared);
            ensure(format == D3DFMT_INDEX16 || format == D3DFMT_INDEX32, "the format is not one of indices");
            return share(new IndexBuffer(backend_, BufferDesc{size, usage, pool, format}));
        });
    }

    HRESULT STDMETHODCALLTYPE CreateVertexDeclaration(const D3DVERTEXELEMENT9* elements,
                                                      IDirect3DVertexDeclaration9** declaration) final {
        return create(declaration,
                      [&] { return share(new Declaration(backend_, shapes_, Declaration::read(elements))); });
    }
    HRESULT STDMETHODCALLTYPE CreateVertexShader(const DWORD* tokens, IDirect3DVertexShader9** result) final {
        return create(result, [&] {
            const Ref<VertexShader> shader = makeRef<VertexShader>(backend_, tokens);
            ensure(allowsSoftwareProcessing() || !shader->parsed().needsSoftwareProcessing,
                   "a constant is out of range");
            return share(shader.get());
        });
    }
    HRESULT STDMETHODCALLTYPE CreatePixelShader(const DWORD* tokens, IDirect3DPixelShader9** shader) final {
        return create(shader, [&] { return share(new PixelShader(backend_, tokens)); });
    }
    HRESULT STDMETHODCALLTYPE CreateQuery(D3DQUERYTYPE type, IDirect3DQuery9** query) final {
        if (!query) return isSupported(type) ? D3D_OK : D3DERR_NOTAVAILABLE;
        if (!isSupported(type)) return report("this type of query is not supported", D3DERR_NOTAVAILABLE);
        return create(query, [&] { return createQuery(backend_, type); });
    }

    UINT STDMETHODCALLTYPE GetAvailableTextureMem() final {
        constexpr uint64_t kMegabyte = 1 << 20;
        uint64_t left = 0;
        guard([&] {
            left = std::min<uint64_t>(adapterIdentity().videoMemory, UINT_MAX);
            // Direct3D 9Ex pages resources out, so there they take none of it.
            if (!backend_.extended)
                backend_.forEachTracked([&](Tracked& object) { left -= std::min(left, object.videoBytes()); });
        });
        return static_cast<UINT>(left / kMegabyte * kMegabyte);
    }
    HRESULT STDMETHODCALLTYPE EvictManagedResources() final {
        return call([&] { backend_.forEachTracked([](Tracked& object) { object.evict(); }); });
    }
    HRESULT STDMETHODCALLTYPE CheckResourceResidency(IDirect3DResource9** resources, UINT32 count) final {
        return guard([&] { ensure(resources || count == 0, "the resources are missing"); });
    }

    HRESULT STDMETHODCALLTYPE SetPaletteEntries(UINT index, const PALETTEENTRY* entries) final {
        return call([&] {
            ensure(entries && index <= UINT16_MAX, "the palette is missing or its number is too large");
            std::copy_n(entries, std::tuple_size_v<Palette>, palettes_[index].begin());
            if (index == currentPalette_) usePalette(index);
        });
    }
    HRESULT STDMETHODCALLTYPE GetPaletteEntries(UINT index, PALETTEENTRY* entries) final {
        return call([&] { std::ranges::copy(palette(index), &given(entries)); });
    }
    HRESULT STDMETHODCALLTYPE SetCurrentTexturePalette(UINT index) final {
        return call([&] { usePalette(index); });
    }
    HRESULT STDMETHODCALLTYPE GetCurrentTexturePalette(UINT* index) final { return get(index, currentPalette_); }

private:
    template <class Interface, class Make>
    HRESULT create(Interface** result, const Make& make, const char* name = __builtin_FUNCTION()) {
        const auto body = [&] {
            given(result) = nullptr;
            *result = static_cast<Interface*>(make());
        };
        return call(body, {}, name);
    }

    void refuseSharing(const HANDLE* shared) const {
        require(!shared, "shared resources are not supported", backend_.extended ? D3DERR_NOTAVAILABLE : E_NOTIMPL);
    }

    /// With Direct3D 9Ex, the handle of a resource in system memory is the address of its texels.
    [[nodiscard]] ImageDesc withMemory(ImageDesc desc, HANDLE* shared) const {
        if (!shared) return desc;
        if (!backend_.extended || desc.pool == D3DPOOL_DEFAULT) refuseSharing(shared);
        const Format* format = findFormat(desc.format);
        ensure(desc.pool == D3DPOOL_SYSTEMMEM && desc.levels == 1 &&
                   (desc.type == D3DRTYPE_SURFACE || desc.type == D3DRTYPE_TEXTURE) && format &&
                   !format->has(Format::kBytePitched),
               "only one flat level in system memory can use the program's memory");
        desc.programMemory = static_cast<std::byte*>(*shared);
        return desc;
    }

    template <class Interface>
    HRESULT makeTexture(const ImageDesc& desc, Interface** texture, HANDLE* shared,
                        const char* name = __builtin_FUNCTION()) {
        return create(texture, [&] { return createTexture(backend_, withMemory(desc, shared)); }, name);
    }

    HRESULT makeSurface(ImageDesc desc, DWORD usage, IDirect3DSurface9** surface, HANDLE* shared,
                        const char* name = __builtin_FUNCTION()) {
        constexpr DWORD kRestrictions =
            D3DUSAGE_RESTRICTED_CONTENT | D3DUSAGE_RESTRICT_SHARED_RESOURCE | D3DUSAGE_RESTRICT_SHARED_RESOURCE_DRIVER;
        if (surface && desc.usage == 0) *surface = nullptr; // For a bad usage, Windows clears only a plain one's.
        if (usage & ~kRestrictions) return report("this usage is not for surfaces", D3DERR_INVALIDCALL, name);
        desc.usage |= usage;
        return create(
            surface, [&] { return share(&(new LoneSurface(backend_, withMemory(desc, shared)))->surface); }, name);
    }

    const Palette& palette(UINT index) {
        ensure(palettes_.contains(index), "the palette was never set");
        return palettes_.at(index);
    }
    void usePalette(UINT index) {
        const Palette& chosen = palette(index);
        currentPalette_ = index;
        if (std::memcmp(&chosen, &backend_.palette, sizeof(Palette)) == 0) return;
        backend_.palette = chosen;
        ++backend_.paletteVersion;
        backend_.dirty |= kDirtyTextures;
    }

    std::map<UINT, Palette> palettes_;
    UINT currentPalette_ = 0;
};

} // namespace weft::d3d9
