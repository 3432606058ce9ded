#pragma once

#include "jit/watchdog.h"
#include "platform/trace.h"
#include "raster/loss.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace weft::raster {

/// Some numbered tasks that may run side by side. It belongs to the workers from when it is posted until `finish`.
class Job {
public:
    /// For what replay waits for. It runs even once the device is lost, when other jobs only finish.
    static constexpr uint64_t kUrgent = 0;
    /// For what may never be needed. Only a thread that has nothing else to do runs it.
    static constexpr uint64_t kSpare = ~uint64_t{0};

    const char* name = nullptr;
    trace::Id traceId = 0;
    uint64_t rank = kUrgent; ///< The least goes first.
    uint32_t taskCount = 1;  ///< At least one.

protected:
    Job() = default;
    ~Job() = default;

    /// A task that throws is dropped, as Workers::absorbException says.
    virtual void run(uint32_t task) = 0;
    /// Follows the last task, on any thread.
    virtual void finish() noexcept {}

private:
    friend class JobBoard;
    std::atomic<uint32_t> nextTask_{0};
    uint32_t threads_ = 0; ///< That are taking its tasks.
    bool listed_ = false;
    Job* later_ = nullptr;
};

class JobBoard;

/// A device's threads, which take tasks from the jobs that are ready. With a count of one there are none, and the
/// program's thread does all. Every task runs inside a jit::FloatMode.
class Workers {
public:
    /// It reads atomics that jobs change, with sequential consistency.
    using Condition = std::function<bool()>;

    /// 0 is one a core.
    Workers(uint32_t count, uint32_t hangSeconds);
    ~Workers();
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    [[nodiscard]] uint32_t count() const { return count_; }
    jit::Watchdog& watchdog() { return watchdog_; }
    [[nodiscard]] Loss loss() const {
        const Loss noted = loss_;
        return noted == Loss::None && watchdog_.fired() ? Loss::Hung : noted;
    }
    [[nodiscard]] bool lost() const { return loss() != Loss::None; }
    /// The first reason stays.
    void lose(Loss reason) noexcept;
    /// For a catch block. Running out of memory is logged and costs only the work at hand; all else loses the device.
    void absorbException() noexcept;

    /// Wakes up to `helpers` threads for the job. Waking one takes some tens of microseconds, so for less work give 0:
    /// this thread then gets to it later. From outside a task, `leave` or `join` must follow.
    void post(Job& job, uint32_t helpers) noexcept;

    // For the program's thread, and only one at a time.

    /// Leaves what is posted to the workers, or does it all if there are none.
    void leave() noexcept;
    /// Works in place of a worker until `done`, or until it is no help, and then leaves.
    void join(const Condition& done) noexcept;
    /// Waits until all jobs have finished, but for spare ones, which it drops.
    void drain() noexcept;

    // For tasks.

    /// Numbers this thread, from 0 to `count` inclusive.
    [[nodiscard]] uint32_t index() const;
    /// Runs other tasks meanwhile. Only replay may wait so.
    void waitUntil(const Condition& done) noexcept;
    /// Calls `body` for each number below `end`, in parallel, and returns when all are done. It runs nothing else
    /// meanwhile, and throws the first exception that `body` did.
    void forEach(uint32_t end, const std::function<void(uint32_t)>& body);
    /// Runs a spare job, if there is one.
    bool runSpareJob() noexcept;
    /// Drops the spare jobs that have not started, without finishing them, and waits for the others.
    void dropSpareJobs() noexcept;

private:
    uint32_t count_;
    jit::Watchdog watchdog_;
    std::atomic<Loss> loss_{Loss::None};
    std::shared_ptr<JobBoard> board_; ///< Shared with the threads that were woken, which may come late.
};

/// A `T` for each thread that needs one. Replay must not wait for others while it uses its own.
template <class T>
class PerWorker {
public:
    explicit PerWorker(const Workers& workers) : workers_(workers), values_(workers.count() + 1) {}

    T& local() { return made(values_[workers_.index()]); }
    /// Calls `work` with this thread's value. An exception may leave that in any state, so it is then made anew.
    template <class Work>
    auto use(Work work) {
        std::unique_ptr<T>& value = values_[workers_.index()];
        try {
            return work(made(value));
        } catch (...) {
            value.reset();
            throw;
        }
    }
    template <class Visit>
    void forEach(Visit visit) {
        for (const std::unique_ptr<T>& value : values_) {
            if (value) visit(*value);
        }
    }

private:
    static T& made(std::unique_ptr<T>& value) {
        if (!value) value = std::make_unique<T>();
        return *value;
    }

    const Workers& workers_;
    std::vector<std::unique_ptr<T>> values_;
};

} // namespace weft::raster
