#pragma once

#include "raster/framebuffer.h"

namespace weft::raster {

/// A tile's copy of its targets. A cell is loaded or cleared when it is first needed, and stored only if it changed.
class TilePlanes {
public:
    void start(const Framebuffer& framebuffer, const TilePlace& place);
    [[nodiscard]] std::byte* data() const { return block_->data(); }
    /// Those that lie within the targets.
    [[nodiscard]] Cells cells() const { return cells_; }
    [[nodiscard]] Cells loaded(uint32_t attachment) const { return loaded_[attachment]; }

    void load(Attachments attachments, Cells cells);
    /// For cells that are loaded, or else about to be overwritten whole.
    void markWritten(Attachments attachments, Cells cells);
    void finish(jit::Frame& frame);

private:
    const Framebuffer* framebuffer_ = nullptr;
    TilePlace place_;
    Cells cells_ = 0;
    Ref<Block> block_;
    uint32_t zeroBytes_ = 0; ///< The planes of triangle numbers are left empty, as they are found.
    std::array<Cells, kDepthAttachment + 1> loaded_{};
    std::array<Cells, kDepthAttachment + 1> written_{};
};

} // namespace weft::raster
