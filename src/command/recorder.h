#pragma once

#include "command/command_buffer.h"
#include "command/query.h"
#include "command/queue.h"
#include "raster/state.h"

#include <gsl/span>

#include <optional>

namespace weft::raster {
class Schedule;
}

namespace weft::command {

struct ContextState : raster::State {
    Predication predication;
};

/// A copy of a context's state that keeps its objects alive.
class SavedState {
public:
    explicit SavedState(const ContextState& state = {});
    [[nodiscard]] const ContextState& state() const { return state_; }

private:
    ContextState state_;
    std::vector<Ref<const RefCounted>> objects_;
};

/// Is told of each draw as it is replayed, those of command lists included.
class DrawObserver : public RefCounted {
public:
    virtual void afterDraw(raster::Schedule& schedule, const raster::Targets& targets) = 0;
};

enum class MapMode { Read, Write, ReadWrite, Discard, NoOverwrite };

/// Turns calls into commands, for the immediate context and the deferred ones alike, and tracks the bound state.
///
/// Arguments must be valid: the API layers check them. Bound objects are kept alive; unbound ones are let go by a
/// later flush, wait or finish, on the thread that calls it. Any call may throw std::bad_alloc and then has no effect.
class Recorder {
public:
    /// A deferred recorder, which makes lists with `finish`.
    Recorder();
    /// The immediate recorder of a queue.
    explicit Recorder(Queue& queue);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    [[nodiscard]] const ContextState& state() const { return state_; }
    /// With `{}`, this is ClearState.
    void setState(const ContextState& state);

    // Setting what is already bound costs one comparison.
    void setShader(raster::Stage stage, raster::Shader* shader);
    void setConstantBuffer(raster::Stage stage, uint32_t slot, const raster::ConstantBufferBinding& binding);
    void setView(raster::Stage stage, uint32_t slot, raster::View* view);
    void setSampler(raster::Stage stage, uint32_t slot, raster::Sampler* sampler);
    void setInputLayout(raster::InputLayout* layout);
    void setVertexBuffer(uint32_t slot, const raster::VertexBufferBinding& binding);
    void setIndexBuffer(const raster::IndexBufferBinding& binding);
    void setTopology(raster::Topology topology);
    void setStreamOutput(uint32_t slot, const raster::StreamOutputBinding& binding);
    void setRasterizer(raster::RasterizerState* state);
    void setViewports(gsl::span<const raster::Viewport> viewports);
    void setScissors(gsl::span<const raster::Rect> scissors);
    void setBlend(const raster::BlendBinding& binding);
    void setDepthStencil(const raster::DepthStencilBinding& binding);
    void setTargets(const raster::Targets& targets);
    void setGraphicsUav(uint32_t slot, raster::View* view);
    void setComputeUav(uint32_t slot, raster::View* view);
    void setPredication(const Predication& predication);

    void draw(const raster::DrawCall& call);
    /// Reads the five (indexed) or four words of the call from `arguments` at replay.
    void drawIndirect(raster::Resource& arguments, uint32_t offset, bool indexed);
    /// Draws the vertices that stream output wrote to the first vertex buffer.
    void drawAuto();
    void dispatch(const std::array<uint32_t, 3>& groups);
    void dispatchIndirect(raster::Resource& arguments, uint32_t offset);

    /// Sets the byte at which stream output goes on in a buffer. Binding the buffer does not.
    void setFilledSize(raster::Resource& buffer, uint32_t bytes);
    /// These two are for the hidden counter of an unordered-access view.
    void setCounter(raster::View& view, uint32_t value);
    void copyCounter(raster::Resource& target, uint32_t offset, raster::View& view);

    /// Converts the colour to the view's format. With rectangles, only they are cleared, clipped to the view.
    void clearColor(raster::View& view, const std::array<float, 4>& color, gsl::span<const raster::Rect> rects = {});
    /// Stores the low bits of each value in its channel.
    void clearBits(raster::View& view, const std::array<uint32_t, 4>& values);
    void clearDepthStencil(raster::View& view, std::optional<float> depth, std::optional<uint8_t> stencil,
                           gsl::span<const raster::Rect> rects = {});

    /// Copies bytes. The formats' texels or blocks must be of one size; boxes and corners must be aligned to blocks.
    /// Both regions must be in range once rounded up to blocks. They may overlap.
    void copy(raster::Resource& target, uint32_t targetSubresource, const std::array<uint32_t, 3>& corner,
              raster::Resource& source, uint32_t sourceSubresource, const raster::Box& box);
    /// Takes its copy of `source` before it returns.
    void update(raster::Resource& target, uint32_t subresource, const raster::Box& box, raster::ConstPixels source);
    void generateMips(raster::View& view);
    /// Hides the levels before this one from shaders. It may have a fraction.
    void setMinLevel(raster::Resource& texture, float level);
    /// Fills the first level and layer of `target` from that of `source`, converting the format and filtering
    /// bilinearly if the sizes differ. Not predicated: this is for presentation.
    void blit(raster::View& target, raster::View& source);
    /// Averages the samples of `source`, read as `format`.
    void resolve(raster::Resource& target, uint32_t targetSubresource, raster::Resource& source,
                 uint32_t sourceSubresource, raster::Format format);

    /// Returns nothing if the call would have to wait and `mayWait` is false, or, on a deferred recorder, if the mode
    /// is neither Discard nor a NoOverwrite after a Discard in this list. Discard renames the whole resource.
    std::optional<raster::Pixels> map(raster::Resource& resource, uint32_t subresource, MapMode mode, bool mayWait) {
        std::byte* data = mode == MapMode::Discard ? discard(resource) : mapAsItIs(resource, mode, mayWait);
        return data ? std::optional(resource.layout().pixels(data, subresource)) : std::nullopt;
    }

