#pragma once

#include "platform/bulk_memory.h"
#include "platform/ref.h"

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

namespace weft::raster {

class Pool;

/// A shared allocation, aligned to a cache line. Freed blocks are pooled, because fresh pages are slow to fault in.
class Block final : public RefCounted {
public:
    /// Vector loads may read this far past either end of a block.
    static constexpr size_t kSlack = 64;

    enum class Kind : uint8_t {
        Plain,
        Zeroed,
        Sparse, ///< Most of it may never be touched, so a large one gets fresh pages, and is not pooled.
    };

    /// Throws std::bad_alloc, also past the limit.
    static Ref<Block> allocate(size_t size, Kind kind = Kind::Plain);

    /// Bounds the bytes in live blocks, for the whole process. 0 is no limit.
    static void setLimit(uint64_t bytes);
    /// Without the pool, a tool that watches the heap sees each block come and go.
    static void setPooling(bool on);

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] size_t size() const { return size_; }

private:
    Block(size_t size, Kind kind);
    ~Block() override = default;
    static void trimPool(uint64_t bytes) noexcept;
    static void trimThreadPools() noexcept;
    void destroy() const noexcept override;
    /// Ends its time as a live block.
    void retire() const noexcept;

    BulkMemory memory_;
    std::byte* data_ = nullptr;
    size_t size_;
    bool pooled_;
    Pool* home_ = nullptr; ///< That of the thread which took it, if it is small.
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

/// Bump allocation of things that need no destructor, aligned to 16 bytes.
class Arena {
public:
    explicit Arena(size_t pageBytes) : pageBytes_(pageBytes) {}

    template <class T = std::byte>
    T* allocate(size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 16);
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
        const size_t bytes = (count * sizeof(T) + 15) & ~size_t{15};
        if (bytes > static_cast<size_t>(end_ - next_)) return static_cast<T*>(grow(bytes));
        return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
    }
    template <class T>
    T* make(const T& value) {
        return new (allocate<T>(1)) T(value);
    }
    /// Gives back the end of the latest allocation, from `end` on, which must be aligned.
    void shrink(void* end) { next_ = static_cast<std::byte*>(end); }

    void clear() noexcept {
        blocks_.clear();
        next_ = end_ = nullptr;
        size_ = 0;
    }

    [[nodiscard]] Block* latestBlock() const { return blocks_.back().get(); }
    [[nodiscard]] size_t size() const { return size_; }

private:
    void* grow(size_t bytes);

    std::byte* next_ = nullptr;
    std::byte* end_ = nullptr;
    size_t pageBytes_;
    size_t size_ = 0;
    std::vector<Ref<Block>> blocks_;
};

} // namespace weft::raster
