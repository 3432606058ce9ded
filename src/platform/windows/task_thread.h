#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace weft {

/// Runs tasks that block, in order, on a thread that starts with the first of them. Tasks must not throw.
class TaskThread {
public:
    TaskThread() = default;
    /// Finishes the tasks first.
    ~TaskThread();
    TaskThread(const TaskThread&) = delete;
    TaskThread& operator=(const TaskThread&) = delete;

    void post(std::function<void()> task);
    [[nodiscard]] size_t unfinished() const;
    void waitUntilFewerThan(size_t count);

private:
    void run();

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_; ///< The first is running.
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace weft
