#pragma once

#include "d3d9/image.h"
#include "platform/windows/gdi.h"

namespace weft::d3d9 {

/// A surface or a volume: one subresource of an image, whose count of references it shares.
template <class Interface>
class Subresource : public Interface, public Lingering {
public:
    Subresource(Image& image, uint32_t index) : image_(image), index_(index) {}
    virtual ~Subresource() = default;

    HRESULT STDMETHODCALLTYPE QueryInterface(REFIID iid, void** object) final {
        if (!object) return E_POINTER;
        const bool known = isOneOf<IUnknown, Interface>(iid) ||
                           (std::is_base_of_v<IDirect3DResource9, Interface> && isOneOf<IDirect3DResource9>(iid));
        *object = known ? share<Interface>(this) : nullptr;
        return known ? S_OK : E_NOINTERFACE;
    }
    ULONG STDMETHODCALLTYPE AddRef() final { return image_.counted().AddRef(); }
    ULONG STDMETHODCALLTYPE Release() final { return image_.counted().Release(); }
    HRESULT STDMETHODCALLTYPE GetDevice(IDirect3DDevice9** device) final {
        return guard([&] { handOut(device, &image_.backend().device); });
    }
    HRESULT STDMETHODCALLTYPE GetContainer(REFIID iid, void** container) final {
        return guard([&] { return image_.container().QueryInterface(iid, &given(container)); });
    }

    [[nodiscard]] Image& image() const { return image_; }
    [[nodiscard]] uint32_t index() const { return index_; }
    [[nodiscard]] Box bounds() const { return image_.bounds(index_); }
    [[nodiscard]] Backend& backend() const { return image_.backend(); }
    PrivateData& privateData() { return privateData_; }
    [[nodiscard]] const PrivateData& privateData() const { return privateData_; }

private:
    Image& image_;
    uint32_t index_;
    PrivateData privateData_;
};

class Surface final : public WithData<Subresource<IDirect3DSurface9>> {
public:
    using WithData::WithData;

    DWORD STDMETHODCALLTYPE SetPriority(DWORD /*priority*/) override { return 0; }
    DWORD STDMETHODCALLTYPE GetPriority() override { return 0; }
    void STDMETHODCALLTYPE PreLoad() override {}
    D3DRESOURCETYPE STDMETHODCALLTYPE GetType() override { return D3DRTYPE_SURFACE; }
    HRESULT STDMETHODCALLTYPE GetDesc(D3DSURFACE_DESC* desc) override;
    HRESULT STDMETHODCALLTYPE LockRect(D3DLOCKED_RECT* locked, const RECT* area, DWORD flags) override;
    HRESULT STDMETHODCALLTYPE UnlockRect() override { return unlock(image().desc().type == D3DRTYPE_TEXTURE); }
    HRESULT STDMETHODCALLTYPE GetDC(HDC* context) override;
    HRESULT STDMETHODCALLTYPE ReleaseDC(HDC context) override;

    HRESULT unlock(bool mayBeUnlocked);

private:
    std::optional<MemoryDc> context_;
};

class Volume final : public WithData<Subresource<IDirect3DVolume9>> {
public:
    using WithData::WithData;

    HRESULT STDMETHODCALLTYPE GetDesc(D3DVOLUME_DESC* desc) override;
    HRESULT STDMETHODCALLTYPE LockBox(D3DLOCKED_BOX* locked, const D3DBOX* area, DWORD flags) override;
    HRESULT STDMETHODCALLTYPE UnlockBox() override;
};

/// A surface that is not part of a texture.
class LoneSurface final : public ComObject<Image, IUnknown> {
public:
    LoneSurface(Backend& backend, const ImageDesc& desc) : ComObject(backend.asOwner(), backend, desc) {}

    [[nodiscard]] const PrivateData& label() const override { return surface.privateData(); }
    IUnknown& counted() override { return *this; }
    IUnknown& container() override { return swapChain ? *swapChain : backend().device; }
    [[nodiscard]] bool blocksReset() const override { return pool() == D3DPOOL_DEFAULT && heldByProgram(); }

    IUnknown* swapChain = nullptr;
    Surface surface{*this, 0};

private:
    Tracking tracking_{backend(), *this};
};

/// Keeps a surface alive without adding to the count that the program sees.
class SurfaceRef {
public:
    SurfaceRef(Surface* surface = nullptr) : image_(surface ? &surface->image() : nullptr), surface_(surface) {}
    [[nodiscard]] Surface* get() const { return surface_; }
    Surface* operator->() const { return surface_; }
    explicit operator bool() const { return surface_ != nullptr; }

private:
    Ref<Image> image_;
    Surface* surface_;
};

/// As `unwrap`, but refuses null too.
inline Surface& surfaceOf(IDirect3DSurface9* surface, const Backend& backend) {
    return given(unwrap<Surface>(backend, surface));
}

/// What names the surface, or its texture, in a message. Null for null, or for one that is destroyed.
inline const PrivateData* named(IDirect3DSurface9* surface) {
    return surface && !isDestroyed(surface) ? &static_cast<Surface*>(surface)->image().label() : nullptr;
}
inline Box toBox(const D3DBOX& box) { return {box.Left, box.Top, box.Front, box.Right, box.Bottom, box.Back}; }

} // namespace weft::d3d9
