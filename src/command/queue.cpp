#include "command/queue.h"

#include "command/replayer.h"
#include "platform/log.h"
#include "platform/signal.h"

#include <oneapi/tbb/spin_mutex.h>

#include <chrono>
#include <list>

namespace weft::command {
namespace {

using Lock = tbb::spin_mutex::scoped_lock;
using Clock = std::chrono::steady_clock;

/// A program that gets further ahead of replay than this is made to wait.
constexpr size_t kMostBytesInFlight = sizeof(void*) == 8 ? size_t{128} << 20 : size_t{48} << 20;
/// So is one with this many submissions in flight, each of which may keep any amount of memory alive.
constexpr Ticket kMostTicketsInFlight = 1024;
/// How long a thread works on what the program has not yet asked to wait for.
constexpr std::chrono::microseconds kTimeToHelp(200);

} // namespace

/// As a job, it replays the next buffer.
class Queue::Implementation final : raster::Job {
public:
    explicit Implementation(const Settings& settings)
        : session_(settings.traceFile), workers_(settings.threads, settings.hangTimeoutSeconds),
          replayer_(workers_, jit::chooseIsa(settings.isa)) {
        name = "replay";
        replayer_.schedule().decodedCache()->setLimit(settings.textureCacheLimit);
    }
    ~Implementation() { workers_.drain(); }

    raster::Workers& workers() { return workers_; }
    Replayer& replayer() { return replayer_; }
    [[nodiscard]] Ticket nextTicket() const { return submitted_ + 1; }
    [[nodiscard]] bool finished(Ticket ticket) const { return finished_ >= ticket; }

    void wait(Ticket ticket) {
        const trace::Wait traced("wait for the device", tickets_[ticket]);
        finishes_.wait([&] { return finished(ticket); });
    }

    void await(Ticket ticket) noexcept {
        const trace::Wait traced("wait for the device", tickets_[ticket]);
        const auto done = [this, &ticket] { return finished(ticket); };
        // Working saves waking another thread, but a task of later work would keep the program waiting.
        if (std::exchange(unattended_, false) || (ticket == submitted_ && !done())) workers_.join(done);
        if (!done()) finishes_.wait(done);
    }

    void reserve() {
        if (spare_.empty()) spare_.emplace_back();
    }

    Ticket submit(Ref<CommandBuffer> buffer, Urgency urgency) noexcept {
        const bool wasIdle = finished(submitted_);
        const Ticket ticket = ++submitted_;
        bytesInFlight_ += buffer->bytes();
        const bool tooFarAhead = bytesInFlight_ > kMostBytesInFlight || ticket - released_ > kMostTicketsInFlight;
        spare_.front() = {std::move(buffer), urgency != Urgency::Stream || tooFarAhead};
        trace::post(replays_[ticket]);
        trace::order(replays_[ticket - 1], replays_[ticket]);

        Lock lock(mutex_);
        waiting_.splice(waiting_.end(), spare_, spare_.begin());
        const bool starts = !std::exchange(replaying_, true);
        lock.release();
        if (starts) postReplay();

        if (urgency == Urgency::Wait && !tooFarAhead) {
            unattended_ = true;
        } else if (urgency == Urgency::Soon && wasIdle) {
            const trace::Wait untimed("work for the device");
            const Clock::time_point deadline = Clock::now() + kTimeToHelp;
            workers_.join([this, &deadline] { return finished(submitted_) || Clock::now() > deadline; });
        } else {
            workers_.leave();
        }
        releaseFinished();
        while (tooFarAhead &&
               (bytesInFlight_ > kMostBytesInFlight / 2 || ticket - released_ > kMostTicketsInFlight / 2)) {
            wait(released_ + 1);
            releaseFinished();
        }
        return ticket;
    }

    void releaseFinished() noexcept {
        while (released_ < finished_) {
            Lock lock(mutex_);
            spare_.splice(spare_.begin(), replayed_, replayed_.begin());
            lock.release();
            const Ref<CommandBuffer> buffer = std::exchange(spare_.front().buffer, nullptr);
            bytesInFlight_ -= buffer->bytes();
            ++released_;
        }
    }

private:
    struct Submission {
        Ref<CommandBuffer> buffer;
        bool flushes = false;
    };

    void postReplay() {
        traceId = replays_[++replayCount_];
        workers_.post(*this, 0);
    }

    void run(uint32_t /*task*/) override {
        Lock lock(mutex_);
        const CommandBuffer& buffer = *waiting_.front().buffer;
        const bool flushes = waiting_.front().flushes;
        replayed_.splice(replayed_.end(), waiting_, waiting_.begin());
        lock.release();

        replayer_.replay(buffer);
        raster::Schedule& schedule = replayer_.schedule();
        schedule.add({[](void* self, const raster::Statistics& /*total*/) noexcept {
                          static_cast<Implementation*>(self)->finishTicket();
                      },
                      this});
        if (flushes || !schedule.pass().hasWork()) schedule.submit();
    }

    void finish() noexcept override {
        Lock lock(mutex_);
        const bool goesOn = replaying_ = !waiting_.empty();
        lock.release();
        if (goesOn) postReplay();
    }

    void finishTicket() noexcept {
        if (workers_.loss() == raster::Loss::Hung) logOnce("the device is removed: a shader's loop does not end");
        trace::post(tickets_[finished_ + 1]);
        ++finished_;
        finishes_.notify();
    }

    trace::Session session_;
    trace::Series replays_;
    trace::Series tickets_;

    // The recorder's thread has these to itself.
    Ticket submitted_ = 0;
    Ticket released_ = 0;
    size_t bytesInFlight_ = 0;
    bool unattended_ = false; ///< No thread has been woken for the latest submission.
    std::list<Submission> spare_;

    tbb::spin_mutex mutex_;
    std::list<Submission> waiting_;
    std::list<Submission> replayed_; ///< Before the replayer, whose steps refer to them.
    bool replaying_ = false;
    Ticket replayCount_ = 0;

    std::atomic<Ticket> finished_ = 0;
    Signal finishes_;
    raster::Workers workers_;
    Replayer replayer_;
};

Queue::Queue(const Settings& settings) : implementation_(std::make_unique<Implementation>(settings)) {
    raster::Block::setLimit(settings.memoryLimit);
}

Queue::~Queue() = default;

bool Queue::finished(Ticket ticket) const { return implementation_->finished(ticket); }
void Queue::wait(Ticket ticket) { implementation_->wait(ticket); }
raster::Loss Queue::loss() const { return implementation_->workers().loss(); }
void Queue::fail(raster::Loss reason) { implementation_->workers().lose(reason); }

raster::Activity Queue::total() const { return implementation_->replayer().schedule().activity(); }
raster::Activity Queue::lastFrame() const { return implementation_->replayer().lastFrame(); }
const char* Queue::isa() const { return jit::nameOf(implementation_->replayer().schedule().kernels().isa()); }
uint32_t Queue::threads() const { return implementation_->workers().count(); }

Ticket Queue::nextTicket() const { return implementation_->nextTicket(); }
void Queue::reserve() { implementation_->reserve(); }
void Queue::releaseFinished() noexcept { implementation_->releaseFinished(); }

Ticket Queue::submit(Ref<CommandBuffer> buffer, Urgency urgency) noexcept {
    return implementation_->submit(std::move(buffer), urgency);
}

void Queue::await(Ticket ticket) noexcept {
    implementation_->await(ticket);
    implementation_->releaseFinished();
}

} // namespace weft::command
