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

/// The words of four texels in a row for each quad, from `addressOf(quad)` on.
template <class AddressOf>
Int4 loadFourTexels(Builder& builder, const FormatInfo& format, const AddressOf& addressOf) {
    Int4 parts;
    for (uint32_t i = 0; i < wordsOf(format); ++i)
        parts[i] = builder.loadQuads([&](uint32_t quad) { return addressOf(quad) + i * 16; });
    if (format.bytes == 8) return {shuffle(parts[0], parts[1], 0, 2, 0, 2), shuffle(parts[0], parts[1], 1, 3, 1, 3)};
    return format.bytes == 16 ? transpose(parts) : parts;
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

bool canHalve(Format source) {
    const FormatInfo& format = format::info(source);
    return (format.bytes == 4 || format.bytes == 8 || format.bytes == 16) && !isInteger(format);
}

void buildHalvingKernel(Builder& builder, Format source, Format target) {
    enum Argument : uint32_t { kTexels, kPlanes, kCells, kRowPitch, kLastColumn, kLastRow };
    const FormatInfo& from = format::info(source);
    const FormatInfo& to = format::info(target);
    const TexelFilter filter(from, {}, std::nullopt);
    // A cell may reach past the texture.
    const auto upTo = [&](Argument last, Scalar index) {
        return choose(index < builder.argument<Scalar>(last), index, builder.argument<Scalar>(last));
    };
    forEachBlock(builder, builder.argument<Scalar>(kCells), [&](Scalar offset) {
        std::array<Int4, 4> rows;
        for (uint32_t row = 0; row < rows.size(); ++row) {
            rows[row] = loadFourTexels(builder, from, [&](uint32_t quad) {
                const Scalar x = upTo(kLastColumn, (((offset >> 4) & 60) + laneX(quad * 4)) * 2);
                const Scalar y = upTo(kLastRow, (((offset >> 8) & 60) + laneY(quad * 4)) * 2 + row);
                return builder.argument(kTexels) + y * builder.argument<Scalar>(kRowPitch) + x * from.bytes;
            });
        }
        TexelFilter::Corners corners;
        for (uint32_t i = 0; i < corners.size(); ++i) {
            const uint32_t left = i % 2;
            for (uint32_t word = 0; word < wordsOf(from); ++word)
                corners[i][word] = shuffle(rows[i / 2][word], rows[i / 2 + 2][word], left, left + 2, left, left + 2);
        }
        storeWords(builder, builder.argument(kPlanes) + offset, to,
                   pack(to, filter.finish(filter.bilinear(corners, 128, 128))));
    });
}

} // namespace weft::raster
