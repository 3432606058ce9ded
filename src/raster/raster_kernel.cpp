#include "raster/raster_kernel.h"

namespace weft::raster {
namespace {

using namespace jit;
using Edge = TileTriangles::Edge;

/// Walks each triangle's bounds in windows of 4x4 blocks. With a block a lane, it rejects blocks by the edges and
/// the depth limits; with a pixel a lane, it tests those that remain.
class Rasterizer {
public:
    Rasterizer(Builder& builder, const RasterKey& key)
        : builder_(builder), key_(key), parameters_(builder, builder.argument(0)), state_(builder.argument(3)),
          window_(builder.local(kWindowFields * kBlockBytes)), end_(builder), samplesPassed_(builder, 0),
          pixelsShaded_(builder, 0) {}

    void build() {
        const Variable<Scalar> next(builder_,
                                    builder_.load<Scalar>(state_ + offsetof(TileState, nextTriangle), Memory::Mutable));
        end_.set(builder_.load<Pointer>(state_ + offsetof(TileState, fragmentEnd), Memory::Mutable));
        builder_.repeat([&] {
            if (makesFragments())
                builder_.exitIf(end_.get() >= builder_.load<Pointer>(state_ + offsetof(TileState, fragmentLimit)));
            index_ = next.get();
            next.set(index_ + 1);
            builder_.forEachBit(builder_.load<Scalar>(fieldAddress(offsetof(TileTriangles, windows))),
                                [&](Scalar which) { window(which); });
            return index_ + 1 < builder_.argument<Scalar>(2);
        });
        builder_.store(state_ + offsetof(TileState, nextTriangle), next.get());
        if (makesFragments()) builder_.store(state_ + offsetof(TileState, fragmentEnd), end_.get());
        if (!key_.counts) return;
        builder_.store(state_ + offsetof(TileState, samplesPassed), samplesPassed_.get());
        builder_.store(state_ + offsetof(TileState, pixelsShaded), pixelsShaded_.get());
    }

private:
    /// What a window leaves for each of its blocks, after the three edge values.
    enum WindowField : uint32_t { kPlaneOffset = 3, kFromCornerX, kFromCornerY, kScreenX, kScreenY, kWindowFields };

    [[nodiscard]] bool makesFragments() const { return key_.output >= RasterOutput::Quads; }
    [[nodiscard]] uint32_t testedSamples() const {
        return key_.coverage.pattern ? key_.coverage.pattern : key_.samples;
    }
    [[nodiscard]] bool needsDepth() const {
        return key_.test.desc.depthCompare != Compare::Always || key_.test.desc.depthWrite;
    }
    Pointer fieldAddress(size_t field) { return state_ + index_ * 4 + (offsetof(TileState, triangles) + field); }
    Int field(size_t offset) { return builder_.loadSplat<Int>(fieldAddress(offset)); }
    Int edgeField(size_t edge, size_t offset) {
        return field(offsetof(TileTriangles, edges) + edge * sizeof(Edge) + offset);
    }
    Pointer primitive() { return builder_.load<Pointer>(builder_.argument(1) + index_ * sizeof(void*)); }
    void keep(uint32_t field, const Value& value) { builder_.store(window_ + field * kBlockBytes, Int{value}); }

    Int edgeChange(size_t edge, Int x, Int y) {
        return edgeField(edge, offsetof(Edge, stepX)) * x + edgeField(edge, offsetof(Edge, stepY)) * y;
    }

