#pragma once

#include "raster/assembly.h"
#include "raster/binner.h"
#include "raster/framebuffer.h"
#include "raster/timeline.h"

namespace weft::raster {

class GeometryWorker;
class TileWorker;

/// What all passes share: the scratch memory of each thread, and of replay.
struct Crew {
    explicit Crew(Workers& workers);
    ~Crew();

    PerWorker<GeometryWorker> geometry;
    PerWorker<TileWorker> tiles;
    std::vector<Piece> pieces; ///< Of the open pass's next chunk.
    double amplifiedShare = 1; ///< How much of the most that they could make, stages have lately made.
};

/// A step that may hold draws to one set of targets. Their geometry starts as they are added, in chunks, and the tiles
/// are its job.
class Pass final : public Step {
public:
    /// About how many primitives one task takes to the bins.
    static constexpr uint32_t kChunkPrimitives = 4096;
    /// About the most that its geometry may take.
    static constexpr uint64_t kMostBytes = sizeof(void*) == 8 ? uint64_t{96} << 20 : uint64_t{48} << 20;

    Pass(Timeline& timeline, Crew& crew);

    /// Whether it has targets, and so takes draws.
    [[nodiscard]] bool hasWork() const { return hasTargets_; }
    /// Once its framebuffer is filled in.
    void startDrawing() noexcept;
    Framebuffer& framebuffer() { return framebuffer_; }

    using Step::add;
    /// Numbers a copy of the draw.
    const Draw* add(const Draw& draw);
    void add(const Piece& piece);
    /// Whether its geometry may take as much memory as a pass should. It may wait for some of it to find out.
    [[nodiscard]] bool isFull() {
        const bool surelyFits = pending_.amplified == 0 && pending_.plain <= kMostUnmeasured &&
                                measuredBytes_ + pending_.plain + memory().size() <= kMostBytes;
        return !surelyFits && measure();
    }

    void finishGeometry() noexcept;
    /// Hands it to the timeline.
    void submit() noexcept;

private:
    /// An estimate misses the further tiles of large triangles, so where address space is short it is checked early.
    static constexpr uint64_t kMostUnmeasured = sizeof(void*) == 8 ? kMostBytes : uint64_t{12} << 20;

    /// The most that some geometry could take, by whether it goes through Stages.
    struct Bytes {
        uint64_t plain = 0;
        uint64_t amplified = 0;
    };
    struct Chunk;
    struct GeometryMemory : Arena {
        GeometryMemory() : Arena(size_t{256} << 10) {}
    };
    struct Bin {
        const Segment* first = nullptr;
        size_t entries = 0;
    };

    [[nodiscard]] uint64_t expectedBytes();
    bool measure();
    void startChunk(bool isLast) noexcept;
    void awaitOldestChunk() noexcept;
    void finishChunk() noexcept;
    /// Returns the count of the bins' entries.
    size_t linkSegments();
    void planTiles();
    void reset() noexcept override;

    Crew& crew_;
    bool hasTargets_ = false;
    Framebuffer framebuffer_;
    PerWorker<GeometryMemory> geometryMemory_;

    Chunk* lastChunk_ = nullptr;
    Chunk* oldestPending_ = nullptr; ///< The first that replay has not waited for.
    std::atomic<uint32_t> unfinishedChunks_{0};
    uint32_t nextWeight_ = 0; ///< These two are of the next chunk.
    Bytes nextBytes_;
    Bytes pending_; ///< Of the chunks that have not been waited for, and of the next.
    uint64_t measuredBytes_ = 0;

    std::vector<Bin> bins_;
    std::vector<uint32_t> tiles_; ///< In the order that they start.
};

} // namespace weft::raster
