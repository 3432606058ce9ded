#include "command/queue.h"

#include "command/replayer.h"
#include "platform/log.h"

#include <condition_variable>
#include <deque>

namespace weft::command {
namespace {

/// A program that gets further ahead of replay than this is made to wait.
constexpr size_t kMostBytesInFlight = sizeof(void*) == 8 ? size_t{128} << 20 : size_t{48} << 20;

} // namespace

class Queue::Implementation {
public:
    explicit Implementation(const Settings& settings)
        : workers_(settings.threads), replayer_(workers_, jit::chooseIsa(settings.isa)) {
        replayer_.schedule().decodedCache()->setLimit(settings.textureCacheLimit);
    }

    ~Implementation() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !replaying_; });
        lock.unlock();
        workers_.join([&] { replayer_.schedule().abandon(); });
    }

    [[nodiscard]] Ticket nextTicket() const { return submitted_ + 1; }
    [[nodiscard]] bool finished(Ticket ticket) const { return finished_ >= ticket || failed_; }
    [[nodiscard]] bool failed() const { return failed_; }

    void fail() {
        const std::scoped_lock lock(mutex_);
        failed_ = true;
        changed_.notify_all();
    }

    void wait(Ticket ticket) {
        if (finished(ticket)) return;
        std::unique_lock lock(mutex_);
        ++waiters_;
        changed_.wait(lock, [&] { return finished(ticket); });
        --waiters_;
    }

    Ticket submit(Ref<CommandBuffer> buffer, Urgency urgency) {
        bytesInFlight_ += buffer->bytes();
        const bool tooFarAhead = bytesInFlight_ > kMostBytesInFlight;
        std::unique_lock lock(mutex_);
        unreleased_.push_back({std::move(buffer), urgency != Urgency::Stream || tooFarAhead});
        ++submitted_;
        const bool starts = !std::exchange(replaying_, true);
        lock.unlock();
        // A thread that is about to wait does the work itself, which saves waking another.
        if (starts && urgency == Urgency::Wait)
            workers_.join([this] { drain(); });
        else if (starts)
            workers_.start([this] { drain(); });
        for (releaseFinished(); tooFarAhead && bytesInFlight_ > kMostBytesInFlight / 2 && !failed_; releaseFinished())
            wait(released_ + 1);
        return submitted_;
    }

    void releaseFinished() {
        while (released_ < finished_) {
            // Declared first, so that the objects' destructors run outside the lock.
            Ref<CommandBuffer> buffer;
            const std::scoped_lock lock(mutex_);
            buffer = std::move(unreleased_.front().buffer);
            unreleased_.pop_front();
            bytesInFlight_ -= buffer->bytes();
            ++released_;
        }
    }

private:
    struct Submission {
        Ref<CommandBuffer> buffer;
        bool flushes;
    };

    void drain() noexcept {
        std::unique_lock lock(mutex_);
        while (replayed_ < submitted_) {
            const Submission& next = unreleased_[static_cast<size_t>(replayed_++ - released_)];
            const CommandBuffer& buffer = *next.buffer;
            const bool flushes = next.flushes;
            lock.unlock();
            guarded([&](raster::Schedule& schedule) {
                buffer.replay(replayer_);
                schedule.add({[](void* self, const raster::Statistics& /*total*/) {
                                  auto& queue = *static_cast<Implementation*>(self);
                                  queue.announce(queue.finished_ + 1);
                              },
                              this});
                if (flushes) schedule.submit();
                // With more to replay, its geometry can run beside these tiles.
                if (replayed_ == submitted_) schedule.retire();
            });
            lock.lock();
        }
        replaying_ = false;
        changed_.notify_all();
    }

    template <class Work>
    void guarded(Work work) noexcept {
        try {
            if (!failed_) return work(replayer_.schedule());
        } catch (const std::bad_alloc&) {
            logOnce("the device is removed: rendering ran out of memory");
        } catch (const std::exception& error) {
            logOnce("the device is removed after an internal error:");
            logOnce(error.what());
        }
        replayer_.schedule().abandon();
        fail();
        announce(replayed_);
    }

    void announce(Ticket ticket) {
        const std::scoped_lock lock(mutex_);
        finished_ = ticket;
        if (waiters_) changed_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Submission> unreleased_; ///< Before the replayer, whose tasks read them.
    std::atomic<Ticket> submitted_ = 0;
    Ticket replayed_ = 0;
    std::atomic<Ticket> finished_ = 0;
    Ticket released_ = 0;
    size_t bytesInFlight_ = 0;
    uint32_t waiters_ = 0;
    bool replaying_ = false;
    std::atomic<bool> failed_ = false;
    raster::Workers workers_;
    Replayer replayer_;
};

Queue::Queue(const Settings& settings) : implementation_(std::make_unique<Implementation>(settings)) {
    raster::Block::setLimit(settings.memoryLimit);
}

Queue::~Queue() = default;

bool Queue::finished(Ticket ticket) const { return implementation_->finished(ticket); }
void Queue::wait(Ticket ticket) { implementation_->wait(ticket); }
bool Queue::failed() const { return implementation_->failed(); }
void Queue::fail() { implementation_->fail(); }
Ticket Queue::nextTicket() const { return implementation_->nextTicket(); }
void Queue::releaseFinished() { implementation_->releaseFinished(); }

Ticket Queue::submit(Ref<CommandBuffer> buffer, Urgency urgency) {
    return implementation_->submit(std::move(buffer), urgency);
}

} // namespace weft::command
