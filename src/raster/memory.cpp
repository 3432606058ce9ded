#include "raster/memory.h"

#include <oneapi/tbb/spin_mutex.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

namespace weft::raster {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kLargestPooled = size_t{16} << 20;
constexpr size_t kPoolBytes = sizeof(void*) == 8 ? size_t{64} << 20 : size_t{32} << 20;

/// Four sizes for each power of two, so a block wastes under a quarter of itself.
size_t classOf(size_t size) {
    const size_t last = std::max(size, kAlignment) - 1;
    const auto shift = static_cast<size_t>(std::bit_width(last)) - 3;
    return shift * 4 + (last >> shift) - 3;
}
size_t sizeOf(size_t sizeClass) { return (sizeClass % 4 + 4) << sizeClass / 4; }

std::atomic<uint64_t> limit{0};
std::atomic<uint64_t> liveBytes{0};

/// A pooled block's first bytes point to the next of its size.
struct Pool {
    tbb::spin_mutex mutex;
    std::array<Block*, 96> first{};
    size_t bytes = 0;
} pool;

Block*& nextOf(const Block& block) { return *reinterpret_cast<Block**>(block.data()); }

} // namespace

Block::Block(size_t size, bool zeroed)
    : allocation_(zeroed ? std::calloc(size + 2 * kSlack + kAlignment, 1)
                         : std::malloc(size + 2 * kSlack + kAlignment)),
      data_(static_cast<std::byte*>(allocation_)), size_(size) {
    if (!allocation_) throw std::bad_alloc();
    data_ += kSlack + -reinterpret_cast<uintptr_t>(data_) % kAlignment;
}

Block::~Block() { std::free(allocation_); }

void Block::setLimit(uint64_t bytes) { limit = bytes; }

Ref<Block> Block::allocate(size_t size) { return obtain(size, false); }
Ref<Block> Block::allocateZeroed(size_t size) { return obtain(size, true); }

Ref<Block> Block::obtain(size_t size, bool zeroed) {
    if (size >= size_t{1} << 31) throw std::bad_alloc();
    const bool pooled = size <= kLargestPooled;
    const size_t rounded = pooled ? sizeOf(classOf(size)) : size;
    if (const uint64_t most = limit; most && liveBytes + rounded > most) throw std::bad_alloc();

    Block* block = nullptr;
    if (pooled) {
        const tbb::spin_mutex::scoped_lock lock(pool.mutex);
        block = pool.first[classOf(size)];
        if (block) {
            pool.first[classOf(size)] = nextOf(*block);
            pool.bytes -= rounded;
        }
    }
    if (!block)
        block = new Block(rounded, zeroed);
    else if (zeroed)
        std::memset(block->data_, 0, size);
    liveBytes += rounded;
    return block;
}

void Block::destroy() const noexcept {
    liveBytes -= size_;
    if (size_ <= kLargestPooled) {
        const tbb::spin_mutex::scoped_lock lock(pool.mutex);
        if (pool.bytes + size_ <= kPoolBytes) {
            nextOf(*this) = std::exchange(pool.first[classOf(size_)], const_cast<Block*>(this));
            pool.bytes += size_;
            return;
        }
    }
    delete this;
}

void* Arena::grow(size_t bytes) {
    blocks_.push_back(Block::allocate(std::max(bytes, pageBytes_)));
    const Block& block = *blocks_.back();
    size_ += block.size();
    next_ = block.data() + bytes;
    end_ = block.data() + block.size();
    return block.data();
}

} // namespace weft::raster
