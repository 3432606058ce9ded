#include "raster/decoded_copy.h"

#include "format/blocks.h"
#include "jit/gate.h"

#include <algorithm>
#include <thread>

namespace weft::raster {
namespace {

constexpr uint32_t kTexelsInBand = 32768;

int32_t offsetOf(const Level& level) { return static_cast<int32_t>(level.offset + TextureDescriptor::kBias); }

} // namespace

struct DecodedCopy::Gate : jit::Gate {
    DecodedCopy* copy;
};

void DecodedCache::trim() {
    const std::scoped_lock lock(mutex_);
    copies_.sort([](const DecodedCopy* a, const DecodedCopy* b) { return a->lastUse_ < b->lastUse_; });
    while (bytes_ > limit_ / 4 * 3) copies_.front()->forget();
}

DecodedCopy::DecodedCopy(std::shared_ptr<DecodedCache> cache, Resource& source, Format viewFormat)
    : cache_(std::move(cache)), format_(viewFormat), blockLayout_(source.layout()), blocks_(source.replayed().storage),
      layout_(decodedDesc(source.desc(), viewFormat)),
      block_(Block::allocate(size_t{layout_.size()} + TextureDescriptor::kGateBytes, Block::Kind::Sparse)) {
    static_assert(sizeof(Gate) <= TextureDescriptor::kGateBytes);
    const auto open = [](jit::Gate* gate, int32_t offset) noexcept {
        static_cast<Gate*>(gate)->copy->decodeFrom(offset);
    };
    new (block_->data()) Gate{{INT32_MAX, open}, this};
    const std::scoped_lock lock(cache_->mutex_);
    entry_ = cache_->copies_.insert(cache_->copies_.end(), this);
    cache_->bytes_ += block_->size();
}

DecodedCopy::~DecodedCopy() {
    const std::scoped_lock lock(cache_->mutex_);
    if (block_) forget();
}

void DecodedCopy::forget() {
    cache_->copies_.erase(entry_);
    cache_->bytes_ -= std::exchange(block_, nullptr)->size();
}

DecodedCopy::Gate& DecodedCopy::gate() const { return *reinterpret_cast<Gate*>(block_->data()); }

bool DecodedCopy::serves(Format viewFormat) const {
    // sRGB changes how texels are read, and not how they are decoded.
    return block_ && (viewFormat == format_ || format::info(layout_.desc().format).family == Format::R8G8B8A8_TYPELESS);
}

const std::byte* DecodedCopy::use() {
    lastUse_ = ++cache_->clock_;
    return texels();
}

void DecodedCopy::refresh(uint32_t subresource, const Box& box) const {
    if (block_ && offsetOf(layout_.level(subresource % layout_.desc().levels)) >= gate().ready)
        decode(subresource, box);
}

void DecodedCopy::decodeFrom(int32_t offset) noexcept {
    std::atomic<int32_t>& ready = gate().ready;
    for (uint32_t level = layout_.desc().levels; level-- > 0 && ready > offset;) {
        decodeLevel(level);
        const int32_t reached = offsetOf(layout_.level(level));
        for (int32_t seen = ready; seen > reached && !ready.compare_exchange_weak(seen, reached);) {
        }
    }
}

// All threads that need the level share its bands.
void DecodedCopy::decodeLevel(uint32_t level) {
    const Level& size = layout_.level(level);
    const uint32_t rows = std::max(kTexelsInBand / size.width / 4, 1U) * 4;
    const uint32_t inSlice = (size.height + rows - 1) / rows;
    const uint32_t bands = inSlice * size.depth * layout_.desc().layers;
    auto& [started, finished] = progress_[level];
    for (uint32_t band = started++; band < bands; band = started++, ++finished) {
        const uint32_t top = band % inSlice * rows;
        const uint32_t slice = band / inSlice % size.depth;
        const uint32_t layer = band / inSlice / size.depth;
        decode(level + layer * layout_.desc().levels, {0, top, slice, size.width, top + rows, slice + 1});
    }
    while (finished < bands) std::this_thread::yield();
}

void DecodedCopy::decode(uint32_t subresource, const Box& box) const {
    const format::FormatInfo& unit = format::info(format_);
    const Box bounds = layout_.bounds(subresource);
    const uint32_t right = std::min(box.right, bounds.right);
    const uint32_t bottom = std::min(box.bottom, bounds.bottom);
    // Returns how many blocks it has decoded, from the corner of `part` on.
    const auto decodeSome = [&](Box part) {
        const std::byte* blocks = blockLayout_.pixels(blocks_.data, subresource, part).data;
        const uint32_t whole = (right - part.left) / unit.blockWidth;
        if (whole > 0 && part.left > 0 && part.top + unit.blockHeight <= bottom) {
            const Pixels target = layout_.pixels(texels(), subresource, part);
            format::decodeBlocks(format_, {blocks, size_t{whole} * unit.bytes}, target.data, target.rowPitch);
            return whole;
        }
        // A block that is cut off, or that the apron repeats.
        constexpr uint32_t kRowPitch = 32;
        std::array<std::byte, size_t{kRowPitch} * 4> tile;
        format::decodeBlocks(format_, {blocks, unit.bytes}, tile.data(), kRowPitch);
        part.right = std::min(part.left + unit.blockWidth, right);
        part.bottom = std::min(part.top + unit.blockHeight, bottom);
        layout_.write(texels(), subresource, part, {tile.data(), kRowPitch, 0});
        return 1U;
    };
    for (uint32_t slice = box.front; slice < box.back; ++slice) {
        for (uint32_t top = box.top; top < bottom; top += unit.blockHeight) {
            for (uint32_t left = box.left; left < right;)
                left += decodeSome({.left = left, .top = top, .front = slice, .back = slice + 1}) * unit.blockWidth;
        }
    }
}

} // namespace weft::raster
