#pragma once

#include "raster/decoded_copy.h"
#include "raster/pass.h"

namespace weft::raster {

/// When a pass reads a resource: its geometry runs beside the tiles of the pass before, and its own tiles after them.
/// `Now` is for what replay does itself, outside any pass.
enum class Phase : uint8_t { Now, Geometry, Tiles };

/// A part of a resource to draw in.
struct Target {
    Resource* resource = nullptr;
    ViewDesc desc;

    Target() = default;
    Target(Resource& whole, const ViewDesc& part) : resource(&whole), desc(part) {}
    explicit Target(const View* view)
        : resource(view ? &view->resource() : nullptr), desc(view ? view->desc() : ViewDesc{}) {}
    /// Whether it has the same texels, whatever the format.
    [[nodiscard]] bool coincidesWith(const Target& other) const;
};
using TargetSet = std::array<Target, kDepthAttachment + 1>;

/// Keeps the work of a device in order. One pass is open for draws, while the tiles of the one before may still be
/// running. Anything else waits for just those of the two that use what it touches.
class Schedule {
public:
    Schedule(Workers& workers, jit::Isa isa);

    [[nodiscard]] Workers& workers() const { return crew_.workers; }
    KernelCache& kernels() { return kernels_; }

    /// Submits the open pass, and opens another. With no targets, it has this many samples.
    void openPass(const TargetSet& targets, uint8_t samples = 1);
    Pass& pass() { return *open_; }
    [[nodiscard]] const TargetSet& targets() const { return targets_; }
    /// Starts the tiles of the open pass, if there is one.
    void submit();
    /// Waits for the pass that was submitted.
    void retire();
    void finish();
    void abandon() noexcept;
    void add(const Marker& marker);
    /// Counts work that replay has done itself, for the markers that follow.
    void count(uint64_t Statistics::*counter, uint64_t amount);
    /// The counts of the work that has been retired.
    Statistics& total() { return total_; }

    /// The contents, for the open pass to read.
    const std::byte* use(Resource& resource, Phase phase) {
        if (phase == Phase::Now) return read(resource);
        Resource::Replayed& state = resource.replayed();
        if (state.clear) applyClear(resource);
        if (phase == Phase::Geometry && state.lastWrite == running_->serial()) retire();
        state.lastUse = open_->serial();
        return state.storage.data;
    }
    /// For the tiles of the open pass to overwrite. The pass must not otherwise use the resource.
    Surface useAsOutput(const Target& target);
    [[nodiscard]] bool passUses(Resource& resource) const { return resource.replayed().lastUse == open_->serial(); }

    /// The contents, for replay itself to read or change now.
    const std::byte* read(Resource& resource);
    std::byte* write(Resource& resource);
    /// Gives the resource other memory, without waiting for the work that reads the old.
    void rename(Resource& resource, Block* block, std::byte* data, bool frozen) {
        Resource::Replayed& state = resource.replayed();
        if (state.storage.block.get() != block || state.sampled || state.clear) letGo(resource);
        state.storage.assign(block, data, frozen);
    }
    /// Keeps an object until the work so far has finished.
    void keepAlive(const RefCounted* object);
    /// Whether the memory of a resource that shaders read through views has moved since the last call.
    bool takeViewsMoved() { return std::exchange(viewsMoved_, false); }

    [[nodiscard]] const std::shared_ptr<DecodedCache>& decodedCache() const { return decodedCache_; }
    /// This may finish all work, so it must come before a command binds its textures.
    void trimDecodedCache() {
        if (!decodedCache_->isOverLimit()) return;
        finish();
        decodedCache_->trim();
        viewsMoved_ = true;
    }

    /// Clears all of a target, as late as possible.
    void clear(const Target& target, const Fill& fill);
    /// Clears a part of it now.
    void fill(const Target& target, const Rect& rect, const Fill& fill);

private:
    void waitFor(uint64_t serial);
    void letGo(Resource& resource);
    void moveToCopy(Resource& resource);
    void applyClear(Resource& resource);
    /// Takes a pending clear that is for just this target, and applies any other.
    std::optional<Fill> takeClear(const Target& target, bool coversTarget);
    Surface claim(const Target& target);

    Crew crew_;
    KernelCache kernels_;
    std::array<Pass, 2> passes_;
    Pass* open_;
    Pass* running_;
    TargetSet targets_;
    Statistics total_;
    std::shared_ptr<DecodedCache> decodedCache_ = std::make_shared<DecodedCache>();
    bool viewsMoved_ = false;
};

} // namespace weft::raster
