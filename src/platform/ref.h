#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace weft {

/// Base of everything that a command buffer can keep alive. A COM object uses this as its private count.
class RefCounted {
public:
    RefCounted() = default;
    RefCounted(const RefCounted&) = delete;
    RefCounted& operator=(const RefCounted&) = delete;
    virtual ~RefCounted() = default;

    void retain() const noexcept { count_.fetch_add(1, std::memory_order_relaxed); }
    void release() const noexcept {
        if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
    }
    [[nodiscard]] bool hasOneOwner() const noexcept { return count_.load(std::memory_order_acquire) == 1; }

protected:
    /// Out of line: it is rare, and GCC would warn about the wrong class that it guessed while inlining.
    [[gnu::noinline]] virtual void destroy() const noexcept { delete this; }

private:
    mutable std::atomic<uint32_t> count_{0};
};

template <class T>
class Ref {
public:
    Ref() = default;
    Ref(T* object) noexcept : object_(object) {
        if (object_) object_->retain();
    }
    Ref(const Ref& other) noexcept : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (object_) object_->release();
    }

    [[nodiscard]] T* get() const noexcept { return object_; }
    T* operator->() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

template <class T, class... Args>
Ref<T> makeRef(Args&&... args) {
    return Ref<T>(new T(std::forward<Args>(args)...));
}

} // namespace weft
