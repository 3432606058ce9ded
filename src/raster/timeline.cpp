#include "raster/timeline.h"

#include <oneapi/tbb/spin_mutex.h>

#include <bit>

namespace weft::raster {
namespace {

using Lock = tbb::spin_mutex::scoped_lock;

/// Calls `visit(distance)` for each bit, of which the lowest is at a distance of 1.
template <class Visit>
void forEachDistance(uint64_t bits, Visit visit) {
    for (; bits; bits &= bits - 1) visit(std::countr_zero(bits) + 1U);
}

uint64_t firstSerialOfDevice() {
    static std::atomic<uint64_t> devices{0};
    return (devices++ % (1U << 22) + 1) << 40;
}

} // namespace

void Step::setJob(const char* jobName, uint32_t count, uint32_t helpers, std::function<void(uint32_t)> body) noexcept {
    name = jobName;
    taskCount = count;
    helpers_ = helpers;
    body_ = std::move(body);
}

Statistics* Step::counters() {
    if (!counters_) counters_ = memory_.make(Statistics{});
    return counters_;
}

void Step::add(const Marker& marker) {
    events_.push_back({counters_, marker});
    counters_ = nullptr;
}

void Step::release() noexcept {
    if (--holds_ != 0) return;
    if (taskCount == 0) return finish();
    timeline_.workers().post(*this, helpers_);
}

void Step::noteGeometryDone() noexcept { timeline_.slotOf(serial_).geometryDone = true; }

void Step::finish() noexcept { timeline_.finish(*this); }

void Step::reset() noexcept {
    body_ = nullptr;
    memory_.clear();
    kept_.clear();
    counters_ = nullptr;
    events_.clear();
    activity_ = {};
}

struct Timeline::Mutex : tbb::spin_mutex {};

Timeline::Timeline(Workers& workers)
    : workers_(workers), mutex_(std::make_unique<Mutex>()), open_(firstSerialOfDevice()), firstInFlight_(open_),
      firstCounted_(open_) {}

Timeline::~Timeline() = default;

void Timeline::open(Step& step) noexcept {
    step.serial_ = open_;
    step.follows_ = step.followers_ = 0;
    step.holds_ = 1;
    step.taskCount = 0;
    step.rank = open_;
    step.traceId = jobs_[open_];
}

void Timeline::submit(Step& step, bool hasGeometry, uint64_t bytes) noexcept {
    Slot& slot = slotOf(open_);
    if (open_ - firstCounted_ == kMostSteps) {
        // Waiting for a few at once spares a turn to the workers for each step.
        waitUntilRetired(firstCounted_ + kMostSteps / 4 - 1);
        for (uint32_t i = 0; i < kMostSteps / 4; ++i) countedBytes_ -= slotOf(firstCounted_++).bytes;
    }
    slot.hasGeometry = hasGeometry;
    slot.geometryDone = false;
    slot.bytes = bytes;
    countedBytes_ += bytes;
    if (trace::enabled()) {
        trace::post(jobs_[open_], step.rank);
        forEachDistance(step.follows_, [&](uint32_t distance) { trace::order(jobs_[open_ - distance], jobs_[open_]); });
        trace::order(jobs_[open_], retirements_[open_]);
        trace::order(retirements_[open_ - 1], retirements_[open_]);
    }
    {
        const Lock lock(*mutex_);
        forEachDistance(unfinished(step.follows_), [&](uint32_t distance) {
            slotOf(open_ - distance).step->followers_ |= uint64_t{1} << (distance - 1);
            step.hold();
        });
        slot.step = &step;
        slot.finished = false;
    }
    ++open_;
    step.release();
}

void Timeline::finish(Step& step) noexcept {
    std::array<Step*, kMostSteps> followers; // NOLINT(*-member-init): only the first `count` are read.
    size_t count = 0;
    Lock lock(*mutex_);
    forEachDistance(step.followers_,
                    [&](uint32_t distance) { followers[count++] = slotOf(step.serial_ + distance).step; });
    slotOf(step.serial_).finished = true;
    lock.release();
    for (size_t i = 0; i < count; ++i) followers[i]->release();

    lock.acquire(*mutex_);
    if (std::exchange(retiring_, true)) return;
    for (Slot* oldest = &slotOf(firstInFlight_); oldest->step && oldest->finished; oldest = &slotOf(firstInFlight_)) {
        Step& retired = *std::exchange(oldest->step, nullptr);
        activity_ += retired.activity_;
        lock.release();
        retire(retired);
        lock.acquire(*mutex_);
        retired.nextFree_ = std::exchange(firstFree_, &retired);
        ++firstInFlight_;
    }
    retiring_ = false;
}

void Timeline::retire(Step& step) noexcept {
    const trace::Task traced("retire", retirements_[step.serial_]);
    for (const auto& [counters, marker] : step.events_) {
        if (counters) total_ += *counters;
        marker.reached(marker.subject, total_);
    }
    if (step.counters_) total_ += *step.counters_;
    step.reset();
}

Step* Timeline::takeRetired() noexcept {
    const Lock lock(*mutex_);
    return firstFree_ ? std::exchange(firstFree_, firstFree_->nextFree_) : nullptr;
}

Steps Timeline::between(uint64_t first, uint64_t last) const {
    const uint64_t farthest = std::min<uint64_t>(open_ - first, kMostSteps);
    const uint64_t nearest = std::max<uint64_t>(open_ - last, 1);
    if (nearest > farthest) return earlier(first);
    return ~Steps{0} >> (kMostSteps - farthest) & ~Steps{0} << (nearest - 1);
}

Steps Timeline::unfinished(Steps steps) const {
    const uint64_t inFlight = open_ - firstInFlight_;
    Steps found = 0;
    forEachDistance(inFlight < kMostSteps ? steps & ((Steps{1} << inFlight) - 1) : steps, [&](uint32_t distance) {
        if (!slots_[(open_ - distance) % kMostSteps].finished) found |= Steps{1} << (distance - 1);
    });
    return found;
}

void Timeline::waitFor(Steps steps) noexcept {
    forEachDistance(trace::enabled() ? steps : unfinished(steps), [&](uint32_t distance) {
        const trace::Wait traced("wait for a resource", jobs_[open_ - distance]);
        workers_.waitUntil([&slot = slotOf(open_ - distance)] { return slot.finished.load(); });
    });
}

void Timeline::waitForGeometry(Steps steps) noexcept {
    forEachDistance(steps, [&](uint32_t distance) {
        const Slot& slot = slotOf(open_ - distance);
        if (!slot.hasGeometry) return waitFor(Steps{1} << (distance - 1));
        const trace::Wait traced("wait for geometry", links_[open_ - distance]);
        workers_.waitUntil([&slot] { return slot.geometryDone.load(); });
    });
}

void Timeline::waitUntilRetired(uint64_t serial) noexcept {
    const trace::Wait traced("wait for results", retirements_[serial]);
    workers_.waitUntil([this, &serial] { return firstInFlight_ > serial; });
}

void Timeline::waitForRoom(uint64_t bytes) noexcept {
    if (countedBytes_ <= bytes) return;
    while (countedBytes_ > bytes) countedBytes_ -= slotOf(firstCounted_++).bytes;
    waitUntilRetired(firstCounted_ - 1);
}

Activity Timeline::activity() const {
    const Lock lock(*mutex_);
    return activity_;
}

} // namespace weft::raster
