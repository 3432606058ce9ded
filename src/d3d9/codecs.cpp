#include "d3d9/formats.h"

#include <cmath>

namespace weft::d3d9 {
namespace {

using format::Channel;

/// Where the luma and the two chromas of a pixel are, from the start of its slice.
std::array<size_t, 3> yuvOffsets(Codec codec, size_t pitch, size_t height, size_t x, size_t y) {
    const size_t pair = y * pitch + x / 2 * 4;
    const size_t chroma = pitch * height;
    if (codec == Codec::Yuy2) return {pair + x % 2 * 2, pair + 1, pair + 3};
    if (codec == Codec::Uyvy) return {pair + x % 2 * 2 + 1, pair, pair + 2};
    if (codec == Codec::Nv12) {
        const size_t both = chroma + y / 2 * pitch + x / 2 * 2;
        return {y * pitch + x, both, both + 1};
    }
    const size_t v = chroma + y / 2 * (pitch / 2) + x / 2;
    return {y * pitch + x, v + (height + 1) / 2 * (pitch / 2), v};
}

/// BT.601, with luma from 16 to 235.
D3DCOLOR fromYuv(int y, int u, int v) {
    const auto channel = [&](int fromU, int fromV) {
        return std::clamp((298 * (y - 16) + fromU * (u - 128) + fromV * (v - 128) + 128) >> 8, 0, 255);
    };
    return D3DCOLOR_XRGB(channel(0, 409), channel(-100, -208), channel(516, 0));
}

std::array<uint8_t, 3> toYuv(D3DCOLOR color) {
    const auto channel = [&](float red, float green, float blue, float offset) {
        const Vector parts = toVector(color);
        return static_cast<uint8_t>(std::lround(parts[0] * red + parts[1] * green + parts[2] * blue + offset));
    };
    return {channel(65.5F, 128.5F, 25, 16), channel(-37.8F, -74.2F, 112, 128), channel(112, -93.8F, -18.2F, 128)};
}

bool isSigned(const Channel& field) { return field.numeric == format::Numeric::Snorm; }
int32_t largest(const Channel& field) { return (1 << (field.bits - isSigned(field))) - 1; }

/// Rescales a field of `texel` to the width of `stored`. One that is missing is one.
uint64_t convertField(uint32_t texel, const Channel& field, const Channel& stored) {
    int32_t value = largest(stored);
    if (field.bits != 0) {
        const uint32_t top = texel << (32 - field.offset - field.bits);
        const int32_t raw = isSigned(field) ? std::max(static_cast<int32_t>(top) >> (32 - field.bits), -largest(field))
                                            : static_cast<int32_t>(top >> (32 - field.bits));
        value = (raw * largest(stored) + (raw < 0 ? -largest(field) : largest(field)) / 2) / largest(field);
    }
    return uint64_t{static_cast<uint32_t>(value) & ((1U << stored.bits) - 1)} << stored.offset;
}

uint64_t decodeTexel(const Format& format, const format::FormatInfo& stored, const std::byte* source,
                     const Palette& palette) {
    uint32_t texel = 0;
    std::memcpy(&texel, source, format.bytes);
    if (format.codec == Codec::Paletted) {
        const PALETTEENTRY& entry = palette[texel & 0xff];
        return D3DCOLOR_ARGB(format.bytes == 2 ? texel >> 8 : entry.peFlags, entry.peRed, entry.peGreen, entry.peBlue);
    }
    uint64_t result = 0;
    for (size_t i = 0; i < 4; ++i) result |= convertField(texel, format.fields[i], stored.channels[i]);
    return result;
}

/// The bytes of a texel or a block of one colour.
std::array<uint64_t, 2> solidBlock(const Format& format, D3DCOLOR color) {
    const uint64_t alpha = color >> 24;
    const uint64_t endpoints = ((color >> 8 & 0xf800) | (color >> 5 & 0x7e0) | (color >> 3 & 0x1f)) * 0x10001;
    switch (format::info(format.stored).compression) {
    case format::Compression::Bc1: return {endpoints};
    case format::Compression::Bc2: return {(alpha >> 4) * 0x1111111111111111, endpoints};
    case format::Compression::Bc3: return {alpha * 0x101, endpoints};
    default: break;
    }
    if (format.codec == Codec::Paletted) return {(color & 0xff) | alpha << 8};
    uint64_t texel = 0;
    for (size_t i = 0; i < 4; ++i) {
        const Channel& field = format.fields[i];
        if (field.bits)
            texel |= static_cast<uint64_t>(std::lround(toVector(color)[i] * largest(field))) << field.offset;
    }
    return {texel};
}

} // namespace

void decodeTexels(const Format& format, raster::ConstPixels level, uint32_t height, const Box& box,
                  const Palette& palette, raster::Pixels target) {
    const format::FormatInfo& stored = format::info(format.stored);
    for (size_t z = box.front; z < box.back; ++z) {
        const std::byte* slice = level.data + z * level.slicePitch;
        for (size_t y = box.top; y < box.bottom; ++y) {
            std::byte* out = target.data + (z - box.front) * target.slicePitch + (y - box.top) * target.rowPitch;
            for (size_t x = box.left; x < box.right; ++x, out += stored.bytes) {
                if (format.codec >= Codec::Yuy2) {
                    const auto [luma, u, v] = yuvOffsets(format.codec, level.rowPitch, height, x, y);
                    const D3DCOLOR color = fromYuv(std::to_integer<int>(slice[luma]), std::to_integer<int>(slice[u]),
                                                   std::to_integer<int>(slice[v]));
                    std::memcpy(out, &color, sizeof(color));
                } else {
                    const uint64_t texel =
                        decodeTexel(format, stored, slice + y * level.rowPitch + x * format.bytes, palette);
                    std::memcpy(out, &texel, stored.bytes);
                }
            }
        }
    }
}

void fillTexels(const Format& format, raster::Pixels level, uint32_t height, const Box& box, D3DCOLOR color) {
    const std::array<uint64_t, 2> block = solidBlock(format, color);
    const std::array<uint8_t, 3> yuv = toYuv(color);
    const bool isYuv = format.codec >= Codec::Yuy2;
    for (size_t y = box.top; y < box.bottom; y += format.blockHeight) {
        for (size_t x = box.left; x < box.right; x += isYuv ? 1 : format.blockWidth) {
            if (isYuv) {
                const std::array<size_t, 3> offsets = yuvOffsets(format.codec, level.rowPitch, height, x, y);
                for (size_t i = 0; i < 3; ++i) level.data[offsets[i]] = std::byte{yuv[i]};
            } else {
                std::memcpy(level.data + y / format.blockHeight * level.rowPitch + x / format.blockWidth * format.bytes,
                            block.data(), format.bytes);
            }
        }
    }
}

} // namespace weft::d3d9
