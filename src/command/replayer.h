#pragma once

#include "command/recorder.h"
#include "raster/renderer.h"

namespace weft::command {

/// What commands act on when they are replayed: the bound state, the queries and the renderer.
class Replayer {
public:
    Replayer(raster::Workers& workers, jit::Isa isa) : renderer_(workers, isa) {}

    raster::Schedule& schedule() { return renderer_.schedule(); }
    [[nodiscard]] const ContextState& state() const { return state_; }

    /// Sets the member of ContextState at that offset. `changes` are bits of raster::Change.
    template <class T>
    void set(uint32_t offset, const T& value, uint32_t changes) {
        *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(&state_) + offset) = value;
        renderer_.noteChanges(changes);
    }
    /// A command that runs out of memory is dropped, and all are once the device is lost.
    void replay(const CommandBuffer& buffer) noexcept;
    /// A list neither sees the state nor leaves any.
    void execute(const CommandBuffer& list);

    /// Whether predication skips the work at this point. It waits for the predicate if it must.
    bool skips() { return state_.predication.predicate && predicateSkips(); }
    void draw(const raster::DrawCall& call) {
        renderer_.draw(state_, call);
        if (observer_) [[unlikely]]
            observer_->afterDraw(schedule(), state_.targets);
    }
    void observeDraws(DrawObserver* observer) { observer_ = observer; }
    void drawIndirect(raster::Resource& arguments, uint32_t offset, bool indexed);
    void drawAuto();
    void dispatch(const std::array<uint32_t, 3>& groups) { renderer_.dispatch(state_, groups); }
    void dispatchIndirect(raster::Resource& arguments, uint32_t offset);
    void copyCounter(raster::Resource& target, uint32_t offset, raster::View& view);
    void setMinLevel(raster::Resource& texture, float level);

    void begin(Query& query);
    void end(Query& query);

    void endFrame();
    /// For any thread.
    [[nodiscard]] raster::Activity lastFrame() const;

private:
    bool predicateSkips();
    void clearState();
    /// Zeros where the buffer ends too soon.
    std::array<uint32_t, 5> readArguments(raster::Resource& buffer, uint32_t offset, uint32_t count);

    ContextState state_;
    raster::Renderer renderer_;
    Ref<DrawObserver> observer_;
    uint32_t countingQueries_ = 0;
    uint64_t awaitedStep_ = 0; ///< The latest that a predicate has waited for.

    mutable std::mutex frameMutex_;
    raster::Activity beforeFrame_;
    raster::Activity lastFrame_;
};

} // namespace weft::command
