#include "d3d9/surface.h"

#include <gsl/util>

namespace weft::d3d9 {
namespace {

bool suitsGdi(D3DFORMAT format) { return format == D3DFMT_R8G8B8 || (findFormat(format)->has(Format::kDisplayable)); }

} // namespace

HRESULT Surface::GetDesc(D3DSURFACE_DESC* desc) {
    return guard([&] {
        const ImageDesc& whole = image().desc();
        given(desc) = {whole.format,      D3DRTYPE_SURFACE, whole.usage,    whole.pool,
                       whole.multisample, whole.quality,    bounds().right, bounds().bottom};
    });
}

HRESULT Surface::LockRect(D3DLOCKED_RECT* locked, const RECT* area, DWORD flags) {
    const auto body = [&] {
        D3DLOCKED_RECT& result = given(locked);
        const raster::Pixels pixels =
            image().lock(index(), area ? std::optional(toBox(toRect(*area))) : std::nullopt, flags);
        result = {static_cast<INT>(pixels.rowPitch), pixels.data};
    };
    return image().backend().call(body, {&image().label()});
}

HRESULT Surface::unlock(bool mayBeUnlocked) {
    const auto body = [&] {
        if (image().lentToGdi) return;
        if (image().isLocked(index())) return image().unlock(index());
        ensure(mayBeUnlocked && image().isLockable(), "the surface is not locked");
    };
    return image().backend().call(body, {&image().label()}, "UnlockRect");
}

HRESULT Surface::GetDC(HDC* context) {
    const auto body = [&] {
        HDC& result = given(context);
        ensure(suitsGdi(image().desc().format), "GDI cannot draw in this format");
        ensure(!image().hasLocks(), "the resource is locked");
        const raster::Pixels pixels = image().lock(index(), std::nullopt, 0);
        const auto unlockOnFailure = gsl::finally([&] {
            if (!context_) image().unlock(index());
        });
        context_.emplace(pixels.data, Size{bounds().right, bounds().bottom}, pixels.rowPitch, image().desc().format);
        image().lentToGdi = true;
        result = context_->handle();
    };
    return image().backend().call(body, {&image().label()});
}

HRESULT Surface::ReleaseDC(HDC context) {
    return image().backend().call([&] {
        ensure(context_ && context == context_->handle(), "the device context is not this surface's");
        context_.reset();
        image().lentToGdi = false;
        image().unlock(index());
    });
}

HRESULT Volume::GetDesc(D3DVOLUME_DESC* desc) {
    return guard([&] {
        const ImageDesc& whole = image().desc();
        given(desc) = {whole.format,   D3DRTYPE_VOLUME, whole.usage,  whole.pool,
                       bounds().right, bounds().bottom, bounds().back};
    });
}

HRESULT Volume::LockBox(D3DLOCKED_BOX* locked, const D3DBOX* area, DWORD flags) {
    const auto body = [&] {
        given(locked) = {};
        const raster::Pixels pixels = image().lock(index(), area ? std::optional(toBox(*area)) : std::nullopt, flags);
        *locked = {static_cast<INT>(pixels.rowPitch), static_cast<INT>(pixels.slicePitch), pixels.data};
    };
    return image().backend().call(body, {&image().label()});
}

HRESULT Volume::UnlockBox() {
    return image().backend().call([&] {
        ensure(image().isLocked(index()), "the volume is not locked");
        image().unlock(index());
    });
}

} // namespace weft::d3d9
