#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace weft::raster {

/// A device's threads. With a count of one there are none, and all work runs at once on the caller's thread.
/// Every task runs inside a jit::FloatMode.
class Workers {
public:
    using Task = std::function<void()>;

    /// 0 is one a core.
    explicit Workers(uint32_t count);
    ~Workers();
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    [[nodiscard]] uint32_t count() const { return count_; }
    /// Runs a task, which must not throw, on a worker.
    void start(Task task);
    /// Runs a task on this thread, which joins the workers meanwhile. Only one thread may do so at a time.
    void join(const Task& task);

    // The rest is for use within tasks.

    /// Numbers this thread, from 0 to `count` inclusive.
    [[nodiscard]] uint32_t index() const;
    /// Calls `body` for each number below `end`, in parallel, and returns when all are done.
    void forEach(uint32_t end, const std::function<void(uint32_t)>& body);

private:
    struct Arena;
    uint32_t count_;
    std::unique_ptr<Arena> arena_;
};

/// Tasks that are waited for together. A thread that waits helps, and gets the first exception that any threw.
class TaskGroup {
public:
    explicit TaskGroup(Workers& workers);
    ~TaskGroup();
    TaskGroup(const TaskGroup&) = delete;
    TaskGroup& operator=(const TaskGroup&) = delete;

    void run(Workers::Task task);
    /// Shares out the numbers below `end` in order, to as many workers as can help. One loop may run at a time.
    void runEach(uint32_t end, std::function<void(uint32_t)> body);
    void wait();
    /// Waits, and ignores any exception.
    void abandon() noexcept;

private:
    struct Group;
    Workers& workers_;
    std::unique_ptr<Group> group_;
    std::function<void(uint32_t)> body_;
    std::atomic<uint32_t> next_{0};
    bool busy_ = false;
};

/// A `T` for each thread that needs one. A task must not wait for others while it uses its own.
template <class T>
class PerWorker {
public:
    explicit PerWorker(const Workers& workers) : workers_(workers), values_(workers.count() + 1) {}

    T& local() {
        std::unique_ptr<T>& value = values_[workers_.index()];
        if (!value) value = std::make_unique<T>();
        return *value;
    }
    template <class Visit>
    void forEach(Visit visit) {
        for (const std::unique_ptr<T>& value : values_) {
            if (value) visit(*value);
        }
    }

private:
    const Workers& workers_;
    std::vector<std::unique_ptr<T>> values_;
};

} // namespace weft::raster
