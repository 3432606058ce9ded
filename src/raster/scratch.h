#pragma once

#include "raster/memory.h"

#include <algorithm>
#include <cstring>

namespace weft::raster {

/// Memory that grows as it is needed. As with any Block, a vector may be read or written across its end.
class Scratch {
public:
    /// Keeps the first `kept` bytes.
    std::byte* reserve(size_t bytes, size_t kept = 0) {
        if (!block_ || block_->size() < bytes) {
            Ref<Block> larger = Block::allocate(std::max(bytes, 2 * kept));
            if (kept > 0) std::memcpy(larger->data(), block_->data(), kept);
            block_ = std::move(larger);
        }
        return data();
    }
    [[nodiscard]] std::byte* data() const { return block_->data(); }

private:
    Ref<Block> block_;
};

} // namespace weft::raster
