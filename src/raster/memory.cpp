#include "raster/memory.h"

#include <oneapi/tbb/spin_mutex.h>

#include <algorithm>
#include <array>
#include <bit>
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

} // namespace

class alignas(kAlignment) Pool {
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
};

namespace {

Pool sharedPool;

/// Pages of commands come and go fast. They first return to a pool of the thread that took them, which spares threads
/// each other's locks and caches. Blocks that wait there count as live.
std::array<Pool, 13> threadPools;
constexpr size_t kLargestForThread = 16 << 10;
constexpr size_t kMostBytesForThread = kIs64Bit ? 2 << 20 : 512 << 10;

/// Threads are told apart by their stacks, since a thread-local variable would need memory.
Pool* poolOfThread() {
    return &threadPools[(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >> 20) % threadPools.size()];
}

} // namespace

Block::Block(size_t size, Kind kind) : size_(size), pooled_(isPooled(size, kind)) {
    const auto allocate = [&] {
        memory_ = allocateBulk(size + 2 * kSlack + kAlignment, kind == Kind::Zeroed);
        return memory_ != nullptr;
    };
    if (!allocate()) {
        trimThreadPools();
        trimPool(0);
        if (!allocate()) throw std::bad_alloc();
    }
    data_ = memory_.get() + kSlack + -reinterpret_cast<uintptr_t>(memory_.get()) % kAlignment;
}

void Block::setLimit(uint64_t bytes) {
    limit = bytes;
    if (bytes != 0) trimThreadPools();
}

void Block::setPooling(bool on) {
    pooling = on;
    trimThreadPools();
    trimPool(poolLimit());
}

Ref<Block> Block::allocate(size_t size, Kind kind) {
    if (size >= size_t{1} << 31) throw std::bad_alloc();
    const uint64_t most = limit;
    Pool* home = size <= kLargestForThread && !most && pooling ? poolOfThread() : nullptr;
    Block* block = home ? home->take(size) : nullptr;
    bool isFresh = false;
    if (!block) {
        const bool pooled = isPooled(size, kind);
        const size_t rounded = pooled ? sizeOf(classOf(size)) : size;
        if (most && liveBytes + rounded > most) throw std::bad_alloc();
        if (pooled) block = sharedPool.take(size);
        isFresh = !block;
        if (isFresh) block = new Block(rounded, kind);
        liveBytes += rounded;
    }
    if (kind == Kind::Zeroed && !isFresh) std::memset(block->data_, 0, size);
    block->home_ = home;
    return block;
}

void Block::destroy() const noexcept {
    Pool* home = home_;
    if (!home) return retire();
    home->put(const_cast<Block*>(this));
    while (const Block* surplus = home->takeSurplus(kMostBytesForThread)) surplus->retire();
}

void Block::retire() const noexcept {
    liveBytes -= size_;
    if (pooled_)
        sharedPool.put(const_cast<Block*>(this));
    else
        delete this;
    trimPool(poolLimit());
}

void Block::trimThreadPools() noexcept {
    for (Pool& each : threadPools) {
        while (const Block* surplus = each.takeSurplus(0)) surplus->retire();
    }
}

void Block::trimPool(uint64_t bytes) noexcept {
    while (const Block* surplus = sharedPool.takeSurplus(bytes)) delete surplus;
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
