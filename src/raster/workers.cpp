#include "raster/workers.h"

#include "jit/kernel.h"
#include "platform/log.h"
#include "platform/signal.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/spin_mutex.h>
#include <oneapi/tbb/task_arena.h>

#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <x86intrin.h>

namespace weft::raster {
namespace {

using Lock = tbb::spin_mutex::scoped_lock;

/// About what it costs to sleep and be woken, in ticks of the time-stamp counter.
constexpr uint64_t kTicksToWake = 200'000;

/// Devices with the same count of threads share an arena. One of a device's own would outlive it until a thread came
/// for its last task, and a program can make devices faster than that.
tbb::task_arena& arenaFor(uint32_t count) {
    static std::mutex mutex;
    // Never destroyed, since the threads may be gone by then.
    static auto& arenas = *new std::map<uint32_t, std::unique_ptr<tbb::task_arena>>;
    static const tbb::global_control* limit = nullptr;
    const std::scoped_lock lock(mutex);
    if (const auto found = arenas.find(count); found != arenas.end()) return *found->second;
    // TBB would leave one core to the program's thread, which mostly waits for us.
    if (arenas.empty() || count > arenas.rbegin()->first)
        delete std::exchange(limit, new tbb::global_control(tbb::global_control::max_allowed_parallelism, count + 1));
    auto arena = std::make_unique<tbb::task_arena>(count + 1, 1);
    arena->initialize();
    return *arenas.emplace(count, std::move(arena)).first->second;
}

/// Returns false once sleeping would have been cheaper.
template <class Condition>
bool spinUntil(const Condition& holds) {
    const uint64_t start = __rdtsc();
    for (uint32_t round = 1; !holds(); ++round) {
        _mm_pause();
        if (round % 64 != 0) continue;
        if (__rdtsc() - start > kTicksToWake) return false;
        std::this_thread::yield();
    }
    return true;
}

constexpr auto kNever = [] { return false; };

} // namespace

/// The jobs that are ready, by rank, and the threads that take them. TBB lends the threads; its own tasks would be
/// taken in no useful order, and need memory.
class JobBoard : public std::enable_shared_from_this<JobBoard> {
public:
    explicit JobBoard(Workers& workers)
        : workers_(workers), seats_(workers.count()), arena_(seats_ == 1 ? nullptr : &arenaFor(seats_)) {}

    /// With `takes`, the caller must go on to `run` it.
    void post(Job& job, uint32_t helpers, bool takes = false) noexcept {
        job.nextTask_.store(0, std::memory_order_relaxed);
        {
            const Lock lock(mutex_);
            list(job);
            if (takes) enter(job);
        }
        changed_.notify();
        wake(helpers);
    }

    /// Runs the job's tasks until they run out, a more urgent job is ready, or `stops`.
    template <class Condition>
    void run(Job& job, const Condition& stops) noexcept {
        const bool spare = job.rank == Job::kSpare;
        const uint64_t start = job.taskCount > 2 ? __rdtsc() : 0;
        bool hasCalled = start == 0;
        for (uint32_t task = job.nextTask_++; task < job.taskCount; task = job.nextTask_++) {
            if (job.rank != Job::kUrgent && workers_.lost()) continue;
            try {
                const trace::Task traced(job.name, job.traceId);
                job.run(task);
            } catch (...) {
                workers_.absorbException();
            }
            if (firstRank_.load(std::memory_order_relaxed) < job.rank || stops()) break;
            // A job that was thought small may prove long.
            if (!hasCalled && __rdtsc() - start > kTicksToWake) {
                hasCalled = true;
                wake(job.taskCount - std::min(job.nextTask_ + 1, job.taskCount));
            }
        }
        if (exit(job)) job.finish();
        --running_[spare];
        changed_.notify();
    }

    template <class Condition>
    bool runNext(const Condition& stops, bool spare = false) noexcept {
        Lock lock(mutex_);
        Job* job = lists_[spare].first;
        if (!job) return false;
        enter(*job);
        lock.release();
        run(*job, stops);
        return true;
    }

    void leave() noexcept {
        if (!isReady()) return;
        wake(1);
        // There are no other threads, or there was no memory to wake one.
        if (seated_ != 0) return;
        const trace::Wait untimed("work for the device");
        const jit::FloatMode mode;
        while (runNext(kNever)) {
        }
    }

    void join(const Workers::Condition& done) noexcept {
        if (arena_ && takeSeats(1)) {
            const jit::FloatMode mode;
            while (!done() && (runNext(done) || spinUntil([&] { return done() || isReady(); }))) {
            }
            --seated_;
        }
        leave();
    }

    void waitUntil(const Workers::Condition& done) noexcept {
        while (!done()) {
            if (!runNext(done)) await([&] { return done() || isReady(); });
        }
    }

    template <class Condition>
    void await(const Condition& holds) noexcept {
        if (!spinUntil(holds)) changed_.wait(holds);
    }

    [[nodiscard]] bool isQuiet() {
        const Lock lock(mutex_);
        return !isReady() && running_[0] == 0;
    }

    void dropSpareJobs() noexcept {
        {
            const Lock lock(mutex_);
            while (lists_[1].first) unlist(*lists_[1].first);
        }
        await([this] { return running_[1] == 0; });
    }

private:
    struct List {
        Job* first = nullptr;
        Job* last = nullptr;
    };

    [[nodiscard]] bool isReady() const { return firstRank_ != Job::kSpare; }

