#include "raster/raster_kernel.h"

namespace weft::raster {
namespace {

using namespace jit;

/// Lists one quad for each different triangle in each quad of a block.
class QuadLister {
public:
    QuadLister(Builder& builder, uint32_t samples, const Variable<Pointer>& places, const Variable<Pointer>& masks)
        : builder_(builder), samples_(samples), places_(places), masks_(masks) {}

    void list(Pointer block, Scalar offset) {
        for (uint32_t sample = 0; sample < samples_; ++sample) {
            const Int numbers = builder_.load<Int>(block + sample * kPlaneBytes, Memory::Mutable);
            builder_.when(any(numbers > 0), [&] { listFrom(block, offset, sample, numbers); });
        }
    }

private:
    /// Lists the triangles of one sample with all their samples, and takes them out of the later planes.
    void listFrom(Pointer block, Scalar offset, uint32_t sample, Int numbers) {
        Int mask = 0;
        Mask isFirst = numbers > 0;
        for (uint32_t other = sample; other < samples_; ++other) {
            const Pointer address = block + other * kPlaneBytes;
            const Int others = other == sample ? numbers : builder_.load<Int>(address, Memory::Mutable);
            Mask taken = false;
            Int bits = 0;
            for (uint32_t lane = 0; lane < 4; ++lane) {
                bits = bits | select(numbers == quadLane(others, lane), Int(1U << (other * 4 + lane)), 0);
                taken = taken | (others == quadLane(numbers, lane));
            }
            if (other == sample)
                isFirst =
                    isFirst &
                    ((bits & builder_.table([&](uint32_t lane) { return ((1U << lane % 4) - 1) << sample * 4; })) == 0);
            builder_.store(address, other == sample ? Int(0) : select(taken, 0, others));
            mask = mask | bits;
        }
        const Int quad = splat(offset >> 4) + builder_.table([](uint32_t lane) { return lane / 4; });
        places_.set(builder_.storeCompressed(places_.get(), numbers << VisibleList::kNumberShift | quad, isFirst));
        masks_.set(builder_.storeCompressed(masks_.get(), mask, isFirst));
    }

    Builder& builder_;
    uint32_t samples_;
    const Variable<Pointer>& places_;
    const Variable<Pointer>& masks_;
};

} // namespace

void buildDepthLimitKernel(Builder& builder, uint32_t samples) {
    builder.forEachBit(builder.argument<Scalar>(2), [&](Scalar cell) {
        const Pointer first = builder.argument(1) + offsetOfCell(cell);
        Int4 columns{INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN};
        for (uint32_t column = 0; column < 4; ++column) {
            for (uint32_t part = 0; part < samples * 4; ++part) {
                const uint32_t offset = column * kBlockBytes + part / 4 * kPlaneBytes + part % 4 * 16;
                const Int words =
                    builder.loadQuads([&](uint32_t row) { return first + (offset + row * kBlockRowBytes); });
                columns[column] = max(columns[column], (words & splat(builder.argument<Scalar>(3))) ^
                                                           splat(builder.argument<Scalar>(4)));
            }
        }
        const Int4 lanes = transpose(columns);
        const Int limits = max(max(lanes[0], lanes[1]), max(lanes[2], lanes[3]));
        const Pointer target = builder.argument(0) + (offsetOfCell(cell) >> 4) + offsetof(TileState, depthLimits);
        for (uint32_t row = 0; row < 4; ++row) builder.storeQuad(target + row * kBlocksAcross * 4, limits, row);
    });
}

void buildVisibilityKernel(Builder& builder, uint32_t samples) {
    const Pointer list = builder.argument(0);
    const auto cursor = [&](size_t field) {
        return Variable<Pointer>(builder, builder.load<Pointer>(list + field, Memory::Mutable));
    };
    const Variable<Pointer> places = cursor(offsetof(VisibleList, quadPlaces));
    const Variable<Pointer> masks = cursor(offsetof(VisibleList, quadMasks));
    const Variable<Pointer> blocks = cursor(offsetof(VisibleList, blockPlaces));

    builder.forEachBit(builder.argument<Scalar>(2), [&](Scalar cell) {
        builder.forRange(16, 1, [&](Scalar index) {
            const Scalar offset = offsetOfCell(cell) + (offsetOfCell(index) >> 2);
            const Pointer block = builder.argument(1) + offset;
            const Int number = builder.loadSplat<Int>(block, Memory::Mutable);
            Mask alike = true;
            for (uint32_t sample = 0; sample < samples; ++sample)
                alike = alike & (builder.load<Int>(block + sample * kPlaneBytes, Memory::Mutable) == number);
            const Condition filled = builder.bits(alike) == 0xffff;
            builder.when(filled, [&] {
                const auto first = builder.load<Scalar>(block, Memory::Mutable);
                const Pointer end = blocks.get();
                builder.store(end, first << VisibleList::kNumberShift | offset >> 4);
                blocks.set(end + choose(first == 0, first, 4));
                for (uint32_t sample = 0; sample < samples; ++sample)
                    builder.store(block + sample * kPlaneBytes, Int(0));
            });
            builder.when(!filled, [&] { QuadLister(builder, samples, places, masks).list(block, offset); });
        });
    });
    builder.store(list + offsetof(VisibleList, quadPlaces), places.get());
    builder.store(list + offsetof(VisibleList, blockPlaces), blocks.get());
}

} // namespace weft::raster