    void window(Scalar which) {
        const Scalar windowX = (which & 3) * kCellSize;
        const Scalar windowY = (which >> 2) * kCellSize;
        const Int x = splat(windowX) + builder_.table([](uint32_t lane) { return lane % 4 * kBlockSize; });
        const Int y = splat(windowY) + builder_.table([](uint32_t lane) { return lane / 4 * kBlockSize; });

        Int margins = (field(offsetof(TileTriangles, lastX)) - x) | (field(offsetof(TileTriangles, lastY)) - y);
        for (uint32_t edge = 0; edge < 3; ++edge) {
            const Int value = edgeField(edge, offsetof(Edge, value)) + edgeChange(edge, x, y);
            keep(edge, value);
            margins = margins | (value + greatestGainInBlock(edge));
        }
        Mask candidates = margins > -1;
        if (key_.test.direction() != 0 && key_.test.ignoresHiddenSamples())
            candidates = candidates & ~hidden(windowX, windowY);

        const Int tileX = x + field(offsetof(TileTriangles, originX));
        const Int tileY = y + field(offsetof(TileTriangles, originY));
        keep(kPlaneOffset, tileX * (kBlockBytes / kBlockSize) + tileY * (kBlockRowBytes / kBlockSize));
        if (needsDepth()) {
            keep(kFromCornerX, toFloat(x) + Float{field(offsetof(TileTriangles, cornerToOriginX))});
            keep(kFromCornerY, toFloat(y) + Float{field(offsetof(TileTriangles, cornerToOriginY))});
        }
        if (key_.cutsBlocks) {
            keep(kScreenX, tileX + builder_.loadSplat<Int>(state_ + offsetof(TileState, x)));
            keep(kScreenY, tileY + builder_.loadSplat<Int>(state_ + offsetof(TileState, y)));
        }
        builder_.forEachBit(builder_.bits(candidates), [&](Scalar lane) { block(window_ + lane * 4); });
    }

    Int greatestGainInBlock(size_t edge) {
        const Int stepX = edgeField(edge, offsetof(Edge, stepX));
        const Int stepY = edgeField(edge, offsetof(Edge, stepY));
        const Int gain = edgeField(edge, offsetof(Edge, gain));
        return testedSamples() == 1 ? gain : gain + ((max(stepX, -stepX) + max(stepY, -stepY)) >> 1) + 1;
    }

    Mask hidden(Scalar windowX, Scalar windowY) {
        const Scalar x = windowX + builder_.load<Scalar>(fieldAddress(offsetof(TileTriangles, originX)));
        const Scalar y = windowY + builder_.load<Scalar>(fieldAddress(offsetof(TileTriangles, originY)));
        const Pointer first = state_ + (x + y * kBlocksAcross) + offsetof(TileState, depthLimits);
        const Int limits = builder_.loadQuads([&](uint32_t row) { return first + row * kBlocksAcross * 4; });
        return (key_.test.direction() > 0 ? field(offsetof(TileTriangles, nearest))
                                          : ~field(offsetof(TileTriangles, furthest))) > limits;
    }

    /// Negative for the samples outside the triangle or the draw's bounds.
    template <class Kept>
    Int margins(Kept kept, SampleOffset sample) {
        const Int x = builder_.table(laneX);
        const Int y = builder_.table(laneY);
        Int result = 0;
        for (uint32_t edge = 0; edge < 3; ++edge) {
            Int change = edgeChange(edge, x, y);
            if (testedSamples() > 1)
                change =
                    change + shiftRightSigned(
                                 edgeChange(edge, sample.x, sample.y) + edgeField(edge, offsetof(Edge, sixteenths)), 4);
            result = result | (kept(edge) + change);
        }
        for (uint32_t axis = 0; axis < 2 && key_.cutsBlocks; ++axis) {
            const Int lanes = axis ? y : x;
            result =
                result |
                (kept(kScreenX + axis) + (lanes - parameters_.integer(offsetof(DrawParameters, bounds), axis))) |
                ((parameters_.integer(offsetof(DrawParameters, bounds), axis + 2) - 1 - lanes) - kept(kScreenX + axis));
        }
        return result;
    }

