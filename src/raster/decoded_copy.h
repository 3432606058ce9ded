#pragma once

#include "raster/resource.h"

#include <list>
#include <memory>
#include <mutex>

namespace weft::raster {

class DecodedCopy;

/// Keeps the decoded copies of a device within a budget.
class DecodedCache {
public:
    /// 0 is the default.
    void setLimit(uint64_t bytes) { limit_ = bytes ? bytes : kDefaultLimit; }
    [[nodiscard]] bool isOverLimit() const { return bytes_.load(std::memory_order_relaxed) > limit_; }
    /// Empties the copies that were used longest ago. No work may be reading any.
    void trim();

private:
    friend class DecodedCopy;
    static constexpr uint64_t kDefaultLimit = sizeof(void*) == 8 ? uint64_t{4} << 30 : uint64_t{384} << 20;

    std::mutex mutex_; ///< A texture may die on any thread.
    std::list<DecodedCopy*> copies_;
    std::atomic<uint64_t> bytes_ = 0;
    uint64_t limit_ = kDefaultLimit;
    uint64_t clock_ = 0;
};

/// The texels of a block-compressed texture. A level is decoded by the first threads to sample it, so the large levels
/// of a texture that is only seen from afar cost no time, and their pages are never touched.
class DecodedCopy final : public RefCounted {
public:
    DecodedCopy(std::shared_ptr<DecodedCache> cache, Resource& source, Format viewFormat);
    ~DecodedCopy() override;

    [[nodiscard]] bool serves(Format viewFormat) const;
    /// The first byte, which a jit::Gate on the levels' offsets precedes by TextureDescriptor::kGateBytes.
    const std::byte* use();
    /// Brings a part up to date after its blocks have changed. No work may be reading the copy.
    void refresh(uint32_t subresource, const Box& box) const;

private:
    friend class DecodedCache;
    struct Gate;
    struct Progress {
        std::atomic<uint32_t> started = 0; ///< Both count bands.
        std::atomic<uint32_t> finished = 0;
    };

    [[nodiscard]] Gate& gate() const;
    [[nodiscard]] std::byte* texels() const { return block_->data() + TextureDescriptor::kGateBytes; }
    void decodeFrom(int32_t offset) noexcept;
    void decodeLevel(uint32_t level);
    void decode(uint32_t subresource, const Box& box) const;
    void forget();

    std::shared_ptr<DecodedCache> cache_;
    std::list<DecodedCopy*>::iterator entry_;
    uint64_t lastUse_ = 0;
    Format format_;
    Layout blockLayout_;
    Storage blocks_;
    Layout layout_;
    Ref<Block> block_; ///< Null once the cache has taken it back.
    std::array<Progress, kMaxLevels> progress_;
};

} // namespace weft::raster
