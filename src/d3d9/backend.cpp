#include "d3d9/backend.h"

#include "platform/windows/process.h"

namespace weft::d3d9 {

Backend::Backend(IDirect3DDevice9Ex& owner, DWORD behavior, bool isExtended)
    : device(owner), extended(isExtended), softwareOnly(behavior & D3DCREATE_SOFTWARE_VERTEXPROCESSING),
      multithreaded_(behavior & D3DCREATE_MULTITHREADED), queue(readSettings()), recorder(queue) {
    pinModule();
    InitializeCriticalSection(&lock_);
    palette.fill({0xff, 0xff, 0xff, 0xff});
}

Backend::~Backend() { DeleteCriticalSection(&lock_); }

void Backend::track(Tracked& object) {
    const std::lock_guard lock(trackedMutex_);
    tracked_.insert(&object);
}

void Backend::forget(Tracked& object) noexcept {
    const std::lock_guard lock(trackedMutex_);
    tracked_.erase(&object);
}

raster::Pixels Backend::readBack(raster::Resource& source, uint32_t subresource) {
    const Box box = source.layout().bounds(subresource);
    if (!staging_ || staging_->desc().format != source.desc().format || staging_->layout().bounds(0) != box)
        staging_ = makeRef<raster::Resource>(
            raster::ResourceDesc{source.desc().format, box.right, box.bottom, box.back, 1, 1, 1, true});
    recorder.copy(*staging_, 0, {}, source, subresource, box);
    return recorder.map(*staging_, 0, command::MapMode::Read, true).value();
}

HRESULT setPrivateData(PrivateData& store, REFGUID key, const void* data, DWORD size, DWORD flags) {
    if (!data || ((flags & D3DSPD_IUNKNOWN) && size != sizeof(void*)))
        return report("the data or its size is wrong", D3DERR_INVALIDCALL, "SetPrivateData");
    return flags & D3DSPD_IUNKNOWN ? store.setInterface(key, static_cast<const IUnknown*>(data))
                                   : store.set(key, size, data);
}

HRESULT getPrivateData(const PrivateData& store, REFGUID key, void* data, DWORD* size) {
    UINT room = size ? *size : 0;
    const HRESULT result = store.get(key, &room, data);
    if (result == DXGI_ERROR_NOT_FOUND) return D3DERR_NOTFOUND;
    if (!size) return D3DERR_INVALIDCALL;
    *size = room;
    return result == DXGI_ERROR_MORE_DATA ? D3DERR_MOREDATA : result;
}

HRESULT freePrivateData(PrivateData& store, REFGUID key) {
    const HRESULT result = store.set(key, 0, nullptr);
    return result == S_FALSE ? D3DERR_NOTFOUND : result;
}

} // namespace weft::d3d9
