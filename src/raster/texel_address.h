#pragma once

#include "jit/values.h"
#include "raster/state_objects.h"

#include <optional>

namespace weft::raster {

/// The one or two texels along an axis that a filter reads.
struct Taps {
    std::array<jit::Int, 2> index;
    std::array<jit::Mask, 2> inside{true, true}; ///< False where the border colour stands in.
    jit::Int weight;                             ///< Of the second, in 256ths.
    /// If set, the two texels in memory from this index on serve as the two, wherever they are inside and have weight.
    std::optional<jit::Int> pairStart = std::nullopt;
};

enum class Footprint : uint8_t {
    Point,
    Linear,
    Gather, ///< Like Linear, but both texels count, whatever their weights.
};

/// Every index is safe, whatever the coordinate.
Taps findTaps(jit::Float coordinate, jit::Float size, Address mode, Footprint footprint, bool hasApron);
Taps select(jit::Mask mask, const Taps& a, const Taps& b);

/// Which face of a cube a direction points at.
class CubeFace {
public:
    explicit CubeFace(const std::array<jit::Float, 3>& direction);

    [[nodiscard]] jit::Int index() const;
    /// A vector's components along the face's two axes and its normal.
    [[nodiscard]] std::array<jit::Float, 3> project(const std::array<jit::Float, 3>& vector) const;
    /// The direction of the point (s, t) of the face, each from -1 to 1.
    [[nodiscard]] std::array<jit::Float, 3> direction(jit::Float s, jit::Float t) const;

private:
    jit::Mask isZ_;
    jit::Mask isY_; ///< Only meaningful where isZ_ is not set.
    jit::Int sign_;
};

} // namespace weft::raster
