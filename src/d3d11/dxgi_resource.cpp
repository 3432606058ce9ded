#include "d3d11/dxgi_resource.h"

#include "d3d11/context.h"
#include "d3d11/sharing.h"
#include "platform/windows/gdi.h"

namespace weft::d3d11 {
namespace {

/// `Base` is a ComObject or a Facet, which belongs to the resource.
template <class Base>
class SubObject : public WithPrivateData<Base> {
public:
    explicit SubObject(Resource& resource) : WithPrivateData<Base>(&resource), resource_(resource) {}

    HRESULT STDMETHODCALLTYPE GetDevice(REFIID iid, void** device) final {
        return resource_.device().QueryInterface(iid, device);
    }
    HRESULT STDMETHODCALLTYPE GetParent(REFIID iid, void** parent) final { return GetDevice(iid, parent); }

protected:
    Context& context() { return resource_.device().immediate(); }

    Resource& resource_;
};

/// A copy of a surface, for GDI to draw on.
struct Canvas {
    static constexpr uint32_t kA8R8G8B8 = 21;

    explicit Canvas(Size size)
        : rowPitch(4 * size.width), pixels(size_t{rowPitch} * size.height),
          dc(pixels.data(), size, rowPitch, kA8R8G8B8) {}

    uint32_t rowPitch;
    std::vector<std::byte> pixels;
    MemoryDc dc;
};

template <class Base>
class Surface final : public SubObject<Base> {
public:
    Surface(Resource& resource, UINT subresource) : SubObject<Base>(resource), subresource_(subresource) {}

    HRESULT STDMETHODCALLTYPE GetDesc(DXGI_SURFACE_DESC* desc) override {
        return guard([&] {
            const ResourceInfo& info = this->resource_.info();
            required(desc) = {bounds().right, bounds().bottom, info.format, info.samples};
        });
    }

    HRESULT STDMETHODCALLTYPE Map(DXGI_MAPPED_RECT* rect, UINT flags) override {
        if (!rect) return report("there is no place for the result", DXGI_ERROR_INVALID_CALL);
        const auto mode = flags & DXGI_MAP_DISCARD ? D3D11_MAP_WRITE_DISCARD
                                                   : static_cast<D3D11_MAP>(flags & (DXGI_MAP_READ | DXGI_MAP_WRITE));
        D3D11_MAPPED_SUBRESOURCE mapped{};
        const HRESULT result = this->context().Map(&this->resource_, subresource_, mode, 0, &mapped);
        *rect = {static_cast<INT>(mapped.RowPitch), static_cast<BYTE*>(mapped.pData)};
        return result;
    }
    HRESULT STDMETHODCALLTYPE Unmap() override {
        this->context().Unmap(&this->resource_, subresource_);
        return S_OK;
    }

    HRESULT STDMETHODCALLTYPE GetDC(BOOL discard, HDC* handle) override {
        return this->context().run([&] {
            required(handle, DXGI_ERROR_INVALID_CALL) = nullptr;
            require((this->resource_.info().misc & D3D11_RESOURCE_MISC_GDI_COMPATIBLE) && !canvas_,
                    "the surface is not GDI-compatible, or its device context is out", DXGI_ERROR_INVALID_CALL);
            auto canvas = std::make_unique<Canvas>(Size{bounds().right, bounds().bottom});
            if (!discard)
                this->context().recorder().download(this->resource_, subresource_,
                                                    {canvas->pixels.data(), canvas->rowPitch, 0});
            canvas_ = std::move(canvas);
            *handle = canvas_->dc.handle();
            return S_OK;
        });
    }

    HRESULT STDMETHODCALLTYPE ReleaseDC(RECT* /*dirty*/) override {
        return this->context().run([&] {
            require(canvas_ != nullptr, "the surface's device context is not out", DXGI_ERROR_INVALID_CALL);
            GdiFlush();
            const Unpredicated unpredicated(this->context().recorder());
            this->context().recorder().update(this->resource_, subresource_, bounds(),
                                              {canvas_->pixels.data(), canvas_->rowPitch, 0});
            canvas_.reset();
            return S_OK;
        });
    }

