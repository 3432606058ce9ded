#pragma once

#include "platform/ref.h"

#include <cstddef>

namespace weft::raster {

/// A shared allocation, aligned to a cache line. Freed blocks are pooled, because fresh pages are slow to fault in.
class Block final : public RefCounted {
public:
    /// Vector loads may read this far past either end of a block.
    static constexpr size_t kSlack = 64;

    /// Both throw std::bad_alloc, also past the limit.
    static Ref<Block> allocate(size_t size);
    static Ref<Block> allocateZeroed(size_t size);

    /// Bounds the bytes in live blocks, for the whole process. 0 is no limit.
    static void setLimit(uint64_t bytes);

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] size_t size() const { return size_; }

private:
    Block(size_t size, bool zeroed);
    ~Block() override;
    static Ref<Block> obtain(size_t size, bool zeroed);
    void destroy() const noexcept override;

    void* allocation_;
    std::byte* data_;
    size_t size_;
};

/// Where one version of a resource's contents lives.
struct Storage {
    Ref<Block> block;
    std::byte* data = nullptr;
    bool frozen = false; ///< It belongs to a command list, so it must be copied before a write.

    void assign(Block* owner, std::byte* start, bool isFrozen) {
        if (block.get() != owner) block = owner;
        data = start;
        frozen = isFrozen;
    }
};

} // namespace weft::raster
