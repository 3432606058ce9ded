#include "raster/workers.h"

#include "jit/kernel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <mutex>
#include <utility>

namespace weft::raster {
namespace {

auto inFloatMode(Workers::Task task) {
    return [task = std::move(task)] {
        const jit::FloatMode mode;
        task();
    };
}

/// TBB would leave one core to the program's thread, which mostly waits for us. All devices share these threads.
void allowThreads(uint32_t count) {
    static std::mutex mutex;
    static uint32_t allowed = 0;
    // Never destroyed, since the threads may be gone by then.
    static const tbb::global_control* limit = nullptr;
    const std::scoped_lock lock(mutex);
    if (count <= allowed) return;
    delete std::exchange(limit, new tbb::global_control(tbb::global_control::max_allowed_parallelism, count + 1));
    allowed = count;
}

} // namespace

struct Workers::Arena : tbb::task_arena {
    using task_arena::task_arena;
};

Workers::Workers(uint32_t count) : count_(count ? count : tbb::info::default_concurrency()) {
    if (count_ == 1) return;
    allowThreads(count_);
    arena_ = std::make_unique<Arena>(count_ + 1, 1);
}

Workers::~Workers() = default;

void Workers::start(Task task) {
    if (!arena_) return join(task);
    arena_->enqueue(inFloatMode(std::move(task)));
}

void Workers::join(const Task& task) {
    const jit::FloatMode mode;
    if (!arena_) return task();
    arena_->execute(inFloatMode(task));
}

uint32_t Workers::index() const { return arena_ ? tbb::this_task_arena::current_thread_index() : 0; }

void Workers::forEach(uint32_t end, const std::function<void(uint32_t)>& body) {
    if (end == 1) return body(0);
    TaskGroup group(*this);
    group.runEach(end, body);
    group.wait();
}

struct TaskGroup::Group {
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::task_group tasks{context};
};

TaskGroup::TaskGroup(Workers& workers) : workers_(workers) {}

TaskGroup::~TaskGroup() { abandon(); }

void TaskGroup::run(Workers::Task task) {
    if (workers_.count() == 1) return task();
    if (!group_) group_ = std::make_unique<Group>();
    busy_ = true;
    group_->tasks.run(inFloatMode(std::move(task)));
}

void TaskGroup::runEach(uint32_t end, std::function<void(uint32_t)> body) {
    body_ = std::move(body);
    next_ = 0;
    for (uint32_t i = 0; i < std::min(end, workers_.count()); ++i) {
        run([this, end] {
            for (uint32_t number = next_++; number < end; number = next_++) body_(number);
        });
    }
}

void TaskGroup::wait() {
    if (std::exchange(busy_, false)) group_->tasks.wait();
}

void TaskGroup::abandon() noexcept {
    try {
        wait();
    } catch (...) {
        // The work is being dropped, so its failure no longer matters.
    }
}

} // namespace weft::raster
