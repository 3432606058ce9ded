#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::format {

constexpr uint32_t kBlockTexels = 16;
template <typename Texel>
using Tile = std::array<Texel, kBlockTexels>;

using Rgba8 = uint32_t;
using Rgba16 = std::array<uint16_t, 4>;

template <typename T>
T load(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

Tile<Rgba8> decodeBc7(const std::byte* block);
Tile<Rgba16> decodeBc6(const std::byte* block, bool isSigned);

} // namespace weft::format
