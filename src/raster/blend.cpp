#include "raster/blend.h"

#include "jit/maths.h"

namespace weft::raster {
namespace {

using namespace jit;
using format::Numeric;

class FloatBlender {
public:
    /// With `inBytes`, results run from 0 to 255, which spares scaling the target there and back.
    FloatBlender(const format::FormatInfo& format, const BlendInputs& inputs, bool inBytes)
        : scale_(inBytes ? 255.0F : 1.0F) {
        const Numeric numeric = numericOf(format);
        const auto inRange = [&](Int bits) {
            const Float value{bits};
            if (numeric == Numeric::Snorm) return select(isNan(value), 0.0F, clamp(value, -1.0F, 1.0F));
            return numeric == Numeric::Float ? value : saturate(value);
        };
        const Int4 target = unpack(format, inputs.stored);
        for (size_t i = 0; i < 4; ++i) {
            source_[i] = inRange(inputs.source[i]);
            second_[i] = inRange(inputs.secondSource[i]);
            factor_[i] = inRange(inputs.factor[i]);
            target_[i] = Float{target[i]};
            scaledTarget_[i] = inBytes ? toFloat(unpackBits(format, inputs.stored)[i]) : target_[i];
        }
    }

    [[nodiscard]] Float channel(const BlendEquation& equation, size_t i) const {
        if (equation.op == BlendOp::Min) return minNumber(source_[i] * scale_, scaledTarget_[i]);
        if (equation.op == BlendOp::Max) return maxNumber(source_[i] * scale_, scaledTarget_[i]);
        const Float source = equation.op == BlendOp::ReverseSubtract ? -source_[i] : source_[i];
        const Float target = equation.op == BlendOp::Subtract ? -scaledTarget_[i] : scaledTarget_[i];
        const Float sourceWeight = weight(equation.source, i) * scale_;
        if (equation.target == Blend::Zero) return equation.source == Blend::Zero ? Float(0.0F) : source * sourceWeight;
        if (equation.source == Blend::Zero) return target * weight(equation.target, i);
        if (equation.target == Blend::One) return mulAdd(source, sourceWeight, target);
        return mulAdd(target, weight(equation.target, i), source * sourceWeight);
    }

private:
    [[nodiscard]] Float weight(Blend blend, size_t i) const {
        switch (blend) {
        case Blend::SourceColor: return source_[i];
        case Blend::InverseSourceColor: return 1.0F - source_[i];
        case Blend::SourceAlpha: return source_[3];
        case Blend::InverseSourceAlpha: return 1.0F - source_[3];
        case Blend::TargetAlpha: return target_[3];
        case Blend::InverseTargetAlpha: return 1.0F - target_[3];
        case Blend::TargetColor: return target_[i];
        case Blend::InverseTargetColor: return 1.0F - target_[i];
        case Blend::SourceAlphaSaturated: return i == 3 ? Float(1.0F) : min(source_[3], 1.0F - target_[3]);
        case Blend::Factor: return factor_[i];
        case Blend::InverseFactor: return 1.0F - factor_[i];
        case Blend::Source1Color: return second_[i];
        case Blend::InverseSource1Color: return 1.0F - second_[i];
        case Blend::Source1Alpha: return second_[3];
        case Blend::InverseSource1Alpha: return 1.0F - second_[3];
        default: return 1.0F;
        }
    }

    Float4 source_;
    Float4 second_;
    Float4 factor_;
    Float4 target_;
    Float4 scaledTarget_;
    Float scale_;
};

Int applyLogicOp(LogicOp op, Int source, Int target) {
    switch (op) {
    case LogicOp::Clear: return 0;
    case LogicOp::Set: return -1;
    case LogicOp::CopyInverted: return ~source;
    case LogicOp::Keep: return target;
    case LogicOp::Invert: return ~target;
    case LogicOp::And: return source & target;
    case LogicOp::Nand: return ~(source & target);
    case LogicOp::Or: return source | target;
    case LogicOp::Nor: return ~(source | target);
    case LogicOp::Xor: return source ^ target;
    case LogicOp::Equivalent: return ~(source ^ target);
    case LogicOp::AndReverse: return source & ~target;
    case LogicOp::AndInverted: return ~source & target;
    case LogicOp::OrReverse: return source | ~target;
    case LogicOp::OrInverted: return ~source | target;
    default: return source;
    }
}

bool blends(const TargetBlend& blend) { return blend.color != BlendEquation{} || blend.alpha != BlendEquation{}; }

} // namespace

TargetBlend effectiveBlend(TargetBlend blend, const format::FormatInfo& format) {
    uint8_t present = 0;
    for (uint32_t i = 0; i < 4; ++i) present |= format.channels[i].bits ? 1U << i : 0;
    const uint8_t written = blend.writeMask & present;
    if (!written) return {.color = {}, .alpha = {}, .writeMask = 0};
    blend.writeMask = written == present ? 0xf : written;
    if (!(written & 7) || isInteger(format)) blend.color = {};
    if (!(written & 8) || isInteger(format)) blend.alpha = {};
    if (numericOf(format) == Numeric::Float) blend.logicOp = LogicOp::Copy;
    return blend;
}

bool readsTarget(const TargetBlend& blend) { return blend.writeMask != 0 && blend != TargetBlend{}; }

Int4 blend(const TargetBlend& blend, const format::FormatInfo& format, const BlendInputs& inputs) {
    Int4 values = inputs.source;
    const bool inBytes = blends(blend) && hasUnormBytes(format);
    if (blends(blend)) {
        const FloatBlender blender(format, inputs, inBytes);
        for (size_t i = 0; i < 4; ++i) {
            const Float result = blender.channel(i == 3 ? blend.alpha : blend.color, i);
            values[i] = inBytes ? toInt(result) : Int{result};
        }
    }
    Int4 words = inBytes ? Int4{packSaturatedBytes(format, values)} : pack(format, values);
    const std::array<uint32_t, 4> kept = bitsOfChannels(format, ~uint32_t{blend.writeMask});
    for (size_t i = 0; i < wordsOf(format); ++i)
        words[i] = (applyLogicOp(blend.logicOp, words[i], inputs.stored[i]) & ~kept[i]) | (inputs.stored[i] & kept[i]);
    return words;
}

} // namespace weft::raster
