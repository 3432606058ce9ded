#include "d3d9/buffer.h"

namespace weft::d3d9 {
namespace {

using command::MapMode;

constexpr uint32_t kOverrunBytes = 64;
constexpr uint32_t kRingBytes = 256 * 1024;
constexpr uint32_t kMaxBufferBytes = 1U << 30;

BufferDesc checked(const BufferDesc& desc, bool extended) {
    ensure(desc.size != 0, "a buffer cannot be empty");
    require(desc.size <= kMaxBufferBytes, "the buffer is too large", E_OUTOFMEMORY);
    ensure(static_cast<DWORD>(desc.pool) < D3DPOOL_SCRATCH, "a buffer cannot be in this pool");
    ensure(desc.pool != D3DPOOL_MANAGED || !(extended || (desc.usage & D3DUSAGE_DYNAMIC)),
           "the managed pool is not for dynamic buffers or Direct3D 9Ex");
    ensure(!(desc.usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL | D3DUSAGE_AUTOGENMIPMAP)),
           "this usage is not for buffers");
    return desc;
}

Box joined(const Box& range, uint32_t start, uint32_t end) {
    return {range.empty() ? start : std::min(start, range.left), 0, 0, std::max(end, range.right), 1, 1};
}

} // namespace

Ref<raster::Resource> makeMappableBuffer(uint32_t bytes) {
    return makeRef<raster::Resource>(raster::ResourceDesc{.width = bytes, .mappable = true});
}

Buffer::Buffer(Backend& backend, const BufferDesc& desc)
    : OnBackend(backend), desc_(checked(desc, backend.extended)), resource_(makeMappableBuffer(desc.size)) {}

Buffer::~Buffer() {
    if (locks_ != 0 && shadow_.data) --backend().lockedShadowBuffers;
}

void Buffer::startShadow() {
    map(MapMode::ReadWrite);
    const raster::Storage old = resource_->recorded().storage;
    std::memcpy(map(MapMode::Discard), old.data, desc_.size);
    shadow_ = old;
}

std::byte* Buffer::lock(UINT offset, UINT size, DWORD flags) {
    ensure(offset <= desc_.size, "the offset is past the end");
    if (desc_.pool != D3DPOOL_DEFAULT || !(desc_.usage & D3DUSAGE_DYNAMIC)) flags &= ~DWORD{D3DLOCK_DISCARD};
    // On Windows a draw reads a copy of a managed buffer, so programs may break this promise.
    if (desc_.pool == D3DPOOL_MANAGED) flags &= ~DWORD{D3DLOCK_NOOVERWRITE};
    // A second lock must not move what the first one points at.
    if (!shadow_.data && used_ && locks_ == 0 && !(flags & (D3DLOCK_NOOVERWRITE | D3DLOCK_READONLY))) {
        // With software vertex processing, programs count on the address and the contents staying.
        if ((flags & D3DLOCK_DISCARD) && !backend().softwareOnly)
            map(MapMode::Discard);
        else
            startShadow();
    }
    if (locks_++ == 0 && shadow_.data) ++backend().lockedShadowBuffers;
    if (!shadow_.data) return map(MapMode::NoOverwrite) + offset;
    if (!(flags & D3DLOCK_READONLY)) {
        // Programs write a little past the range. With NOOVERWRITE, what follows it may be in use.
        const uint64_t reach = uint64_t{offset} + size + (flags & D3DLOCK_NOOVERWRITE ? 0 : kOverrunBytes);
        const auto end = static_cast<uint32_t>(size == 0 ? desc_.size : std::min<uint64_t>(reach, desc_.size));
        writeFlags_ = written_.empty() ? flags : writeFlags_ & flags;
        written_ = joined(written_, offset, end);
    }
    return shadow_.data + offset;
}

void Buffer::unlock() {
    if (locks_ == 0) return;
    if (locks_ == 1 && shadow_.data) {
        if (!listed_) backend().unlockedBuffers.emplace_back(this);
        listed_ = true;
        --backend().lockedShadowBuffers;
    }
    --locks_;
}

void Buffer::publishUnlocked(Backend& backend) {
    for (std::vector<Ref<Buffer>>& list = backend.unlockedBuffers; !list.empty(); list.pop_back()) {
        Buffer& buffer = *list.back();
        buffer.publish();
        buffer.listed_ = false;
        if (buffer.locks_ == 0) buffer.written_ = {};
    }
}

void Buffer::publish() {
    if (written_.empty()) return;
    const std::byte* source = shadow_.data + written_.left;
    const uint32_t bytes = written_.right - written_.left;
    // After any other lock, the program takes the whole buffer to be free of the earlier draws. An update does not wait
    // for them, and could itself undo a direct write.
    if ((writeFlags_ & D3DLOCK_NOOVERWRITE) && !updated_) {
        std::memcpy(map(MapMode::NoOverwrite) + written_.left, source, bytes);
    } else if (desc_.size <= kRingBytes || bytes >= desc_.size / 8 ||
               (writeFlags_ & (D3DLOCK_DISCARD | D3DLOCK_NOOVERWRITE))) {
        std::memcpy(map(MapMode::Discard), shadow_.data, desc_.size);
        updated_ = false;
    } else {
        backend().recorder.update(*resource_, 0, written_, {source});
        updated_ = true;
    }
}

uint32_t UploadRing::append(const void* elements, uint32_t count, uint32_t elementSize) {
    const uint64_t bytes = uint64_t{count} * elementSize;
    uint32_t first = used_ == 0 ? 0 : (used_ - 1) / elementSize + 1;
    if (uint64_t{first} * elementSize + bytes > size_) {
        require(bytes <= kMaxBufferBytes, "the draw is too large", E_OUTOFMEMORY);
        const uint32_t wanted = std::max(kRingBytes, std::bit_ceil(static_cast<uint32_t>(bytes)));
        if (std::exchange(size_, 0) != wanted) buffer_ = makeMappableBuffer(wanted);
        data_ = recorder_.map(*buffer_, 0, MapMode::Discard, true).value().data;
        size_ = wanted;
        first = 0;
    }
    used_ = first * elementSize + static_cast<uint32_t>(bytes);
    std::memcpy(data_ + size_t{first} * elementSize, elements, static_cast<size_t>(bytes));
    return first;
}

} // namespace weft::d3d9
