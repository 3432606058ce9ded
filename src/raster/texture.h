#pragma once

#include "format/texel.h"
#include "jit/builder.h"
#include "raster/resource.h"
#include "shader/program.h"

namespace weft::raster {

using shader::Dimension;

/// How the texels of a quad's lanes lie to each other.
enum class Neighbours : uint8_t {
    Anywhere,
    MayBeInRow, ///< All four are likely to follow one another.
    InPairs,    ///< Each odd lane's follows the one before, unless it is out of bounds.
};

/// Generates the addressing and the unfiltered loads of one bound view.
class Texture {
public:
    struct Level {
        std::array<jit::Float, 3> size;
        std::array<jit::Int, 3> pitch;
        jit::Int offset;
    };

    Texture(jit::Builder& builder, const TextureKey& key, Dimension dimension, jit::Pointer data,
            jit::Pointer descriptor);

    [[nodiscard]] jit::Builder& builder() const { return builder_; }
    [[nodiscard]] const TextureKey& key() const { return key_; }
    [[nodiscard]] const format::FormatInfo& format() const { return format::info(key_.format); }
    /// A view of the wrong kind for the shader counts as none.
    [[nodiscard]] bool isBound() const;
    [[nodiscard]] bool isBuffer() const;
    [[nodiscard]] bool isCube() const { return dimension_ == Dimension::Cube || dimension_ == Dimension::CubeArray; }
    [[nodiscard]] bool isArray() const;
    [[nodiscard]] bool isMultisampled() const {
        return dimension_ == Dimension::Texture2DMs || dimension_ == Dimension::Texture2DMsArray;
    }
    /// How many coordinates name a texel within a layer or a face.
    [[nodiscard]] uint32_t axes() const;

    [[nodiscard]] jit::Int field(size_t offset) const { return builder_.loadSplat<jit::Int>(descriptor_ + offset); }
    [[nodiscard]] jit::Int lastLevel() const;
    [[nodiscard]] jit::Float minLevel() const;
    /// Whether the resource's minimum level lets this level be read.
    [[nodiscard]] jit::Mask allows(jit::Int level) const;
    [[nodiscard]] jit::Int samples() const { return field(offsetof(TextureDescriptor, samples)); }
    /// `index` must be in range. With `perQuad`, each quad's lanes must agree on it.
    [[nodiscard]] Level level(jit::Int index, bool perQuad = false) const;
    /// Clamps the layer.
    [[nodiscard]] jit::Int layerOffset(jit::Int layer) const;

    /// The words of the texel at each offset, and of it and the next.
    [[nodiscard]] jit::Int4 fetch(jit::Int offsets) const;
    [[nodiscard]] std::array<jit::Int4, 2> fetchPair(jit::Int offsets) const;

    /// Like `fetch`, for Neighbours::InPairs.
    [[nodiscard]] jit::Int4 fetchInPairs(jit::Int offsets) const;
    [[nodiscard]] bool gainsFromPairs() const { return format().bytes == 4 || format().bytes == 8; }

    /// The offset of the texel at integer coordinates, and whether there is one. If not, the offset is still safe.
    [[nodiscard]] std::pair<jit::Int, jit::Mask> locate(const jit::Int4& coordinates, jit::Int levelIndex,
                                                        jit::Int sample) const;
    [[nodiscard]] jit::Int4 load(const jit::Int4& coordinates, jit::Int levelIndex, jit::Int sample,
                                 Neighbours neighbours = Neighbours::Anywhere,
                                 jit::Memory memory = jit::Memory::Invariant) const;
    /// Width, height, depth or layers, and levels.
    [[nodiscard]] jit::Int4 size(jit::Int levelIndex) const;

    [[nodiscard]] jit::Pointer data() const { return data_; }
    [[nodiscard]] jit::Pointer firstLevelRecord() const { return descriptor_ + offsetof(TextureDescriptor, levels); }

private:
    jit::Builder& builder_;
    TextureKey key_;
    Dimension dimension_;
    jit::Pointer data_;
    jit::Pointer descriptor_;
    jit::Pointer gate_;
};

} // namespace weft::raster
