#pragma once

#include "d3d11/extension.h"

#include <d3d11_4.h>

namespace weft::d3d11 {

/// Serialises the calls to a context, once the program has asked for that.
class ContextLock {
public:
    [[nodiscard]] std::unique_lock<std::recursive_mutex> takeIfProtected() {
        if (protected_.load(std::memory_order_relaxed)) [[unlikely]]
            return std::unique_lock(mutex_);
        return {};
    }

private:
    friend class Multithread;

    std::atomic<bool> protected_{false};
    std::recursive_mutex mutex_;
};

/// Also ID3D10Multithread, which has the same identifier. The device and its immediate context each have one.
class Multithread final : public ExtensionFor<ID3D11Multithread> {
public:
    template <class Outer>
    Multithread(Outer* outer, ContextLock& lock) : ExtensionFor(outer), lock_(lock) {}

    void STDMETHODCALLTYPE Enter() override { lock_.mutex_.lock(); }
    void STDMETHODCALLTYPE Leave() override { lock_.mutex_.unlock(); }
    BOOL STDMETHODCALLTYPE SetMultithreadProtected(BOOL on) override { return lock_.protected_.exchange(on != FALSE); }
    BOOL STDMETHODCALLTYPE GetMultithreadProtected() override { return lock_.protected_; }

private:
    ContextLock& lock_;
};

} // namespace weft::d3d11
