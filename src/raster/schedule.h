#pragma once

#include "raster/decoded_copy.h"
#include "raster/pass.h"

namespace weft::raster {

/// When work touches a resource. `Now` is for what replay does itself, and `Geometry` for what starts at once: replay
/// waits for what those need. `Tiles` is for the job of a step, which waits by itself.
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

/// Turns what work reads and writes into the order of a Timeline's steps. One step is open, as a pass that takes draws
/// or as a place for markers. Whatever is not drawn is done by replay itself, or is a task: a step of its own.
class Schedule {
public:
    /// Up to this size, copying a buffer that is in use costs less than finishing a pass early.
    static constexpr uint32_t kBytesWorthCopying = 128 << 10;

    Schedule(Workers& workers, jit::Isa isa);
    /// The workers must have been drained.
    ~Schedule();

    [[nodiscard]] Workers& workers() const { return timeline_.workers(); }
    KernelCache& kernels() { return kernels_; }
    /// The counts of the work that has finished, for any thread.
    [[nodiscard]] Activity activity() const { return timeline_.activity() += kernels_.activity(); }

    /// Submits the open pass, and opens another. With no targets, it has this many samples.
    void openPass(const TargetSet& targets, uint8_t samples = 1);
    Pass& pass() { return *open_; }
    [[nodiscard]] const TargetSet& targets() const { return targets_; }
    /// Lets the open step start, if it has draws or markers.
    void submit() noexcept;
    /// Waits until the step of that serial number has been retired, and so its markers reached.
    void finishUpTo(uint64_t serial) noexcept;
    void finish() noexcept;
    /// Follows an exception, after which the open step may be half made.
    void recover() noexcept;
    /// Returns the serial number of the step that has it.
    uint64_t add(const Marker& marker) noexcept;

    /// Starts a task, and returns the phase for its `use` and `change`. A task that is `apart` ends the open pass, and
    /// replay goes on without waiting for it. Otherwise replay does it at once.
    Phase beginTask(bool apart) noexcept;
    /// Calls `body` for each number below `count`, in parallel. It must own what it needs, or find it in the memory
    /// of the open step.
    void runTask(Phase phase, const char* name, uint32_t count, std::function<void(uint32_t)> body);
    /// Whether `read` would have to wait.
    [[nodiscard]] bool isBeingWritten(Resource& resource) const;

    /// The contents, for the open step to read.
    const std::byte* use(Resource& resource, Phase phase) {
        if (phase == Phase::Now) return read(resource);
        Resource::Replayed& state = resource.replayed();
        if (state.clear) applyClear(resource);
        if (const Steps writer = writerOf(state)) comeAfter(writer, phase);
        state.lastUse = open_->serial();
        return state.storage.data;
    }
    /// For it to read and write. This may move them, so it comes before any `use`.
    std::byte* change(Resource& resource, Phase phase);
    /// For the tiles of the open pass to overwrite. The pass must not otherwise use the resource.
    Surface useAsOutput(const Target& target);
    [[nodiscard]] bool passUses(Resource& resource) const { return resource.replayed().lastUse == open_->serial(); }

    /// The contents, for replay itself to read or change now.
    const std::byte* read(Resource& resource);
    std::byte* write(Resource& resource);
    /// The same for stream output. If only geometry has read the buffer, it does not wait for the tiles.
    std::byte* writeVertices(Resource& buffer);
    /// Waits for all work that uses the resource.
    void waitForUsers(Resource& resource) noexcept;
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
    /// If the open step writes the resource itself, it has lost sight of the last to do so before, but follows that.
    [[nodiscard]] Steps writerOf(const Resource::Replayed& state) const {
        return state.lastWrite == open_->serial() ? open_->follows() : timeline_.earlier(state.lastWrite);
    }
    [[nodiscard]] Steps usersOf(const Resource::Replayed& state) const {
        return writerOf(state) | timeline_.between(state.lastWrite, state.lastUse);
    }
    void comeAfter(Steps steps, Phase phase) noexcept;
    /// Submits the open step, whatever it has, and opens the next.
    void advance() noexcept;
    void openStep();
    void letGo(Resource& resource);
    void moveToCopy(Resource& resource);
    void applyClear(Resource& resource);
    /// Takes a pending clear that is for just this target, and applies any other.
    std::optional<Fill> takeClear(const Target& target, bool coversTarget);
    Surface claim(const Target& target);

    Timeline timeline_;
    Crew crew_;
    KernelCache kernels_;
    std::vector<std::unique_ptr<Pass>> passes_;
    Pass* open_ = nullptr;
    Steps awaited_ = 0; ///< Since the step was opened.
    bool inTask_ = false;
    TargetSet targets_;
    std::shared_ptr<DecodedCache> decodedCache_ = std::make_shared<DecodedCache>();
    bool viewsMoved_ = false;
};

} // namespace weft::raster
