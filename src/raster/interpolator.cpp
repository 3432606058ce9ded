#include "raster/interpolator.h"

namespace weft::raster {

using namespace jit;

Interpolator::Interpolator(Builder& builder, std::vector<Pointer> primitives, bool flat)
    : builder_(builder), primitives_(std::move(primitives)), flat_(flat) {}

Int Interpolator::primitiveWord(size_t offset) const {
    if (primitives_.size() == 1) return builder_.loadSplat<Int>(primitives_[0] + offset);
    return quadLane(builder_.loadQuads([&](uint32_t quad) { return primitives_[quad] + (offset - 12); }), 3);
}

Float Interpolator::load(uint32_t corner, uint32_t word) const {
    const auto vertex = [&](uint32_t quad) {
        return builder_.load<Pointer>(primitives_[quad] + corner * sizeof(void*));
    };
    if (primitives_.size() == 1) return builder_.loadSplat<Float>(vertex(0) + word * 4);
    return Float{builder_.loadQuads([&](uint32_t quad) { return vertex(quad) + word / 4 * 16; })};
}

Float Interpolator::spread(Float loaded, uint32_t word) const { return quadLane(loaded, word % 4); }

Float Interpolator::area() const {
    return differenceOfProducts(change(1, kX), change(2, kY), change(1, kY), change(2, kX));
}

std::array<Float, 2> Interpolator::subAreas(const Place& place) const {
    const Float x = place[0] - atFirstCorner(kX);
    const Float y = place[1] - atFirstCorner(kY);
    return {negatedMulAdd(y, change(2, kX), x * change(2, kY)), mulSub(y, change(1, kX), x * change(1, kY))};
}

Float Interpolator::scaledReciprocalW(const Place& place) const {
    const auto [second, third] = subAreas(place);
    return mulAdd(third, change(2, kReciprocalW),
                  mulAdd(second, change(1, kReciprocalW), area() * atFirstCorner(kReciprocalW)));
}

std::array<Float, 2> Interpolator::weights(const Place& place, bool perspective) const {
    const auto [second, third] = subAreas(place);
    if (!perspective) return {second * (1.0F / area()), third * (1.0F / area())};
    const Float scale = 1.0F / scaledReciprocalW(place);
    return {second * spread(load(1, kReciprocalW), kReciprocalW) * scale,
            third * spread(load(2, kReciprocalW), kReciprocalW) * scale};
}

Float Interpolator::varying(uint32_t varying, const Place& place, bool perspective) const {
    const uint32_t word = kVaryings + varying;
    if (flat_) return atFirstCorner(word);
    const auto [second, third] = weights(place, perspective);
    return mulAdd(third, change(2, word), mulAdd(second, change(1, word), atFirstCorner(word)));
}

Mask Interpolator::covers(const Place& place) const {
    const auto at = [&](uint32_t corner, uint32_t word) { return spread(load(corner % 3, word), word); };
    Mask inside = true;
    for (uint32_t i = 0; i < 3; ++i) {
        const Float x = at(i + 1, kX) - at(i, kX);
        const Float y = at(i + 1, kY) - at(i, kY);
        const Float side = differenceOfProducts(x, place[1] - at(i, kY), y, place[0] - at(i, kX));
        const Mask topOrLeft = (y < 0.0F) | ((y == 0.0F) & (x > 0.0F));
        inside = inside & ((side > 0.0F) | ((side == 0.0F) & topOrLeft));
    }
    return inside;
}

Float Interpolator::depth(const Place& place, Format format, const Parameters& parameters) const {
    const auto toCorner = [&](uint32_t corner) {
        return std::array{change(corner, kX), change(corner, kY), change(corner, kZ)};
    };
    return DepthPlane::through(atFirstCorner(kZ), toCorner(1), toCorner(2), format, parameters)
        .at(place[0] - atFirstCorner(kX), place[1] - atFirstCorner(kY));
}

} // namespace weft::raster
