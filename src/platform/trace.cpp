#include "platform/trace.h"

#include "platform/host.h"
#include "platform/log.h"

#include <nlohmann/json.hpp>
#include <oneapi/tbb/spin_mutex.h>

#include <chrono>
#include <fstream>
#include <thread>

namespace weft::trace {
namespace {

using detail::Kind;
using Json = nlohmann::json;

constexpr size_t kMostEvents = 32768; ///< In memory.
constexpr size_t kMostNameBytes = 256;
constexpr int64_t kNanosecondsBetweenWrites = 1'000'000'000;
constexpr int64_t kNanosecondsToLockAtExit = 2'000'000'000;
/// Added to a thread's number for the track of the program's markers, which need not nest with our spans.
constexpr uint32_t kMarkerTracks = 100'000;
constexpr std::string_view kEnd = "\n]\n";

struct Event {
    Kind kind;
    uint32_t thread;
    std::string name;
    Id job;
    uint64_t other;
    int64_t start;
    int64_t end;
};

uint32_t threadNumber() {
    static std::atomic<uint32_t> count{0};
    thread_local const uint32_t number = ++count;
    return number;
}

Json toJson(const Event& event, int64_t origin) {
    // The phase and the category of each Kind.
    static constexpr std::array<std::array<const char*, 2>, 9> kForms{{{"X", "span"},
                                                                       {"X", "task"},
                                                                       {"X", "wait"},
                                                                       {"i", "post"},
                                                                       {"i", "order"},
                                                                       {"i", "frame"},
                                                                       {"B", "program"},
                                                                       {"E", "program"},
                                                                       {"i", "program"}}};
    const auto microseconds = [](int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; };
    const auto [phase, category] = kForms.at(static_cast<size_t>(event.kind));
    Json json;
    json["ph"] = phase;
    json["cat"] = category;
    json["pid"] = 1;
    json["tid"] = event.thread + (event.kind >= Kind::Begin ? kMarkerTracks : 0);
    json["ts"] = microseconds(event.start - origin);
    if (event.kind != Kind::End) json["name"] = event.name;
    if (event.kind <= Kind::Wait) json["dur"] = microseconds(event.end - event.start);
    if (event.job) json["args"]["job"] = event.job;
    if (event.kind == Kind::Post) json["args"]["rank"] = event.other;
    if (event.kind == Kind::Order) json["args"]["after"] = event.other;
    return json;
}

class Writer {
public:
    /// Never destroyed, since workers may still add events while the process exits.
    static Writer& instance() {
        static Writer& writer = *new Writer;
        return writer;
    }

    bool open(std::string_view path) {
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        if (sessions_ == 0 && path != path_ && !create(path)) {
            logOnce("there is no trace: cannot write " + std::string(path));
            return false;
        }
        ++sessions_;
        detail::enabled = true;
        return true;
    }

    void close() noexcept {
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        write();
        detail::enabled = --sessions_ > 0;
    }

    void add(Event event) {
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        if (!enabled()) return;
        const bool due = event.kind == Kind::Frame && event.end - written_ > kNanosecondsBetweenWrites;
        events_.push_back(std::move(event));
        if (!due && events_.size() < kMostEvents) return;
        const int64_t start = detail::now();
        write();
        events_.push_back({Kind::Wait, threadNumber(), "write the trace", 0, 0, start, written_});
    }

private:
    Writer() {
        std::atexit([] { instance().writeLast(); });
    }

    /// A thread that has the lock may be about to let go of it, or may have been ended by Windows.
    void writeLast() noexcept {
        const int64_t deadline = detail::now() + kNanosecondsToLockAtExit;
        tbb::spin_mutex::scoped_lock lock;
        while (!lock.try_acquire(mutex_)) {
            if (detail::now() > deadline) return;
            std::this_thread::yield();
        }
        write();
        detail::enabled = false;
    }

    bool create(std::string_view path) {
        path_.clear();
        events_.reserve(kMostEvents);
        file_ = std::ofstream(toPath(path), std::ios::binary);
        file_ << R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"Weft"}})" << kEnd << std::flush;
        if (!file_) return false;
        path_ = path;
        origin_ = written_ = detail::now();
        return true;
    }

    void write() noexcept {
        if (events_.empty()) return;
        file_.seekp(-std::ssize(kEnd), std::ios::cur);
        try {
            for (const Event& event : events_) {
                const std::string line = toJson(event, origin_).dump(-1, ' ', false, Json::error_handler_t::replace);
                file_ << ",\n" << line;
            }
        } catch (const std::bad_alloc&) {
            logOnce("the trace lacks some events: memory ran out");
        }
        if (!(file_ << kEnd << std::flush)) logOnce("the trace is cut short: its file cannot be written");
        events_.clear();
        written_ = detail::now();
    }

    tbb::spin_mutex mutex_;
    uint32_t sessions_ = 0;
    std::string path_;
    std::ofstream file_;
    std::vector<Event> events_;
    int64_t origin_ = 0;
    int64_t written_ = 0;
};

} // namespace

int64_t detail::now() noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Id detail::newJob() noexcept {
    static std::atomic<Id> last{0};
    return ++last;
}

void detail::add(Kind kind, std::string_view name, Id job, uint64_t other, int64_t start) noexcept {
    const int64_t end = now();
    try {
        Writer::instance().add(
            {kind, threadNumber(), std::string(name.substr(0, kMostNameBytes)), job, other, start ? start : end, end});
    } catch (const std::bad_alloc&) {
        logOnce("the trace lacks some events: memory ran out");
    }
}

Session::Session(std::string_view path) : open_(!path.empty() && Writer::instance().open(path)) {}

Session::~Session() {
    if (open_) Writer::instance().close();
}

Series::Series() {
    static std::atomic<Id> count{0};
    first_ = ++count << 40;
}

} // namespace weft::trace
