#pragma once

#include "api/host.h"

#include <catch2/catch.hpp>
#include <wrl/client.h>

#include <array>
#include <bit>
#include <functional>
#include <random>
#include <vector>

namespace weft::test {

/// Seeded arguments, most of them plausible and some at the edges. It does no floating-point arithmetic, so that the
/// calls can run with every exception unmasked.
class Hostile {
public:
    /// The side of the largest texture that is kept, and the bytes of the largest buffer.
    static constexpr UINT kSide = 64;
    static constexpr UINT kBytes = 4096;

    explicit Hostile(uint32_t seed) : random_(seed) {
        for (uint32_t& word : noise_) word = oneIn(4) ? random_() : std::bit_cast<uint32_t>(real());
    }

    uint32_t below(size_t limit) { return random_() % static_cast<uint32_t>(limit); }
    bool oneIn(uint32_t chances) { return below(chances) == 0; }

    template <class T>
    T pick(std::initializer_list<T> values) {
        return values.begin()[below(values.size())];
    }
    /// Seldom null.
    template <class T>
    T* pick(const std::vector<Microsoft::WRL::ComPtr<T>>& objects) {
        return objects.empty() || oneIn(16) ? nullptr : objects[below(objects.size())].Get();
    }
    template <class T>
    T* orNull(T* pointer) {
        return oneIn(32) ? nullptr : pointer;
    }

    UINT edge() {
        return pick<UINT>({0, 1, 255, 2049, 16384, 16385, 0xffff, 0x10000, 0x10000001, 0x3fffffff, 0x40000000,
                           0x7fffffff, 0x80000000, 0xfffffff0, 0xfffffffc, 0xfffffffe, 0xffffffff});
    }
    /// Nearly always below the limit.
    template <class T = UINT>
    T about(UINT limit) {
        return static_cast<T>(oneIn(12) ? edge() : below(limit));
    }
    UINT mostly(UINT usual, UINT limit) { return oneIn(4) ? about(limit) : usual; }
    UINT side() { return oneIn(4) ? about(kSide + 1) : 4U << below(5); }

    /// Never a denormal, which a 32-bit function could not return with exceptions unmasked.
    float real() {
        // NaN, the infinities, the greatest and least floats, zero with a sign, and whole numbers too large for an int.
        constexpr std::array<uint32_t, 10> kOdd{0x7fc00000, 0x7f800000, 0xff800000, 0x7f7fffff, 0xff7fffff,
                                                0x00800000, 0x80000000, 0x4f800000, 0xcf000001, 0x47000000};
        const uint32_t plain = (random_() & 0x807fffff) | (124 + below(oneIn(4) ? 10 : 4)) << 23;
        return std::bit_cast<float>(oneIn(8) ? kOdd[below(kOdd.size())] : plain);
    }

    /// Enough for any resource that is kept, with pitches up to kRowPitch and kSlicePitch.
    const void* noise() { return noise_.data() + 4 * below(1024); }
    static constexpr UINT kRowPitch = 16 * kSide;
    static constexpr UINT kSlicePitch = kRowPitch * 4;

    /// Keeps the first `lasting` objects of a list, and a few of the later ones.
    template <class T>
    void keep(std::vector<T>& objects, const T& object, size_t lasting = 0) {
        if (!object) return;
        if (objects.size() < lasting + 12)
            objects.push_back(object);
        else
            objects[lasting + below(12)] = object;
    }

    void note(HRESULT result) { ++results[result]; }

    /// Makes that many calls, with the program's floating-point exceptions unmasked.
    void run(int count, const std::vector<std::function<void()>>& calls) {
        const HostileFloats floats(below(4));
        for (int call = 0; call < count; ++call) calls[below(calls.size())]();
    }

    std::map<HRESULT, int> results;

private:
    std::mt19937 random_;
    std::vector<uint32_t> noise_ = std::vector<uint32_t>((kSlicePitch * 2 * kSide + (1 << 18)) / 4);
};

/// With `--rng-seed N`, the cases go through other sequences.
inline uint32_t hostileSeed(uint32_t index) { return Catch::rngSeed() * 16 + index; }

} // namespace weft::test
