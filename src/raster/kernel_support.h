#pragma once

#include "jit/builder.h"
#include "jit/expand.h"
#include "raster/tile_layout.h"

namespace weft::raster {

/// DrawParameters, as generated code reads them.
class Parameters {
public:
    Parameters(jit::Builder& builder, jit::Pointer address) : builder_(builder), address_(address) {}

    [[nodiscard]] jit::Float real(size_t offset, size_t index = 0) const { return jit::Float{integer(offset, index)}; }
    [[nodiscard]] jit::Int integer(size_t offset, size_t index = 0) const {
        return builder_.loadSplat<jit::Int>(address_ + (offset + index * 4));
    }

private:
    jit::Builder& builder_;
    jit::Pointer address_;
};

/// In a plane. A quarter of it is the offset of that block within a cell.
inline jit::Scalar offsetOfCell(jit::Scalar cell) {
    return (cell & 3) * (4 * kBlockBytes) + (cell >> 2) * (4 * kBlockRowBytes);
}

/// a * b - c * d, to within two ulps however much cancels, so its sign is exact.
inline jit::Float differenceOfProducts(jit::Float a, jit::Float b, jit::Float c, jit::Float d) {
    const jit::Float product = c * d;
    return roundedOnce(jit::Op::MulSub, a, b, product) + roundedOnce(jit::Op::NegatedMulAdd, c, d, product);
}

/// The first and last pixel along an axis whose samples a triangle may cover, from its corners in 256ths.
inline std::array<jit::Int, 2> pixelRange(const Parameters& parameters, size_t axis,
                                          const std::array<jit::Int, 3>& corners) {
    const jit::Int reach = parameters.integer(offsetof(DrawParameters, sampleReach));
    const jit::Int first = shiftRightSigned(min(min(corners[0], corners[1]), corners[2]) + (jit::Int(127) - reach), 8);
    const jit::Int last = shiftRightSigned(max(max(corners[0], corners[1]), corners[2]) + (reach - 129), 8);
    return {max(first, parameters.integer(offsetof(DrawParameters, bounds), axis)),
            min(last, parameters.integer(offsetof(DrawParameters, bounds), axis + 2) - 1)};
}

} // namespace weft::raster
