#include "raster/pass.h"

#include "raster/geometry.h"
#include "raster/tile.h"

#include <algorithm>

namespace weft::raster {
namespace {

/// The most that the chunks under way could take, if their stages made all that they might. They seldom do, so on
/// x64 this leaves room for a few dozen threads.
constexpr uint64_t kMostBytesAtRisk = sizeof(void*) == 8 ? uint64_t{768} << 20 : Pass::kMostBytes;
/// A draw costs about as much as this many primitives.
constexpr uint32_t kPieceWeight = 8;
/// Waking another thread would take longer than this many tiles with this many primitives.
constexpr size_t kFewTiles = 4;
constexpr size_t kFewPrimitives = 64;
/// Past this, a list is freed rather than kept for the next pass.
constexpr size_t kMostKeptEntries = 16384;

template <class T>
void empty(std::vector<T>& values) noexcept {
    if (values.capacity() > kMostKeptEntries) values = std::vector<T>();
    values.clear();
}

} // namespace

struct Pass::Chunk final : Job {
    Chunk(Pass& owner, gsl::span<const Piece> its) : pass(owner), pieces(its) {}

    void run(uint32_t /*task*/) override {
        Arena& memory = pass.geometryMemory_.local();
        const size_t before = memory.size();
        segments = pass.crew_.geometry.use(
            [&](GeometryWorker& worker) { return worker.run(pieces, pass.framebuffer_.grid, memory); });
        usedBytes = memory.size() - before;
    }
    void finish() noexcept override {
        done = true;
        pass.finishChunk();
    }

    Pass& pass;
    gsl::span<const Piece> pieces;
    Bytes mostBytes;
    Chunk* previous = nullptr;
    Chunk* next = nullptr;

