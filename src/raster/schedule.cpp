#include "raster/schedule.h"

#include "raster/raster_kernel.h"

#include <algorithm>

namespace weft::raster {
namespace {

constexpr uint32_t kLargestTarget = 16384;
constexpr uint32_t kMostLayers = 2048;
/// Up to this size, copying a buffer that is in use costs less than finishing a pass early.
constexpr uint32_t kBytesWorthCopying = 128 << 10;
constexpr uint32_t kBytesForTask = 256 << 10;

Surface surfaceOf(const Target& target) {
    return {target.resource->layout(), target.desc, target.resource->replayed().storage.data};
}

/// The pass that all work so far ends with, or null if it has all finished.
Pass* lastWithWork(Pass* open, Pass* running) {
    if (open->hasWork()) return open;
    return running->hasWork() ? running : nullptr;
}

} // namespace

bool Target::coincidesWith(const Target& other) const {
    const auto extent = [](const ViewDesc& view) {
        return std::tie(view.firstLevel, view.firstLayer, view.layerCount, view.firstElement, view.elementCount,
                        view.elementSize);
    };
    return resource == other.resource && extent(desc) == extent(other.desc);
}

Schedule::Schedule(Workers& workers, jit::Isa isa)
    : crew_(workers), kernels_(isa), passes_{Pass(crew_), Pass(crew_)}, open_(passes_.data()), running_(open_ + 1) {}

void Schedule::openPass(const TargetSet& targets, uint8_t samples) {
    submit();
    targets_ = targets;
    Framebuffer& framebuffer = open_->framebuffer();
    TargetFormats& formats = framebuffer.formats = {.samples = samples};
    std::array<uint32_t, 3> size{kLargestTarget, kLargestTarget, kMostLayers};
    framebuffer.bound = framebuffer.cleared = 0;
    framebuffer.conversion.reset();
    for (uint32_t i = 0; i < targets.size(); ++i) {
        if (!targets[i].resource) continue;
        const Surface surface = surfaceOf(targets[i]);
        size = {std::min(size[0], surface.width), std::min(size[1], surface.height), std::min(size[2], surface.layers)};
        (i == kDepthAttachment ? formats.depth : formats.colors[i]) = targets[i].desc.format;
        formats.samples = static_cast<uint8_t>(surface.samples);
        framebuffer.bound |= 1U << i;
    }
    framebuffer.grid = {size[0], size[1], framebuffer.bound ? size[2] : 1};

    for (uint32_t i = 0; i < targets.size(); ++i) {
        if (!targets[i].resource) continue;
        const Surface surface = surfaceOf(targets[i]);
        // Shaders may sample a read-only target, so its clear must be in memory.
        const bool sampled = targets[i].desc.readOnlyDepth || targets[i].desc.readOnlyStencil;
        Attachment& attachment = framebuffer.attachments[i];
        attachment.clear =
            takeClear(targets[i], !sampled && size == std::array{surface.width, surface.height, surface.layers});
        attachment.planeOffset = i == kDepthAttachment ? formats.depthOffset() : formats.colorOffset(i);
        if (attachment.clear) framebuffer.cleared |= 1U << i;
    }
    open_->open();
    for (uint32_t i = 0; i < targets.size(); ++i) {
        if (targets[i].resource) framebuffer.attachments[i].surface = claim(targets[i]);
    }

    framebuffer.visibilityKernel =
        kernels_.find(CacheKey("visibility") << formats.samples, Width::Block,
                      [count = formats.samples](jit::Builder& builder) { buildVisibilityKernel(builder, count); });
    framebuffer.depthLimitKernel =
        kernels_.find(CacheKey("depth limits") << formats.samples, Width::Block,
                      [count = formats.samples](jit::Builder& builder) { buildDepthLimitKernel(builder, count); });
}

std::optional<Fill> Schedule::takeClear(const Target& target, bool coversTarget) {
    std::optional<PendingClear>& pending = target.resource->replayed().clear;
    if (pending && coversTarget && target.coincidesWith({*target.resource, pending->range}))
        return std::exchange(pending, std::nullopt)->fill;
    if (pending) applyClear(*target.resource);
    return std::nullopt;
}

Surface Schedule::claim(const Target& target) {
    Resource::Replayed& state = target.resource->replayed();
    if (state.storage.frozen) moveToCopy(*target.resource);
    state.lastUse = state.lastWrite = open_->serial();
    return surfaceOf(target);
}

Surface Schedule::useAsOutput(const Target& target) {
    takeClear(target, true);
    return claim(target);
}

void Schedule::submit() {
    if (!open_->hasWork()) return;
    open_->finishGeometry();
    retire();
    std::swap(open_, running_);
    running_->startTiles();
}

void Schedule::retire() {
    if (running_->hasWork()) running_->retire(total_);
}

void Schedule::finish() {
    submit();
    retire();
}

void Schedule::abandon() noexcept {
    for (Pass& pass : passes_) pass.abandon();
}

void Schedule::add(const Marker& marker) {
    if (Pass* last = lastWithWork(open_, running_)) return last->add(marker);
    marker.reached(marker.subject, total_);
}

void Schedule::count(uint64_t Statistics::*counter, uint64_t amount) {
    Pass* last = lastWithWork(open_, running_);
    Statistics* counts = last ? last->counters() : &total_;
    counts->*counter += amount;
}

void Schedule::keepAlive(const RefCounted* object) {
    if (Pass* last = lastWithWork(open_, running_)) last->keepAlive(object);
}

void Schedule::waitFor(uint64_t serial) {
    if (serial == open_->serial()) submit();
    if (serial == running_->serial()) retire();
}

const std::byte* Schedule::read(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    if (state.clear) applyClear(resource);
    waitFor(state.lastWrite);
    return state.storage.data;
}

std::byte* Schedule::write(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    read(resource);
    const bool inUse = state.lastUse == open_->serial() || state.lastUse == running_->serial();
    const bool movable = !resource.desc().mappable && !resource.desc().shared && !state.decoded;
    const bool cheap = movable && resource.layout().size() <= kBytesWorthCopying;
    if (state.storage.frozen || (inUse && cheap))
        moveToCopy(resource);
    else
        waitFor(state.lastUse);
    return state.storage.data;
}

void Schedule::moveToCopy(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    const Ref<Block> block = Block::allocate(resource.layout().size());
    std::memcpy(block->data(), state.storage.data, resource.layout().size());
    rename(resource, block.get(), block->data(), false);
    state.lastUse = 0;
}

void Schedule::letGo(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    // Later draws to it must not join the open pass, which has the old address.
    if (state.lastWrite == open_->serial()) submit();
    keepAlive(state.storage.block.get());
    if (state.decoded) keepAlive(std::exchange(state.decoded, nullptr).get());
    state.clear.reset();
    viewsMoved_ = viewsMoved_ || state.sampled;
}

void Schedule::clear(const Target& target, const Fill& fill) {
    Resource::Replayed& state = target.resource->replayed();
    if (target.resource->desc().mappable || target.resource->desc().shared || target.resource->layout().isBuffer())
        return this->fill(target, surfaceOf(target).bounds(), fill);
    if (passUses(*target.resource)) submit();
    Fill merged = fill;
    if (const std::optional<Fill> earlier = takeClear(target, true)) {
        for (size_t i = 0; i < merged.words.size(); ++i) {
            merged.words[i] = (fill.words[i] & fill.mask[i]) | (earlier->words[i] & ~fill.mask[i]);
            merged.mask[i] |= earlier->mask[i];
        }
    }
    state.clear = {target.desc, merged};
}

void Schedule::applyClear(Resource& resource) {
    const PendingClear pending = *std::exchange(resource.replayed().clear, std::nullopt);
    const Target target(resource, pending.range);
    fill(target, surfaceOf(target).bounds(), pending.fill);
}

void Schedule::fill(const Target& target, const Rect& rect, const Fill& fill) {
    write(*target.resource);
    const Surface surface = surfaceOf(target);
    const Rect cut = intersection(rect, surface.bounds());
    if (cut.empty()) return;
    const auto height = static_cast<uint32_t>(cut.bottom - cut.top);
    const uint32_t rows = std::max(kBytesForTask / ((cut.right - cut.left) * surface.texelBytes * surface.samples), 1U);
    const uint32_t bands = (height + rows - 1) / rows;
    workers().forEach(bands * surface.layers, [&](uint32_t task) {
        const auto top = static_cast<int32_t>(cut.top + task % bands * rows);
        fillRect(surface, task / bands, {cut.left, top, cut.right, std::min<int32_t>(top + rows, cut.bottom)}, fill);
    });
}

} // namespace weft::raster
