#include "command/replayer.h"
#include "raster/resample.h"
#include "raster/transfer.h"

#include <gsl/util>

#include <algorithm>
#include <thread>

namespace weft::command {
namespace {

using namespace raster;

/// The immediate recorder hands its commands over once they have this much work or data, so that replay overlaps
/// recording.
constexpr uint64_t kWeightToStream = 32768;
constexpr size_t kBytesToStream = size_t{4} << 20;
constexpr uint32_t kCommandWeight = 32;
/// Replaying more than this is not quick.
constexpr uint64_t kLightWeight = 1024;
/// Commands keep resources alive, so a program that never flushes is flushed whenever it has created this much.
constexpr uint64_t kBytesToReclaim = sizeof(void*) == 8 ? 256 << 20 : 64 << 20;
/// An update of this size is read straight from the program's memory if there is no drawing to wait for, or if the
/// copies of such updates would reach the next size.
constexpr uint64_t kBytesWorthWaiting = 256 << 10;
constexpr uint64_t kMostBytesKept = 16 << 20;

} // namespace

Recorder::Recorder() : buffer_(makeRef<CommandBuffer>()) {}
Recorder::Recorder(Queue& queue)
    : queue_(&queue), buffer_(makeRef<CommandBuffer>()), createdBytes_(Resource::bytesCreated()) {}

Recorder::~Recorder() {
    if (!queue_) return;
    try {
        // What it recorded may be in a resource that another device shares.
        await(buffer_->empty() ? queue_->nextTicket() - 1 : queue_->nextTicket());
    } catch (const std::bad_alloc&) {
        queue_->fail();
    }
}

void Recorder::keepAnew(const RefCounted* object, RecentlyKept& recent) {
    buffer_->keepAlive(object);
    recent = {object, recent[0]};
}

template <class Run>
void Recorder::addWork(uint32_t weight, const Run& run) {
    buffer_->add([run](Replayer& replayer) {
        if (!replayer.skips()) run(replayer);
    });
    noteWork(weight);
}

void Recorder::noteWork(uint32_t weight) {
    weight_ += uint64_t{weight} + kCommandWeight;
    if (queue_ && (weight_ >= kWeightToStream || buffer_->bytes() >= kBytesToStream ||
                   Resource::bytesCreated() - createdBytes_ >= kBytesToReclaim))
        stream();
}

void Recorder::stream() noexcept {
    try {
        if (Resource::bytesCreated() - createdBytes_ < kBytesToReclaim) return submit(Queue::Urgency::Stream);
        submit(Queue::Urgency::Flush);
        await(std::exchange(reclaimed_, flushed_));
    } catch (const std::bad_alloc&) {
        // The next command tries again.
    }
}

template <class T>
gsl::span<const T> Recorder::keepCopy(gsl::span<const T> values) {
    if (values.empty()) return {};
    auto* copy = reinterpret_cast<T*>(buffer_->allocate(values.size_bytes()).second);
    std::ranges::copy(values, copy);
    return {copy, values.size()};
}

[[gnu::flatten]] void Recorder::draw(const DrawCall& call) {
    const auto weight = static_cast<uint32_t>(std::min(uint64_t{call.count} * call.instanceCount / 8, kWeightToStream));
    hasDrawing_ = true;
    addWork(weight, [call](Replayer& replayer) { replayer.draw(call); });
}

void Recorder::drawIndirect(Resource& arguments, uint32_t offset, bool indexed) {
    noteCopy(arguments, false);
    hasDrawing_ = true;
    addWork(0,
            [&arguments, offset, indexed](Replayer& replayer) { replayer.drawIndirect(arguments, offset, indexed); });
}

void Recorder::drawAuto() {
    hasDrawing_ = true;
    addWork(0, [](Replayer& replayer) { replayer.drawAuto(); });
}

void Recorder::dispatch(const std::array<uint32_t, 3>& groups) {
    hasDrawing_ = true;
    addWork(0, [groups](Replayer& replayer) { replayer.dispatch(groups); });
}

void Recorder::dispatchIndirect(Resource& arguments, uint32_t offset) {
    noteCopy(arguments, false);
    hasDrawing_ = true;
    addWork(0, [&arguments, offset](Replayer& replayer) { replayer.dispatchIndirect(arguments, offset); });
}

void Recorder::setFilledSize(Resource& buffer, uint32_t bytes) {
    keepAlive(&buffer);
    buffer_->add([&buffer, bytes](Replayer& replayer) {
        replayer.schedule().read(buffer);
        buffer.replayed().filledSize = bytes;
    });
}

void Recorder::setCounter(View& view, uint32_t value) {
    keepAlive(&view);
    buffer_->add([&view, value](Replayer& replayer) {
        replayer.schedule().read(view.resource());
        view.counter() = value;
    });
}

void Recorder::copyCounter(Resource& target, uint32_t offset, View& view) {
    keepAlive(&view);
    noteCopy(target, true);
    addWork(0, [&target, offset, &view](Replayer& replayer) { replayer.copyCounter(target, offset, view); });
}

void Recorder::clearColor(View& view, const std::array<float, 4>& color, gsl::span<const Rect> rects) {
    keepAlive(&view);
    addWork(0, [&view, color, kept = keepCopy(rects)](Replayer& replayer) {
        raster::clearColor(replayer.schedule(), view, color, kept);
    });
}

void Recorder::clearBits(View& view, const std::array<uint32_t, 4>& values) {
    keepAlive(&view);
    addWork(0, [&view, values](Replayer& replayer) { raster::clearBits(replayer.schedule(), view, values); });
}

void Recorder::clearDepthStencil(View& view, std::optional<float> depth, std::optional<uint8_t> stencil,
                                 gsl::span<const Rect> rects) {
    keepAlive(&view);
    addWork(0, [&view, depth, stencil, kept = keepCopy(rects)](Replayer& replayer) {
        raster::clearDepthStencil(replayer.schedule(), view, depth, stencil, kept);
    });
}

void Recorder::noteCopy(Resource& resource, bool writes) {
    keepAlive(&resource);
    if (!resource.desc().mappable) return;
    if (!queue_) return buffer_->effects().copies.push_back({&resource, writes});
    Resource::Recorded& recorded = resource.recorded();
    if (writes && recorded.storage.frozen) rename(resource, recorded.storage, true);
    recorded.lastUse = queue_->nextTicket();
    if (writes) recorded.lastWrite = recorded.lastUse;
}

void Recorder::copy(Resource& target, uint32_t targetSubresource, const std::array<uint32_t, 3>& corner,
                    Resource& source, uint32_t sourceSubresource, const Box& box) {
    if (box.empty()) return;
    noteCopy(source, false);
    noteCopy(target, true);
    addWork(0, [=, &target, &source](Replayer& replayer) {
        raster::copy(replayer.schedule(), target, targetSubresource, corner, source, sourceSubresource, box);
    });
}

template <class Pixels, class Run>
void Recorder::workInPlace(Pixels pixels, const Run& run) {
    const Ticket ticket = queue_->nextTicket();
    const Ref<CommandBuffer> buffer = buffer_;
    auto* lent = new (buffer->allocate(sizeof pixels).second) Pixels(pixels);
    // If submitting fails, the command outlives the program's memory.
    const auto takeBack = gsl::finally([lent] { lent->data = nullptr; });
    buffer->add([run, lent](Replayer& replayer) {
        if (lent->data) run(replayer, *lent);
    });
    noteWork(0);
    await(ticket);
}

void Recorder::update(Resource& target, uint32_t subresource, const Box& box, ConstPixels source) {
    if (box.empty()) return;
    noteCopy(target, true);
    const Layout& layout = target.layout();
    const Extent extent = layout.extent(box);
    const uint64_t bytes = uint64_t{extent.rowBytes} * extent.rows * extent.slices;
    if (queue_ && bytes >= kBytesWorthWaiting && updatesInPlace(bytes)) {
        return workInPlace(source, [&target, subresource, box](Replayer& replayer, ConstPixels lent) {
            if (!replayer.skips()) raster::update(replayer.schedule(), target, subresource, box, lent);
        });
    }
    const bool movable = !target.desc().mappable && !target.desc().shared;
    if (movable && layout.subresourceCount() == 1 && box == layout.bounds(0)) {
        // The copy that must be taken anyway becomes the resource.
        const auto [block, data] = buffer_->allocate(layout.size());
        layout.write(data, 0, box, source);
        return addWork(0, [&target, owner = block, start = data, frozen = !queue_](Replayer& replayer) {
            replayer.schedule().rename(target, owner, start, frozen);
        });
    }
    std::byte* data = buffer_->allocate(static_cast<size_t>(bytes)).second;
    addWork(0, [&target, subresource, box, kept = packPixels(source, extent, data)](Replayer& replayer) {
        raster::update(replayer.schedule(), target, subresource, box, kept);
    });
}

bool Recorder::updatesInPlace(uint64_t bytes) {
    std::erase_if(keptUpdates_, [&](const auto& update) { return queue_->finished(update.first); });
    uint64_t kept = bytes;
    for (const auto& [ticket, size] : keptUpdates_) kept += size;
    if (kept >= kMostBytesKept || (!hasDrawing_ && queue_->finished(lastDrawing_))) return true;
    keptUpdates_.emplace_back(queue_->nextTicket(), bytes);
    return false;
}

void Recorder::download(Resource& source, uint32_t subresource, Pixels target) {
    noteCopy(source, false);
    workInPlace(target, [&source, subresource](Replayer& replayer, Pixels lent) {
        raster::download(replayer.schedule(), source, subresource, lent);
    });
}

void Recorder::generateMips(View& view) {
    keepAlive(&view);
    addWork(0, [&view](Replayer& replayer) { raster::generateMips(replayer.schedule(), view); });
}

void Recorder::setMinLevel(Resource& texture, float level) {
    keepAlive(&texture);
    buffer_->add([&texture, level](Replayer& replayer) { replayer.setMinLevel(texture, level); });
}

void Recorder::blit(View& target, View& source) {
    keepAlive(&target);
    keepAlive(&source);
    noteCopy(target.resource(), true);
    buffer_->add([&target, &source](Replayer& replayer) { raster::blit(replayer.schedule(), target, source); });
}

void Recorder::resolve(Resource& target, uint32_t targetSubresource, Resource& source, uint32_t sourceSubresource,
                       Format format) {
    noteCopy(source, false);
    noteCopy(target, true);
    addWork(0, [=, &target, &source](Replayer& replayer) {
        raster::resolve(replayer.schedule(), target, targetSubresource, source, sourceSubresource, format);
    });
}

void Recorder::rename(Resource& resource, Storage& storage, bool keepContents) {
    keepAlive(&resource);
    // Games write a little past what they map.
    const size_t size = resource.layout().size();
    const auto [block, data] = buffer_->allocate(size + (size <= 256 ? 16 : 64));
    if (keepContents) std::memcpy(data, storage.data, size);
    buffer_->add([&resource, owner = block, start = data, frozen = !queue_](Replayer& replayer) {
        replayer.schedule().rename(resource, owner, start, frozen);
    });
    storage.assign(block, data, false);
}

Storage* Recorder::findMapped(Resource& resource) {
    auto*& recent = recentlyMapped(resource);
    if (recent && recent->first == &resource) return &recent->second;
    const auto entry = buffer_->effects().mapped.find(&resource);
    if (entry == buffer_->effects().mapped.end()) return nullptr;
    recent = &*entry;
    return &entry->second;
}

[[gnu::flatten]] std::byte* Recorder::discard(Resource& resource) {
    Storage* storage = &resource.recorded().storage;
    if (!queue_) {
        auto* recent = recentlyMapped(resource);
        if (!recent || recent->first != &resource) return discardAnew(resource);
        storage = &recent->second;
    } else if (buffer_->bytes() >= kBytesToStream) {
        stream();
    }
    rename(resource, *storage, false);
    return storage->data;
}

std::byte* Recorder::discardAnew(Resource& resource) {
    Storage* storage = findMapped(resource);
    Storage fresh;
    rename(resource, storage ? *storage : fresh, false);
    if (!storage) storage = &buffer_->effects().mapped.emplace(&resource, std::move(fresh)).first->second;
    return storage->data;
}

std::byte* Recorder::mapAsItIs(Resource& resource, MapMode mode, bool mayWait) {
    if (!queue_) {
        const Storage* storage = findMapped(resource);
        return mode == MapMode::NoOverwrite && storage && !storage->frozen ? storage->data : nullptr;
    }
    Resource::Recorded& recorded = resource.recorded();
    if (mode != MapMode::NoOverwrite) {
        const Ticket everything = queue_->nextTicket() - (buffer_->empty() ? 1 : 0);
        const Ticket ticket = recorded.bindable       ? everything
                              : mode == MapMode::Read ? recorded.lastWrite
                                                      : recorded.lastUse;
        if (!mayWait) flushUpTo(ticket, Queue::Urgency::Flush);
        if (!mayWait && !queue_->finished(ticket)) return nullptr;
        await(ticket);
    }
    if (mode != MapMode::Read && recorded.storage.frozen) rename(resource, recorded.storage, true);
    if (mode != MapMode::Read && recorded.bindable && format::info(resource.desc().format).blockWidth > 1) {
        keepAlive(&resource);
        buffer_->add([&resource](Replayer& replayer) { noteMappedWrite(replayer.schedule(), resource); });
    }
    return recorded.storage.data;
}

void Recorder::begin(Query& query) {
    keepAlive(&query);
    if (!queue_ && !std::ranges::contains(openQueries_, &query)) openQueries_.push_back(&query);
    if (query.counts_) buffer_->add([&query](Replayer& replayer) { replayer.begin(query); });
}

void Recorder::end(Query& query) {
    keepAlive(&query);
    buffer_->add([&query](Replayer& replayer) { replayer.end(query); });
    std::erase(openQueries_, &query);
    noteEnd(query);
    noteWork(0);
}

void Recorder::noteEnd(Query& query) {
    if (!queue_) return buffer_->effects().ends.push_back(&query);
    ++query.endsRecorded_;
    query.ticket_ = queue_->nextTicket();
}

void Recorder::execute(const CommandBuffer& list, bool keepState) {
    const CommandBuffer::Effects& effects = list.effects();
    keepAlive(&list);
    hasDrawing_ = true;
    for (const auto& [resource, writes] : effects.copies) noteCopy(*resource, writes);
    buffer_->add([&list](Replayer& replayer) { replayer.execute(list); });
    for (Query* query : effects.ends) noteEnd(*query);
    for (const auto& [resource, storage] : effects.mapped) {
        Storage& latest = queue_ ? resource->recorded().storage : buffer_->effects().mapped[resource];
        latest.assign(storage.block.get(), storage.data, true);
    }
    const ContextState state = std::exchange(state_, {});
    if (keepState) setState(state);
    noteWork(static_cast<uint32_t>(std::min<size_t>(list.bytes() / 4, kWeightToStream)));
}

void Recorder::submit(Queue::Urgency urgency) {
    queue_->reserve();
    const Ticket ticket = queue_->submit(startBuffer(), urgency);
    if (urgency != Queue::Urgency::Stream) {
        flushed_ = ticket;
        createdBytes_ = Resource::bytesCreated();
    }
    awaitsFlushes_ = false;
    if (std::exchange(hasDrawing_, false)) lastDrawing_ = ticket;
}

void Recorder::flushUpTo(Ticket ticket, Queue::Urgency urgency) {
    if (flushed_ < ticket && !queue_->finished(ticket)) submit(urgency);
}

void Recorder::await(Ticket ticket) {
    if (ticket == flushed_ && buffer_->empty()) awaitsFlushes_ = true;
    flushUpTo(ticket, Queue::Urgency::Wait);
    queue_->await(ticket);
}

Queue::Urgency Recorder::urgencyIfAwaited() const {
    return weight_ <= kLightWeight ? Queue::Urgency::Soon : Queue::Urgency::Flush;
}

void Recorder::observeDraws(DrawObserver* observer) {
    keepAlive(observer);
    buffer_->add([observer](Replayer& replayer) { replayer.observeDraws(observer); });
}

void Recorder::endFrame() {
    trace::endFrame();
    buffer_->add([](Replayer& replayer) { replayer.endFrame(); });
}

Ticket Recorder::flush() {
    if (!buffer_->empty() || flushed_ + 1 < queue_->nextTicket())
        submit(awaitsFlushes_ ? urgencyIfAwaited() : Queue::Urgency::Flush);
    queue_->releaseFinished();
    return flushed_;
}

std::optional<QueryResult> Recorder::poll(Query& query) {
    const auto ready = [&] { return query.endsFinished_.load(std::memory_order_acquire) == query.endsRecorded_; };
    if (query.ticket_ == flushed_ && buffer_->empty()) awaitsFlushes_ = true;
    if (!ready()) flushUpTo(query.ticket_, urgencyIfAwaited());
    // Programs poll in a tight loop, on a core that a worker needs.
    if (!ready()) std::this_thread::yield();
    return ready() ? std::optional(query.result_) : std::nullopt;
}

} // namespace weft::command