    gsl::span<Segment> segments;
    uint64_t usedBytes = 0;
    std::atomic<bool> done = false;
};

Crew::Crew(Workers& workers) : geometry(workers), tiles(workers) {}
Crew::~Crew() = default;

Pass::Pass(Timeline& timeline, Crew& crew) : Step(timeline), crew_(crew), geometryMemory_(timeline.workers()) {}

void Pass::startDrawing() noexcept {
    hasTargets_ = true;
    // The next chunk counts too, until the pass is submitted.
    unfinishedChunks_ = 1;
    hold();
}

const Draw* Pass::add(const Draw& draw) {
    Draw* copy = memory().make(draw);
    copy->number = static_cast<uint32_t>(framebuffer_.draws.size());
    framebuffer_.draws.push_back(copy);
    return copy;
}

void Pass::add(const Piece& piece) {
    crew_.pieces.push_back(piece);
    const Draw& draw = *piece.draw;
    const uint32_t primitives = piece.primitiveLimit * piece.instanceCount;
    if (draw.staged) {
        const uint64_t bytes = primitives * draw.staged->cost.mostBytes;
        nextBytes_.amplified += bytes;
        pending_.amplified += bytes;
        nextWeight_ += primitives * draw.staged->cost.weight + kPieceWeight;
    } else {
        const VaryingLayout& varyings = draw.pipeline->varyings;
        const uint64_t bytes =
            uint64_t{primitives + kPieceWeight} * (varyings.vertexBytes() + primitiveBytes(*draw.parameters, varyings));
        nextBytes_.plain += bytes;
        pending_.plain += bytes;
        nextWeight_ += primitives + kPieceWeight;
    }
    if (nextWeight_ >= kChunkPrimitives) startChunk(false);
}

uint64_t Pass::expectedBytes() {
    return measuredBytes_ + pending_.plain + memory().size() +
           static_cast<uint64_t>(static_cast<double>(pending_.amplified) * crew_.amplifiedShare);
}

bool Pass::measure() {
    while (expectedBytes() > kMostBytes || pending_.amplified > kMostBytesAtRisk || pending_.plain > kMostUnmeasured) {
        // With half the room surely used, what is left is not worth waiting for each chunk.
        const bool halfUsed = measuredBytes_ + pending_.plain + memory().size() > kMostBytes / 2;
        if (!oldestPending_ || (halfUsed && expectedBytes() > kMostBytes)) return true;
        awaitOldestChunk();
    }
    return false;
}

void Pass::startChunk(bool isLast) noexcept {
    if (crew_.pieces.empty()) return;
    Workers& workers = timeline().workers();
    const bool isSmall = isLast && nextWeight_ <= kFewPrimitives && framebuffer_.grid.size() <= kFewTiles;
    try {
        auto* pieces = memory().allocate<Piece>(crew_.pieces.size());
        std::ranges::uninitialized_copy(crew_.pieces, gsl::span(pieces, crew_.pieces.size()));
        auto* chunk = new (memory().allocate<Chunk>(1)) Chunk(*this, {pieces, crew_.pieces.size()});
        chunk->name = "geometry";
        chunk->traceId = trace::newJob();
        // Replay is about to wait for stream output.
        chunk->rank = crew_.pieces.back().output ? kUrgent + 1 : rank;
        chunk->mostBytes = nextBytes_;
        chunk->previous = std::exchange(lastChunk_, chunk);
        if (chunk->previous) chunk->previous->next = chunk;
        if (!oldestPending_) oldestPending_ = chunk;
        ++unfinishedChunks_;
        trace::post(chunk->traceId, chunk->rank);
        trace::order(chunk->traceId, timeline().linkOf(serial()));
        workers.post(*chunk, isSmall ? 0 : 1);
    } catch (const std::bad_alloc&) {
        workers.absorbException();
    }
    crew_.pieces.clear();
    nextWeight_ = 0;
    nextBytes_ = {};
}

void Pass::awaitOldestChunk() noexcept {
    const Chunk& chunk = *std::exchange(oldestPending_, oldestPending_->next);
    const trace::Wait traced("wait for geometry", chunk.traceId);
    timeline().workers().waitUntil([&] { return chunk.done.load(); });
    const auto [plain, amplified] = chunk.mostBytes;
    measuredBytes_ += chunk.usedBytes;
    pending_.plain -= plain;
    pending_.amplified -= amplified;
    if (amplified == 0) return;
    const auto made = static_cast<double>(chunk.usedBytes - std::min(chunk.usedBytes, plain));
    crew_.amplifiedShare = (3 * crew_.amplifiedShare + std::min(made / static_cast<double>(amplified), 1.0)) / 4;
}

void Pass::finishGeometry() noexcept {
    startChunk(true);
    while (oldestPending_) awaitOldestChunk();
}

void Pass::submit() noexcept {
    if (!hasTargets_) return timeline().submit(*this, false, 0);
    startChunk(true);
    trace::post(timeline().linkOf(serial()), rank);
    trace::order(timeline().linkOf(serial()), traceId);
    timeline().submit(*this, true, expectedBytes());
    finishChunk();
}

void Pass::finishChunk() noexcept {
    if (--unfinishedChunks_ != 0) return;
    noteGeometryDone();
    try {
        const trace::Task traced("link bins", timeline().linkOf(serial()));
        planTiles();
    } catch (const std::bad_alloc&) {
        timeline().workers().absorbException();
    }
    release();
}

size_t Pass::linkSegments() {
    size_t entries = 0;
    for (const Chunk* chunk = lastChunk_; chunk; chunk = chunk->previous) {
        for (Segment& segment : chunk->segments) {
            if (segment.tile >= bins_.size()) bins_.resize(segment.tile + 1);
            Bin& bin = bins_[segment.tile];
            if (!bin.first) tiles_.push_back(segment.tile);
            segment.next = std::exchange(bin.first, &segment);
            bin.entries += segment.count;
            entries += segment.count;
        }
    }
    return entries;
}

void Pass::planTiles() {
    const size_t entries = linkSegments();
    // Heavy tiles start first, so that none is left to run alone at the end. The others stay beside their neighbours,
    // with which they share vertices and texels.
    const size_t mean = entries / std::max<size_t>(tiles_.size(), 1) + 1;
    std::ranges::sort(tiles_, {}, [&](uint32_t tile) { return std::pair(~std::max(bins_[tile].entries, mean), tile); });
    if (framebuffer_.cleared || framebuffer_.conversion) {
        bins_.resize(std::max<size_t>(bins_.size(), framebuffer_.grid.size()));
        for (uint32_t tile = 0; tile < framebuffer_.grid.size(); ++tile) {
            if (!bins_[tile].first) tiles_.push_back(tile);
        }
    }
    const auto count = static_cast<uint32_t>(tiles_.size());
    const bool isSmall = count == 1 || (count <= kFewTiles && entries <= kFewPrimitives);
    setJob("tile", count, isSmall ? 0 : count, [this](uint32_t task) {
        const uint32_t tile = tiles_[task];
        const uint64_t shaded =
            crew_.tiles.use([&](TileWorker& worker) { return worker.run(framebuffer_, tile, bins_[tile].first); });
        std::atomic_ref(activity().pixelsShaded).fetch_add(shaded, std::memory_order_relaxed);
    });
}

void Pass::reset() noexcept {
    Step::reset();
    if (!std::exchange(hasTargets_, false)) return;
    empty(framebuffer_.draws);
    geometryMemory_.forEach([](Arena& memory) { memory.clear(); });
    lastChunk_ = oldestPending_ = nullptr;
    pending_ = {};
    measuredBytes_ = 0;
    for (const uint32_t tile : tiles_) bins_[tile] = {};
    if (bins_.size() > kMostKeptEntries) empty(bins_);
    empty(tiles_);
}

} // namespace weft::raster
