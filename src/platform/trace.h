#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

// A record of what each thread did and of what that depended on, as JSON that Perfetto opens. docs/tracing.md has
// the format. While no Session lives, each call costs one load.
namespace weft::trace {

/// Names a job: some tasks that may run side by side. 0 is none.
using Id = uint64_t;

namespace detail {
enum class Kind : uint8_t { Span, Task, Wait, Post, Order, Frame, Begin, End, Mark };
inline std::atomic<bool> enabled{false};
int64_t now() noexcept;
Id newJob() noexcept;
/// An event with a `start` lasts until now.
void add(Kind kind, std::string_view name, Id job = 0, uint64_t other = 0, int64_t start = 0) noexcept;
} // namespace detail

inline bool enabled() { return detail::enabled.load(std::memory_order_relaxed); }

/// Traces to a file, unless the path is empty. The sessions of a process share the file of the first that lives.
/// The file is valid at all times, and is brought up to date every second of frames and when the process exits.
class Session {
public:
    explicit Session(std::string_view path);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

private:
    bool open_ = false;
};

inline Id newJob() { return enabled() ? detail::newJob() : 0; }

/// A job for each number, of which only the low 40 bits count.
class Series {
public:
    Series();
    Id operator[](uint64_t number) const { return first_ + number % (uint64_t{1} << 40); }

private:
    Id first_;
};

/// Times its scope. The name must outlive it.
template <detail::Kind kKind>
class Scope {
public:
    explicit Scope(const char* name, Id job = 0) : name_(name), job_(job), start_(enabled() ? detail::now() : 0) {}
    ~Scope() {
        if (start_) detail::add(kKind, name_, job_, 0, start_);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    const char* name_;
    Id job_;
    int64_t start_;
};
/// A part of whatever the thread is doing.
using Span = Scope<detail::Kind::Span>;
/// One of a job's tasks.
using Task = Scope<detail::Kind::Task>;
/// What the thread was doing cannot go on until the job is done. Leave none out because it is done already: with
/// other timing it might not be. With no job, it is time that does not count.
using Wait = Scope<detail::Kind::Wait>;

/// The job cannot start before this point. Of the jobs that can, the one of the least rank goes first.
inline void post(Id job, uint64_t rank = 0) {
    if (enabled()) detail::add(detail::Kind::Post, "post", job, rank);
}
/// The job cannot start before the earlier one is done.
inline void order(Id earlier, Id job) {
    if (enabled()) detail::add(detail::Kind::Order, "order", job, earlier);
}
inline void endFrame() {
    if (enabled()) detail::add(detail::Kind::Frame, "frame");
}

// The program's own markers, in UTF-8. Each thread's get a track of their own.
inline void beginEvent(std::string_view name) noexcept {
    if (enabled()) detail::add(detail::Kind::Begin, name);
}
inline void endEvent() noexcept {
    if (enabled()) detail::add(detail::Kind::End, {});
}
inline void mark(std::string_view name) noexcept {
    if (enabled()) detail::add(detail::Kind::Mark, name);
}

} // namespace weft::trace
