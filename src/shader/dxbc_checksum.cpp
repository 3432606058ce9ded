#include "shader/dxbc_checksum.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::shader {
namespace {

using Block = std::array<uint32_t, 16>;

constexpr std::array<uint32_t, 64> kSines{
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};
constexpr std::array<std::array<int, 4>, 4> kRotations{
    {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}};

/// MD5's compression function.
void absorb(Checksum& state, const Block& block) {
    auto [a, b, c, d] = state;
#pragma GCC unroll 64
    for (uint32_t step = 0; step < kSines.size(); ++step) {
        const uint32_t round = step / 16;
        uint32_t sum = a + kSines[step];
        switch (round) {
        case 0: sum += ((b & c) | (~b & d)) + block[step]; break;
        case 1: sum += ((d & b) | (~d & c)) + block[(5 * step + 1) % 16]; break;
        case 2: sum += (b ^ c ^ d) + block[(3 * step + 5) % 16]; break;
        default: sum += (c ^ (b | ~d)) + block[(7 * step) % 16]; break;
        }
        a = d;
        d = c;
        c = b;
        b += std::rotl(sum, kRotations[round][step % 4]);
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

} // namespace

Checksum computeChecksum(gsl::span<const std::byte> container) {
    auto data = container.subspan(kChecksumOffset + sizeof(Checksum));
    const auto bitCount = static_cast<uint32_t>(data.size() * 8);
    Checksum state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    Block block{};
    for (; data.size() >= sizeof block; data = data.subspan(sizeof block)) {
        std::memcpy(block.data(), data.data(), sizeof block);
        absorb(state, block);
    }

    // Unlike in MD5, the last block starts with the length and ends with another form of it.
    const bool tailFits = data.size() < sizeof block - 2 * sizeof(uint32_t);
    block = {};
    const auto tail = gsl::as_writable_bytes(gsl::span(block).subspan(tailFits ? 1 : 0));
    *std::copy(data.begin(), data.end(), tail.begin()) = std::byte{0x80};
    if (!tailFits) {
        absorb(state, block);
        block = {};
    }
    block.front() = bitCount;
    block.back() = (bitCount >> 2) | 1;
    absorb(state, block);
    return state;
}

} // namespace weft::shader
