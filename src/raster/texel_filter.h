#pragma once

#include "format/texel.h"
#include "raster/state_objects.h"

#include <optional>

namespace weft::raster {

/// The arithmetic of filtering one format. Formats of 8-bit unorm or sRGB channels are blended in 16-bit fixed point,
/// two channels a lane; the others in floats. A `Blend` is whichever of the two the format uses.
class TexelFilter {
public:
    using Blend = jit::Int4;
    /// The words of the texels at the top left, top right, bottom left and bottom right.
    using Corners = std::array<jit::Int4, 4>;

    TexelFilter(const format::FormatInfo& format, Compare compare, std::optional<jit::Float> reference);

    /// A texel's channels, or the result of comparing with it.
    [[nodiscard]] jit::Int4 values(const jit::Int4& words) const;

    [[nodiscard]] Blend single(const jit::Int4& words) const;
    /// Weights are in 256ths, and below 256.
    [[nodiscard]] Blend bilinear(const Corners& corners, jit::Int across, jit::Int down) const;
    /// Whether `bilinearInMemory` works, and is the faster way to these channels.
    [[nodiscard]] bool gainsFromRows(const jit::Builder& builder, uint32_t channels) const;
    /// Gives the same as `bilinear`, for the two texels at each of two offsets.
    [[nodiscard]] Blend bilinearInMemory(jit::Pointer texels, const std::array<jit::Int, 2>& offsets, jit::Int across,
                                         jit::Int down) const;
    [[nodiscard]] Blend mix(const Blend& a, const Blend& b, jit::Int weight) const;
    [[nodiscard]] jit::Int4 finish(const Blend& blend) const;
    /// The words of the texel halfway between two.
    [[nodiscard]] jit::Int4 between(const jit::Int4& a, const jit::Int4& b) const;

private:
    const format::FormatInfo& format_;
    Compare compare_;
    std::optional<jit::Float> reference_;
    bool srgb_;
    bool fixedPoint_;
    bool unscaled_; ///< The floats are whole numbers until `finish`.
};

} // namespace weft::raster
