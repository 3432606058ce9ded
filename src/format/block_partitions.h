#pragma once

#include "format/block_decoders.h"

#include <bit>
#include <string_view>

/// What BC6H and BC7 share: the shapes that split a block, its bit stream and its indices.
namespace weft::format {

struct Partition {
    Tile<uint8_t> subsets{};
    uint32_t anchors = 1; ///< A bit for each texel whose index lacks its top bit.
};

/// A letter a texel, row by row, for its subset. Anchors are capitals.
constexpr auto toPartitions(const std::array<std::string_view, 64>& shapes) {
    std::array<Partition, 64> partitions{};
    for (size_t shape = 0; shape < shapes.size(); ++shape) {
        for (uint32_t texel = 0; texel < kBlockTexels; ++texel) {
            const char letter = shapes[shape][texel + texel / 4];
            const bool anchor = letter < 'a';
            partitions[shape].subsets[texel] = static_cast<uint8_t>(letter - (anchor ? 'A' : 'a'));
            if (anchor) partitions[shape].anchors |= 1U << texel;
        }
    }
    return partitions;
}

inline constexpr Partition kOneSubset{};

// clang-format off
inline constexpr auto kTwoSubsets = toPartitions({
    "Aabb aabb aabb aabB", "Aaab aaab aaab aaaB", "Abbb abbb abbb abbB", "Aaab aabb aabb abbB",
    "Aaaa aaab aaab aabB", "Aabb abbb abbb bbbB", "Aaab aabb abbb bbbB", "Aaaa aaab aabb abbB",
    "Aaaa aaaa aaab aabB", "Aabb abbb bbbb bbbB", "Aaaa aaab abbb bbbB", "Aaaa aaaa aaab abbB",
    "Aaab abbb bbbb bbbB", "Aaaa aaaa bbbb bbbB", "Aaaa bbbb bbbb bbbB", "Aaaa aaaa aaaa bbbB",
    "Aaaa baaa bbba bbbB", "AbBb aaab aaaa aaaa", "Aaaa aaaa Baaa bbba", "AbBb aabb aaab aaaa",
    "AaBb aaab aaaa aaaa", "Aaaa baaa Bbaa bbba", "Aaaa aaaa Baaa bbaa", "Abbb aabb aabb aaaB",
    "AaBb aaab aaab aaaa", "Aaaa baaa Baaa bbaa", "AbBa abba abba abba", "AaBb abba abba bbaa",
    "Aaab abbb Bbba baaa", "Aaaa bbbb Bbbb aaaa", "AbBb aaab baaa bbba", "AaBb baab baab bbaa",
    "Abab abab abab abaB", "Aaaa bbbb aaaa bbbB", "Abab baBa abab baba", "Aabb aabb Bbaa bbaa",
    "AaBb bbaa aabb bbaa", "Abab abab Baba baba", "Abba baab abba baaB", "Abab baba baba abaB",
    "AbBb aabb bbaa bbba", "Aaab aabb Bbaa baaa", "AaBb aaba abaa bbaa", "AaBb babb bbab bbaa",
    "AbBa baab baab abba", "Aabb bbaa bbaa aabB", "Abba abba baab baaB", "Aaaa abBa abba aaaa",
    "Abaa bbBa abaa aaaa", "AaBa abbb aaba aaaa", "Aaaa aaBa abbb aaba", "Aaaa abaa Bbba abaa",
    "Abba bbaa baab aabB", "Aabb abba bbaa baaB", "AbBa aabb baab bbaa", "AaBb baab bbaa abba",
    "Abba bbaa bbaa baaB", "Abba aabb aabb baaB", "Abbb bbba baaa aaaB", "Aaab baaa bbba abbB",
    "Aaaa bbbb aabb aabB", "AaBb aabb bbbb aaaa", "AaBa aaba bbba bbba", "Abaa abaa abbb abbB",
});

inline constexpr auto kThreeSubsets = toPartitions({
    "AabB aabb accb cccC", "AaaB aabb Ccbb cccb", "Aaaa caab Ccbb ccbB", "AccC aacc aabb abbB",
    "Aaaa aaaa Bbcc bbcC", "AabB aabb aacc aacC", "AacC aacc bbbb bbbB", "Aabb aabb Ccbb ccbB",
    "Aaaa aaaa Bbbb cccC", "Aaaa bbbb Bbbb cccC", "Aaaa bbBb cccc cccC", "Aabc aaBc aabc aabC",
    "Abbc abBc abbc abbC", "Abcc aBcc abcc abcC", "AabB abbc bbcc bccC", "AabB caab Ccaa ccca",
    "AaaB aabb abbc bbcC", "AbbB aabb Caab ccaa", "Aaaa bbcc Bbcc bbcC", "AacC aacc aacc bbbB",
    "AbbB abbb accc accC", "AaaB aaab Cccb cccb", "Aaaa aaBb abcc abcC", "Aaaa bbaa CcBa ccba",
    "AbcC aBcc aabb aaaa", "Aabc aabc Bbcc cccC", "Abba bcCb Bccb abba", "Aaaa abBa bcCb bccb",
    "Aacc bbac Bbac aacC", "Abba aBba caac cccC", "Aabb abcc abCc aabB", "Aaaa caaa Ccbb cccB",
    "Aaaa aaac Bbcc bccC", "AccC aacc aabc aabB", "AabB aabc aacc accC", "Abca aBca abCa abca",
    "Aaaa bbBb ccCc aaaa", "Abca bcab CaBc abca", "Abca cabc BCab abca", "Aabb ccaa bbCc aabB",
    "Aabb bbCc ccaa aabB", "AbaB abab cccc cccC", "Aaaa aaaa Cbcb cbcB", "Aacc bBcc aacc bbcC",
    "AacC aabb aacc aabB", "Acca bcCb acca bccB", "Abab ccCc cccc abaB", "Aaaa cbcb Cbcb cbcB",
    "AbaB abab abab cccC", "AccC abbb accc abbB", "Aaac bBbc aaac bbbC", "Aaaa cBbc cbbc cbbC",
    "Accc aBbb abbb accC", "Aaac bbbc Bbbc aaaC", "Abba aBba abba cccC", "Aaaa aaaa cbBc cbbC",
    "Abba aBba cccc cccC", "Aacc aabb aaBb aacC", "Aacc bbcc Bbcc aacC", "Aaaa aaaa aaaa cBbC",
    "AaaC aaab aaac aaaB", "Accc bccc accc BccC", "AbaB cccc cccc cccC", "AbbB cabb Ccab ccca",
});
// clang-format on

/// How far an index of `Bits` bits lies towards the second endpoint, in 64ths.
template <uint32_t Bits>
constexpr uint32_t weightOf(uint32_t index) {
    constexpr uint32_t kLast = (1U << Bits) - 1;
    return (index * 64 + kLast / 2) / kLast;
}

/// Reads a 128-bit block from its lowest bit up.
class BlockBits {
public:
    explicit BlockBits(const std::byte* block) : low_(load<uint64_t>(block)), high_(load<uint64_t>(block + 8)) {}

