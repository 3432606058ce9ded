#include "raster/tile.h"

#include "raster/depth_stencil.h"
#include "raster/streaming.h"

#include <algorithm>
#include <utility>
#include <xmmintrin.h>

namespace weft::raster {
namespace {

/// A primitive's number must fit in a VisibleList's place.
constexpr uint32_t kPrimitivesAtOnce = 1U << 16;
/// From this mean area of their bounds, triangles fill blocks well enough to be worth the blocks' cheaper kernel.
constexpr uint32_t kAreaForBlocks = 160;
/// Depth limits are found again once about this many pixels may have come nearer.
constexpr uint32_t kAreaForNewLimits = 2048;

template <class T>
T* withRoomFor(std::vector<T>& values, size_t count) {
    if (values.size() < count) values.resize(count);
    return values.data();
}

bool overlap(const Fragment& a, const Fragment& b) { return (a.offset == b.offset) & ((a.mask & b.mask) != 0); }

bool isFlat(const Primitive& primitive, uint32_t varyings) {
    const auto row = [&](size_t corner, uint32_t first) {
        return _mm_load_ps(reinterpret_cast<const float*>(primitive.corners[corner] + 1) + first);
    };
    for (uint32_t first = 0; first < varyings; first += 4) {
        const __m128 values = row(0, first);
        if (_mm_movemask_ps(_mm_or_ps(_mm_cmpneq_ps(values, row(1, first)), _mm_cmpneq_ps(values, row(2, first)))))
            return false;
    }
    return true;
}

/// The second block of the first pair that is in one place.
const Fragment* endOfDisjointPairs(const Fragment* first, const Fragment* end) {
    for (; end - first >= 2; first += 2) {
        if (first[0].offset == first[1].offset) return first + 1;
    }
    return end;
}

/// Pads quads that start at `first` to whole vectors.
Fragment* padded(const Fragment* first, Fragment* end) {
    for (; (end - first) % 4 != 0; ++end) *end = {end[-1].primitive, end[-1].offset, 0};
    return end;
}

} // namespace

uint64_t TileWorker::run(const Framebuffer& framebuffer, uint32_t tile, const Segment* segments) {
    framebuffer_ = &framebuffer;
    const TilePlace place = framebuffer.grid.place(tile);
    planes_.start(framebuffer, place);
    state_.x = place.x;
    state_.y = place.y;
    limitDirection_ = 0;
    while (segments) {
        segments = gather(segments);
        for (uint32_t first = 0; first < primitiveCount_;) {
            if (frame_.watchdog() && frame_.watchdog()->fired()) break;
            const Run run = runFrom(first);
            rasterize(run);
            first += run.count;
        }
        shadeVisible();
    }
    planes_.finish(frame_);
    return std::exchange(pixelsShaded_, 0);
}

const Segment* TileWorker::gather(const Segment* segments) {
    // Kernels read whole vectors of primitives, and runFrom looks ahead.
    constexpr uint32_t kPadding = 16;
    primitiveCount_ = 0;
    for (; segments && primitiveCount_ < kPrimitivesAtOnce; segments = segments->next) {
        const Primitive** end =
            withRoomFor(primitives_, primitiveCount_ + segments->count + kPadding) + primitiveCount_;
        std::copy_n(segments->primitives, segments->count, end);
        primitiveCount_ += segments->count;
    }
    std::fill_n(&primitives_[primitiveCount_], kPadding, primitives_[0]);
    return segments;
}

TileWorker::Run TileWorker::runFrom(uint32_t first) const {
    const Draw& draw = drawOf(primitives_[first]);
    const uint32_t limit = std::min(primitiveCount_, first + TileTriangles::kCapacity);
    uint32_t known = draw.number;
    uint32_t end = first;
    for (; end < limit; ++end) {
        const Primitive* primitive = primitives_[end];
        prefetch(primitives_[end + 15]);
        if (primitive->drawNumber() != known) {
            if (drawOf(primitive).group != draw.group) break;
            known = primitive->drawNumber();
        }
        for (const Vertex* corner : primitive->corners) prefetch(corner);
    }
    return {&draw, first, end - first};
}

void TileWorker::rasterize(const Run& run) {
    const Draw& draw = *run.draw;
    const Rasterization& rasterization = draw.pipeline->rasterization;
    (*rasterization.setup)(frame_, draw.parameters, &primitives_[run.first], run.count, &state_);
    Cells cells = 0;
    uint32_t area = 0;
    for (uint32_t i = 0; i < run.count; ++i) {
        cells |= state_.triangles.cells[i];
        area += state_.triangles.area[i];
    }

    const bool ordered = rasterization.shading == Shading::Ordered;
    const Attachments now = ordered ? ~0U : kDepthBit;
    if (rasterization.written & now & ~kDepthBit && cells & pendingCells_) shadeVisible();
    if (rasterization.limitDirection) prepareDepthLimits(rasterization, cells);
    planes_.load(rasterization.used & now, cells);
    planes_.markWritten(rasterization.written & now, cells);

    state_.nextTriangle = 0;
    if (ordered) {
        shadeInOrder(run, framebuffer_->formats.samples == 1 && area >= run.count * kAreaForBlocks);
    } else {
        (*rasterization.kernels[0][draw.parameters->cutsBlocks])(frame_, draw.parameters, &primitives_[run.first],
                                                                 run.count, &state_, planes_.data(), run.first + 1);
        draw.count(&Statistics::samplesPassed, state_.samplesPassed);
    }
    if (rasterization.shading == Shading::Deferred) {
        draw.count(&Statistics::pixelInvocations, state_.pixelsShaded);
        if (!pendingCells_) firstPendingDraw_ = draw.number;
        severalPendingDraws_ = (pendingCells_ && severalPendingDraws_) ||
                               primitives_[run.first + run.count - 1]->drawNumber() != firstPendingDraw_;
        pendingCells_ |= cells;
    }
    if (rasterization.writesDepth) noteDepthWrites(rasterization, cells, area);
}

void TileWorker::prepareDepthLimits(const Rasterization& rasterization, Cells cells) {
    const std::optional<Fill>& clear = framebuffer_->attachments[kDepthAttachment].clear;
    if (limitDirection_ != rasterization.limitDirection) {
        // Nothing hides behind depths that have only just been cleared.
        const bool untouched = clear && clear->mask[0] & 1 && !planes_.loaded(kDepthAttachment);
        limitDirection_ = rasterization.limitDirection;
        state_.depthLimits.fill(INT32_MAX);
        staleLimits_ = untouched ? 0 : kAllCells;
        areaSinceLimits_ = untouched ? 0 : kAreaForNewLimits;
    }
    const Cells stale = staleLimits_ & cells;
    if (!stale || areaSinceLimits_ < kAreaForNewLimits) return;
    planes_.load(kDepthBit, stale);
    const TargetFormats& formats = framebuffer_->formats;
    (*framebuffer_->depthLimitKernel)(frame_, &state_, planes_.data() + formats.depthOffset(), stale,
                                      depthBitsOf(formats.depth), limitDirection_ < 0 ? ~0U : 0U);
    staleLimits_ &= ~stale;
    if (!staleLimits_) areaSinceLimits_ = 0;
}

void TileWorker::noteDepthWrites(const Rasterization& rasterization, Cells cells, uint32_t area) {
    if (rasterization.writeDirection != limitDirection_) limitDirection_ = 0;
    if (areaSinceLimits_ >= kAreaForNewLimits) areaSinceLimits_ = 0;
    staleLimits_ |= cells;
    areaSinceLimits_ += area;
}

void TileWorker::shadeInOrder(const Run& run, bool blocks) {
    const Draw& draw = *run.draw;
    const Rasterization& rasterization = draw.pipeline->rasterization;
    const LazyKernel& kernel = *rasterization.kernels[blocks][draw.parameters->cutsBlocks];
    state_.fragmentLimit = &inOrder_[kFragmentsInOrder];
    while (state_.nextTriangle < run.count) {
        state_.fragmentEnd = inOrder_.data();
        kernel(frame_, draw.parameters, &primitives_[run.first], run.count, &state_, planes_.data(), 0U);
        if (rasterization.testsLate) state_.samplesPassed = 0;
        state_.fragmentEnd->primitive = nullptr;
        for (Fragment* first = inOrder_.data(); first != state_.fragmentEnd;) {
            const uint32_t number = first->primitive->drawNumber();
            Fragment* end = std::partition_point(first, state_.fragmentEnd, [&](const Fragment& fragment) {
                return fragment.primitive->drawNumber() == number;
            });
            if (blocks)
                shade(drawOf(first->primitive), true, first, end);
            else
                shade(drawOf(first->primitive), false, separated_.data(), separateOverlaps(first, end));
            first = end;
        }
        draw.count(&Statistics::samplesPassed, state_.samplesPassed);
        draw.count(&Statistics::pixelInvocations, state_.pixelsShaded);
    }
}

/// Copies quads, and starts a new vector wherever one would otherwise read what it also writes.
Fragment* TileWorker::separateOverlaps(const Fragment* first, const Fragment* end) {
    if (!drawOf(first->primitive).pipeline->rasterization.readsTargets) return std::copy(first, end, separated_.data());
    Fragment* next = separated_.data();
    while (first != end) {
        const Fragment* quads = first;
        size_t count = std::min<size_t>(end - first, 4);
        const bool second = overlap(quads[0], quads[1]);
        const bool third = overlap(quads[0], quads[2]) | overlap(quads[1], quads[2]);
        const bool fourth = overlap(quads[0], quads[3]) | overlap(quads[1], quads[3]) | overlap(quads[2], quads[3]);
        if (second | third | fourth) count = std::min<size_t>(count, second ? 1 : third ? 2 : 3);
        std::copy_n(quads, 4, next);
        if (count < 4) padded(next, next + count);
        first += count;
        next += 4;
    }
    return next;
}

void TileWorker::shade(const Draw& draw, bool blocks, Fragment* first, Fragment* end) {
    pixelsShaded_ += (end - first) * (blocks ? kBlockLanes : 4);
    if (!blocks) return runKernel(draw, Fragments::Quads, first, padded(first, end));
    if (!draw.pipeline->pixelKernels[std::to_underlying(Fragments::FlatBlocks)]) return shadeBlocks(draw, first, end);

    const uint32_t varyings = draw.pipeline->varyings.firstFlat;
    for (bool flat = isFlat(*first->primitive, varyings); first != end; flat = !flat) {
        Fragment* last = first + 1;
        while (last != end && (last->primitive == last[-1].primitive || isFlat(*last->primitive, varyings) == flat))
            ++last;
        if (flat)
            runKernel(draw, Fragments::FlatBlocks, first, last);
        else
            shadeBlocks(draw, first, last);
        first = last;
    }
}

void TileWorker::shadeBlocks(const Draw& draw, const Fragment* first, const Fragment* end) {
    const std::atomic_ref allowance(draw.pipeline->blocksAsQuads);
    if (allowance.load(std::memory_order_relaxed) > 0) {
        allowance -= static_cast<int32_t>(end - first);
        const uint32_t samples = framebuffer_->formats.firstPixelOfQuad();
        Fragment* next = separated_.data();
        for (; first != end; ++first) {
            for (uint32_t quad = 0; quad < 4; ++quad)
                *next++ = {first->primitive, first->offset + quad * 16, (first->mask >> quad * 4 & 15) * samples};
        }
        return runKernel(draw, Fragments::Quads, separated_.data(), next);
    }
    while (first != end) {
        const Fragment* stop = draw.pipeline->pairsOrderedBlocks ? endOfDisjointPairs(first, end) : end;
        runKernel(draw, Fragments::Blocks, std::exchange(first, stop), stop);
    }
}

void TileWorker::runKernel(const Draw& draw, Fragments kind, const Fragment* first, const Fragment* end) {
    (*draw.pipeline->pixelKernels[std::to_underlying(kind)])(frame_, &draw, first, end, &state_, planes_.data());
}

void TileWorker::shadeVisible() {
    if (!pendingCells_) return;
    const size_t mostQuads = size_t{kQuadsInTile} * 4 * framebuffer_->formats.samples + kBlockLanes;
    VisibleList list{withRoomFor(quadPlaces_, mostQuads), withRoomFor(quadMasks_, mostQuads), blockPlaces_.data()};
    (*framebuffer_->visibilityKernel)(frame_, &list, planes_.data(), pendingCells_);
    const auto blockCount = static_cast<uint32_t>(list.blockPlaces - blockPlaces_.data());
    const auto quadCount = static_cast<uint32_t>(list.quadPlaces - quadPlaces_.data());

    const Attachments colors = framebuffer_->bound & ~kDepthBit;
    if (blockCount + quadCount > 0) {
        if (!overwritesPendingCells(blockCount, quadCount)) planes_.load(colors, pendingCells_);
        planes_.markWritten(colors, pendingCells_);
        shadePlaces(true, blockCount);
        shadePlaces(false, quadCount);
    }
    pendingCells_ = 0;
}

bool TileWorker::overwritesPendingCells(uint32_t blockCount, uint32_t quadCount) const {
    const uint32_t blocks = std::popcount(pendingCells_) * 16;
    if (blockCount * 2 < blocks) return false;
    uint32_t samples = 0;
    for (uint32_t i = 0; i < quadCount; ++i) samples += std::popcount(quadMasks_[i]);
    return samples == (blocks - blockCount) * kBlockLanes * framebuffer_->formats.samples;
}

void TileWorker::shadePlaces(bool blocks, uint32_t count) {
    if (count == 0) return;
    const uint32_t* places = blocks ? blockPlaces_.data() : quadPlaces_.data();
    const auto primitiveAt = [&](uint32_t i) { return primitives_[(places[i] >> VisibleList::kNumberShift) - 1]; };
    const auto fragmentAt = [&](uint32_t i) {
        return Fragment{primitiveAt(i), places[i] % kQuadsInTile * 16, blocks ? 0xffff : quadMasks_[i]};
    };
    if (!severalPendingDraws_) {
        Fragment* fragments = withRoomFor(visible_, count + 4);
        for (uint32_t i = 0; i < count; ++i) fragments[i] = fragmentAt(i);
        fragments[count].primitive = nullptr;
        return shade(*framebuffer_->draws[firstPendingDraw_], blocks, fragments, fragments + count);
    }

    byDraw_.clear();
    byDraw_.reserve(framebuffer_->draws.size());
    for (uint32_t i = 0; i < count; ++i) byDraw_.count(primitiveAt(i)->drawNumber());
    Fragment* fragments = withRoomFor(visible_, count + byDraw_.size() * 3 + 4);
    visibleDraws_.clear();
    byDraw_.layOut([&](uint32_t draw, uint32_t start, uint32_t size) {
        visibleDraws_.push_back({draw, start, size});
        fragments[start + size].primitive = nullptr;
        return start + (size + 3) / 4 * 4;
    });
    for (uint32_t i = 0; i < count; ++i) fragments[byDraw_.takePlace(primitiveAt(i)->drawNumber())] = fragmentAt(i);
    for (const auto& [draw, start, size] : visibleDraws_)
        shade(*framebuffer_->draws[draw], blocks, fragments + start, fragments + start + size);
}

} // namespace weft::raster
