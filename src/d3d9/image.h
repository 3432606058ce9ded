#pragma once

#include "d3d9/formats.h"

namespace weft::d3d9 {

struct ImageDesc {
    D3DRESOURCETYPE type = D3DRTYPE_SURFACE;
    D3DFORMAT format = D3DFMT_UNKNOWN;
    uint32_t width = 1;
    uint32_t height = 1;
    uint32_t depth = 1;
    uint32_t levels = 1; ///< 0 asks for all.
    DWORD usage = 0;
    D3DPOOL pool = D3DPOOL_DEFAULT;
    D3DMULTISAMPLE_TYPE multisample = D3DMULTISAMPLE_NONE;
    DWORD quality = 0;
    bool lockable = false; ///< Beyond what the pool, the usage and the format allow.
    std::byte* programMemory = nullptr;
};

/// The texels of a texture, or of a surface that is not part of one. Subresources are numbered level + face * levels.
///
/// They have two homes, each made when it is first needed: memory laid out as programs expect of a lock, and a
/// resource of the renderer. Memory is the master copy outside the default pool, and for a format with a codec.
class Image : public OnBackend<Tracked> {
public:
    /// Refuses a description that breaks a rule.
    Image(Backend& backend, const ImageDesc& desc);

    [[nodiscard]] const ImageDesc& desc() const { return desc_; }
    [[nodiscard]] const Format& format() const { return format_; }
    [[nodiscard]] D3DPOOL pool() const { return desc_.pool; }
    [[nodiscard]] uint32_t faces() const { return desc_.type == D3DRTYPE_CUBETEXTURE ? 6 : 1; }
    [[nodiscard]] uint32_t samples() const { return sampleCount(desc_.multisample, desc_.quality); }
    [[nodiscard]] Box bounds(uint32_t subresource) const;
    /// Whether the box is inside the subresource, not empty, and made of whole blocks.
    [[nodiscard]] bool isWellFormed(uint32_t subresource, const Box& box) const;
    [[nodiscard]] uint64_t videoBytes() const override;
    void evict() override;

    /// What a surface of this image counts its references on, and what it names as its container.
    virtual IUnknown& counted() = 0;
    virtual IUnknown& container() { return counted(); }

    [[nodiscard]] bool isLockable() const;
    [[nodiscard]] bool isLocked(uint32_t subresource) const { return parts_[subresource].locked; }
    [[nodiscard]] bool hasLocks() const { return std::ranges::any_of(parts_, &Part::locked); }
    /// Returns the near corner of `area`, which need not lie inside the subresource.
    raster::Pixels lock(uint32_t subresource, const std::optional<Box>& area, DWORD flags);
    void unlock(uint32_t subresource);
    bool lentToGdi = false; ///< One of the surfaces has a device context, and is locked for it.

    /// `area` is of the top level.
    void addDirty(uint32_t face, const Box& area);
    /// What was dirty in a face, scaled to each level, goes to `target` at the level of the same size.
    void updateTexture(Image& target);
    /// Copies from an image whose master copy is in memory.
    void copyFrom(uint32_t subresource, const std::array<uint32_t, 3>& corner, Image& source,
                  uint32_t sourceSubresource, const Box& box);
    /// Replaces a whole subresource of an image whose master copy is in memory, with what has been drawn to another.
    void store(uint32_t subresource, Image& source, uint32_t sourceSubresource);
    void fill(uint32_t subresource, const Box& box, D3DCOLOR color);

    /// Brings the renderer's copy up to date. Not for the format NULL.
    raster::Resource& resource();
    [[nodiscard]] uint32_t storedSubresource(uint32_t subresource) const;
    raster::View& targetView(uint32_t subresource, bool srgb, bool readOnlyDepth = false);
    raster::View& sampledView(uint32_t firstLevel, bool mipmapped, bool srgb);
    /// The same view of a copy of the texels as they are now, for a draw that samples its own target.
    raster::View& snapshot(const raster::ViewDesc& desc);
    /// The renderer's copy has changed, or is about to.
    void markRendered(uint32_t subresource);
    void generateMips();
    /// Exchanges the texels of two back buffers.
    void swapContents(Image& other);

    uint32_t lod = 0; ///< The most detailed level in use.

private:
    struct Part {
        uint32_t offset = 0;
        uint32_t rowPitch = 0;
        uint32_t slicePitch = 0;
        bool locked = false;
        bool outdated = false; ///< The renderer's copy is newer than memory.
        Box written;           ///< By the lock that is open.
    };

    void layOutMemory();
    [[nodiscard]] bool memoryIsMaster() const { return pool() != D3DPOOL_DEFAULT || format_.codec != Codec::Same; }
    [[nodiscard]] bool generatesMips() const { return storedLevels_ != desc_.levels; }
    /// The start of a subresource, with the pitches that a lock reports.
    raster::Pixels memory(uint32_t subresource);
    /// The near corner of a box, with the pitches that the texels really have.
    raster::Pixels texels(uint32_t subresource, const Box& box);
    [[nodiscard]] Box levelBox(uint32_t level, const Box& top) const;
    void copyRows(raster::Pixels target, raster::ConstPixels source, const Box& box) const;
    void memoryChanged(uint32_t subresource, const Box& box, bool marksDirty);
    void upload(uint32_t subresource, const Box& box, bool unused = false);
    raster::View& view(const raster::ViewDesc& desc);

    ImageDesc desc_;
    const Format& format_;
    uint32_t storedLevels_ = 1;
    std::vector<Part> parts_;
    uint32_t memoryBytes_ = 0;
    BulkMemory memory_;
    std::array<Box, 6> dirty_{};   ///< For UpdateTexture.
    std::array<Box, 6> pending_{}; ///< For the renderer's copy.
    bool hasPending_ = false;
    bool mipsOutdated_ = false;
    uint32_t paletteVersion_ = 0;
    Ref<raster::Resource> resource_;
    std::vector<Ref<raster::View>> views_;
    Ref<raster::View> snapshot_;
};

} // namespace weft::d3d9
