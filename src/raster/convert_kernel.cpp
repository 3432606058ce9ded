#include "raster/convert_kernel.h"

#include "raster/kernel_support.h"
#include "raster/sampler.h"
#include "raster/texel_filter.h"

namespace weft::raster {
namespace {

using namespace jit;
using format::FormatInfo;

/// Calls `body(offset)` for each block of some cells.
template <class Body>
void forEachBlock(Builder& builder, Scalar cells, Body body) {
    builder.forEachBit(cells, [&](Scalar cell) {
        builder.forRange(16, 1, [&](Scalar index) { body(offsetOfCell(cell) + (offsetOfCell(index) >> 2)); });
    });
}

void storeWords(Builder& builder, Pointer block, const FormatInfo& format, const Int4& words) {
    for (uint32_t i = 0; i < wordsOf(format); ++i) builder.store(block + i * kPlaneBytes, words[i]);
}

Int4 converted(Builder& builder, const FormatInfo& source, const FormatInfo& target, const Int4& words) {
    if (&source == &target) return words;
    std::array<int8_t, 16> pattern{};
    pattern.fill(-1);
    bool movesBytes = source.bytes == 4 && target.bytes == 4;
    for (size_t i = 0; i < 4 && movesBytes; ++i) {
        const format::Channel& from = source.channels[i];
        const format::Channel& to = target.channels[i];
        movesBytes = !to.bits || (to.bits == 8 && from.bits == 8 && from.numeric == to.numeric);
        for (size_t lane = 0; lane < 4 && to.bits; ++lane)
            pattern[lane * 4 + to.offset / 8] = static_cast<int8_t>(lane * 4 + from.offset / 8);
    }
    return movesBytes ? Int4{builder.shuffleBytes(words[0], pattern)} : pack(target, unpack(source, words));
}

/// The even and the odd ones of the texels from `row` on.
std::array<Int4, 2> loadPairs(Builder& builder, Pointer row, uint32_t bytes) {
    if (bytes == 4) {
        const Int first = builder.loadQuads([&](uint32_t quad) { return row + quad * 32; });
        const Int second = builder.loadQuads([&](uint32_t quad) { return row + (quad * 32 + 16); });
        return {Int4{shuffle(first, second, 0, 2, 0, 2)}, Int4{shuffle(first, second, 1, 3, 1, 3)}};
    }
    const auto from = [&](uint32_t first) {
        return builder.loadRows([&](uint32_t lane) { return row + (lane * 2 * bytes + first); });
    };
    const Int4 words = from(0);
    return {words, bytes == 8 ? Int4{words[2], words[3]} : from(16)};
}

void storeTexels(Builder& builder, Pointer row, uint32_t bytes, const Int4& words) {
    if (bytes == 4) return builder.store(row, words[0]);
    if (bytes == 16) return builder.storeRows([&](uint32_t lane) { return row + lane * 16; }, words);
    for (uint32_t half = 0; half < 2; ++half) {
        const Int texels =
            make<Int>(half ? Op::InterleaveHigh : Op::InterleaveLow, builder.anchored(words[0]), words[1]);
        for (uint32_t quad = 0; quad < builder.quads(); ++quad)
            builder.storeQuad(row + (quad * 32 + half * 16), texels, quad);
    }
}

} // namespace

void buildConversionKernel(Builder& builder, Format source, uint32_t samples, Format target) {
    const FormatInfo& from = format::info(source);
    const FormatInfo& to = format::info(target);
    forEachBlock(builder, builder.argument<Scalar>(2), [&](Scalar offset) {
        const auto wordsOfSample = [&](uint32_t sample) {
            Int4 words;
            for (uint32_t i = 0; i < wordsOf(from); ++i)
                words[i] = builder.load<Int>(builder.argument(0) + offset + (i * samples + sample) * kPlaneBytes);
            return words;
        };
        const Int4 first = converted(builder, from, to, wordsOfSample(0));
        storeWords(builder, builder.argument(1) + offset, to, first);
        if (samples == 1 || isInteger(from) || from.depth) return;

        Mask alike = true;
        for (uint32_t sample = 1; sample < samples; ++sample) {
            for (uint32_t i = 0; i < wordsOf(from); ++i)
                alike = alike & (wordsOfSample(sample)[i] == wordsOfSample(0)[i]);
        }
        builder.when(any(~alike), [&] {
            Int4 mean;
            for (uint32_t sample = 0; sample < samples; ++sample) {
                const Int4 values = unpack(from, wordsOfSample(sample));
                for (size_t i = 0; i < 4; ++i)
                    mean[i] = Int{mulAdd(Float{values[i]}, 1.0F / static_cast<float>(samples), Float{mean[i]})};
            }
            Int4 words = pack(to, mean);
            for (size_t i = 0; i < 4; ++i) words[i] = select(alike, first[i], words[i]);
            storeWords(builder, builder.argument(1) + offset, to, words);
        });
    });
}

void buildResamplingKernel(Builder& builder, const TextureKey& source, Dimension dimension, Format target) {
    const Pointer resampling = builder.argument(0);
    const Texture texture(builder, source, dimension, builder.load<Pointer>(resampling + offsetof(Slot, data)),
                          builder.load<Pointer>(resampling + offsetof(Slot, descriptor)));
    const BoundSampler sampler{SamplerKey(SamplerDesc{}), resampling + offsetof(Resampling, sampler)};
    const auto field = [&](size_t offset) { return builder.loadSplat<Float>(resampling + offset); };
    forEachBlock(builder, builder.argument<Scalar>(2), [&](Scalar offset) {
        const auto along = [&](size_t axis, uint32_t shift, auto laneOf) {
            const Float pixel = toFloat(splat((offset >> shift) & 60) + builder.table(laneOf));
            return (pixel + (field(offsetof(Resampling, corner) + axis * 4) + 0.5F)) *
                   field(offsetof(Resampling, scale) + axis * 4);
        };
        const SampleRequest request{
            .coordinates = {along(0, 4, laneX), along(1, 8, laneY), field(offsetof(Resampling, depth))}, .level = 0.0F};
        const FormatInfo& format = format::info(target);
        storeWords(builder, builder.argument(1) + offset, format, pack(format, sample(texture, sampler, request)));
    });
}

void buildHalvingKernel(Builder& builder, Format source, Format target) {
    const FormatInfo& from = format::info(source);
    const FormatInfo& to = format::info(target);
    const TexelFilter filter(from, Compare::Always, std::nullopt);
    const auto width = builder.argument<Scalar>(3);
    builder.forRange(width, kBlockLanes, [&](Scalar next) {
        // The last vector overlaps the one before.
        const Scalar x = choose(next < width - kBlockLanes, next, width - kBlockLanes);
        const Pointer upperRow = builder.argument(0) + x * (2 * from.bytes);
        const std::array upper = loadPairs(builder, upperRow, from.bytes);
        const std::array lower = loadPairs(builder, upperRow + builder.argument<Scalar>(1), from.bytes);
        const Int4 mean = filter.finish(filter.bilinear({upper[0], upper[1], lower[0], lower[1]}, 128, 128));
        storeTexels(builder, builder.argument(2) + x * to.bytes, to.bytes, pack(to, mean));
    });
}

} // namespace weft::raster