    /// A second begin restarts the query; an end with no begin counts nothing.
    void begin(Query& query);
    void end(Query& query);

    /// Afterwards the state is as before, or else cleared.
    void execute(const CommandBuffer& list, bool keepState);

    // For a deferred recorder.

    /// Ends the open queries and returns what was recorded. The next list starts from this state, or a cleared one.
    Ref<CommandBuffer> finish(bool keepState);
    /// Drops what was recorded and clears the state. This works without memory.
    void abandon() noexcept;

    // For the immediate recorder.

    /// Copies a whole subresource to the program's memory, and waits for that. Not predicated.
    void download(raster::Resource& source, uint32_t subresource, raster::Pixels target);
    /// Marks the end of a frame, for Queue::lastFrame and the trace.
    void endFrame();
    /// For the draws from here on. Null ends it.
    void observeDraws(DrawObserver* observer);
    /// Starts all recorded work, and returns the ticket that is finished when that work is.
    Ticket flush();
    /// The result of the query's latest end, if it is ready. Never waits; starts the work if it has not been started.
    std::optional<QueryResult> poll(Query& query);

private:
    // The calls that go with each draw leave their rare work to other functions, since Windows' calling convention
    // would have them save every register that it needs.

    using RecentlyKept = std::array<const RefCounted*, 2>;
    using Mapped = std::pair<raster::Resource* const, raster::Storage>;

    static size_t hashOf(const void* object) { return reinterpret_cast<uintptr_t>(object) * 0x9e3779b1U >> 20; }
    void keepAlive(const RefCounted* object) {
        RecentlyKept& recent = recentlyKept_[hashOf(object) % recentlyKept_.size()];
        if (recent[0] != object && recent[1] != object && object) [[unlikely]]
            keepAnew(object, recent);
    }
    [[gnu::noinline]] void keepAnew(const RefCounted* object, RecentlyKept& recent);
    void keepBound(raster::Resource* buffer);
    /// Sets a member of the state, here and at replay.
    template <class T>
    void change(T& member, const T& value, uint32_t changes);
    template <class T>
    void bind(T*& member, T* object, uint32_t changes);
    template <class T>
    void setAll(std::array<T, raster::kViewports>& members, uint32_t& count, gsl::span<const T> values);
    /// Records work that predication may skip. `weight` is roughly in primitives.
    template <class Run>
    void addWork(uint32_t weight, const Run& run);
    void noteWork(uint32_t weight);
    template <class T>
    gsl::span<const T> keepCopy(gsl::span<const T> values);
    void noteCopy(raster::Resource& resource, bool writes);
    /// Whether a large update should be read straight from the program's memory. If not, its copy is counted.
    bool updatesInPlace(uint64_t bytes);
    /// Records `run(replayer, pixels)` for pixels in the program's memory, and waits for it.
    template <class Pixels, class Run>
    void workInPlace(Pixels pixels, const Run& run);
    void noteEnd(Query& query);
    void rename(raster::Resource& resource, raster::Storage& storage, bool keepContents);
    Mapped*& recentlyMapped(const raster::Resource& resource) {
        return recentlyMapped_[hashOf(&resource) % recentlyMapped_.size()];
    }
    /// The storage that the list being recorded has mapped for a resource, if any.
    raster::Storage* findMapped(raster::Resource& resource);
    /// Returns the start of the resource, like the next two.
    std::byte* discard(raster::Resource& resource);
    [[gnu::noinline]] std::byte* discardAnew(raster::Resource& resource);
    /// Null if it cannot be mapped now.
    std::byte* mapAsItIs(raster::Resource& resource, MapMode mode, bool mayWait);
    /// Starts a new buffer, which keeps what is bound alive, and returns the old one.
    Ref<CommandBuffer> startBuffer();
    void submit(Queue::Urgency urgency);
    /// Hands the commands over if they are worth it. If memory is short, they stay for later.
    [[gnu::noinline]] void stream() noexcept;
    /// Makes sure that the work up to a ticket gets finished without further commands.
    void flushUpTo(Ticket ticket, Queue::Urgency urgency);
    void await(Ticket ticket);
    /// How to flush what the program is likely to wait for next.
    [[nodiscard]] Queue::Urgency urgencyIfAwaited() const;

    ContextState state_;
    Queue* queue_ = nullptr;
    Ref<CommandBuffer> buffer_;
    uint64_t weight_ = 0; ///< Of the work in the buffer.
    Ticket flushed_ = 0;
    bool hasDrawing_ = false; ///< The buffer has a draw, a dispatch or a list.
    Ticket lastDrawing_ = 0;
    bool awaitsFlushes_ = false;      ///< The program waited for the latest flush, and recorded nothing meanwhile.
    uint64_t createdBytes_ = 0;       ///< Resource::bytesCreated at the latest flush.
    Ticket reclaimed_ = 0;            ///< The latest that was flushed to free the resources which it keeps alive.
    std::vector<Query*> openQueries_; ///< Of a deferred recorder.
    /// The tickets and sizes of the large updates that may be in flight.
    std::vector<std::pair<Ticket, uint64_t>> keptUpdates_;
    /// Spares most commands the atomic count of the objects that they name.
    std::array<RecentlyKept, 512> recentlyKept_{};
    /// Spares most maps of a deferred recorder the search of the list's effects.
    std::array<Mapped*, 64> recentlyMapped_{};
};

} // namespace weft::command
