#include "d3d9/image.h"

namespace weft::d3d9 {
namespace {

constexpr DWORD kAttached = D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL;
constexpr uint32_t kMemoryAlignment = 16;

constexpr uint32_t divideUp(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t roundUp(uint32_t value, uint32_t step) { return divideUp(value, step) * step; }

uint32_t fullChain(const ImageDesc& desc) { return std::bit_width(std::max({desc.width, desc.height, desc.depth})); }

void checkUsage(const ImageDesc& desc, const Format& format, bool extended) {
    const bool inVideo = desc.pool == D3DPOOL_DEFAULT;
    ensure(static_cast<DWORD>(desc.pool) <= D3DPOOL_SCRATCH, "the pool is unknown");
    ensure(desc.pool != D3DPOOL_MANAGED || (!extended && desc.type != D3DRTYPE_SURFACE),
           "the managed pool is not for plain surfaces or Direct3D 9Ex");
    ensure(!(desc.usage & D3DUSAGE_WRITEONLY), "only buffers can be WRITEONLY");
    ensure(!(desc.usage & kAttached) || (inVideo && !(desc.usage & D3DUSAGE_DYNAMIC)),
           "a target must be in the default pool and not dynamic");
    ensure(!(desc.usage & D3DUSAGE_DYNAMIC) || inVideo || desc.pool == D3DPOOL_SYSTEMMEM,
           "this pool cannot be dynamic");
    ensure(!format.has(Format::kDepth) || (inVideo && (desc.usage != 0 || desc.type != D3DRTYPE_SURFACE)),
           "a depth format needs the default pool");
    ensure(!(desc.usage & D3DUSAGE_AUTOGENMIPMAP) || (desc.levels <= 1 && desc.pool != D3DPOOL_SYSTEMMEM),
           "automatic mipmaps need one level, and not system memory");
    const DWORD checked = desc.usage & (kAttached | D3DUSAGE_AUTOGENMIPMAP);
    ensure((desc.pool == D3DPOOL_SCRATCH && checked == 0 && !format.isPlanar()) ||
               SUCCEEDED(checkFormat(desc.format, checked, desc.type)),
           "the format does not allow this kind of resource");
}

const Format& checkedFormat(const ImageDesc& desc, bool extended) {
    const Format* format = findFormat(desc.format);
    ensure(format, "the format is not supported");
    checkUsage(desc, *format, extended);
    const uint32_t most = desc.type == D3DRTYPE_VOLUMETEXTURE ? kMaxVolumeSize : kMaxTextureSize * 2;
    for (const uint32_t size : {desc.width, desc.height, desc.depth})
        ensure(size != 0 && size <= most, "a size is out of range");
    ensure(desc.levels <= fullChain(desc), "there are too many levels");
    ensure(!format->isCompressed() || format->has(Format::kBytePitched) ||
               (desc.width % 4 == 0 && desc.height % 4 == 0),
           "a compressed size is not a multiple of 4");
    ensure(desc.multisample == D3DMULTISAMPLE_NONE ||
               (desc.quality < multisampleQualities(*format, desc.multisample) && !desc.lockable),
           "this multisampling is not supported");
    return *format;
}

void include(Box& box, const Box& more) {
    if (more.empty()) return;
    if (box.empty()) box = more;
    box = {std::min(box.left, more.left),   std::min(box.top, more.top),       std::min(box.front, more.front),
           std::max(box.right, more.right), std::max(box.bottom, more.bottom), std::max(box.back, more.back)};
}

Box clipped(Box box, const Box& bounds) {
    box.right = std::min(box.right, bounds.right);
    box.bottom = std::min(box.bottom, bounds.bottom);
    box.back = std::min(box.back, bounds.back);
    return box;
}

raster::ConstPixels readOnly(raster::Pixels pixels) { return {pixels.data, pixels.rowPitch, pixels.slicePitch}; }

} // namespace

Image::Image(Backend& backend, const ImageDesc& desc)
    : OnBackend(backend), desc_(desc), format_(checkedFormat(desc, backend.extended)) {
    const bool automatic = desc.usage & D3DUSAGE_AUTOGENMIPMAP;
    if (desc.levels == 0) desc_.levels = automatic ? 1 : fullChain(desc);
    storedLevels_ = automatic && format_.has(Format::kAutogen) ? fullChain(desc) : desc_.levels;
    layOutMemory();
    dirty_.fill(bounds(0));
    // Allocating now reports a lack of memory where programs expect it.
    if (memoryIsMaster())
        memory(0);
    else if (format_.stored != format::Format::UNKNOWN)
        resource();
}

void Image::layOutMemory() {
    const bool perByte = format_.has(Format::kBytePitched);
    uint64_t size = 0;
    parts_.resize(size_t{faces()} * desc_.levels);
    for (uint32_t i = 0; i < parts_.size(); ++i) {
        const Box box = bounds(i);
        const uint32_t rowBytes = perByte ? box.right : divideUp(box.right, format_.blockWidth) * format_.bytes;
        const uint32_t rows = perByte ? box.bottom : divideUp(box.bottom, format_.blockHeight);
        if (i % desc_.levels == 0) size = (size + kMemoryAlignment - 1) / kMemoryAlignment * kMemoryAlignment;
        Part& part = parts_[i];
        part.offset = static_cast<uint32_t>(size);
        part.rowPitch = desc_.programMemory ? rowBytes : roundUp(rowBytes, 4);
        const uint64_t slicePitch = uint64_t{part.rowPitch} * (format_.isPlanar() ? rows + divideUp(rows, 2) : rows);
        part.slicePitch = static_cast<uint32_t>(slicePitch);
        size += slicePitch * box.back;
    }
    // Whole blocks can take more than a byte a texel.
    if (perByte) size += uint64_t{desc_.width + desc_.height + 4} * 4 * desc_.depth;
    require(size < uint64_t{1} << 31, "the resource is too large", E_OUTOFMEMORY);
    memoryBytes_ = static_cast<uint32_t>(size);
}

Box Image::bounds(uint32_t subresource) const {
    const auto size = [&](uint32_t top) { return std::max(top >> subresource % desc_.levels, 1U); };
    return {0, 0, 0, size(desc_.width), size(desc_.height), size(desc_.depth)};
}

bool Image::isWellFormed(uint32_t subresource, const Box& box) const {
    const Box all = bounds(subresource);
    const auto aligned = [](uint32_t start, uint32_t stop, uint32_t end, uint32_t block) {
        return start % block == 0 && (stop % block == 0 || stop == end);
    };
    return !box.empty() && clipped(box, all) == box && aligned(box.left, box.right, all.right, format_.blockWidth) &&
           aligned(box.top, box.bottom, all.bottom, format_.blockHeight);
}

uint64_t Image::videoBytes() const { return pool() == D3DPOOL_DEFAULT ? uint64_t{memoryBytes_} * samples() : 0; }

void Image::evict() {
    if (pool() != D3DPOOL_MANAGED) return;
    views_.clear();
    resource_ = nullptr;
    backend().dirty |= kDirtyTextures;
}

raster::Pixels Image::memory(uint32_t subresource) {
    std::byte* start = desc_.programMemory;
    if (!start) {
        // Programs write up to a row past the end of a lock. A pooled block would have its pages touched at once.
        const size_t slack = size_t{parts_[0].rowPitch} + 64 + kMemoryAlignment;
        if (!memory_) memory_ = allocateBulk(memoryBytes_ + slack, true);
        if (!memory_) throw std::bad_alloc();
        start = memory_.get() + (-reinterpret_cast<uintptr_t>(memory_.get()) & (kMemoryAlignment - 1));
    }
    const Part& part = parts_[subresource];
    return {start + part.offset, part.rowPitch, part.slicePitch};
}

raster::Pixels Image::texels(uint32_t subresource, const Box& box) {
    raster::Pixels pixels = memory(subresource);
    if (format_.has(Format::kBytePitched)) {
        pixels.rowPitch = divideUp(bounds(subresource).right, 4) * format_.bytes;
        pixels.slicePitch = pixels.rowPitch * divideUp(bounds(subresource).bottom, 4);
    }
    pixels.data += box.front * pixels.slicePitch + box.top / format_.blockHeight * pixels.rowPitch +
                   box.left / format_.blockWidth * format_.bytes;
    return pixels;
}

void Image::copyRows(raster::Pixels target, raster::ConstPixels source, const Box& box) const {
    const size_t rowBytes = size_t{divideUp(box.right - box.left, format_.blockWidth)} * format_.bytes;
    for (size_t z = 0; z < box.back - box.front; ++z) {
        for (size_t y = 0; y < divideUp(box.bottom - box.top, format_.blockHeight); ++y)
            std::memmove(target.data + z * target.slicePitch + y * target.rowPitch,
                         source.data + z * source.slicePitch + y * source.rowPitch, rowBytes);
    }
}

bool Image::isLockable() const {
    return pool() != D3DPOOL_DEFAULT || desc_.lockable || (desc_.usage & D3DUSAGE_DYNAMIC) ||
           format_.has(Format::kLockableDepth) || format_.has(Format::kBytePitched);
}

raster::Pixels Image::lock(uint32_t subresource, const std::optional<Box>& area, DWORD flags) {
    Part& part = parts_[subresource];
    ensure(isLockable(), "the resource is not lockable");
    ensure(!part.locked && !lentToGdi, "the resource is already locked");
    const Box all = bounds(subresource);
    const Box box = area.value_or(all);
    const bool wellFormed = isWellFormed(subresource, box);
    // Windows XP checks the rest only in drivers, and games count on that.
    ensure(wellFormed || (desc_.type != D3DRTYPE_VOLUMETEXTURE && !(format_.hasBlocks() && pool() == D3DPOOL_DEFAULT)),
           "the area is empty, outside the level or not aligned to blocks");

    const bool discards = (flags & D3DLOCK_DISCARD) && !area;
    if (resource_ && !discards && (part.outdated || (desc_.usage & kAttached)))
        backend().readBack(*resource_, storedSubresource(subresource), texels(subresource, all));
    part.outdated = false;

    raster::Pixels pixels = memory(subresource);
    const bool perByte = format_.has(Format::kBytePitched);
    const auto place = [&](uint32_t coordinate, uint32_t block, uint32_t pitch) {
        return ptrdiff_t{static_cast<int32_t>(coordinate) / static_cast<int32_t>(perByte ? 1 : block)} *
               static_cast<ptrdiff_t>(pitch);
    };
    pixels.data += place(box.front, 1, pixels.slicePitch) + place(box.top, format_.blockHeight, pixels.rowPitch) +
                   place(box.left, format_.blockWidth, perByte ? 1 : format_.bytes);

    const Box touched = wellFormed && !perByte ? box : all;
    const bool marksDirty = !(flags & (D3DLOCK_READONLY | D3DLOCK_NO_DIRTY_UPDATE));
    const bool writes = pool() == D3DPOOL_MANAGED ? marksDirty : !(flags & D3DLOCK_READONLY);
    if (pool() == D3DPOOL_SYSTEMMEM) memoryChanged(subresource, touched, marksDirty);
    part.written = writes ? touched : Box{};
    part.locked = true;
    return pixels;
}

void Image::unlock(uint32_t subresource) {
    Part& part = parts_[subresource];
    part.locked = false;
    if (!part.written.empty()) memoryChanged(subresource, part.written, false);
}

void Image::memoryChanged(uint32_t subresource, const Box& box, bool marksDirty) {
    if (pool() == D3DPOOL_DEFAULT) {
        if (resource_) upload(subresource, box);
        return;
    }
    const uint32_t level = subresource % desc_.levels;
    const Box all = bounds(subresource);
    const Box top = box == all ? bounds(0) : Box{box.left << level,  box.top << level,    box.front << level,
                                                 box.right << level, box.bottom << level, box.back << level};
    if (marksDirty) include(dirty_[subresource / desc_.levels], top);
    if (!resource_) return;
    include(pending_[subresource / desc_.levels], top);
    hasPending_ = true;
    backend().dirty |= kDirtyTextures;
}

void Image::addDirty(uint32_t face, const Box& area) {
    ensure(face < faces() && !area.empty() && clipped(area, bounds(0)) == area,
           "the area is empty or outside the texture");
    if (pool() != D3DPOOL_DEFAULT) memoryChanged(face * desc_.levels, area, true);
}

Box Image::levelBox(uint32_t level, const Box& top) const {
    const auto down = [&](uint32_t value, uint32_t block) { return (value >> level) / block * block; };
    const auto up = [&](uint32_t value, uint32_t block) { return roundUp(divideUp(value, 1U << level), block); };
    return clipped({down(top.left, format_.blockWidth), down(top.top, format_.blockHeight), down(top.front, 1),
                    up(top.right, format_.blockWidth), up(top.bottom, format_.blockHeight), up(top.back, 1)},
                   bounds(level));
}

void Image::upload(uint32_t subresource, const Box& box, bool unused) {
    raster::Pixels source = texels(subresource, box);
    std::vector<std::byte> decoded;
    if (format_.codec != Codec::Same) {
        source.rowPitch = (box.right - box.left) * format::info(format_.stored).bytes;
        source.slicePitch = source.rowPitch * (box.bottom - box.top);
        decoded.resize(size_t{source.slicePitch} * (box.back - box.front));
        source.data = decoded.data();
        decodeTexels(format_, readOnly(memory(subresource)), bounds(subresource).bottom, box, backend().palette,
                     source);
    }
    if (unused)
        resource_->initialize(storedSubresource(subresource), readOnly(source));
    else
        backend().recorder.update(*resource_, storedSubresource(subresource), box, readOnly(source));
    if (generatesMips() && !std::exchange(mipsOutdated_, true)) backend().dirty |= kDirtyTextures;
}

void Image::updateTexture(Image& target) {
    const auto largest = [](const Box& box) { return std::max({box.right, box.bottom, box.back}); };
    uint32_t skipped = 0;
    while (skipped + 1 < desc_.levels && largest(bounds(skipped)) > largest(target.bounds(0))) ++skipped;
    // Drivers differ on formats of different sizes. Some convert, and others copy nothing.
    const bool alike = format_.bytes == target.format_.bytes && format_.blockWidth == target.format_.blockWidth &&
                       format_.blockHeight == target.format_.blockHeight;
    if (!alike) report("the formats differ in size, so nothing is copied", D3D_OK, "UpdateTexture");
    for (uint32_t face = 0; face < faces(); ++face) {
        for (uint32_t level = 0; alike && level < std::min(desc_.levels - skipped, target.desc_.levels); ++level) {
            const Box box = clipped(levelBox(level + skipped, dirty_[face]), target.bounds(level));
            if (box.empty() || dirty_[face].empty()) continue;
            target.copyFrom(face * target.desc_.levels + level, {box.left, box.top, box.front}, *this,
                            face * desc_.levels + level + skipped, box);
        }
        dirty_[face] = {};
    }
}

void Image::copyFrom(uint32_t subresource, const std::array<uint32_t, 3>& corner, Image& source,
                     uint32_t sourceSubresource, const Box& box) {
    const auto [x, y, z] = corner;
    const Box target{x, y, z, x + box.right - box.left, y + box.bottom - box.top, z + box.back - box.front};
    const raster::ConstPixels from = readOnly(source.texels(sourceSubresource, box));
    if (format_.isPlanar()) {
        ensure(target == bounds(0) && source.bounds(0) == target, "planar surfaces are copied only whole");
        std::memmove(memory(0).data, from.data, std::min(memoryBytes_, source.memoryBytes_));
    } else if (memoryIsMaster()) {
        copyRows(texels(subresource, target), from, box);
    } else if (resource_) {
        backend().recorder.update(*resource_, storedSubresource(subresource), target, from);
        return markRendered(subresource);
    }
    memoryChanged(subresource, target, true);
}

void Image::store(uint32_t subresource, Image& source, uint32_t sourceSubresource) {
    backend().readBack(source.resource(), source.storedSubresource(sourceSubresource), texels(subresource, {}));
    memoryChanged(subresource, bounds(subresource), true);
}

void Image::fill(uint32_t subresource, const Box& box, D3DCOLOR color) {
    if (format_.stored == format::Format::UNKNOWN) return;
    if (format_.codec == Codec::Same && !format_.isCompressed()) {
        const Rect area = toRect(box);
        backend().recorder.clearColor(targetView(subresource, false), toVector(color),
                                      {&area, box == bounds(subresource) ? 0U : 1U});
        return markRendered(subresource);
    }
    lock(subresource, box, 0);
    fillTexels(format_, memory(subresource), bounds(subresource).bottom, box, color);
    unlock(subresource);
}

uint32_t Image::storedSubresource(uint32_t subresource) const {
    return subresource / desc_.levels * storedLevels_ + subresource % desc_.levels;
}

raster::Resource& Image::resource() {
    if (!resource_) {
        resource_ = makeRef<raster::Resource>(raster::ResourceDesc{format_.stored, desc_.width, desc_.height,
                                                                   desc_.depth, faces(), storedLevels_, samples()});
        for (uint32_t i = 0; i < parts_.size() && memoryIsMaster(); ++i) upload(i, bounds(i), true);
        pending_ = {};
        paletteVersion_ = backend().paletteVersion;
    }
    if (format_.codec == Codec::Paletted &&
        std::exchange(paletteVersion_, backend().paletteVersion) != backend().paletteVersion) {
        pending_.fill(bounds(0));
        hasPending_ = true;
    }
    if (hasPending_) {
        for (uint32_t i = 0; i < parts_.size(); ++i) {
            const Box& top = pending_[i / desc_.levels];
            const Box box = levelBox(i % desc_.levels, top);
            if (!top.empty() && !box.empty()) upload(i, box);
        }
        pending_ = {};
        hasPending_ = false;
    }
    return *resource_;
}

raster::View& Image::view(const raster::ViewDesc& desc) {
    raster::Resource& viewed = resource();
    for (const Ref<raster::View>& known : views_) {
        const raster::ViewDesc& other = known->desc();
        if (other.format == desc.format && other.firstLevel == desc.firstLevel && other.levelCount == desc.levelCount &&
            other.firstLayer == desc.firstLayer && other.layerCount == desc.layerCount &&
            other.readOnlyDepth == desc.readOnlyDepth)
            return *known;
    }
    return *views_.emplace_back(makeRef<raster::View>(viewed, desc));
}

raster::View& Image::targetView(uint32_t subresource, bool srgb, bool readOnlyDepth) {
    return view({.format = format_.rendered(srgb),
                 .firstLevel = subresource % desc_.levels,
                 .firstLayer = subresource / desc_.levels,
                 .readOnlyDepth = readOnlyDepth});
}

raster::View& Image::snapshot(const raster::ViewDesc& desc) {
    const Ref<raster::Resource> copy =
        snapshot_ ? &snapshot_->resource() : makeRef<raster::Resource>(resource_->desc());
    for (uint32_t i = 0; i < copy->layout().subresourceCount(); ++i)
        backend().recorder.copy(*copy, i, {}, *resource_, i, copy->layout().bounds(i));
    snapshot_ = makeRef<raster::View>(*copy, desc);
    return *snapshot_;
}

raster::View& Image::sampledView(uint32_t firstLevel, bool mipmapped, bool srgb) {
    const uint32_t first = std::min(firstLevel, storedLevels_ - 1);
    raster::View& result = view({format_.sampled(srgb), first, mipmapped ? storedLevels_ - first : 1, 0, faces()});
    if (mipsOutdated_ && mipmapped) generateMips();
    return result;
}

void Image::markRendered(uint32_t subresource) {
    parts_[subresource].outdated = true;
    if (generatesMips() && !std::exchange(mipsOutdated_, true)) backend().dirty |= kDirtyTextures;
}

void Image::generateMips() {
    if (!generatesMips()) return;
    backend().recorder.generateMips(view({format_.stored, 0, storedLevels_, 0, faces()}));
    mipsOutdated_ = false;
}

void Image::swapContents(Image& other) {
    std::swap(resource_, other.resource_);
    std::swap(views_, other.views_);
    backend().dirty |= kDirtyTargets;
}

} // namespace weft::d3d9
