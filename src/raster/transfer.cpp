#include "raster/transfer.h"

#include "format/texel.h"
#include "raster/streaming.h"

#include <algorithm>
#include <cmath>

namespace weft::raster {
namespace {

using format::FormatInfo;

constexpr uint32_t kBytesForTask = 128 << 10;
/// A smaller copy is not worth ending a pass for.
constexpr uint64_t kBytesWorthAPass = 1 << 20;
/// With no pass to end, a copy of this size is worth running beside others.
constexpr uint64_t kBytesWorthAStep = 64 << 10;

uint64_t bytesOf(const Extent& extent) { return uint64_t{extent.rowBytes} * extent.rows * extent.slices; }

/// Blocks are written at once, since replay takes them and their decoded copy to be up to date.
Phase beginWriting(Schedule& schedule, const Resource& target, bool apart) {
    return schedule.beginTask(apart && format::info(target.desc().format).blockWidth <= 1);
}

/// Ends a task by copying texels into a box of the resource at `base`, in bands.
void writeBands(Schedule& schedule, Phase phase, Resource& target, std::byte* base, uint32_t subresource,
                const Box& box, ConstPixels source) {
    const Layout& layout = target.layout();
    const auto write = [=, &layout, decoded = target.replayed().decoded.get()](const Box& part) {
        const size_t rows = layout.extent({0, box.top, 0, 0, part.top, 0}).rows;
        const std::byte* first = source.data + size_t{part.front - box.front} * source.slicePitch +
                                 (layout.isBuffer() ? part.left - box.left : rows * source.rowPitch);
        layout.write(base, subresource, part, {first, source.rowPitch, source.slicePitch});
        if (decoded) decoded->refresh(subresource, part);
    };
    const Extent extent = layout.extent(box);
    if (layout.desc().samples > 1 || bytesOf(extent) <= 2 * kBytesForTask)
        return schedule.runTask(phase, "copy", 1, [=](uint32_t /*task*/) { write(box); });
    const auto [start, end] =
        layout.isBuffer() ? std::pair(&Box::left, &Box::right) : std::pair(&Box::top, &Box::bottom);
    const uint32_t step = layout.isBuffer() ? kBytesForTask
                                            : std::max(kBytesForTask / extent.rowBytes, 1U) *
                                                  format::info(layout.desc().format).blockHeight;
    const uint32_t bands = (box.*end - box.*start + step - 1) / step;
    schedule.runTask(phase, "copy", bands * extent.slices, [=, start = start, end = end](uint32_t task) {
        Box part = box;
        part.*start += task % bands * step;
        part.*end = std::min(part.*start + step, box.*end);
        part.front += task / bands;
        part.back = part.front + 1;
        write(part);
    });
}

const std::byte* decodedTexels(Schedule& schedule, Resource& resource, Format viewFormat) {
    Ref<DecodedCopy>& copy = resource.replayed().decoded;
    if (copy && !copy->serves(viewFormat)) noteMappedWrite(schedule, resource);
    if (!copy) copy = makeRef<DecodedCopy>(schedule.decodedCache(), resource, viewFormat);
    return copy->use();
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
    return view.key().isDecoded ? decodedTexels(schedule, resource, view.desc().format)
                                : stored + view.descriptor().firstByte;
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
        const double whole = !std::isnan(color[i]) ? std::clamp<double>(color[i], isSigned ? INT32_MIN : 0,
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
    const Phase phase = beginWriting(schedule, target, bytesOf(target.layout().extent(box)) >= kBytesWorthAPass);
    writeBands(schedule, phase, target, schedule.change(target, phase), subresource, box, source);
}

void download(Schedule& schedule, Resource& source, uint32_t subresource, Pixels target) {
    const Layout& layout = source.layout();
    const Pixels from = layout.pixels(const_cast<std::byte*>(schedule.read(source)), subresource);
    const Extent extent = layout.extent(layout.bounds(subresource));
    const uint32_t rows = std::max(kBytesForTask / extent.rowBytes, 1U);
    const uint32_t bands = (extent.rows + rows - 1) / rows;
    schedule.workers().forEach(bands * extent.slices, [&](uint32_t task) {
        const size_t slice = task / bands;
        const size_t top = size_t{task % bands} * rows;
        for (size_t row = top; row < std::min<size_t>(top + rows, extent.rows); ++row) {
            copyRow(target.data + slice * target.slicePitch + row * target.rowPitch, target.rowPitch,
                    from.data + slice * from.slicePitch + row * from.rowPitch, from.rowPitch, extent.rowBytes,
                    bytesOf(extent) >= kBytesBeyondCache);
        }
        finishStreaming();
    });
}

void copy(Schedule& schedule, Resource& target, uint32_t targetSubresource, const std::array<uint32_t, 3>& corner,
          Resource& source, uint32_t sourceSubresource, const Box& box) {
    const Extent extent = source.layout().extent(box);
    const bool overlaps = &target == &source && targetSubresource == sourceSubresource;
    const bool isLarge = bytesOf(extent) >= (schedule.pass().hasWork() ? kBytesWorthAPass : kBytesWorthAStep);
    const Phase phase = beginWriting(schedule, target, !overlaps && (isLarge || schedule.isBeingWritten(source)));
    std::byte* base = schedule.change(target, phase);
    const Pixels found =
        source.layout().pixels(const_cast<std::byte*>(schedule.use(source, phase)), sourceSubresource, box);
    const ConstPixels from{found.data, found.rowPitch, found.slicePitch};
    const FormatInfo& unit = format::info(target.layout().isBuffer() ? Format::R8_UINT : target.desc().format);
    const Box into{corner[0],
                   corner[1],
                   corner[2],
                   corner[0] + extent.rowBytes / unit.bytes * unit.blockWidth,
                   corner[1] + extent.rows * unit.blockHeight,
                   corner[2] + (box.back - box.front)};
    const Ref<Block> apart = overlaps ? Block::allocate(static_cast<size_t>(bytesOf(extent))) : nullptr;
    writeBands(schedule, phase, target, base, targetSubresource, into,
               apart ? packPixels(from, extent, apart->data()) : from);
}

} // namespace weft::raster
