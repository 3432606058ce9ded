#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <emmintrin.h>

namespace weft::raster {

// A store that bypasses the cache need not read its line first, which makes it about half as fast again. It pays for
// an image that would have left the cache before its next use.

/// From this size on for an image that is read at once, like a readback.
constexpr size_t kBytesBeyondCache = size_t{24} << 20;
/// From this size on for a target, of which a frame has several.
constexpr size_t kBytesOfLargeTarget = size_t{7} << 20;
/// From this size on for one that is copied or filled, which programs do to many in a row.
constexpr size_t kBytesWorthStreaming = size_t{2} << 20;
constexpr size_t kLineBytes = 64;

inline __m128i loadVector(const std::byte* address) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(address));
}

/// To stream, the address must be aligned, and `finishStreaming` must follow before another thread reads it.
template <bool Streams = false>
void storeVector(std::byte* address, __m128i value) {
    if constexpr (Streams)
        _mm_stream_si128(reinterpret_cast<__m128i*>(address), value);
    else
        _mm_storeu_si128(reinterpret_cast<__m128i*>(address), value);
}

inline void finishStreaming() { _mm_sfence(); }

inline void streamCopy(std::byte* target, const std::byte* source, size_t bytes) {
    size_t done = std::min(-reinterpret_cast<uintptr_t>(target) % kLineBytes, bytes);
    std::memcpy(target, source, done);
    for (; done + kLineBytes <= bytes; done += kLineBytes) {
#pragma GCC unroll 4
        for (size_t i = 0; i < kLineBytes; i += 16) storeVector<true>(target + done + i, loadVector(source + done + i));
    }
    std::memcpy(target + done, source + done, bytes - done);
}

} // namespace weft::raster
