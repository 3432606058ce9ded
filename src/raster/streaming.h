#pragma once

#include <cstddef>
#include <emmintrin.h>

namespace weft::raster {

// A store that bypasses the cache need not read its line first, which makes it about half as fast again. It pays for
// an image that would have left the cache before its next use. But on a Xeon, a core that streams is half as fast as
// one that asks for each line in good time and then stores as usual.

/// Whether to stream on this CPU. Only tests change it.
extern bool streamingPays;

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

inline void prefetch(const void* address) { _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0); }

/// A shorter row gains nothing from streaming, or from being fetched ahead.
constexpr size_t kLeastLongRow = 1024;

// Each does a row that may not be in the cache, and may fetch the start of the next, which is a pitch further.

/// It may stream if the row `isCold`, and so will not be read again soon.
void copyRow(std::byte* target, size_t targetPitch, const std::byte* source, size_t sourcePitch, size_t bytes,
             bool isCold);
/// It may stream. `target` must start a cache line, and `bytes` be a multiple of 16.
void fillLongRow(std::byte* target, size_t pitch, size_t bytes, __m128i value);

} // namespace weft::raster
