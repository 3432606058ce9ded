#pragma once

#include "jit/kernel.h"
#include "raster/activity.h"
#include "raster/workers.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace weft::jit {
class Builder;
}

namespace weft::raster {

/// The bytes of all that something cached depends on.
class CacheKey {
public:
    CacheKey() = default;
    /// The name keeps apart the keys of different kinds of kernel.
    explicit CacheKey(const char* name) : bytes_(name, std::strlen(name) + 1) {}

    template <class T>
        requires std::has_unique_object_representations_v<T>
    CacheKey& operator<<(const T& value) {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        return *this;
    }
    CacheKey& operator<<(const CacheKey& other) {
        bytes_ += other.bytes_;
        return *this;
    }
    bool operator==(const CacheKey&) const = default;

    void clear() { bytes_.clear(); }
    [[nodiscard]] const char* name() const { return bytes_.c_str(); }
    [[nodiscard]] const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

class KernelCache;
struct ShaderCode;

/// Code that is compiled by the first thread to need it, or earlier by one that is idle.
class LazyCode : private Job {
public:
    explicit LazyCode(KernelCache& cache) : cache_(cache) {}
    virtual ~LazyCode() = default;

    [[nodiscard]] bool isCompiled() const { return compiled_.load(std::memory_order_acquire); }
    void compile() const;
    /// Whether it is known by itself never to be needed again.
    [[nodiscard]] virtual bool isOrphaned() const { return false; }

protected:
    /// Returns about how many bytes the code takes.
    virtual size_t build() const = 0;
    [[nodiscard]] KernelCache& cache() const { return cache_; }
    using Job::name;

private:
    friend class KernelCache;
    void run(uint32_t task) override;
    /// Needs the lock.
    void compileOnce() const;

    KernelCache& cache_;
    mutable std::atomic<bool> compiled_{false};
    mutable std::mutex mutex_;
    mutable size_t bytes_ = 0;
    mutable uint64_t lastUse_ = 0;
    mutable bool prepared_ = false;
};

/// How many lanes a kernel is written for. The value counts blocks.
enum class Width : uint8_t { Machine, Block, TwoBlocks };

class LazyKernel final : public LazyCode {
public:
    using Build = std::function<void(jit::Builder&)>;

    LazyKernel(KernelCache& cache, Width width, Build build);

    template <class... Arguments>
    void operator()(jit::Frame& frame, Arguments... arguments) const {
        if (!isCompiled()) compile();
        frame.setWatchdog(&watchdog_);
        (*kernel_)(frame, arguments...);
    }

private:
    size_t build() const override;

    mutable std::optional<jit::Kernel> kernel_;
    jit::Watchdog& watchdog_;
    Width width_;
    mutable Build build_;
};

/// Only replay may look code up. It stays where it is until it is dropped, for which no work may be in flight.
class KernelCache {
public:
    using List = std::vector<const LazyCode*>;

    KernelCache(Workers& workers, jit::Isa isa) : workers_(workers), isa_(isa) {}

    [[nodiscard]] Workers& workers() const { return workers_; }
    [[nodiscard]] jit::Isa isa() const { return isa_; }

    /// `build` must own what it needs. Name any shader that it holds, so that its memory is counted.
    const LazyKernel* find(const CacheKey& key, Width width, LazyKernel::Build build, const ShaderCode* held = nullptr);
    /// The same for any kind of code. `make()` gives a unique_ptr to it.
    template <class Code, class Make>
    const Code* findOrMake(const CacheKey& key, const ShaderCode* held, const Make& make) {
        const auto found = entries_.find(key.bytes());
        return static_cast<const Code*>(note(found != entries_.end() ? *found->second : insert(key, make(), held)));
    }
    /// From now on, what is looked up is also added to the list, unless that is null.
    void listIn(List* list) { list_ = list; }
    /// Has an idle thread compile the code, if there is one before it is needed.
    void prepare(const LazyCode* code);

    /// Advances with each use, of these kernels or of what is made of them.
    uint64_t tick() { return ++clock_; }
    /// Counts as a use at that time, unless there was a later one.
    static void touch(const LazyCode& code, uint64_t time) { code.lastUse_ = std::max(code.lastUse_, time); }
    static void forgetUses(const LazyCode& code) { code.lastUse_ = 0; }
    [[nodiscard]] size_t size() const { return entries_.size(); }
    [[nodiscard]] size_t bytes() const { return bytes_; }
    /// When each entry was last used.
    [[nodiscard]] std::vector<uint64_t> lastUses() const;
    /// Drops orphaned code too.
    void dropUsedUpTo(uint64_t time) noexcept;

    /// Its counts of compiles, for any thread.
    [[nodiscard]] Activity activity() const { return {.compiles = compiles_, .compileMicroseconds = microseconds_}; }

private:
    friend class LazyCode;
    LazyCode& insert(const CacheKey& key, std::unique_ptr<LazyCode> code, const ShaderCode* held);
    const LazyCode* note(const LazyCode& code);

    Workers& workers_;
    jit::Isa isa_;
    std::unordered_map<std::string, std::unique_ptr<LazyCode>> entries_;
    List* list_ = nullptr;
    uint64_t clock_ = 0;
    std::atomic<size_t> bytes_{0};
    std::atomic<uint64_t> compiles_{0};
    std::atomic<uint64_t> microseconds_{0};
};

} // namespace weft::raster
