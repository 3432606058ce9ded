#include "raster/resource.h"

#include "raster/decoded_copy.h"
#include "raster/streaming.h"

#include <gsl/assert>

#include <algorithm>
#include <cstring>

namespace weft::raster {
namespace {

uint32_t divideUp(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

/// A buffer's texels are its bytes.
const format::FormatInfo& unitOf(Format format) {
    return format::info(format == Format::UNKNOWN ? Format::R8_UINT : format);
}

uint64_t rowPitchFor(uint64_t bytes, bool packed) {
    if (packed) return (bytes + 3) / 4 * 4;
    if (bytes < 256) return (bytes + 15) / 16 * 16;
    // An odd number of cache lines spreads a column of texels over all the cache's sets.
    return ((bytes + 63) / 64 | 1) * 64;
}

} // namespace

ConstPixels packPixels(ConstPixels source, const Extent& extent, std::byte* target) {
    std::byte* next = target;
    for (size_t slice = 0; slice < extent.slices; ++slice) {
        for (size_t row = 0; row < extent.rows; ++row, next += extent.rowBytes)
            std::memcpy(next, source.data + slice * source.slicePitch + row * source.rowPitch, extent.rowBytes);
    }
    return {target, extent.rowBytes, extent.rowBytes * extent.rows};
}

Layout::Layout(const ResourceDesc& desc) : desc_(desc) {
    Expects(desc.levels >= 1 && desc.levels <= kMaxLevels);
    const format::FormatInfo& unit = unitOf(desc.format);
    hasApron_ = !isBuffer() && !desc.mappable && !desc.randomWrites && desc.samples == 1 && unit.blockWidth == 1;
    uint64_t size = 0;
    for (uint32_t index = 0; index < desc.levels; ++index) {
        Level& level = levels_[index];
        level.width = std::max(desc.width >> index, 1U);
        level.height = std::max(desc.height >> index, 1U);
        level.depth = std::max(desc.depth >> index, 1U);
        const uint64_t rowBytes = uint64_t{divideUp(level.width, unit.blockWidth) + hasApron_} * unit.bytes;
        const uint64_t rowPitch = isBuffer() ? desc.width : rowPitchFor(rowBytes, desc.mappable || unit.blockWidth > 1);
        const uint64_t slicePitch = rowPitch * divideUp(level.height, unit.blockHeight);
        level.rowPitch = static_cast<uint32_t>(rowPitch);
        level.slicePitch = static_cast<uint32_t>(slicePitch);
        level.offset = static_cast<uint32_t>(size);
        size += slicePitch * level.depth * desc.samples;
        if (!isBuffer()) size = (size + 63) / 64 * 64;
    }
    if (size * desc.layers >= uint64_t{1} << 31) throw std::bad_alloc();
    layerPitch_ = static_cast<uint32_t>(size);
}

Box Layout::bounds(uint32_t subresource) const {
    const Level& level = levels_[subresource % desc_.levels];
    return {0, 0, 0, level.width, level.height, level.depth};
}

Extent Layout::extent(const Box& box) const {
    if (isBuffer()) return {box.right - box.left, 1, 1};
    const format::FormatInfo& unit = unitOf(desc_.format);
    return {divideUp(box.right - box.left, unit.blockWidth) * unit.bytes,
            divideUp(box.bottom - box.top, unit.blockHeight), (box.back - box.front) * desc_.samples};
}

uint32_t Layout::offsetOf(uint32_t subresource, const Box& box) const {
    const format::FormatInfo& unit = unitOf(desc_.format);
    const Level& level = levels_[subresource % desc_.levels];
    return subresource / desc_.levels * layerPitch_ + level.offset + box.front * level.slicePitch +
           box.top / unit.blockHeight * level.rowPitch + box.left / unit.blockWidth * unit.bytes;
}

void Layout::write(std::byte* base, uint32_t subresource, const Box& box, ConstPixels source) const {
    const Pixels target = pixels(base, subresource, box);
    const Extent size = extent(box);
    const size_t texelBytes = hasApron_ && box.left == 0 ? unitOf(desc_.format).bytes : 0;
    const size_t apron = texelBytes * levels_[subresource % desc_.levels].width;
    const size_t levelBytes = size_t{target.slicePitch} * levels_[subresource % desc_.levels].depth;
    // Blocks are not read again until they are decoded.
    const bool isCold = unitOf(desc_.format).blockWidth > 1 ||
                        levelBytes >= (desc_.mappable ? kBytesBeyondCache : kBytesWorthStreaming);
    for (size_t slice = 0; slice < size.slices; ++slice) {
        for (size_t row = 0; row < size.rows; ++row) {
            std::byte* to = target.data + slice * target.slicePitch + row * target.rowPitch;
            const std::byte* from = source.data + slice * source.slicePitch + row * source.rowPitch;
            copyRow(to, target.rowPitch, from, source.rowPitch, size.rowBytes, isCold);
            if (texelBytes) std::memcpy(to + apron, from, texelBytes);
        }
    }
    if (isCold && size.rowBytes >= kLeastLongRow) finishStreaming();
}

Resource::Resource(const ResourceDesc& desc, Contents contents) : layout_(desc) {
    // A program that maps the resource sees the gaps between its rows too.
    const bool zeroes = contents == Contents::Zeros || desc.mappable;
    const Ref<Block> block = Block::allocate(layout_.size(), zeroes ? Block::Kind::Zeroed : Block::Kind::Plain);
    replayed_.storage.assign(block.get(), block->data(), false);
    if (desc.mappable) recorded_.storage = replayed_.storage;
    bytesCreated_ += layout_.size();
}

Resource::~Resource() = default;

void Resource::initialize(uint32_t subresource, ConstPixels source) {
    layout_.write(replayed_.storage.data, subresource, layout_.bounds(subresource), source);
}

ResourceDesc decodedDesc(const ResourceDesc& desc, Format viewFormat) {
    ResourceDesc decoded = desc;
    decoded.format = format::info(viewFormat).decoded;
    decoded.mappable = false;
    return decoded;
}

View::View(Resource& resource, const ViewDesc& desc) : resource_(&resource), desc_(desc) {
    resource.recorded().bindable = true;
    if (resource.layout().isBuffer()) {
        key_ = {.kind = TextureKey::Kind::Buffer, .format = desc.format};
        descriptor_.elementCount = desc.elementCount;
        descriptor_.elementSize = desc.elementSize;
        descriptor_.firstByte = desc.firstElement * desc.elementSize;
        return;
    }
    const bool compressed = format::info(desc.format).blockWidth > 1;
    const Layout layout = compressed ? Layout(decodedDesc(resource.desc(), desc.format)) : resource.layout();
    key_ = {.kind = TextureKey::Kind::Texture,
            .format = compressed ? layout.desc().format : desc.format,
            .mipmapped = desc.levelCount > 1,
            .hasApron = layout.hasApron(),
            .isDecoded = compressed};

    const bool volume = layout.desc().depth > 1;
    descriptor_.lastLevel = desc.levelCount - 1;
    descriptor_.layerCount = volume ? 1 : desc.layerCount;
    descriptor_.layerPitch = layout.layerPitch();
    descriptor_.samples = layout.desc().samples;
    descriptor_.firstByte = desc.firstLayer * (volume ? layout.level(desc.firstLevel).slicePitch : layout.layerPitch());
    for (uint32_t i = 0; i < desc.levelCount; ++i) {
        const Level& level = layout.level(desc.firstLevel + i);
        descriptor_.levels[i] = {.width = static_cast<float>(level.width),
                                 .height = static_cast<float>(level.height),
                                 .rowPitch = level.rowPitch,
                                 .offset = level.offset + TextureDescriptor::kBias,
                                 .depth = static_cast<float>(level.depth - (volume ? desc.firstLayer : 0)),
                                 .slicePitch = level.slicePitch};
    }
}

} // namespace weft::raster
