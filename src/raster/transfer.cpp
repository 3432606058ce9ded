#include "raster/transfer.h"

#include "format/blocks.h"
#include "format/texel.h"

#include <algorithm>

namespace weft::raster {
namespace {

using format::FormatInfo;

constexpr uint32_t kBytesForTask = 128 << 10;

/// Calls `visit(part, firstRow, slice)` in parallel for bands of a box, with rows counted in blocks.
template <class Visit>
void forEachBand(Workers& workers, const Layout& layout, const Box& box, Visit visit) {
    const Extent extent = layout.extent(box);
    if (layout.isBuffer() || layout.desc().samples > 1 ||
        uint64_t{extent.rowBytes} * extent.rows * extent.slices <= 2 * kBytesForTask)
        return visit(box, 0U, 0U);
    const uint32_t rows = std::max(kBytesForTask / extent.rowBytes, 1U);
    const uint32_t bands = (extent.rows + rows - 1) / rows;
    const uint32_t blockHeight = format::info(layout.desc().format).blockHeight;
    workers.forEach(bands * extent.slices, [&](uint32_t task) {
        Box part = box;
        part.top += task % bands * rows * blockHeight;
        part.bottom = std::min(part.top + rows * blockHeight, box.bottom);
        part.front += task / bands;
        part.back = part.front + 1;
        visit(part, task % bands * rows, task / bands);
    });
}

/// Brings a part of the decoded copy up to date.
void decode(Resource& resource, uint32_t subresource, const Box& box) {
    const Resource::Replayed& state = resource.replayed();
    const FormatInfo& format = format::info(state.decodedFrom);
    const Extent extent = resource.layout().extent(box);
    const Pixels blocks = resource.layout().pixels(state.storage.data, subresource, box);
    const Box bounds = resource.layout().bounds(subresource);

    const uint32_t width = extent.rowBytes / format.bytes * format.blockWidth;
    const uint32_t rowPitch = width * format::info(format.decoded).bytes;
    const Ref<Block> texels = Block::allocate(size_t{rowPitch} * format.blockHeight);
    for (uint32_t slice = 0; slice < extent.slices; ++slice) {
        for (uint32_t row = 0; row < extent.rows; ++row) {
            const std::byte* source = blocks.data + size_t{slice} * blocks.slicePitch + size_t{row} * blocks.rowPitch;
            format::decodeBlocks(state.decodedFrom, {source, extent.rowBytes}, texels->data(), rowPitch);
            const uint32_t top = box.top + row * format.blockHeight;
            const Box part{box.left,
                           top,
                           box.front + slice,
                           std::min(box.left + width, bounds.right),
                           std::min(top + format.blockHeight, bounds.bottom),
                           box.front + slice + 1};
            state.decoded->layout().write(state.decoded->replayed().storage.data, subresource, part,
                                          {texels->data(), rowPitch, 0});
        }
    }
}

/// sRGB changes how texels are read, and not how they are decoded.
bool decodeAlike(Format a, Format b) {
    return a == b || format::info(format::info(a).decoded).family == Format::R8G8B8A8_TYPELESS;
}

const std::byte* decodedTexels(Schedule& schedule, Resource& resource, Format viewFormat) {
    Resource::Replayed& state = resource.replayed();
    if (state.decoded && !decodeAlike(state.decodedFrom, viewFormat)) noteMappedWrite(schedule, resource);
    if (!state.decoded) {
        state.decoded = makeRef<Resource>(decodedDesc(resource.desc(), viewFormat));
        state.decodedFrom = viewFormat;
        for (uint32_t i = 0; i < resource.layout().subresourceCount(); ++i) {
            forEachBand(schedule.workers(), resource.layout(), resource.layout().bounds(i),
                        [&](const Box& part, uint32_t /*row*/, uint32_t /*slice*/) { decode(resource, i, part); });
        }
    }
    return state.decoded->replayed().storage.data;
}

Fill fillOf(const jit::Int4& words) {
    return {.words = {words[0].constant(), words[1].constant(), words[2].constant(), words[3].constant()}};
}

void clear(Schedule& schedule, const Target& target, const Fill& fill, gsl::span<const Rect> rects) {
    if (rects.empty()) schedule.clear(target, fill);
    const Rect bounds =
        Surface(target.resource->layout(), target.desc, target.resource->replayed().storage.data).bounds();
    for (const Rect& rect : rects) {
        if (intersection(rect, bounds) == bounds)
            schedule.clear(target, fill);
        else
            schedule.fill(target, rect, fill);
    }
}

} // namespace

const std::byte* texelsOf(Schedule& schedule, const View& view, Phase phase) {
    Resource& resource = view.resource();
    resource.replayed().sampled = true;
    const std::byte* stored = schedule.use(resource, phase);
    return (view.needsDecoding() ? decodedTexels(schedule, resource, view.desc().format) : stored) +
           view.descriptor().firstByte;
}

void noteMappedWrite(Schedule& schedule, Resource& resource) {
    const Storage& storage = resource.replayed().storage;
    schedule.rename(resource, storage.block.get(), storage.data, storage.frozen);
}

void clearColor(Schedule& schedule, const View& view, const std::array<float, 4>& color, gsl::span<const Rect> rects) {
    const FormatInfo& format = format::info(view.desc().format);
    jit::Int4 values;
    for (size_t i = 0; i < 4; ++i) {
        const bool isSigned = numericOf(format) == format::Numeric::Sint;
        const double whole = color[i] == color[i] ? std::clamp<double>(color[i], isSigned ? INT32_MIN : 0,
                                                                       isSigned ? INT32_MAX : UINT32_MAX)
                                                  : 0;
        values[i] = isInteger(format) ? jit::Int(static_cast<int64_t>(whole)) : jit::Int{jit::Float(color[i])};
    }
    clear(schedule, Target(&view), fillOf(pack(format, values)), rects);
}

void clearBits(Schedule& schedule, const View& view, const std::array<uint32_t, 4>& values) {
    Target target(&view);
    if (target.desc.format == Format::UNKNOWN) {
        // Each word of a structured buffer gets the first value.
        const uint32_t words = target.desc.elementSize / 4;
        target.desc = {.format = Format::R32_UINT,
                       .firstElement = target.desc.firstElement * words,
                       .elementCount = target.desc.elementCount * words,
                       .elementSize = 4};
    }
    schedule.clear(target,
                   fillOf(packBits(format::info(target.desc.format), {values[0], values[1], values[2], values[3]})));
}

void clearDepthStencil(Schedule& schedule, const View& view, std::optional<float> depth, std::optional<uint8_t> stencil,
                       gsl::span<const Rect> rects) {
    const FormatInfo& format = format::info(view.desc().format);
    if (!format.stencil) stencil.reset();
    if (!depth && !stencil) return;
    Fill fill = fillOf(pack(format, {jit::Int{saturate(jit::Float(depth.value_or(0)))}, stencil.value_or(0)}));
    const std::array<uint32_t, 4> kept = bitsOfChannels(format, (depth ? 0 : 1) | (stencil ? 0 : 2));
    for (size_t i = 0; i < kept.size(); ++i) fill.mask[i] = ~kept[i];
    clear(schedule, Target(&view), fill, rects);
}

void update(Schedule& schedule, Resource& target, uint32_t subresource, const Box& box, ConstPixels source) {
    std::byte* base = schedule.write(target);
    forEachBand(schedule.workers(), target.layout(), box, [&](const Box& part, uint32_t row, uint32_t slice) {
        const std::byte* first = source.data + size_t{slice} * source.slicePitch + size_t{row} * source.rowPitch;
        target.layout().write(base, subresource, part, {first, source.rowPitch, source.slicePitch});
        if (target.replayed().decoded) decode(target, subresource, part);
    });
}

void copy(Schedule& schedule, Resource& target, uint32_t targetSubresource, const std::array<uint32_t, 3>& corner,
          Resource& source, uint32_t sourceSubresource, const Box& box) {
    // The target comes first, since writing it may move it, and it may be the source.
    schedule.write(target);
    const Pixels from = source.layout().pixels(const_cast<std::byte*>(schedule.read(source)), sourceSubresource, box);
    const Extent extent = source.layout().extent(box);
    const FormatInfo& unit = format::info(target.layout().isBuffer() ? Format::R8_UINT : target.desc().format);
    const Box into{corner[0],
                   corner[1],
                   corner[2],
                   corner[0] + extent.rowBytes / unit.bytes * unit.blockWidth,
                   corner[1] + extent.rows * unit.blockHeight,
                   corner[2] + (box.back - box.front)};
    if (&target != &source || targetSubresource != sourceSubresource)
        return update(schedule, target, targetSubresource, into, {from.data, from.rowPitch, from.slicePitch});

    const Ref<Block> apart = Block::allocate(size_t{extent.rowBytes} * extent.rows * extent.slices);
    update(schedule, target, targetSubresource, into,
           packPixels({from.data, from.rowPitch, from.slicePitch}, extent, apart->data()));
}

} // namespace weft::raster
