#include "raster/schedule.h"

#include "raster/raster_kernel.h"

#include <algorithm>

namespace weft::raster {
namespace {

constexpr uint32_t kLargestTarget = 16384;
constexpr uint32_t kMostLayers = 2048;
constexpr uint32_t kBytesForTask = 256 << 10;
/// Of the passes in flight when another is opened: one that is full, and some that are not.
constexpr uint64_t kMostBytesInFlight = Pass::kMostBytes * 3 / 2;

Surface surfaceOf(const Target& target) {
    return {target.resource->layout(), target.desc, target.resource->replayed().storage.data};
}

} // namespace

bool Target::coincidesWith(const Target& other) const {
    const auto extent = [](const ViewDesc& view) {
        return std::tie(view.firstLevel, view.firstLayer, view.layerCount, view.firstElement, view.elementCount,
                        view.elementSize);
    };
    return resource == other.resource && extent(desc) == extent(other.desc);
}

Schedule::Schedule(Workers& workers, jit::Isa isa) : timeline_(workers), crew_(workers), kernels_(workers, isa) {
    openStep();
}

Schedule::~Schedule() = default;

void Schedule::openStep() {
    auto* step = static_cast<Pass*>(timeline_.takeRetired());
    open_ = step ? step : passes_.emplace_back(std::make_unique<Pass>(timeline_, crew_)).get();
    timeline_.open(*open_);
    awaited_ = 0;
}

void Schedule::advance() noexcept {
    open_->submit();
    try {
        openStep();
    } catch (const std::bad_alloc&) {
        timeline_.waitUntilRetired(timeline_.openSerial() - 1);
        openStep();
    }
}

void Schedule::openPass(const TargetSet& targets, uint8_t samples) {
    submit();
    timeline_.waitForRoom(kMostBytesInFlight);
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

    framebuffer.visibilityKernel =
        kernels_.find(CacheKey("visibility") << formats.samples, Width::Block,
                      [count = formats.samples](jit::Builder& builder) { buildVisibilityKernel(builder, count); });
    framebuffer.depthLimitKernel =
        kernels_.find(CacheKey("depth limits") << formats.samples, Width::Block,
                      [count = formats.samples](jit::Builder& builder) { buildDepthLimitKernel(builder, count); });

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
    for (uint32_t i = 0; i < targets.size(); ++i) {
        if (targets[i].resource) framebuffer.attachments[i].surface = claim(targets[i]);
    }
    open_->startDrawing();
}

std::optional<Fill> Schedule::takeClear(const Target& target, bool coversTarget) {
    std::optional<PendingClear>& pending = target.resource->replayed().clear;
    if (pending && coversTarget && target.coincidesWith({*target.resource, pending->range}))
        return std::exchange(pending, std::nullopt)->fill;
    if (pending) applyClear(*target.resource);
    return std::nullopt;
}

Surface Schedule::claim(const Target& target) {
    change(*target.resource, Phase::Tiles);
    return surfaceOf(target);
}

Surface Schedule::useAsOutput(const Target& target) {
    takeClear(target, true);
    return claim(target);
}

void Schedule::submit() noexcept {
    if (open_->hasWork() || open_->hasMarkers()) advance();
}

void Schedule::finishUpTo(uint64_t serial) noexcept {
    if (serial == open_->serial()) advance();
    timeline_.waitUntilRetired(serial);
}

void Schedule::finish() noexcept { finishUpTo(open_->serial()); }

void Schedule::recover() noexcept {
    inTask_ = false;
    open_->finishGeometry();
    advance();
}

uint64_t Schedule::add(const Marker& marker) noexcept {
    try {
        open_->add(marker);
        return open_->serial();
    } catch (const std::bad_alloc&) {
        finish();
        marker.reached(marker.subject, timeline_.total());
        return open_->serial() - 1;
    }
}

void Schedule::keepAlive(const RefCounted* object) {
    if (open_->hasWork() || inTask_ || !timeline_.isIdle()) open_->keepAlive(object);
}

Phase Schedule::beginTask(bool apart) noexcept {
    inTask_ = true;
    if (!apart) return Phase::Now;
    submit();
    return Phase::Tiles;
}

void Schedule::runTask(Phase phase, const char* name, uint32_t count, std::function<void(uint32_t)> body) {
    inTask_ = false;
    if (phase == Phase::Now) return workers().forEach(count, body);
    open_->setJob(name, count, count > 1 ? count : 0, std::move(body));
    advance();
}

bool Schedule::isBeingWritten(Resource& resource) const {
    const Resource::Replayed& state = resource.replayed();
    return state.lastWrite == open_->serial() || timeline_.unfinished(writerOf(state));
}

void Schedule::comeAfter(Steps steps, Phase phase) noexcept {
    if (phase == Phase::Tiles) return open_->follow(steps);
    timeline_.waitFor(steps & ~awaited_);
    awaited_ |= steps;
}

std::byte* Schedule::change(Resource& resource, Phase phase) {
    if (phase == Phase::Now) return write(resource);
    Resource::Replayed& state = resource.replayed();
    if (state.clear) applyClear(resource);
    if (state.storage.frozen) moveToCopy(resource);
    comeAfter(usersOf(state), phase);
    state.lastUse = state.lastWrite = open_->serial();
    return state.storage.data;
}

const std::byte* Schedule::read(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    if (state.clear) applyClear(resource);
    if (state.lastWrite == open_->serial()) advance();
    comeAfter(writerOf(state), Phase::Now);
    return state.storage.data;
}

std::byte* Schedule::write(Resource& resource) {
    Resource::Replayed& state = resource.replayed();
    read(resource);
    const bool movable = !resource.desc().mappable && !resource.desc().shared && !state.decoded;
    const bool cheap = movable && resource.layout().size() <= kBytesWorthCopying;
    if (state.storage.frozen || (cheap && (passUses(resource) || timeline_.unfinished(usersOf(state)))))
        moveToCopy(resource);
    else
        waitForUsers(resource);
    return state.storage.data;
}

std::byte* Schedule::writeVertices(Resource& buffer) {
    const Resource::Replayed& state = buffer.replayed();
    if (state.sampled || state.storage.frozen || buffer.desc().mappable ||
        buffer.desc().width / 16 <= kBytesWorthCopying / 16)
        return write(buffer);
    read(buffer);
    if (passUses(buffer)) advance();
    timeline_.waitForGeometry(usersOf(state));
    return state.storage.data;
}

void Schedule::waitForUsers(Resource& resource) noexcept {
    if (passUses(resource)) advance();
    comeAfter(usersOf(resource.replayed()), Phase::Now);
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
    if (state.decoded) keepAlive(state.decoded.get());
    state.decoded = nullptr;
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
