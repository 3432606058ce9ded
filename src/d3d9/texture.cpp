#include "d3d9/texture.h"

#include "d3d9/surface.h"

namespace weft::d3d9 {
namespace {

template <class Interface, class Part>
class BaseTexture : public Resource<Image, Interface, IDirect3DBaseTexture9> {
public:
    BaseTexture(Backend& backend, const ImageDesc& desc)
        : Resource<Image, Interface, IDirect3DBaseTexture9>(backend, desc) {
        for (uint32_t i = 0; i < this->faces() * levels(); ++i) parts_.push_back(std::make_unique<Part>(*this, i));
    }

    IUnknown& counted() final { return *this; }
    D3DRESOURCETYPE STDMETHODCALLTYPE GetType() final { return this->desc().type; }
    DWORD STDMETHODCALLTYPE GetLevelCount() final { return levels(); }
    DWORD STDMETHODCALLTYPE GetLOD() final { return this->lod; }
    D3DTEXTUREFILTERTYPE STDMETHODCALLTYPE GetAutoGenFilterType() final { return mipFilter_; }

    void STDMETHODCALLTYPE PreLoad() final {
        this->backend().call([&] {
            if (this->pool() == D3DPOOL_MANAGED && this->format().stored != format::Format::UNKNOWN) this->resource();
        });
    }

    DWORD STDMETHODCALLTYPE SetLOD(DWORD level) final {
        const DWORD old = this->lod;
        this->backend().call([&] {
            if (this->pool() != D3DPOOL_MANAGED) return;
            this->lod = std::min<uint32_t>(level, levels() - 1);
            this->backend().dirty |= kDirtyTextures;
        });
        return old;
    }

    HRESULT STDMETHODCALLTYPE SetAutoGenFilterType(D3DTEXTUREFILTERTYPE filter) final {
        return guard([&] {
            ensure(filter != D3DTEXF_NONE, "mipmaps need a filter");
            mipFilter_ = filter;
        });
    }

    void STDMETHODCALLTYPE GenerateMipSubLevels() final {
        this->backend().call([&] { this->generateMips(); });
    }

protected:
    [[nodiscard]] uint32_t levels() const { return this->desc().levels; }

    /// Passes a call on to one surface or volume.
    template <class Call>
    HRESULT forward(UINT face, UINT level, const Call& call, const char* name = __builtin_FUNCTION()) {
        if (face >= this->faces() || level >= levels())
            return report("there is no such level or face", D3DERR_INVALIDCALL,
                          {name, this->backend().debug.get(), {&this->label()}});
        return call(*parts_[face * levels() + level]);
    }

    template <class Wanted>
    HRESULT getPart(UINT face, UINT level, Wanted** result, const char* name = __builtin_FUNCTION()) {
        if (!result) return report("there is no place for the result", D3DERR_INVALIDCALL, name);
        *result = nullptr;
        return forward(face, level, [&](Part& part) { return *result = share(&part), D3D_OK; }, name);
    }

    HRESULT addDirtyRect(UINT face, const RECT* area) {
        return this->backend().call([&] { this->addDirty(face, area ? toBox(toRect(*area)) : this->bounds(0)); },
                                    {&this->label()}, "AddDirtyRect");
    }

private:
    std::vector<std::unique_ptr<Part>> parts_;
    D3DTEXTUREFILTERTYPE mipFilter_ = D3DTEXF_LINEAR;
};

class FlatTexture final : public BaseTexture<IDirect3DTexture9, Surface> {
public:
    using BaseTexture::BaseTexture;

