#include "raster/convert_kernel.h"

#include "raster/kernel_support.h"
#include "raster/sampler.h"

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

} // namespace weft::raster