    uint32_t takeSeats(uint32_t wanted) {
        uint32_t seated = seated_;
        while (seated < seats_ && !seated_.compare_exchange_weak(seated, seated + std::min(wanted, seats_ - seated))) {
        }
        return std::min(wanted, seats_ - seated);
    }

    void wake(uint32_t wanted) noexcept {
        if (!arena_ || wanted == 0) return;
        uint32_t left = takeSeats(wanted);
        try {
            for (; left > 0; --left) arena_->enqueue([self = shared_from_this()] { self->work(); });
        } catch (const std::exception&) {
            seated_ -= left;
        }
    }

    void work() noexcept {
        const jit::FloatMode mode;
        do {
            while (runNext(kNever) || runNext(kNever, true)) {
            }
            --seated_;
            // Whoever posted a job just now may have found no free seat.
        } while (isReady() && takeSeats(1));
    }

    bool exit(Job& job) {
        const Lock lock(mutex_);
        const bool exhausted = job.nextTask_ >= job.taskCount;
        if (exhausted && job.listed_) unlist(job);
        return --job.threads_ == 0 && exhausted;
    }

    // These need the lock.

    void enter(Job& job) {
        ++job.threads_;
        ++running_[job.rank == Job::kSpare];
        if (job.taskCount == 1) unlist(job);
    }

    void list(Job& job) {
        List& list = lists_[job.rank == Job::kSpare];
        Job** link = list.last && list.last->rank <= job.rank ? &list.last->later_ : &list.first;
        while (*link && (*link)->rank <= job.rank) link = &(*link)->later_;
        job.later_ = std::exchange(*link, &job);
        job.listed_ = true;
        if (!job.later_) list.last = &job;
        noteFirstRank();
    }

    void unlist(Job& job) {
        List& list = lists_[job.rank == Job::kSpare];
        Job* earlier = nullptr;
        for (Job* each = list.first; each != &job; each = each->later_) earlier = each;
        (earlier ? earlier->later_ : list.first) = job.later_;
        if (!job.later_) list.last = earlier;
        job.listed_ = false;
        noteFirstRank();
    }

    void noteFirstRank() {
        const uint64_t rank = lists_[0].first ? lists_[0].first->rank : Job::kSpare;
        if (firstRank_.load(std::memory_order_relaxed) != rank) firstRank_ = rank;
    }

    Workers& workers_; ///< Lives as long as there is a job.
    const uint32_t seats_;
    tbb::task_arena* const arena_;
    Signal changed_;
    std::atomic<uint64_t> firstRank_{Job::kSpare};
    /// Keeps what every task reads off the cache line that every job writes.
    [[maybe_unused]] std::array<std::byte, 64> gap_{};
    tbb::spin_mutex mutex_;
    std::atomic<uint32_t> seated_{0}; ///< Threads that are taking jobs, or on their way.
    std::array<List, 2> lists_;       ///< These two are by whether the jobs are spare.
    std::array<std::atomic<uint32_t>, 2> running_{};
};

Workers::Workers(uint32_t count, uint32_t hangSeconds)
    : count_(count ? count : tbb::info::default_concurrency()), watchdog_(uint64_t{1000} * hangSeconds),
      board_(std::make_shared<JobBoard>(*this)) {}

Workers::~Workers() = default;

void Workers::lose(Loss reason) noexcept {
    Loss none = Loss::None;
    if (!lost()) loss_.compare_exchange_strong(none, reason);
}

void Workers::absorbException() noexcept {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        logOnce("some rendering is dropped: memory ran out");
    } catch (const std::exception& error) {
        logOnce("the device is removed after an internal error:");
        logOnce(error.what());
        lose(Loss::InternalError);
    }
}

void Workers::post(Job& job, uint32_t helpers) noexcept { board_->post(job, helpers); }
void Workers::leave() noexcept { board_->leave(); }
void Workers::join(const Condition& done) noexcept { board_->join(done); }
void Workers::waitUntil(const Condition& done) noexcept { board_->waitUntil(done); }
bool Workers::runSpareJob() noexcept { return board_->runNext(kNever, true); }
void Workers::dropSpareJobs() noexcept { board_->dropSpareJobs(); }

void Workers::drain() noexcept {
    const auto isQuiet = [this] { return board_->isQuiet(); };
    join(isQuiet);
    board_->await(isQuiet);
    dropSpareJobs();
}

// The program's thread is in no arena, or has the first slot of one of its own.
uint32_t Workers::index() const { return count_ == 1 ? 0 : std::max(tbb::this_task_arena::current_thread_index(), 0); }

void Workers::forEach(uint32_t end, const std::function<void(uint32_t)>& body) {
    if (end == 0) return;
    if (end == 1) return body(0);
    struct Loop final : Job {
        explicit Loop(const std::function<void(uint32_t)>& each) : body(each) {}
        void run(uint32_t task) override {
            try {
                body(task);
            } catch (...) {
                if (!threw.exchange(true)) error = std::current_exception();
            }
        }
        void finish() noexcept override { done = true; }

        const std::function<void(uint32_t)>& body;
        std::exception_ptr error;
        std::atomic<bool> threw = false;
        std::atomic<bool> done = false;
    } loop(body);
    loop.name = "loop";
    loop.traceId = trace::newJob();
    loop.taskCount = end;
    trace::post(loop.traceId);
    const trace::Wait traced("wait for a loop", loop.traceId);
    board_->post(loop, end - 1, true);
    board_->run(loop, kNever);
    board_->await([&] { return loop.done.load(); });
    if (loop.error) std::rethrow_exception(loop.error);
}

} // namespace weft::raster