    /// `count` is below 64.
    uint64_t takeWide(uint32_t count) {
        const uint64_t value = low_ & ((uint64_t{1} << count) - 1);
        low_ = low_ >> count | high_ << 1 << (63 - count);
        high_ >>= count;
        return value;
    }

    uint32_t take(uint32_t count) { return static_cast<uint32_t>(takeWide(count)); }

    /// All 16 indices, `Bits` apart, with a zero put in for each anchor's missing bit.
    template <uint32_t Bits>
    uint64_t takeIndices(const Partition& partition, uint32_t subsets) {
        uint64_t indices = takeWide(kBlockTexels * Bits - subsets);
        uint32_t anchors = partition.anchors;
        for (uint32_t i = 0; i < subsets; ++i, anchors &= anchors - 1) {
            const uint32_t missing = static_cast<uint32_t>(std::countr_zero(anchors)) * Bits + Bits - 1;
            indices += indices >> missing << missing;
        }
        return indices;
    }

private:
    uint64_t low_;
    uint64_t high_;
};

/// `colorAt(subset, weight)` makes the palettes, from which the indices that `bits` holds next pick the texels.
template <uint32_t Subsets, uint32_t Bits, typename ColorAt>
auto paint(BlockBits& bits, const Partition& partition, ColorAt colorAt) {
    using Texel = decltype(colorAt(0U, 0U));
    constexpr uint32_t kColors = 1U << Bits;
    std::array<Texel, size_t{Subsets} * kColors> palettes;
#pragma GCC unroll 24
    for (uint32_t i = 0; i < palettes.size(); ++i) palettes[i] = colorAt(i / kColors, weightOf<Bits>(i % kColors));

    const uint64_t indices = bits.takeIndices<Bits>(partition, Subsets);
    Tile<Texel> tile;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockTexels; ++i)
        tile[i] =
            palettes[partition.subsets[i] * kColors + (static_cast<uint32_t>(indices >> (Bits * i)) & (kColors - 1))];
    return tile;
}

} // namespace weft::format
