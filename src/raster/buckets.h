#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::raster {

/// The bookkeeping of a stable counting sort, whose cost does not depend on how many keys go unused.
/// Count each item, lay the buckets out, take a place for each item in the same order, and clear.
class Buckets {
public:
    /// Allows the keys below `end`.
    void reserve(size_t end) {
        if (places_.size() < end) places_.resize(end);
    }
    void count(uint32_t key) {
        if (places_[key]++ == 0) keys_.push_back(key);
    }
    [[nodiscard]] size_t size() const { return keys_.size(); }

    /// Calls `visit(key, start, count)` for each bucket, in the order of their first items. It returns the bucket's
    /// end.
    template <class Visit>
    void layOut(Visit visit) {
        uint32_t start = 0;
        for (const uint32_t key : keys_) {
            const uint32_t count = places_[key];
            places_[key] = start;
            start = visit(key, start, count);
        }
    }
    uint32_t takePlace(uint32_t key) { return places_[key]++; }

    void clear() {
        for (const uint32_t key : keys_) places_[key] = 0;
        keys_.clear();
    }

private:
    std::vector<uint32_t> places_;
    std::vector<uint32_t> keys_;
};

} // namespace weft::raster
