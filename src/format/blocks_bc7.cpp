#include "format/block_partitions.h"

namespace weft::format {
namespace {

/// Where the endpoints' extra lowest bit comes from.
enum class Parity : uint8_t { None, PerEndpoint, PerSubset };

struct Mode {
    uint32_t subsets;
    uint32_t partitionBits;
    uint32_t colorBits;
    uint32_t alphaBits;
    Parity parity;
    uint32_t indexBits;
    uint32_t secondIndexBits; ///< Where one channel has indices of its own.
};

constexpr auto kModes = std::to_array<Mode>({
    {3, 4, 4, 0, Parity::PerEndpoint, 3, 0},
    {2, 6, 6, 0, Parity::PerSubset, 3, 0},
    {3, 6, 5, 0, Parity::None, 2, 0},
    {2, 6, 7, 0, Parity::PerEndpoint, 2, 0},
    {1, 0, 5, 6, Parity::None, 2, 3},
    {1, 0, 7, 8, Parity::None, 2, 2},
    {1, 0, 7, 7, Parity::PerEndpoint, 4, 0},
    {2, 6, 5, 5, Parity::PerEndpoint, 2, 0},
});

constexpr Rgba8 kAlphaMask = 0xff000000;

/// Two channels at a time, in the halves of a word.
Rgba8 interpolate(Rgba8 a, Rgba8 b, uint32_t weight) {
    constexpr uint32_t kEven = 0x00ff00ff;
    const auto pair = [weight](uint32_t from, uint32_t to) {
        return (((from & kEven) * (64 - weight) + (to & kEven) * weight + 0x00200020) >> 6) & kEven;
    };
    return pair(a, b) | pair(a >> 8, b >> 8) << 8;
}

/// Exchanges alpha with the channel `rotation` - 1.
Rgba8 rotate(Rgba8 color, uint32_t rotation) {
    const uint32_t shift = 8 * ((rotation + 3) % 4);
    const uint32_t difference = (color >> shift ^ color >> 24) & 0xff;
    return color ^ difference << shift ^ difference << 24;
}

template <Mode M>
auto readEndpoints(BlockBits& bits) {
    constexpr uint32_t kCount = 2 * M.subsets;
    constexpr uint32_t kChannels = M.alphaBits != 0 ? 4 : 3;
    constexpr uint32_t kParityBits = M.parity != Parity::None ? 1 : 0;
    const auto bitsOf = [](uint32_t channel) { return channel < 3 ? M.colorBits : M.alphaBits; };

    std::array<uint64_t, kChannels> fields{};
#pragma GCC unroll 4
    for (uint32_t channel = 0; channel < kChannels; ++channel)
        fields[channel] = bits.takeWide(kCount * bitsOf(channel));
    const uint32_t parities = bits.take(M.parity == Parity::PerSubset ? M.subsets : kCount * kParityBits);

    std::array<Rgba8, kCount> endpoints{};
#pragma GCC unroll 6
    for (uint32_t i = 0; i < kCount; ++i) {
        const uint32_t parity = (parities >> (M.parity == Parity::PerSubset ? i / 2 : i)) & 1;
        endpoints[i] = kChannels == 4 ? 0 : kAlphaMask;
#pragma GCC unroll 4
        for (uint32_t channel = 0; channel < kChannels; ++channel) {
            const uint32_t stored =
                static_cast<uint32_t>(fields[channel] >> (i * bitsOf(channel))) & ((1U << bitsOf(channel)) - 1);
            const uint32_t precision = bitsOf(channel) + kParityBits;
            const uint32_t value = (stored << kParityBits | parity) << (8 - precision);
            endpoints[i] |= (value | value >> precision) << (8 * channel);
        }
    }
    return endpoints;
}

template <uint32_t Number>
[[gnu::flatten]] Tile<Rgba8> decodeMode(const std::byte* block) {
    constexpr Mode kMode = kModes[Number];
    constexpr bool kSeparate = kMode.secondIndexBits != 0;
    BlockBits bits(block);
    bits.take(Number + 1);
    const uint32_t shape = bits.take(kMode.partitionBits);
    const uint32_t rotation = bits.take(kSeparate ? 2 : 0);
    const bool indicesSwapped = bits.take(kMode.secondIndexBits > kMode.indexBits ? 1 : 0) != 0;
    auto endpoints = readEndpoints<kMode>(bits);
    for (Rgba8& endpoint : endpoints) endpoint = rotate(endpoint, rotation);

    const Partition& partition =
        kMode.subsets == 1 ? kOneSubset : (kMode.subsets == 2 ? kTwoSubsets : kThreeSubsets)[shape];
    const auto colorAt = [&endpoints](size_t subset, uint32_t weight) {
        return interpolate(endpoints[2 * subset], endpoints[2 * subset + 1], weight);
    };
    Tile<Rgba8> tile = paint<kMode.subsets, kMode.indexBits>(bits, partition, colorAt);
    if constexpr (kSeparate) {
        const Tile<Rgba8> second = paint<1, kMode.secondIndexBits>(bits, partition, colorAt);
        const Rgba8 fromSecond = rotate(indicesSwapped ? ~kAlphaMask : kAlphaMask, rotation);
        for (uint32_t i = 0; i < kBlockTexels; ++i) tile[i] = (tile[i] & ~fromSecond) | (second[i] & fromSecond);
    }
    return tile;
}

Tile<Rgba8> decodeReservedMode(const std::byte* /*block*/) { return {}; }

} // namespace

Tile<Rgba8> decodeBc7(const std::byte* block) {
    static constexpr std::array kDecoders{decodeMode<0>, decodeMode<1>, decodeMode<2>, decodeMode<3>,     decodeMode<4>,
                                          decodeMode<5>, decodeMode<6>, decodeMode<7>, decodeReservedMode};
    return kDecoders[static_cast<size_t>(std::countr_zero(load<uint8_t>(block)))](block);
}

} // namespace weft::format
