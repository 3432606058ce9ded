#pragma once

#include "jit/kernel.h"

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
    requires std::has_unique_object_representations_v<T> CacheKey& operator<<(const T& value) {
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

/// How many lanes a kernel is written for. The value counts blocks.
enum class Width : uint8_t { Machine, Block, TwoBlocks };

/// A kernel that is compiled by the first thread to need it.
class LazyKernel {
public:
    using Build = std::function<void(jit::Builder&)>;

    LazyKernel(std::string name, jit::Isa isa, Width width, Build build)
        : name_(std::move(name)), isa_(isa), width_(width), build_(std::move(build)) {}

    template <class... Arguments>
    void operator()(jit::Frame& frame, Arguments... arguments) const {
        if (!isCompiled()) compile();
        (*kernel_)(frame, arguments...);
    }
    [[nodiscard]] bool isCompiled() const { return compiled_.load(std::memory_order_acquire); }
    void compile() const;

private:
    mutable std::atomic<bool> compiled_{false};
    mutable std::optional<jit::Kernel> kernel_;
    mutable std::mutex mutex_;
    std::string name_;
    jit::Isa isa_;
    Width width_;
    mutable Build build_;
};

/// Only replay may look kernels up. They stay where they are until the cache is cleared.
class KernelCache {
public:
    explicit KernelCache(jit::Isa isa) : isa_(isa) {}

    [[nodiscard]] jit::Isa isa() const { return isa_; }
    /// `build` must own what it needs.
    const LazyKernel* find(const CacheKey& key, Width width, LazyKernel::Build build);
    [[nodiscard]] size_t size() const { return kernels_.size(); }
    void clear() { kernels_.clear(); }

private:
    jit::Isa isa_;
    std::unordered_map<std::string, LazyKernel> kernels_;
};

} // namespace weft::raster
