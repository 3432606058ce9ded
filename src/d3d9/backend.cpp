#include "d3d9/backend.h"

#include "d3d9/buffer.h"

namespace weft::d3d9 {
namespace {

template <class Interface>
constexpr DebugLayer::ObjectKind kind(const char* name) {
    return {__uuidof(Interface), name};
}

constexpr std::array kKinds{
    kind<IDirect3DTexture9>("texture"),
    kind<IDirect3DCubeTexture9>("cube texture"),
    kind<IDirect3DVolumeTexture9>("volume texture"),
    kind<IDirect3DVertexBuffer9>("vertex buffer"),
    kind<IDirect3DIndexBuffer9>("index buffer"),
    kind<IDirect3DVertexDeclaration9>("vertex declaration"),
    kind<IDirect3DVertexShader9>("vertex shader"),
    kind<IDirect3DPixelShader9>("pixel shader"),
    kind<IDirect3DStateBlock9>("state block"),
    kind<IDirect3DQuery9>("query"),
    kind<IDirect3DSwapChain9>("swap chain"),
    kind<IUnknown>("surface"), // What a lone surface counts its references on has no other interface.
};

} // namespace

Backend::Backend(IDirect3DDevice9Ex& owner, const RefCounted& core, DWORD behavior, bool isExtended,
                 const Settings& settings)
    : device(owner), debug(DebugLayer::isForcedBy(settings) ? std::make_unique<DebugLayer>(kKinds) : nullptr),
      extended(isExtended), softwareOnly(behavior & D3DCREATE_SOFTWARE_VERTEXPROCESSING), core_(core),
      multithreaded_(behavior & D3DCREATE_MULTITHREADED), queue(settings), recorder(queue),
      inspector(inspect::Inspector::make(settings, queue, recorder)) {
    InitializeCriticalSection(&lock_);
    palette.fill({0xff, 0xff, 0xff, 0xff});
}

Backend::~Backend() { DeleteCriticalSection(&lock_); }

HRESULT Backend::failure() const {
    if (!queue.failed() && !processIsExiting()) return D3D_OK;
    // Without Ex, a lost device would be reset for ever. This error asks for a new one.
    if (!extended) return D3DERR_DRIVERINTERNALERROR;
    return queue.loss() == raster::Loss::Hung ? D3DERR_DEVICEHUNG : D3DERR_DEVICEREMOVED;
}

void Backend::track(Tracked& object) {
    const std::lock_guard lock(trackedMutex_);
    tracked_.insert(&object);
}

void Backend::forget(Tracked& object) noexcept {
    const std::lock_guard lock(trackedMutex_);
    tracked_.erase(&object);
}

void Backend::readBack(raster::Resource& source, uint32_t subresource, raster::Pixels target) {
    requireWorking();
    recorder.download(source, subresource, target);
    requireWorking();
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
    if (!size) return report("the size is missing", D3DERR_INVALIDCALL, "GetPrivateData");
    *size = room;
    return result == DXGI_ERROR_MORE_DATA ? D3DERR_MOREDATA : result;
}

HRESULT freePrivateData(PrivateData& store, REFGUID key) {
    const HRESULT result = store.set(key, 0, nullptr);
    return result == S_FALSE ? D3DERR_NOTFOUND : result;
}

} // namespace weft::d3d9
