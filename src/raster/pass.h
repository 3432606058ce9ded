#pragma once

#include "raster/assembly.h"
#include "raster/binner.h"
#include "raster/framebuffer.h"
#include "raster/workers.h"

#include <deque>

namespace weft::raster {

class GeometryWorker;
class TileWorker;

/// The threads, with the scratch memory of each.
struct Crew {
    explicit Crew(Workers& threads);
    ~Crew();

    Workers& workers;
    PerWorker<GeometryWorker> geometry;
    PerWorker<TileWorker> tiles;
};

/// Something to do once all work before it has finished. It gets the counts of all that work.
struct Marker {
    void (*reached)(void* subject, const Statistics& total);
    void* subject;
};

/// Draws to one set of targets. Their geometry starts as they are added, in chunks; the tiles start at the end.
class Pass {
public:
    /// About how many primitives one task takes to the bins.
    static constexpr uint32_t kChunkPrimitives = 4096;

    explicit Pass(Crew& crew);

    /// Unique in the process while the pass has work, and otherwise one that no resource has been marked with.
    [[nodiscard]] uint64_t serial() const { return serial_; }
    [[nodiscard]] bool hasWork() const { return serial_ != kIdle; }
    /// Its framebuffer must then be filled in.
    void open();
    Framebuffer& framebuffer() { return framebuffer_; }

    /// For what its draws refer to. Only replay may use it.
    Arena& memory() { return memory_; }
    void keepAlive(const RefCounted* object) { kept_.emplace_back(object); }
    /// Where the draws up to the next marker count.
    Statistics* counters();
    void add(const Marker& marker);

    /// Numbers a copy of the draw.
    const Draw* add(const Draw& draw);
    void add(const Piece& piece);
    /// Whether its geometry may take as much memory as a pass should. It may wait for the geometry to find out.
    [[nodiscard]] bool isFull();
    /// Compiles a kernel on another thread before the tiles need it.
    void prepare(const LazyKernel& kernel);

    void finishGeometry();
    void startTiles();
    /// Waits for the tiles, adds the counts to `total`, reaches the markers, and leaves the pass without work.
    void retire(Statistics& total);
    /// Waits for its tasks and drops the rest.
    void abandon() noexcept;

private:
    static constexpr uint64_t kIdle = ~uint64_t{0};

    struct Chunk {
        std::vector<Piece> pieces;
        gsl::span<Segment> segments;
    };
    struct Event {
        const Statistics* counters;
        Marker marker;
    };
    struct GeometryMemory : Arena {
        GeometryMemory() : Arena(size_t{256} << 10) {}
    };

    void runChunk(Chunk& chunk);
    /// Returns the count of the bins' entries.
    size_t linkSegments();
    void reset() noexcept;

    Crew& crew_;
    uint64_t serial_ = kIdle;
    Framebuffer framebuffer_;
    Arena memory_{size_t{64} << 10};
    PerWorker<GeometryMemory> geometryMemory_;
    std::vector<Ref<const RefCounted>> kept_;
    Statistics* counters_ = nullptr;
    std::vector<Event> events_;

    std::deque<Chunk> chunks_; ///< Kept from pass to pass, for their capacity.
    size_t chunkCount_ = 0;    ///< Of those that have been started.
    uint32_t chunkWeight_ = 0; ///< Of the next.
    uint64_t estimatedBytes_ = 0;
    bool amplifies_ = false; ///< The estimate includes the most that some stage could make.

    std::vector<const Segment*> bins_;
    std::vector<uint32_t> binnedTiles_;
    TaskGroup tasks_; ///< Last, so that it is waited for before the rest goes.
};

} // namespace weft::raster