    void block(Pointer entry) {
        const auto kept = [&](uint32_t field) {
            return builder_.loadSplat<Int>(entry + field * kBlockBytes, Memory::Mutable);
        };
        const auto offset = builder_.load<Scalar>(entry + kPlaneOffset * kBlockBytes, Memory::Mutable);
        const TilePixels pixels(builder_, builder_.argument(4), {&offset, 1});
        const TargetFormats formats{.samples = key_.samples};
        const DepthPlane plane{Float{field(offsetof(TileTriangles, depth))},
                               Float{field(offsetof(TileTriangles, depthStepX))},
                               Float{field(offsetof(TileTriangles, depthStepY))}};
        const Mask front = builder_.loadSplat<Int>(primitive() + offsetof(Primitive, drawAndFacing)) < 0;

        std::vector<Mask> inPattern;
        Mask wholePixels = false;
        for (uint32_t i = 0; i < key_.coverage.pattern; ++i)
            wholePixels =
                wholePixels | inPattern.emplace_back(margins(kept, samplePattern(key_.coverage.pattern)[i]) > -1);

        std::array<Scalar, kMaxSamples> passedBits;
        for (uint32_t i = 0; i < key_.samples; ++i) {
            if (!(key_.sampleMask >> i & 1)) continue;
            const SampleOffset sample = samplePattern(key_.samples)[i];
            const auto lanePlaces = [&](auto laneOf, int8_t sixteenths) {
                return Float{builder_.table([&](uint32_t lane) {
                    return std::bit_cast<uint32_t>(static_cast<float>(laneOf(lane)) +
                                                   static_cast<float>(sixteenths) / 16);
                })};
            };
            const Mask covered = inPattern.empty() ? margins(kept, sample) > -1 : wholePixels;
            const Float depth = plane.at(Float{kept(kFromCornerX)} + lanePlaces(laneX, sample.x),
                                         Float{kept(kFromCornerY)} + lanePlaces(laneY, sample.y));
            const Mask passed = testDepthStencil(key_.test, pixels, parameters_,
                                                 {formats.depthOffset() + i * kPlaneBytes, formats.wordBytes(),
                                                  quantizeDepth(depth, key_.test.format, parameters_), covered, front});
            if (key_.output == RasterOutput::Visibility)
                pixels.store(i * kPlaneBytes, splat(builder_.argument<Scalar>(5) + index_), passed);
            passedBits[i] = builder_.bits(passed);
        }
        if (key_.counts) count(passedBits, inPattern);
        if (key_.output == RasterOutput::Blocks) end_.set(append(end_.get(), offset, passedBits[0]));
        if (key_.output == RasterOutput::Quads) appendQuads(offset, passedBits);
    }

    void count(const std::array<Scalar, kMaxSamples>& passedBits, const std::vector<Mask>& inPattern) {
        Scalar samples = samplesPassed_.get();
        Scalar pixels = 0;
        for (const Scalar& bits : passedBits) {
            if (!key_.coverage.forced) samples = samples + countBits(bits);
            pixels = pixels | bits;
        }
        for (size_t i = 0; i < inPattern.size() && key_.coverage.forced; ++i)
            samples = samples + countBits(builder_.bits(inPattern[i]) & pixels);
        samplesPassed_.set(samples);
        pixelsShaded_.set(pixelsShaded_.get() + countBits(pixels));
    }

    /// Writes the fragment in any case, and keeps it if it has samples. A branch would be unpredictable.
    Pointer append(Pointer end, Scalar offset, Scalar mask) {
        builder_.store(end + offsetof(Fragment, primitive), primitive());
        builder_.store(end + offsetof(Fragment, offset), offset);
        builder_.store(end + offsetof(Fragment, mask), mask);
        return end + choose(mask == 0, mask, sizeof(Fragment));
    }

    void appendQuads(Scalar offset, const std::array<Scalar, kMaxSamples>& passedBits) {
        Pointer end = end_.get();
        for (uint32_t quad = 0; quad < 4; ++quad) {
            Scalar mask = 0;
            for (uint32_t i = 0; i < key_.samples; ++i) mask = mask | ((passedBits[i] >> quad * 4) & 15) << i * 4;
            end = append(end, offset + quad * 16, mask);
        }
        end_.set(end);
    }

    Builder& builder_;
    const RasterKey& key_;
    Parameters parameters_;
    Pointer state_;
    Pointer window_;
    Variable<Pointer> end_;
    Variable<Scalar> samplesPassed_;
    Variable<Scalar> pixelsShaded_;
    Scalar index_;
};

} // namespace

void buildRasterKernel(Builder& builder, const RasterKey& key) { Rasterizer(builder, key).build(); }

} // namespace weft::raster
