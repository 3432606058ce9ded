#pragma once

#include "d3d9/device_drawing.h"

namespace weft::d3d9 {

/// The methods that copy between surfaces, or fill them.
class DeviceTransfers : public DeviceDrawing {
public:
    using DeviceDrawing::DeviceDrawing;

    HRESULT STDMETHODCALLTYPE UpdateSurface(IDirect3DSurface9* from, const RECT* area, IDirect3DSurface9* to,
                                            const POINT* corner) final {
        const auto body = [&] {
            Surface& source = surfaceOf(from, backend_);
            Surface& target = surfaceOf(to, backend_);
            checkUpdate(source.image(), target.image());
            ensure(source.image().desc().format == target.image().desc().format, "the formats differ");
            ensure(!source.image().isLocked(source.index()) && !target.image().isLocked(target.index()),
                   "a surface is locked");
            const Box box = boxOf(source, area);
            const auto [x, y] = std::bit_cast<std::array<uint32_t, 2>>(corner ? *corner : POINT{});
            ensure(target.image().isWellFormed(target.index(),
                                               {x, y, 0, x + box.right - box.left, y + box.bottom - box.top, 1}),
                   "the area is outside the target or not aligned to blocks");
            target.image().copyFrom(target.index(), {x, y, 0}, source.image(), source.index(), box);
        };
        return call(body, {named(from), named(to)});
    }

    HRESULT STDMETHODCALLTYPE UpdateTexture(IDirect3DBaseTexture9* from, IDirect3DBaseTexture9* to) final {
        const auto body = [&] {
            Image& source = given(imageOf(from, backend_));
            Image& target = given(imageOf(to, backend_));
            checkUpdate(source, target);
            ensure(source.desc().type == target.desc().type, "the kinds of texture differ");
            source.updateTexture(target);
        };
        return call(body, {named(from), named(to)});
    }

    HRESULT STDMETHODCALLTYPE GetRenderTargetData(IDirect3DSurface9* from, IDirect3DSurface9* to) final {
        const auto body = [&] {
            Surface& source = surfaceOf(from, backend_);
            Surface& target = surfaceOf(to, backend_);
            Image& image = source.image();
            ensure(image.pool() == D3DPOOL_DEFAULT && image.samples() == 1 && target.image().pool() != D3DPOOL_DEFAULT,
                   "the source is multisampled, or a surface is in the wrong pool");
            const Format& format = target.image().format();
            ensure(source.bounds() == target.bounds() && format.codec == Codec::Same &&
                       format.stored != format::Format::UNKNOWN &&
                       (&format == &image.format() ||
                        (format.bytes == 4 && image.format().bytes == 4 && format.has(Format::kDisplayable) &&
                         image.format().has(Format::kDisplayable))),
                   "the sizes or the formats differ");
            target.image().store(target.index(), image, source.index());
        };
        return call(body, {named(from), named(to)});
    }

    HRESULT STDMETHODCALLTYPE StretchRect(IDirect3DSurface9* from, const RECT* fromArea, IDirect3DSurface9* to,
                                          const RECT* toArea, D3DTEXTUREFILTERTYPE filter) final {
        const auto body = [&] {
            Surface& source = surfaceOf(from, backend_);
            Surface& target = surfaceOf(to, backend_);
            const Format& sourceFormat = source.image().format();
            const Format& targetFormat = target.image().format();
            const Box sourceBox = boxOf(source, fromArea);
            const Box targetBox = boxOf(target, toArea);
            ensure(static_cast<DWORD>(filter) <= D3DTEXF_LINEAR, "the filter is not for StretchRect");
            ensure(source.image().pool() == D3DPOOL_DEFAULT && target.image().pool() == D3DPOOL_DEFAULT,
                   "a surface is outside the default pool");
            if (sourceFormat.stored == format::Format::UNKNOWN || targetFormat.stored == format::Format::UNKNOWN)
                return;
            const Region sourceRegion = Region::of(source, toRect(sourceBox));
            const Region targetRegion = Region::of(target, toRect(targetBox));
            const bool scales = !haveOneSize(sourceRegion.area, targetRegion.area);

            if (sourceFormat.has(Format::kDepth) || targetFormat.has(Format::kDepth)) {
                ensure(!inScene_ && sourceFormat.stored == targetFormat.stored && !scales && sourceRegion.isWhole() &&
                           targetRegion.isWhole(),
                       "depth is copied only whole, between equal surfaces, outside a scene");
                blitter_.copyDepth(targetRegion, sourceRegion);
                return target.image().markRendered(target.index());
            }
            ensure((target.image().desc().usage & D3DUSAGE_RENDERTARGET) ||
                       (isPlain(source) && isPlain(target) && !scales),
                   "only a render target can be stretched to, or copied to from anything but a plain surface");
            if (&sourceFormat == &targetFormat && targetFormat.codec != Codec::Same)
                return target.image().copyFrom(0, {targetBox.left, targetBox.top, 0}, source.image(), 0, sourceBox);
            ensure(&sourceFormat == &targetFormat || targetFormat.has(Format::kTarget),
                   "the formats cannot be converted");
            blitter_.stretch(targetRegion, sourceRegion, filter == D3DTEXF_LINEAR && scales);
            target.image().markRendered(target.index());
        };
        return call(body, {named(from), named(to)});
    }

    HRESULT STDMETHODCALLTYPE ColorFill(IDirect3DSurface9* filled, const RECT* area, D3DCOLOR color) final {
        const auto body = [&] {
            Surface& surface = surfaceOf(filled, backend_);
            Image& image = surface.image();
            ensure(image.pool() == D3DPOOL_DEFAULT &&
                       ((image.desc().usage & D3DUSAGE_RENDERTARGET) || isPlain(surface)),
                   "the surface is neither a render target nor a plain one in the default pool");
            image.fill(surface.index(), boxOf(surface, area), color);
        };
        return call(body, {named(filled)});
    }

    HRESULT STDMETHODCALLTYPE SetConvolutionMonoKernel(UINT /*width*/, UINT /*height*/, float* /*rows*/,
                                                       float* /*columns*/) final {
        return report("the format A1 is not supported", D3DERR_INVALIDCALL);
    }
    HRESULT STDMETHODCALLTYPE ComposeRects(IDirect3DSurface9* /*source*/, IDirect3DSurface9* /*target*/,
                                           IDirect3DVertexBuffer9* /*sourceAreas*/, UINT /*count*/,
                                           IDirect3DVertexBuffer9* /*targetAreas*/, D3DCOMPOSERECTSOP /*operation*/,
                                           INT /*x*/, INT /*y*/) final {
        return report("the format A1 is not supported", D3DERR_INVALIDCALL);
    }

private:
    static bool isPlain(const Surface& surface) {
        const ImageDesc& desc = surface.image().desc();
        return desc.type == D3DRTYPE_SURFACE && !(desc.usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL));
    }
    static Box boxOf(const Surface& surface, const RECT* area) {
        const Box box = area ? toBox(toRect(*area)) : surface.bounds();
        ensure(surface.image().isWellFormed(surface.index(), box),
               "an area is empty, outside its surface or not aligned to blocks");
        return box;
    }
    static void checkUpdate(const Image& source, const Image& target) {
        ensure(source.pool() == D3DPOOL_SYSTEMMEM && target.pool() == D3DPOOL_DEFAULT && target.samples() == 1,
               "an update goes from system memory to the default pool, without multisampling");
    }
};

} // namespace weft::d3d9