    HRESULT STDMETHODCALLTYPE GetLevelDesc(UINT level, D3DSURFACE_DESC* desc) override {
        return forward(0, level, [&](Surface& surface) { return surface.GetDesc(desc); });
    }
    HRESULT STDMETHODCALLTYPE GetSurfaceLevel(UINT level, IDirect3DSurface9** surface) override {
        return getPart(0, level, surface);
    }
    HRESULT STDMETHODCALLTYPE LockRect(UINT level, D3DLOCKED_RECT* locked, const RECT* area, DWORD flags) override {
        return forward(0, level, [&](Surface& surface) { return surface.LockRect(locked, area, flags); });
    }
    HRESULT STDMETHODCALLTYPE UnlockRect(UINT level) override {
        return forward(0, level, [](Surface& surface) { return surface.unlock(true); });
    }
    HRESULT STDMETHODCALLTYPE AddDirtyRect(const RECT* area) override { return addDirtyRect(0, area); }

private:
    Tracking tracking_{backend(), *this};
};

class CubeTexture final : public BaseTexture<IDirect3DCubeTexture9, Surface> {
public:
    using BaseTexture::BaseTexture;

    HRESULT STDMETHODCALLTYPE GetLevelDesc(UINT level, D3DSURFACE_DESC* desc) override {
        return forward(0, level, [&](Surface& surface) { return surface.GetDesc(desc); });
    }
    HRESULT STDMETHODCALLTYPE GetCubeMapSurface(D3DCUBEMAP_FACES face, UINT level,
                                                IDirect3DSurface9** surface) override {
        return getPart(face, level, surface);
    }
    HRESULT STDMETHODCALLTYPE LockRect(D3DCUBEMAP_FACES face, UINT level, D3DLOCKED_RECT* locked, const RECT* area,
                                       DWORD flags) override {
        return forward(face, level, [&](Surface& surface) { return surface.LockRect(locked, area, flags); });
    }
    HRESULT STDMETHODCALLTYPE UnlockRect(D3DCUBEMAP_FACES face, UINT level) override {
        return forward(face, level, [](Surface& surface) { return surface.unlock(true); });
    }
    HRESULT STDMETHODCALLTYPE AddDirtyRect(D3DCUBEMAP_FACES face, const RECT* area) override {
        return addDirtyRect(face, area);
    }

private:
    Tracking tracking_{backend(), *this};
};

class VolumeTexture final : public BaseTexture<IDirect3DVolumeTexture9, Volume> {
public:
    using BaseTexture::BaseTexture;

    HRESULT STDMETHODCALLTYPE GetLevelDesc(UINT level, D3DVOLUME_DESC* desc) override {
        return forward(0, level, [&](Volume& volume) { return volume.GetDesc(desc); });
    }
    HRESULT STDMETHODCALLTYPE GetVolumeLevel(UINT level, IDirect3DVolume9** volume) override {
        return getPart(0, level, volume);
    }
    HRESULT STDMETHODCALLTYPE LockBox(UINT level, D3DLOCKED_BOX* locked, const D3DBOX* area, DWORD flags) override {
        return forward(0, level, [&](Volume& volume) { return volume.LockBox(locked, area, flags); });
    }
    HRESULT STDMETHODCALLTYPE UnlockBox(UINT level) override {
        return forward(0, level, [](Volume& volume) { return volume.UnlockBox(); });
    }
    HRESULT STDMETHODCALLTYPE AddDirtyBox(const D3DBOX* area) override {
        return backend().call([&] { addDirty(0, area ? toBox(*area) : bounds(0)); });
    }

private:
    Tracking tracking_{backend(), *this};
};

/// In all three classes, the image follows the interface's one pointer.
Image* castToImage(IDirect3DBaseTexture9* texture) { return static_cast<FlatTexture*>(texture); }

} // namespace

IDirect3DBaseTexture9* createTexture(Backend& backend, const ImageDesc& desc) {
    if (desc.type == D3DRTYPE_TEXTURE) return share(new FlatTexture(backend, desc));
    if (desc.type == D3DRTYPE_CUBETEXTURE) return share(new CubeTexture(backend, desc));
    return share(new VolumeTexture(backend, desc));
}

Image* imageOf(IDirect3DBaseTexture9* texture, const Backend& backend) {
    return usable(backend, texture, castToImage(texture));
}

const PrivateData* named(IDirect3DBaseTexture9* texture) {
    return texture && !isDestroyed(texture) ? &castToImage(texture)->label() : nullptr;
}

} // namespace weft::d3d9
