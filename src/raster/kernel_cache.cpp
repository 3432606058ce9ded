#include "raster/kernel_cache.h"

#include "jit/builder.h"
#include "raster/tile_layout.h"

namespace weft::raster {

void LazyKernel::compile() const {
    const std::scoped_lock lock(mutex_);
    if (kernel_) return;
    const uint32_t lanes = width_ == Width::Machine ? lanesOf(isa_) : kBlockLanes * static_cast<uint32_t>(width_);
    jit::Builder builder(lanesOf(isa_), std::min(lanes, mostLanesOf(isa_)));
    build_(builder);
    kernel_.emplace(builder.finish(), isa_, name_);
    build_ = nullptr;
    compiled_.store(true, std::memory_order_release);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved from, where the check does not look.
const LazyKernel* KernelCache::find(const CacheKey& key, Width width, LazyKernel::Build build) {
    return &kernels_.try_emplace(key.bytes(), key.name(), isa_, width, std::move(build)).first->second;
}

} // namespace weft::raster
