#pragma once

#include "format/format.h"
#include "raster/memory.h"

#include <array>
#include <cstdint>
#include <optional>

namespace weft::raster {

using format::Format;

constexpr uint32_t kMaxLevels = 15;

/// A buffer has the format UNKNOWN and its size in bytes as its width.
struct ResourceDesc {
    Format format = Format::UNKNOWN;
    uint32_t width = 1;
    uint32_t height = 1;
    uint32_t depth = 1;
    uint32_t layers = 1;
    uint32_t levels = 1;
    uint32_t samples = 1;
    bool mappable = false;     ///< Rows are then packed, as programs tend to assume.
    bool randomWrites = false; ///< Shaders may write it through an unordered-access view.
    bool shared = false;       ///< Another queue has the same memory, so it is never moved, nor cleared late.
};

struct Level {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t depth = 0;
    uint32_t rowPitch = 0;
    uint32_t slicePitch = 0; ///< Between depth slices, and between the planes that hold each sample.
    uint32_t offset = 0;     ///< Within a layer.
};

/// In texels, or bytes for a buffer; the far sides are excluded.
struct Box {
    uint32_t left = 0;
    uint32_t top = 0;
    uint32_t front = 0;
    uint32_t right = 0;
    uint32_t bottom = 0;
    uint32_t back = 0;

    [[nodiscard]] bool empty() const { return left >= right || top >= bottom || front >= back; }
    bool operator==(const Box&) const = default;
};

template <class Byte>
struct Pitched {
    Byte* data = nullptr;
    uint32_t rowPitch = 0;
    uint32_t slicePitch = 0;
};
using Pixels = Pitched<std::byte>;
using ConstPixels = Pitched<const std::byte>;

/// How many bytes, rows and slices a box has, with a row of blocks as one row.
struct Extent {
    uint32_t rowBytes = 0;
    uint32_t rows = 0;
    uint32_t slices = 0;
};

/// Copies texels to `target`, with no gaps between the rows.
ConstPixels packPixels(ConstPixels source, const Extent& extent, std::byte* target);

/// Where each texel of a resource is. Subresources are numbered as in Direct3D: level + layer * levels.
class Layout {
public:
    /// Throws std::bad_alloc from 2 GiB, since generated code addresses texels with 31 bits.
    explicit Layout(const ResourceDesc& desc);

    [[nodiscard]] const ResourceDesc& desc() const { return desc_; }
    [[nodiscard]] const Level& level(uint32_t level) const { return levels_[level]; }
    [[nodiscard]] uint32_t layerPitch() const { return layerPitch_; }
    [[nodiscard]] uint32_t size() const { return layerPitch_ * desc_.layers; }
    [[nodiscard]] bool isBuffer() const { return desc_.format == Format::UNKNOWN; }
    /// Whether each row ends in a copy of its first texel, so that one load gets both neighbours when sampling wraps.
    [[nodiscard]] bool hasApron() const { return hasApron_; }
    [[nodiscard]] uint32_t subresourceCount() const { return desc_.levels * desc_.layers; }
    [[nodiscard]] Box bounds(uint32_t subresource) const;
    [[nodiscard]] Extent extent(const Box& box) const;
    /// The texels from the near corner of `box` on, in a copy of the resource that starts at `base`.
    [[nodiscard]] Pixels pixels(std::byte* base, uint32_t subresource, const Box& box = {}) const {
        if (isBuffer()) return {base + box.left, desc_.width, desc_.width};
        const Level& level = levels_[subresource % desc_.levels];
        return {base + offsetOf(subresource, box), level.rowPitch, level.slicePitch};
    }
    /// Copies texels into `box`, and keeps the apron true.
    void write(std::byte* base, uint32_t subresource, const Box& box, ConstPixels source) const;

private:
    [[nodiscard]] uint32_t offsetOf(uint32_t subresource, const Box& box) const;

    ResourceDesc desc_;
    uint32_t layerPitch_ = 0;
    bool hasApron_ = false;
    std::array<Level, kMaxLevels> levels_{};
};

struct ViewDesc {
    Format format = Format::UNKNOWN; ///< UNKNOWN only for a structured buffer.
    uint32_t firstLevel = 0;
    uint32_t levelCount = 1;
    uint32_t firstLayer = 0; ///< Array layers (six a cube), or the depth slices of a 3D render target.
    uint32_t layerCount = 1;
    uint32_t firstElement = 0; ///< These three are for buffers.
    uint32_t elementCount = 0;
    uint32_t elementSize = 0;
    bool readOnlyDepth = false;
    bool readOnlyStencil = false;
};

/// The words of a texel, and which of their bits to store.
struct Fill {
    static constexpr std::array<uint32_t, 4> kAllBits{~0U, ~0U, ~0U, ~0U};
    std::array<uint32_t, 4> words{};
    std::array<uint32_t, 4> mask = kAllBits;
};

/// A clear that has not reached memory. The next pass to draw there does it tile by tile, in the cache.
struct PendingClear {
    ViewDesc range;
    Fill fill;
};

class DecodedCopy;

enum class Contents : bool {
    Zeros,
    Given, ///< The caller initializes every subresource.
};

/// A buffer or a texture.
class Resource : public RefCounted {
public:
    explicit Resource(const ResourceDesc& desc, Contents contents = Contents::Zeros);
    ~Resource() override;

    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] const ResourceDesc& desc() const { return layout_.desc(); }

