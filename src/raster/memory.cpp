#include "raster/memory.h"

#include <oneapi/tbb/spin_mutex.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <new>

namespace weft::raster {
namespace {

constexpr size_t kAlignment = 64;
constexpr bool kIs64Bit = sizeof(void*) == 8;
constexpr size_t kLargestPooled = kIs64Bit ? size_t{1} << 30 : size_t{16} << 20;
constexpr size_t kLargestSparsePooled = 512 << 10;

bool isPooled(size_t size, Block::Kind kind) {
    return size <= (kind == Block::Kind::Sparse ? kLargestSparsePooled : kLargestPooled);
}

/// Four sizes for each power of two, so a block wastes under a quarter of itself.
size_t classOf(size_t size) {
    const size_t last = std::max(size, kAlignment) - 1;
    const auto shift = static_cast<size_t>(std::bit_width(last)) - 3;
    return shift * 4 + (last >> shift) - 3;
}
size_t sizeOf(size_t sizeClass) { return (sizeClass % 4 + 4) << sizeClass / 4; }

std::atomic<uint64_t> limit{0};
std::atomic<uint64_t> liveBytes{0};
std::atomic<bool> pooling{true};

/// A program that holds much is likely to make and drop much, but a 32-bit one needs its address space.
uint64_t poolLimit() {
    if (!pooling) return 0;
    return kIs64Bit ? std::max<uint64_t>(64 << 20, liveBytes / 2) : 32 << 20;
}

class Pool {
public:
    Block* take(size_t size) {
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        Shelf& shelf = shelves_[classOf(size)];
        shelf.lastWanted = ++clock_;
        return pop(shelf);
    }
    void put(Block* block) {
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        nextOf(*block) = std::exchange(shelves_[classOf(block->size())].first, block);
        bytes_ += block->size();
    }
    /// While the pool holds more than that, a block of the size that was wanted longest ago.
    Block* takeSurplus(uint64_t most) {
        if (bytes_ <= most) return nullptr;
        const tbb::spin_mutex::scoped_lock lock(mutex_);
        return pop(*std::ranges::min_element(
            shelves_, {}, [](const Shelf& shelf) { return shelf.first ? shelf.lastWanted : UINT64_MAX; }));
    }

private:
    struct Shelf {
        Block* first = nullptr;
        uint64_t lastWanted = 0;
    };
    /// A pooled block's first bytes point to the next of its size.
    static Block*& nextOf(const Block& block) { return *reinterpret_cast<Block**>(block.data()); }
    Block* pop(Shelf& shelf) {
        if (!shelf.first) return nullptr;
        bytes_ -= shelf.first->size();
        return std::exchange(shelf.first, nextOf(*shelf.first));
    }

    tbb::spin_mutex mutex_;
    std::array<Shelf, 120> shelves_{};
    std::atomic<size_t> bytes_ = 0;
    uint64_t clock_ = 0;
} pool;

} // namespace

Block::Block(size_t size, Kind kind) : size_(size), pooled_(isPooled(size, kind)) {
    const auto allocate = [&, bytes = size + 2 * kSlack + kAlignment] {
        allocation_ = kind == Kind::Zeroed ? std::calloc(bytes, 1) : std::malloc(bytes);
        return allocation_ != nullptr;
    };
    if (!allocate()) trimPool(0);
    if (!allocation_ && !allocate()) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(allocation_);
    data_ += kSlack + -reinterpret_cast<uintptr_t>(data_) % kAlignment;
}

Block::~Block() { std::free(allocation_); }

void Block::setLimit(uint64_t bytes) { limit = bytes; }

void Block::setPooling(bool on) {
    pooling = on;
    trimPool(poolLimit());
}

Ref<Block> Block::allocate(size_t size, Kind kind) {
    if (size >= size_t{1} << 31) throw std::bad_alloc();
    const bool pooled = isPooled(size, kind);
    const size_t rounded = pooled ? sizeOf(classOf(size)) : size;
    if (const uint64_t most = limit; most && liveBytes + rounded > most) throw std::bad_alloc();

    Block* block = pooled ? pool.take(size) : nullptr;
    if (!block)
        block = new Block(rounded, kind);
    else if (kind == Kind::Zeroed)
        std::memset(block->data_, 0, size);
    liveBytes += rounded;
    return block;
}

void Block::destroy() const noexcept {
    liveBytes -= size_;
    if (pooled_)
        pool.put(const_cast<Block*>(this));
    else
        delete this;
    trimPool(poolLimit());
}

void Block::trimPool(uint64_t bytes) noexcept {
    while (const Block* surplus = pool.takeSurplus(bytes)) delete surplus;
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
