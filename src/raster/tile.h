#pragma once

#include "raster/binner.h"
#include "raster/tile_planes.h"

namespace weft::raster {

/// One thread's means to draw tiles.
class TileWorker {
public:
    /// Returns how many pixels it shaded.
    uint64_t run(const Framebuffer& framebuffer, uint32_t tile, const Segment* segments);

private:
    /// Neighbouring primitives, of draws in one group.
    struct Run {
        const Draw* draw; ///< The first's.
        uint32_t first;
        uint32_t count;
    };

    [[nodiscard]] const Draw& drawOf(const Primitive* primitive) const {
        return *framebuffer_->draws[primitive->drawNumber()];
    }
    const Segment* gather(const Segment* segments);
    [[nodiscard]] Run runFrom(uint32_t first) const;
    void rasterize(const Run& run);
    void prepareDepthLimits(const Rasterization& rasterization, Cells cells);
    void noteDepthWrites(const Rasterization& rasterization, Cells cells, uint32_t area);
    void shadeInOrder(const Run& run, bool blocks);
    /// `end` must have room for three more.
    void shade(const Draw& draw, bool blocks, Fragment* first, Fragment* end);
    void shadeBlocks(const Draw& draw, const Fragment* first, const Fragment* end);
    void runKernel(const Draw& draw, Fragments kind, const Fragment* first, const Fragment* end);
    Fragment* separateOverlaps(const Fragment* first, const Fragment* end);

    void shadeVisible();
    [[nodiscard]] bool overwritesPendingCells(uint32_t blockCount, uint32_t quadCount) const;
    void shadePlaces(bool blocks, uint32_t count);

    static constexpr uint32_t kFragmentsInOrder = 256; ///< About how many are shaded at a time.
    static constexpr uint32_t kMostInOrder = kFragmentsInOrder + kQuadsInTile + 4;

    TileState state_{};
    jit::Frame frame_;
    const Framebuffer* framebuffer_ = nullptr;
    TilePlanes planes_;
    std::vector<const Primitive*> primitives_; ///< A primitive's number is its index plus one.
    uint32_t primitiveCount_ = 0;
    uint64_t pixelsShaded_ = 0;

    int8_t limitDirection_ = 0;
    Cells staleLimits_ = 0;
    uint32_t areaSinceLimits_ = 0;

    Cells pendingCells_ = 0; ///< Those with visible triangles that have not been shaded.
    uint32_t firstPendingDraw_ = 0;
    bool severalPendingDraws_ = false;
    Buckets byDraw_;
    std::vector<uint32_t> quadPlaces_;
    std::vector<uint32_t> quadMasks_;
    std::array<uint32_t, kQuadsInTile / 4 + 1> blockPlaces_{};
    struct DrawFragments {
        uint32_t draw;
        uint32_t start;
        uint32_t count;
    };
    std::vector<DrawFragments> visibleDraws_;
    std::vector<Fragment> visible_;

    std::array<Fragment, kMostInOrder> inOrder_{};
    std::array<Fragment, size_t{kMostInOrder} * 4> separated_{};
};

} // namespace weft::raster
