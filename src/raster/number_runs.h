#pragma once

#include <cstdint>
#include <emmintrin.h>

namespace weft::raster {

/// Writes `first`, and each next number `step` more, in whole vectors.
inline void writeSequence(uint32_t* target, uint32_t count, uint32_t first, int step) {
    __m128i values =
        _mm_add_epi32(_mm_set1_epi32(static_cast<int>(first)), _mm_setr_epi32(0, step, 2 * step, 3 * step));
    for (uint32_t i = 0; i < count; i += 4, values = _mm_add_epi32(values, _mm_set1_epi32(4 * step)))
        _mm_storeu_si128(reinterpret_cast<__m128i*>(target + i), values);
}

/// Copies with an amount added, in whole vectors. The target must not start within the source.
inline void writeShifted(uint32_t* target, const uint32_t* source, uint32_t count, uint32_t amount) {
    for (uint32_t i = 0; i < count; i += 4) {
        const __m128i values = _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + i));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(target + i),
                         _mm_add_epi32(values, _mm_set1_epi32(static_cast<int>(amount))));
    }
}

} // namespace weft::raster
