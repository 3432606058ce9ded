#include "raster/texel_address.h"

namespace weft::raster {
namespace {

using namespace jit;

Float fraction(Float x) { return x - floor(x); }

/// The coordinate in 256ths of a texel, from the centre of the first texel if the footprint has two taps.
Float scaled(Float coordinate, Float size, Footprint footprint) {
    return footprint == Footprint::Point ? coordinate * (size * 256.0F) : mulAdd(coordinate, size * 256.0F, -128.0F);
}

Taps wrapped(Float coordinate, Float size, Footprint footprint, bool hasApron) {
    const Int fixed = toInt(scaled(fraction(coordinate), size, footprint));
    const Int last = toInt(size) - 1;
    const Int unwrapped = fixed >> 8;
    const Int first = minUnsigned(unwrapped, last);
    if (footprint == Footprint::Point) return {.index = {select(first == unwrapped, first, 0)}, .weight = 0};
    return {.index = {first, select(first == last, 0, first + 1)},
            .weight = fixed & 0xff,
            .pairStart = hasApron ? std::optional(first) : std::nullopt};
}

Taps clamped(Float coordinate, Float size, Footprint footprint) {
    const Int fixed = toInt(clamp(scaled(coordinate, size, footprint), 0.0F, (size - 1.0F) * 256.0F));
    if (footprint == Footprint::Point) return {.index = {fixed >> 8}, .weight = 0};
    return {.index = {fixed >> 8, (fixed + 255) >> 8}, .weight = fixed & 0xff, .pairStart = fixed >> 8};
}

Float withSign(Float value, Int sign) { return Float{Int{value} ^ sign}; }

} // namespace

Taps findTaps(Float coordinate, Float size, Address mode, Footprint footprint, bool hasApron) {
    if (mode == Address::Wrap) return wrapped(coordinate, size, footprint, hasApron);
    if (mode == Address::Clamp && footprint != Footprint::Gather) return clamped(coordinate, size, footprint);

    const Float reduced = mode == Address::Mirror ? fraction(coordinate * 0.5F) * 2.0F : coordinate;
    const Int fixed = toInt(scaled(clamp(reduced, -10.0F, 10.0F), size, footprint));
    const Int last = toInt(size) - 1;
    Taps taps{.index = {}, .weight = footprint == Footprint::Point ? Int(0) : fixed & 0xff};
    for (uint32_t i = 0; i < 2; ++i) {
        const Int raw = shiftRightSigned(fixed, 8) + i;
        Int index = raw;
        if (mode == Address::Mirror || mode == Address::MirrorOnce) index = max(index, ~index);
        if (mode == Address::Mirror) index = min(index, last + last + 1 - index);
        taps.index[i] = clamp(index, 0, last);
        if (mode == Address::Border) taps.inside[i] = taps.index[i] == raw;
    }
    if (mode == Address::Border && footprint != Footprint::Point)
        taps.pairStart = clamp(shiftRightSigned(fixed, 8), -1, last);
    return taps;
}

Taps select(Mask mask, const Taps& a, const Taps& b) {
    Taps taps{.index = {}, .weight = select(mask, a.weight, b.weight)};
    for (size_t i = 0; i < 2; ++i) {
        taps.index[i] = select(mask, a.index[i], b.index[i]);
        taps.inside[i] = (mask & a.inside[i]) | (~mask & b.inside[i]);
    }
    return taps;
}

CubeFace::CubeFace(const std::array<Float, 3>& direction) {
    const auto& [x, y, z] = direction;
    isZ_ = abs(z) >= max(abs(x), abs(y));
    isY_ = abs(y) >= abs(x);
    sign_ = Int{select(isZ_, z, select(isY_, y, x))} & 0x80000000;
}

Int CubeFace::index() const { return select(isZ_, 4, select(isY_, Int(2), 0)) | sign_ >> 31; }

std::array<Float, 3> CubeFace::project(const std::array<Float, 3>& vector) const {
    const auto& [x, y, z] = vector;
    const Float signedZ = withSign(z, sign_);
    return {select(isZ_, withSign(x, sign_), select(isY_, x, -signedZ)), select(isY_ & ~isZ_, signedZ, -y),
            withSign(select(isZ_, z, select(isY_, y, x)), sign_)};
}

std::array<Float, 3> CubeFace::direction(Float s, Float t) const {
    const Float unit = withSign(1.0F, sign_);
    return {select(isZ_, withSign(s, sign_), select(isY_, s, unit)), select(isY_ & ~isZ_, unit, -t),
            select(isZ_, unit, withSign(select(isY_, t, -s), sign_))};
}

} // namespace weft::raster