    /// Of all the resources that the process has ever had.
    static uint64_t bytesCreated() { return bytesCreated_.load(std::memory_order_relaxed); }

    /// Sets a subresource's first contents, before any command uses the resource.
    void initialize(uint32_t subresource, ConstPixels source);

    /// As the immediate recorder sees the resource.
    struct Recorded {
        Storage storage;      ///< Kept up only for a mappable resource.
        uint64_t lastUse = 0; ///< Tickets of the copies that touch it.
        uint64_t lastWrite = 0;
        std::atomic<bool> bindable = false; ///< It has had a view or been bound, so any command may touch it.
    };
    /// As replay sees it. The two are kept on separate cache lines, since separate threads write them.
    struct Replayed {
        Storage storage;
        uint64_t lastUse = 0; ///< Serial numbers of passes.
        uint64_t lastWrite = 0;
        Ref<DecodedCopy> decoded; ///< Of a block-compressed texture that has been sampled.
        bool sampled = false;     ///< A shader has read it through a view.
        uint32_t filledSize = 0;  ///< Where stream output goes on.
        float minLevel = 0;       ///< Shaders cannot read the levels before this one.
        std::optional<PendingClear> clear;
    };
    Recorded& recorded() { return recorded_; }
    Replayed& replayed() { return replayed_; }

private:
    static inline std::atomic<uint64_t> bytesCreated_{0};
    Recorded recorded_;
    Layout layout_;
    Replayed replayed_;
};

/// What generated code reads to find a view's texels, from the view's first byte on.
struct TextureDescriptor {
    struct Level {
        float width = 0;
        float height = 0;
        uint32_t rowPitch = 0;
        uint32_t offset = 0;
        float depth = 0;
        uint32_t slicePitch = 0;
        std::array<uint32_t, 2> unused{};
    };
    /// Offsets count from this far before the texels, so that the one left of the first is not negative.
    static constexpr uint32_t kBias = 16;
    /// How far before a decoded copy its gate is.
    static constexpr uint32_t kGateBytes = 64;

    uint32_t lastLevel = 0;
    uint32_t layerCount = 0;
    uint32_t layerPitch = 0;
    uint32_t samples = 0;
    uint32_t elementCount = 0;
    uint32_t elementSize = 0;
    uint32_t firstByte = 0; ///< Within the resource, or its decoded copy.
    /// The resource's, counted from the view's first. Replay sets it when it binds the view.
    mutable float minLevel = 0;
    std::array<Level, kMaxLevels> levels{};
    mutable uint32_t counter = 0; ///< The hidden counter of an unordered-access view, which shaders change.
};

/// The part of a texture's view that generated code is specialised on.
struct TextureKey {
    enum class Kind : uint8_t { Unbound, Buffer, Texture };
    Kind kind = Kind::Unbound;
    Format format = Format::UNKNOWN; ///< Once decoded.
    bool mipmapped = false;
    bool hasApron = false;
    bool hasMinLevel = false;
    bool isDecoded = false; ///< The view's data is then the start of a DecodedCopy, and not its own first byte.
    bool operator==(const TextureKey&) const = default;
};

/// The shape of the copy that holds a block-compressed texture's texels.
ResourceDesc decodedDesc(const ResourceDesc& desc, Format viewFormat);

/// A view of any kind. Its ranges must lie within the resource.
class View : public RefCounted {
public:
    View(Resource& resource, const ViewDesc& desc);

    [[nodiscard]] Resource& resource() const { return *resource_; }
    [[nodiscard]] const ViewDesc& desc() const { return desc_; }
    [[nodiscard]] const TextureKey& key() const { return key_; }
    [[nodiscard]] const TextureDescriptor& descriptor() const { return descriptor_; }
    /// The hidden counter of an unordered-access view. Only replay touches it.
    uint32_t& counter() { return descriptor_.counter; }

private:
    Ref<Resource> resource_;
    ViewDesc desc_;
    TextureKey key_;
    TextureDescriptor descriptor_;
};

} // namespace weft::raster
