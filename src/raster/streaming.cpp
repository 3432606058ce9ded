#include "raster/streaming.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace weft::raster {
namespace {

constexpr size_t kBytesAhead = 2048;

/// Nearly all of Intel's CPUs with AVX-512 are Xeons.
bool isXeon() noexcept {
    __builtin_cpu_init();
    return __builtin_cpu_is("intel") && __builtin_cpu_supports("avx512f");
}

/// Asks for what comes some way after byte `done` of a row.
void prefetchAhead(const std::byte* row, size_t pitch, size_t bytes, size_t done) {
    const size_t ahead = done + std::min(kBytesAhead, bytes);
    // It may be past the end of the image, where a pointer must not go.
    prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(row) + ahead + (ahead < bytes ? 0 : pitch - bytes)));
}

template <bool Streams>
void copyLines(std::byte* target, size_t targetPitch, const std::byte* source, size_t sourcePitch, size_t bytes) {
    size_t done = -reinterpret_cast<uintptr_t>(target) % kLineBytes;
    std::memcpy(target, source, done);
    for (; done + kLineBytes <= bytes; done += kLineBytes) {
        if constexpr (!Streams) {
            prefetchAhead(source, sourcePitch, bytes, done);
            prefetchAhead(target, targetPitch, bytes, done);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < kLineBytes; i += 16)
            storeVector<Streams>(target + done + i, loadVector(source + done + i));
    }
    std::memcpy(target + done, source + done, bytes - done);
}

template <bool Streams>
void fillLines(std::byte* target, size_t pitch, size_t bytes, __m128i value) {
    size_t done = 0;
    for (; done + kLineBytes <= bytes; done += kLineBytes) {
        if constexpr (!Streams) prefetchAhead(target, pitch, bytes, done);
#pragma GCC unroll 4
        for (size_t i = 0; i < kLineBytes; i += 16) storeVector<Streams>(target + done + i, value);
    }
    for (; done < bytes; done += 16) storeVector(target + done, value);
}

} // namespace

bool streamingPays = !isXeon();

void copyRow(std::byte* target, size_t targetPitch, const std::byte* source, size_t sourcePitch, size_t bytes,
             bool isCold) {
    if (bytes < kLeastLongRow)
        std::memcpy(target, source, bytes);
    else
        (isCold && streamingPays ? copyLines<true> : copyLines<false>)(target, targetPitch, source, sourcePitch, bytes);
}

void fillLongRow(std::byte* target, size_t pitch, size_t bytes, __m128i value) {
    (streamingPays ? fillLines<true> : fillLines<false>)(target, pitch, bytes, value);
}

} // namespace weft::raster
