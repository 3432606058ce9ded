#pragma once

#include "raster/depth_stencil.h"

namespace weft::raster {

/// Interpolates straight from the vertices, so a triangle needs no setup of its varyings.
///
/// One triangle for the whole vector, or one for each quad, give the same results to the last bit.
class Interpolator {
public:
    using Place = std::array<jit::Float, 2>; ///< On the screen.

    /// With `flat`, all corners are known to have the same varyings.
    Interpolator(jit::Builder& builder, std::vector<jit::Pointer> primitives, bool flat = false);

    /// A word of the Primitive.
    [[nodiscard]] jit::Int primitiveWord(size_t offset) const;
    [[nodiscard]] jit::Int flat(uint32_t varying) const { return jit::Int{atFirstCorner(kVaryings + varying)}; }
    [[nodiscard]] jit::Float varying(uint32_t varying, const Place& place, bool perspective) const;
    [[nodiscard]] jit::Float depth(const Place& place, Format format, const Parameters& parameters) const;
    [[nodiscard]] jit::Float w(const Place& place) const { return area() / scaledReciprocalW(place); }
    /// By the rasterizer's rule, and as exactly, for a place in 256ths.
    [[nodiscard]] jit::Mask covers(const Place& place) const;
    /// The weights of the second and third corners.
    [[nodiscard]] std::array<jit::Float, 2> weights(const Place& place, bool perspective) const;

private:
    enum Word : uint32_t { kX, kY, kZ, kReciprocalW, kVaryings };

    /// A word of a vertex for a single triangle; for several, the four words that it is among.
    [[nodiscard]] jit::Float load(uint32_t corner, uint32_t word) const;
    [[nodiscard]] jit::Float spread(jit::Float loaded, uint32_t word) const;
    [[nodiscard]] jit::Float atFirstCorner(uint32_t word) const { return spread(load(0, word), word); }
    [[nodiscard]] jit::Float change(uint32_t corner, uint32_t word) const {
        return spread(load(corner, word) - load(0, word), word);
    }
    [[nodiscard]] jit::Float area() const;
    [[nodiscard]] std::array<jit::Float, 2> subAreas(const Place& place) const;
    [[nodiscard]] jit::Float scaledReciprocalW(const Place& place) const;

    jit::Builder& builder_;
    std::vector<jit::Pointer> primitives_;
    bool flat_;
};

} // namespace weft::raster
