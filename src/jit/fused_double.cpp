#include "jit/fused_double.h"

#include <algorithm>
#include <bit>
#include <compare>

namespace weft::jit {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;
constexpr uint64_t kInfinity = uint64_t{0x7ff} << 52;
constexpr int kLeastExponent = -1074;

/// 32-bit compilers have no such integer.
struct Wide {
    uint64_t high = 0;
    uint64_t low = 0;

    auto operator<=>(const Wide&) const = default; // NOLINT(modernize-use-nullptr): it sees a 0 here.
    Wide operator+(const Wide& other) const { return {high + other.high + (low + other.low < low), low + other.low}; }
    Wide operator-(const Wide& other) const { return {high - other.high - (low < other.low), low - other.low}; }
    [[nodiscard]] int width() const { return high ? 128 - std::countl_zero(high) : 64 - std::countl_zero(low); }

    /// Up for a positive count. On the way down, the lowest bit is set if any that was lost was.
    [[nodiscard]] Wide shifted(int count) const {
        if (count == 0) return *this;
        if (count >= 64) return {low << (count - 64), 0};
        if (count > 0) return {high << count | low >> (64 - count), low << count};
        if (count <= -128) return {0, (high | low) != 0};
        if (count < -63) return shifted(-63).shifted(count + 63);
        return {high >> -count, high << (64 + count) | low >> -count | (low << (64 + count) != 0)};
    }
};

/// digits * 2^exponent
struct Number {
    uint64_t sign;
    Wide digits;
    int exponent;

    [[nodiscard]] Wide digitsAt(int other) const { return digits.shifted(exponent - other); }
    [[nodiscard]] int top() const { return exponent + digits.width(); }
};

Number unpack(uint64_t bits) {
    const int steps = std::max(static_cast<int>(bits >> 52 & 0x7ff) - 1, 0);
    return {bits & kSign, {0, (bits & ~kSign) - (static_cast<uint64_t>(steps) << 52)}, kLeastExponent + steps};
}

uint64_t pack(const Number& number) {
    const int exponent = std::max(number.top() - 53, kLeastExponent);
    const uint64_t quarters = number.digitsAt(exponent - 2).low;
    const uint64_t rounded = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
    const auto steps = static_cast<uint64_t>(std::min(exponent - kLeastExponent, 0x7ff));
    return number.sign | std::min((steps << 52) + rounded, kInfinity);
}

Number multiply(const Number& a, const Number& b) {
    const auto half = [](const Number& x, int i) { return x.digits.low >> i * 32 & 0xffffffff; };
    const Wide outer{half(a, 1) * half(b, 1), half(a, 0) * half(b, 0)};
    const Wide inner{0, half(a, 0) * half(b, 1) + half(a, 1) * half(b, 0)};
    return {a.sign ^ b.sign, outer + inner.shifted(32), a.exponent + b.exponent};
}

bool isFinite(uint64_t bits) { return (bits & kInfinity) != kInfinity; }
bool isZero(uint64_t bits) { return (bits & ~kSign) == 0; }

} // namespace

uint64_t fusedDouble(uint64_t a, uint64_t b, uint64_t c) {
    if (!isFinite(a) || !isFinite(b) || isZero(a) || isZero(b))
        return std::bit_cast<uint64_t>(std::bit_cast<double>(a) * std::bit_cast<double>(b) + std::bit_cast<double>(c));
    if (!isFinite(c)) return c;
    const Number product = multiply(unpack(a), unpack(b));
    if (isZero(c)) return pack(product);
    const Number addend = unpack(c);
    const int exponent = std::max(product.top(), addend.top()) - 126;
    const Wide x = product.digitsAt(exponent);
    const Wide y = addend.digitsAt(exponent);
    if (product.sign == addend.sign) return pack({product.sign, x + y, exponent});
    if (x == y) return 0;
    return pack(x > y ? Number{product.sign, x - y, exponent} : Number{addend.sign, y - x, exponent});
}

} // namespace weft::jit
