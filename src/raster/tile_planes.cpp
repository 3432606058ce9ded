#include "raster/tile_planes.h"

#include <bit>

namespace weft::raster {
namespace {

template <class Visit>
void forEachAttachment(Attachments attachments, Visit visit) {
    for (; attachments; attachments &= attachments - 1) visit(std::countr_zero(attachments));
}

} // namespace

void TilePlanes::start(const Framebuffer& framebuffer, const TilePlace& place) {
    framebuffer_ = &framebuffer;
    place_ = place;
    cells_ = framebuffer.grid.cellsAt(place);
    loaded_ = written_ = {};

    const uint32_t converted = framebuffer.conversion ? framebuffer.conversion->target.words() * kPlaneBytes : 0;
    const uint32_t bytes = framebuffer.formats.colorOffset(kColorTargets) + converted;
    if (!block_ || block_->size() < bytes) {
        block_ = Block::allocate(bytes);
        zeroBytes_ = 0;
    }
    const uint32_t numberBytes = framebuffer.formats.wordBytes();
    if (zeroBytes_ < numberBytes) std::memset(data() + zeroBytes_, 0, numberBytes - zeroBytes_);
    zeroBytes_ = numberBytes;
}

void TilePlanes::load(Attachments attachments, Cells cells) {
    forEachAttachment(attachments, [&](uint32_t index) {
        const Cells missing = cells & ~loaded_[index];
        if (!missing) return;
        loaded_[index] |= missing;
        const auto& [surface, planeOffset, clear] = framebuffer_->attachments[index];
        if (!clear || clear->mask != Fill::kAllBits) loadCells(surface, place_, missing, data() + planeOffset);
        if (clear) fillCells(surface, *clear, missing, data() + planeOffset);
    });
}

void TilePlanes::markWritten(Attachments attachments, Cells cells) {
    forEachAttachment(attachments, [&](uint32_t index) {
        loaded_[index] |= cells;
        written_[index] |= cells;
    });
}

void TilePlanes::finish(jit::Frame& frame) {
    const Framebuffer& framebuffer = *framebuffer_;
    load(framebuffer.cleared, cells_);
    markWritten(framebuffer.cleared, cells_);
    forEachAttachment(framebuffer.bound, [&](uint32_t index) {
        const Attachment& attachment = framebuffer.attachments[index];
        storeCells(attachment.surface, place_, written_[index], data() + attachment.planeOffset);
    });
    if (const auto& conversion = framebuffer.conversion) {
        load(1U << conversion->source, cells_);
        std::byte* converted = data() + framebuffer.formats.colorOffset(kColorTargets);
        (*conversion->kernel)(frame, data() + framebuffer.attachments[conversion->source].planeOffset, converted,
                              cells_);
        storeCells(conversion->target, place_, cells_, converted);
    }
}

} // namespace weft::raster
