#pragma once

#include "d3d9/backend.h"

namespace weft::d3d9 {

struct BufferDesc {
    UINT size = 0;
    DWORD usage = 0;
    D3DPOOL pool = D3DPOOL_DEFAULT;
    D3DFORMAT format = D3DFMT_VERTEXDATA;
    DWORD fvf = 0;
};

/// Locks go straight to the renderer's memory, which DISCARD renames. Any other write to a buffer that has been drawn
/// from waits once. From then on the program writes a shadow at the same address, which the next draw copies
/// without waiting. So what a program writes after Unlock is drawn either way.
class Buffer : public OnBackend<Tracked> {
public:
    Buffer(Backend& backend, const BufferDesc& desc);
    ~Buffer() override;

    [[nodiscard]] const BufferDesc& desc() const { return desc_; }
    [[nodiscard]] D3DPOOL pool() const { return desc_.pool; }
    /// For a draw.
    raster::Resource& use() {
        used_ = true;
        return *resource_;
    }
    [[nodiscard]] uint64_t videoBytes() const override { return pool() == D3DPOOL_DEFAULT ? desc_.size : 0; }

    /// A size of 0 reaches to the end.
    std::byte* lock(UINT offset, UINT size, DWORD flags);
    void unlock();
    [[nodiscard]] bool isLocked() const { return locks_ != 0; }
    /// Passes on what has been written to the shadow so far.
    void publish();
    static void publishUnlocked(Backend& backend);
    [[nodiscard]] const std::byte* contents() {
        return shadow_.data ? shadow_.data : map(command::MapMode::NoOverwrite);
    }

private:
    std::byte* map(command::MapMode mode) { return backend().recorder.map(*resource_, 0, mode, true).value().data; }
    void startShadow();

    BufferDesc desc_;
    Ref<raster::Resource> resource_;
    raster::Storage shadow_;
    bool used_ = false;
    bool listed_ = false; ///< Among the backend's unlocked buffers.
    uint32_t locks_ = 0;
    Box written_;
    bool updated_ = false; ///< By a command, since the buffer was last renamed.
    DWORD writeFlags_ = 0; ///< Those that all the locks since it was last published have.
};

template <class Interface, D3DRESOURCETYPE kType>
class BufferObject : public Resource<Buffer, Interface> {
public:
    using Resource<Buffer, Interface>::Resource;

    void STDMETHODCALLTYPE PreLoad() final {}
    D3DRESOURCETYPE STDMETHODCALLTYPE GetType() final { return kType; }
    HRESULT STDMETHODCALLTYPE Lock(UINT offset, UINT size, void** data, DWORD flags) final {
        const auto lock = [&] {
            given(data) = nullptr;
            *data = this->lock(offset, size, flags);
        };
        return this->backend().callQuickly(lock, {&this->privateData()});
    }
    HRESULT STDMETHODCALLTYPE Unlock() final {
        return this->backend().callQuickly([&] { this->unlock(); });
    }
};

class VertexBuffer final : public BufferObject<IDirect3DVertexBuffer9, D3DRTYPE_VERTEXBUFFER> {
public:
    using BufferObject::BufferObject;
    HRESULT STDMETHODCALLTYPE GetDesc(D3DVERTEXBUFFER_DESC* result) override {
        return guard(
            [&] { given(result) = {D3DFMT_VERTEXDATA, GetType(), desc().usage, pool(), desc().size, desc().fvf}; });
    }

private:
    Tracking tracking_{backend(), *this};
};

class IndexBuffer final : public BufferObject<IDirect3DIndexBuffer9, D3DRTYPE_INDEXBUFFER> {
public:
    using BufferObject::BufferObject;
    HRESULT STDMETHODCALLTYPE GetDesc(D3DINDEXBUFFER_DESC* result) override {
        return guard([&] { given(result) = {desc().format, GetType(), desc().usage, pool(), desc().size}; });
    }

private:
    Tracking tracking_{backend(), *this};
};

inline uint32_t indexSizeOf(D3DFORMAT format) { return format == D3DFMT_INDEX32 ? 4 : 2; }

Ref<raster::Resource> makeMappableBuffer(uint32_t bytes);

/// Holds the vertices or the indices that come with the UP draws.
class UploadRing {
public:
    explicit UploadRing(command::Recorder& recorder) : recorder_(recorder) {}

    /// Copies `count` elements to a multiple of their size in `buffer()`, and returns the number of the first.
    uint32_t append(const void* elements, uint32_t count, uint32_t elementSize);
    [[nodiscard]] raster::Resource* buffer() const { return buffer_.get(); }

private:
    command::Recorder& recorder_;
    Ref<raster::Resource> buffer_;
    uint32_t size_ = 0;
    uint32_t used_ = 0;
    std::byte* data_ = nullptr;
};

} // namespace weft::d3d9
