#include "raster/depth_stencil.h"

#include "format/texel.h"
#include "raster/comparison.h"

namespace weft::raster {
namespace {

using namespace jit;

Int applyStencilOp(StencilOp op, Int stored, Int reference) {
    switch (op) {
    case StencilOp::Zero: return 0;
    case StencilOp::Replace: return reference;
    case StencilOp::IncrementClamp: return min(stored + 1, 0xff);
    case StencilOp::DecrementClamp: return max(stored - 1, 0);
    case StencilOp::Invert: return ~stored;
    case StencilOp::Increment: return stored + 1;
    case StencilOp::Decrement: return stored - 1;
    default: return stored;
    }
}

bool keepsAll(const StencilFace& face) { return face == StencilFace{.compare = face.compare}; }

Int withBits(Int word, Int bits, uint32_t mask) { return (word & ~mask) | (bits & mask); }

} // namespace

TilePixels::TilePixels(Builder& builder, Pointer planes, gsl::span<const Scalar> offsets) : builder_(builder) {
    for (const Scalar& offset : offsets) addresses_.push_back(planes + offset);
}

Int TilePixels::load(Scalar plane) const {
    if (addresses_.size() == 1) return builder_.load<Int>(addresses_[0] + plane, Memory::Mutable);
    return builder_.loadQuads([&](uint32_t quad) { return addresses_[quad] + plane; }, Memory::Mutable);
}

void TilePixels::store(Scalar plane, Int value, Mask lanes) const {
    if (addresses_.size() == 1) return builder_.store(addresses_[0] + plane, select(lanes, value, load(plane)));
    for (uint32_t quad = 0; quad < addresses_.size(); ++quad) {
        const Pointer address = addresses_[quad] + plane;
        builder_.storeQuad(address, select(lanes, value, builder_.loadQuad(address, Memory::Mutable)), quad);
    }
}

DepthTest::DepthTest(const DepthStencilDesc& state, const View* target) {
    if (!target) return;
    format = target->desc().format;
    desc.depthCompare = state.depthCompare;
    desc.depthWrite = state.depthWrite && !target->desc().readOnlyDepth;
    if (!format::info(format).stencil) return;
    desc.front = state.front;
    desc.back = state.back;
    desc.stencilReadMask = state.stencilReadMask;
    if (!target->desc().readOnlyStencil && !(keepsAll(state.front) && keepsAll(state.back)))
        desc.stencilWriteMask = state.stencilWriteMask;
}

int DepthTest::direction() const {
    if (desc.depthCompare == Compare::Less || desc.depthCompare == Compare::LessEqual) return 1;
    return desc.depthCompare == Compare::Greater || desc.depthCompare == Compare::GreaterEqual ? -1 : 0;
}

bool DepthTest::ignoresHiddenSamples() const {
    const auto ignores = [](const StencilFace& face) {
        return face.depthFail == StencilOp::Keep && (face.fail == StencilOp::Keep || face.compare == Compare::Always);
    };
    return desc.stencilWriteMask == 0 || (ignores(desc.front) && ignores(desc.back));
}

DepthPlane DepthPlane::through(Float depth, const std::array<Float, 3>& first, const std::array<Float, 3>& second,
                               Format format, const Parameters& parameters) {
    const Float area = differenceOfProducts(first[0], second[1], first[1], second[0]);
    const Float stepX = differenceOfProducts(first[2], second[1], second[2], first[1]) / area;
    const Float stepY = differenceOfProducts(second[2], first[0], first[2], second[0]) / area;

    const uint32_t bits = format::info(format).channels[0].bits;
    const Float largest = max(abs(depth), max(abs(depth + first[2]), abs(depth + second[2])));
    const Float unit =
        bits == 32 ? Float{Int{largest} & 0x7f800000} * 0x1p-23F : format::unormToFloat(1, bits ? bits : 24);
    const Float slope =
        min(max(abs(stepX), abs(stepY)), FLT_MAX) * parameters.real(offsetof(DrawParameters, slopeScaledDepthBias));
    const Float bias = clamp(mulAdd(unit, parameters.real(offsetof(DrawParameters, depthBias)), slope),
                             parameters.real(offsetof(DrawParameters, minDepthBias)),
                             parameters.real(offsetof(DrawParameters, maxDepthBias)));
    return {depth + bias, stepX, stepY};
}

Int quantizeDepth(Float depth, Format format, const Parameters& parameters) {
    const Float clamped = clamp(depth, parameters.real(offsetof(DrawParameters, minDepth)),
                                parameters.real(offsetof(DrawParameters, maxDepth)));
    const uint32_t mask = depthBitsOf(format);
    return mask == ~0U ? Int{clamped} : format::fractionToUnorm(clamped, std::popcount(mask));
}

uint32_t depthBitsOf(Format format) {
    return static_cast<uint32_t>((uint64_t{1} << format::info(format).channels[0].bits) - 1);
}

Mask testDepthStencil(const DepthTest& test, const TilePixels& pixels, const Parameters& parameters,
                      const SampleTest& sample) {
    if (!test.usesTarget()) return sample.covered;
    const DepthStencilDesc& desc = test.desc;
    const format::FormatInfo& format = format::info(test.format);
    const uint32_t depthBits = depthBitsOf(test.format);
    const format::Channel& stencil = format.channels[1];
    const bool shared = format.stencil && stencil.offset < 32;

    Int word = pixels.load(sample.plane);
    const Mask depthPasses = passes(desc.depthCompare, sample.depth, shared ? word & depthBits : word);
    Mask passed = sample.covered & depthPasses;
    if (test.testsStencil()) {
        const Scalar plane = sample.plane + (shared ? 0 : sample.wordBytes);
        const Int stencilWord = shared ? word : pixels.load(plane);
        const Int stored = shared ? word >> 24 : stencilWord & 0xff;
        const Int reference = sample.stencilReference
                                  ? *sample.stencilReference & 0xff
                                  : Int(parameters.integer(offsetof(DrawParameters, stencilReference)));
        const auto passesOn = [&](const StencilFace& face) {
            return passes(face.compare, reference & desc.stencilReadMask, stored & desc.stencilReadMask);
        };
        const auto resultOn = [&](const StencilFace& face) {
            const auto apply = [&](StencilOp op) { return applyStencilOp(op, stored, reference); };
            return select(passesOn(face), select(depthPasses, apply(face.pass), apply(face.depthFail)),
                          apply(face.fail));
        };
        const Mask front = desc.front == desc.back ? Mask(true) : sample.frontFacing;
        passed = passed & ((front & passesOn(desc.front)) | (~front & passesOn(desc.back)));
        if (desc.stencilWriteMask) {
            const uint32_t shift = stencil.offset % 32;
            const Int updated = withBits(stencilWord, select(front, resultOn(desc.front), resultOn(desc.back)) << shift,
                                         uint32_t{desc.stencilWriteMask} << shift);
            pixels.store(plane, updated, sample.covered);
            if (shared) word = updated;
        }
    }
    if (desc.depthWrite) pixels.store(sample.plane, shared ? (word & ~depthBits) | sample.depth : sample.depth, passed);
    return passed;
}

} // namespace weft::raster
