#pragma once

#include "raster/activity.h"
#include "raster/memory.h"
#include "raster/statistics.h"
#include "raster/workers.h"

namespace weft::raster {

class Timeline;

/// Something to do once all work before it has finished, on any thread. It gets the counts of all that work.
struct Marker {
    void (*reached)(void* subject, const Statistics& total) noexcept;
    void* subject;
};

/// Some of the steps before the open one: the lowest bit is for the latest.
using Steps = uint64_t;

/// One job of a device's work, with what it must follow and what follows it. Replay fills it in while it is open.
class Step : public Job {
public:
    explicit Step(Timeline& timeline) : timeline_(timeline) {}
    virtual ~Step() = default;

    /// Unique in the process, since devices may share resources.
    [[nodiscard]] uint64_t serial() const { return serial_; }

    /// Its job waits for theirs.
    void follow(Steps earlier) { follows_ |= earlier; }
    [[nodiscard]] Steps follows() const { return follows_; }
    /// Without this it has no job, and only holds objects and markers.
    void setJob(const char* jobName, uint32_t count, uint32_t helpers, std::function<void(uint32_t)> body) noexcept;

    /// For what its job refers to. Only replay may use it.
    Arena& memory() { return memory_; }
    void keepAlive(const RefCounted* object) { kept_.emplace_back(object); }
    /// Where the work up to the next marker counts.
    Statistics* counters();
    void add(const Marker& marker);
    [[nodiscard]] bool hasMarkers() const { return !events_.empty(); }
    Activity& activity() { return activity_; }

protected:
    Timeline& timeline() { return timeline_; }
    /// Keeps the job from starting until `release`, which may come from any thread.
    void hold() { ++holds_; }
    void release() noexcept;
    /// Tells that it no longer reads what only its geometry does.
    void noteGeometryDone() noexcept;
    /// Drops all that it was given, once it is retired.
    virtual void reset() noexcept;

private:
    friend class Timeline;
    struct Event {
        const Statistics* counters;
        Marker marker;
    };

    void run(uint32_t task) final { body_(task); }
    void finish() noexcept final;

    Timeline& timeline_;
    uint64_t serial_ = 0;
    Steps follows_ = 0;
    uint64_t followers_ = 0; ///< The lowest bit is for the next step.
    std::atomic<uint32_t> holds_{0};
    Step* nextFree_ = nullptr;

    std::function<void(uint32_t)> body_;
    uint32_t helpers_ = 0;
    Arena memory_{size_t{64} << 10};
    std::vector<Ref<const RefCounted>> kept_;
    Statistics* counters_ = nullptr;
    std::vector<Event> events_;
    Activity activity_;
};

/// The steps that are in flight. Each job starts once those that it follows have finished, and the oldest go first.
/// Steps are retired in order, by the thread that finishes the oldest. Only replay opens, submits and waits.
class Timeline {
public:
    static constexpr uint32_t kMostSteps = 64;

    explicit Timeline(Workers& workers);
    ~Timeline();

    [[nodiscard]] Workers& workers() const { return workers_; }
    [[nodiscard]] uint64_t openSerial() const { return open_; }
    /// Gives a step the open serial number.
    void open(Step& step) noexcept;
    /// `bytes` is about how much memory its geometry takes until it is retired.
    void submit(Step& step, bool hasGeometry, uint64_t bytes) noexcept;
    /// A step that has been retired, if there is one, to be opened again.
    Step* takeRetired() noexcept;

    /// The step of that serial number, unless it is open, another device's, or too old to be in flight.
    [[nodiscard]] Steps earlier(uint64_t serial) const {
        const uint64_t bit = open_ - serial - 1;
        return bit < kMostSteps ? Steps{1} << bit : 0;
    }
    /// Those from `first` to `last`, of which `last` may be the open one and `first` may be too old.
    [[nodiscard]] Steps between(uint64_t first, uint64_t last) const;
    [[nodiscard]] Steps unfinished(Steps steps) const;
    [[nodiscard]] bool isIdle() const { return firstInFlight_ == open_; }

    void waitFor(Steps steps) noexcept;
    /// For those that are passes, it waits only for their geometry.
    void waitForGeometry(Steps steps) noexcept;
    void waitUntilRetired(uint64_t serial) noexcept;
    /// Waits until the steps in flight take at most this much memory.
    void waitForRoom(uint64_t bytes) noexcept;

    /// The counts of the steps that have been retired, and so of all once it is idle.
    [[nodiscard]] const Statistics& total() const { return total_; }
    /// The same, for any thread.
    [[nodiscard]] Activity activity() const;
    /// Of the job that ends a pass's geometry.
    [[nodiscard]] trace::Id linkOf(uint64_t serial) const { return links_[serial]; }

private:
    friend class Step;
    struct Mutex;
    /// A step's serial number picks its slot.
    struct Slot {
        Step* step = nullptr;
        std::atomic<bool> finished = true;
        std::atomic<bool> geometryDone = true;
        bool hasGeometry = false;
        uint64_t bytes = 0;
    };

    Slot& slotOf(uint64_t serial) { return slots_[serial % kMostSteps]; }
    void finish(Step& step) noexcept;
    void retire(Step& step) noexcept;

    Workers& workers_;
    std::unique_ptr<Mutex> mutex_;
    std::array<Slot, kMostSteps> slots_;
    uint64_t open_;
    std::atomic<uint64_t> firstInFlight_;
    bool retiring_ = false;
    Step* firstFree_ = nullptr;
    Statistics total_;
    Activity activity_;

    /// The steps from this one on have not been waited for to make room. Replay keeps this count by itself, so that
    /// where it waits does not depend on timing.
    uint64_t firstCounted_;
    uint64_t countedBytes_ = 0;
    trace::Series links_;
    trace::Series jobs_;
    trace::Series retirements_;
};

} // namespace weft::raster
