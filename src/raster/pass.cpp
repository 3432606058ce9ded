#include "raster/pass.h"

#include "raster/geometry.h"
#include "raster/tile.h"

#include <algorithm>

namespace weft::raster {
namespace {

constexpr uint64_t kMostBytes = sizeof(void*) == 8 ? uint64_t{96} << 20 : uint64_t{48} << 20;
/// A draw costs about as much as this many primitives.
constexpr uint32_t kPieceWeight = 8;

} // namespace

Crew::Crew(Workers& threads) : workers(threads), geometry(threads), tiles(threads) {}
Crew::~Crew() = default;

Pass::Pass(Crew& crew) : crew_(crew), geometryMemory_(crew.workers), tasks_(crew.workers) {}

void Pass::open() {
    // Devices may share resources, so they must not share serial numbers.
    static std::atomic<uint64_t> lastSerial{0};
    serial_ = ++lastSerial;
}

Statistics* Pass::counters() {
    if (!counters_) counters_ = memory_.make(Statistics{});
    return counters_;
}

void Pass::add(const Marker& marker) { events_.push_back({std::exchange(counters_, nullptr), marker}); }

const Draw* Pass::add(const Draw& draw) {
    Draw* copy = memory_.make(draw);
    copy->number = static_cast<uint32_t>(framebuffer_.draws.size());
    framebuffer_.draws.push_back(copy);
    return copy;
}

void Pass::add(const Piece& piece) {
    if (chunkCount_ == chunks_.size()) chunks_.emplace_back();
    Chunk& chunk = chunks_[chunkCount_];
    chunk.pieces.push_back(piece);
    const Draw& draw = *piece.draw;
    const uint32_t primitives = piece.primitiveLimit * piece.instanceCount;
    if (draw.staged) {
        amplifies_ = true;
        estimatedBytes_ += primitives * draw.staged->cost.mostBytes;
        chunkWeight_ += primitives * draw.staged->cost.weight + kPieceWeight;
    } else {
        const VaryingLayout& varyings = draw.pipeline->varyings;
        estimatedBytes_ +=
            uint64_t{primitives + kPieceWeight} * (varyings.vertexBytes() + primitiveBytes(*draw.parameters, varyings));
        chunkWeight_ += primitives + kPieceWeight;
    }
    if (chunkWeight_ < kChunkPrimitives) return;
    chunkWeight_ = 0;
    ++chunkCount_;
    tasks_.run([this, &chunk] { runChunk(chunk); });
}

bool Pass::isFull() {
    if (estimatedBytes_ + memory_.size() <= kMostBytes) return false;
    if (!std::exchange(amplifies_, false)) return true;
    // Stages seldom make all that they could. With half the room still free, going on is worth the next wait.
    finishGeometry();
    uint64_t used = 0;
    geometryMemory_.forEach([&](const Arena& memory) { used += memory.size(); });
    if (used + memory_.size() > kMostBytes / 2) return true;
    estimatedBytes_ = used;
    return false;
}

void Pass::prepare(const LazyKernel& kernel) {
    if (crew_.workers.count() > 1 && !kernel.isCompiled()) tasks_.run([&kernel] { kernel.compile(); });
}

void Pass::runChunk(Chunk& chunk) {
    chunk.segments = crew_.geometry.local().run(chunk.pieces, framebuffer_.grid, geometryMemory_.local());
}

void Pass::finishGeometry() {
    if (std::exchange(chunkWeight_, 0) > 0) runChunk(chunks_[chunkCount_++]);
    tasks_.wait();
}

size_t Pass::linkSegments() {
    size_t entries = 0;
    for (size_t i = chunkCount_; i-- > 0;) {
        for (Segment& segment : chunks_[i].segments) {
            if (segment.tile >= bins_.size()) bins_.resize(segment.tile + 1);
            segment.next = std::exchange(bins_[segment.tile], &segment);
            if (!segment.next) binnedTiles_.push_back(segment.tile);
            entries += segment.count;
        }
    }
    std::ranges::sort(binnedTiles_);
    return entries;
}

void Pass::startTiles() {
    const size_t entries = linkSegments();
    const bool everyTile = framebuffer_.cleared || framebuffer_.conversion;
    const auto count = everyTile ? framebuffer_.grid.size() : static_cast<uint32_t>(binnedTiles_.size());
    const auto runTile = [this, everyTile](uint32_t index) {
        const uint32_t tile = everyTile ? index : binnedTiles_[index];
        crew_.tiles.local().run(framebuffer_, tile, tile < bins_.size() ? bins_[tile] : nullptr);
    };
    // Waking another thread would take longer than so little work.
    if (count > 4 || entries > 64) return tasks_.runEach(count, runTile);
    for (uint32_t i = 0; i < count; ++i) runTile(i);
}

void Pass::retire(Statistics& total) {
    tasks_.wait();
    for (const auto& [counters, marker] : events_) {
        if (counters) total += *counters;
        marker.reached(marker.subject, total);
    }
    if (counters_) total += *counters_;
    reset();
}

void Pass::abandon() noexcept {
    tasks_.abandon();
    reset();
}

void Pass::reset() noexcept {
    serial_ = kIdle;
    framebuffer_.draws.clear();
    memory_.clear();
    geometryMemory_.forEach([](Arena& memory) { memory.clear(); });
    kept_.clear();
    counters_ = nullptr;
    events_.clear();
    for (size_t i = 0; i <= chunkCount_ && i < chunks_.size(); ++i) chunks_[i].pieces.clear();
    chunkCount_ = 0;
    chunkWeight_ = 0;
    estimatedBytes_ = 0;
    amplifies_ = false;
    for (const uint32_t tile : binnedTiles_) bins_[tile] = nullptr;
    binnedTiles_.clear();
}

} // namespace weft::raster