    HRESULT STDMETHODCALLTYPE GetResource(REFIID iid, void** resource, UINT* subresource) override {
        setIfWanted(subresource, subresource_);
        return this->resource_.QueryInterface(iid, resource);
    }

private:
    [[nodiscard]] raster::Box bounds() const { return this->resource_.bounds(subresource_); }

    UINT subresource_;
    std::unique_ptr<Canvas> canvas_;
};

using WholeSurface = Surface<ExtensionFor<IDXGISurface2, IDXGISurface1, IDXGISurface>>;
using SubresourceSurface =
    Surface<ComObject<RefCounted, IDXGISurface2, IDXGISurface1, IDXGISurface, IDXGIDeviceSubObject, IDXGIObject>>;

class DxgiResource final
    : public SubObject<ExtensionFor<IDXGIResource1, IDXGIResource, IDXGIDeviceSubObject, IDXGIObject>> {
public:
    using SubObject::SubObject;

    HRESULT STDMETHODCALLTYPE GetSharedHandle(HANDLE* handle) override {
        return guard([&] {
            require(!hasKernelHandles(), "this resource is shared with CreateSharedHandle");
            required(handle) = resource_.shared() ? resource_.shared()->globalHandle() : nullptr;
        });
    }
    HRESULT STDMETHODCALLTYPE CreateSharedHandle(const SECURITY_ATTRIBUTES* attributes, DWORD /*access*/,
                                                 const WCHAR* name, HANDLE* handle) override {
        return guard([&] {
            required(handle) = nullptr;
            require(hasKernelHandles(), "the resource lacks D3D11_RESOURCE_MISC_SHARED_NTHANDLE");
            *handle = resource_.shared()->createHandle(attributes, name);
        });
    }

    HRESULT STDMETHODCALLTYPE GetUsage(DXGI_USAGE* usage) override {
        const ResourceInfo& info = resource_.info();
        return guard([&] {
            required(usage) = toDxgiUsage(info.bind) | info.swapUsage | (info.isShared() ? DXGI_USAGE_SHARED : 0);
        });
    }

    HRESULT STDMETHODCALLTYPE SetEvictionPriority(UINT priority) override {
        resource_.SetEvictionPriority(priority);
        return S_OK;
    }
    HRESULT STDMETHODCALLTYPE GetEvictionPriority(UINT* priority) override {
        return guard([&] { required(priority) = resource_.GetEvictionPriority(); });
    }

    HRESULT STDMETHODCALLTYPE CreateSubresourceSurface(UINT index, IDXGISurface2** surface) override {
        return guard([&] {
            required(surface) = nullptr;
            require(!resource_.info().isVolume() && index < resource_.layout().subresourceCount(),
                    "there is no such surface");
            handOut(surface, makeRef<SubresourceSurface>(resource_, index).get());
        });
    }

private:
    [[nodiscard]] bool hasKernelHandles() const { return resource_.info().misc & D3D11_RESOURCE_MISC_SHARED_NTHANDLE; }
};

class DxgiKeyedMutex final : public SubObject<ExtensionFor<IDXGIKeyedMutex>> {
public:
    using SubObject::SubObject;

    HRESULT STDMETHODCALLTYPE AcquireSync(UINT64 key, DWORD milliseconds) override {
        return guard([&] { return resource_.shared()->keyedMutex().acquire(&resource_, key, milliseconds); });
    }
    /// On a device that shares resources, Flush waits for the work.
    HRESULT STDMETHODCALLTYPE ReleaseSync(UINT64 key) override {
        context().Flush();
        return guard([&] { resource_.shared()->keyedMutex().release(&resource_, key); });
    }
};

} // namespace

void addDxgiInterfaces(Resource& resource) {
    const ResourceInfo& info = resource.info();
    resource.extensions().add<DxgiResource>(resource);
    if (!info.isBuffer() && !info.isVolume() && resource.layout().subresourceCount() == 1)
        resource.extensions().add<WholeSurface>(resource, 0);
    if (info.misc & D3D11_RESOURCE_MISC_SHARED_KEYEDMUTEX) resource.extensions().add<DxgiKeyedMutex>(resource);
}

} // namespace weft::d3d11
