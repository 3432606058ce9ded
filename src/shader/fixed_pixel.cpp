#include "shader/legacy_stages.h"

namespace weft::shader::legacy {
namespace {

using Key = FixedPixelKey;
constexpr uint8_t kSelector = 0xf;

bool isBump(StageOp op) { return op == StageOp::BumpMap || op == StageOp::BumpMapLuminance; }

/// A bit for each argument that the operation reads.
uint32_t argumentsOf(StageOp op) {
    using enum StageOp;
    if (op == Disable || isBump(op)) return 0;
    if (op == SelectFirst || op == Premodulate) return 2;
    if (op == SelectSecond) return 4;
    return op == MultiplyAdd || op == Lerp ? 7 : 6;
}

class FixedPixel {
public:
    FixedPixel(const Key& fixed, const PixelKey& key)
        : fixed_(fixed), key_(key), writer_(key), current_(writer_.varying(Meaning::Color)),
          temp_(writer_.literal({})) {}

    Program run() {
        for (; stage_ < kTextureStages && fixed_.stages[stage_].color.op != StageOp::Disable; ++stage_) blendStage();
        if (fixed_.addsSpecular)
            current_ = merge(current_, kXyz, saturate(current_ + writer_.varying({Meaning::Color, 1})));
        writer_.end(current_);
        return writer_.finish();
    }

private:
    void blendStage() {
        const Key::Stage& stage = fixed_.stages[stage_];
        const Key::Stage before = stage_ == 0 ? Key::Stage{} : fixed_.stages[stage_ - 1];
        const Vec bump = texture_;
        const Vec coordinates = writer_.stageCoordinates(stage_);
        texture_ = writer_.sampleStage(stage_, isBump(before.color.op) ? writer_.bumped(coordinates, bump, stage_ - 1)
                                                                       : coordinates);
        if (before.color.op == StageOp::BumpMapLuminance) texture_ = texture_ * writer_.bumpLuminance(bump, stage_ - 1);
        if (key_.samplers[stage_].dimension != Dimension::Unknown) {
            if (before.color.op == StageOp::Premodulate) current_ = merge(current_, kXyz, current_ * texture_);
            if (before.alpha.op == StageOp::Premodulate) current_ = merge(current_, kW, current_ * texture_);
        }

        if (isBump(stage.color.op)) return;
        Vec& target = stage.writesTemp ? temp_ : current_;
        const Vec color = combine(stage.color, target);
        target = stage.color.op == StageOp::Dot3 ? color : merge(color, kW, combine(stage.alpha, target));
    }

    Vec argument(uint8_t bits) {
        Vec value;
        switch (bits & kSelector) {
        case Key::Diffuse: value = writer_.varying(Meaning::Color); break;
        case Key::Texture: value = texture_; break;
        case Key::Factor: value = writer_.parameter(offsetof(PixelParameters, factor)); break;
        case Key::Specular: value = writer_.varying({Meaning::Color, 1}); break;
        case Key::Temp: value = temp_; break;
        case Key::Constant: value = writer_.parameter(offsetof(PixelParameters, stageConstants), stage_); break;
        default: value = current_;
        }
        if (bits & Key::kAlphaReplicate) value = value[3];
        return bits & Key::kComplement ? -value + 1.0F : value;
    }

    Vec combine(const Key::Operation& operation, const Vec& unchanged) {
        const Vec third = argument(operation.arguments[0]);
        const Vec a = argument(operation.arguments[1]);
        const Vec b = argument(operation.arguments[2]);
        const auto blendBy = [&](Key::Argument share) { return lerp(b, a, argument(share)[3]); };
        using enum StageOp;
        switch (operation.op) {
        case SelectFirst:
        case Premodulate: return a;
        case SelectSecond: return b;
        case Modulate: return a * b;
        case Modulate2x: return saturate(a * b * 2.0F);
        case Modulate4x: return saturate(a * b * 4.0F);
        case Add: return saturate(a + b);
        case AddSigned: return saturate(a + b - 0.5F);
        case AddSigned2x: return saturate((a + b - 0.5F) * 2.0F);
        case Subtract: return saturate(a - b);
        case AddSmooth: return saturate(mad(-a + 1.0F, b, a));
        case BlendDiffuseAlpha: return blendBy(Key::Diffuse);
        case BlendTextureAlpha: return blendBy(Key::Texture);
        case BlendFactorAlpha: return blendBy(Key::Factor);
        case BlendCurrentAlpha: return blendBy(Key::Current);
        case BlendPremultipliedTextureAlpha: return saturate(mad(-texture_[3] + 1.0F, b, a));
        case ModulateAlphaAddColor: return saturate(mad(a[3], b, a));
        case ModulateColorAddAlpha: return saturate(mad(a, b, a[3]));
        case ModulateInverseAlphaAddColor: return saturate(mad(-a[3] + 1.0F, b, a));
        case ModulateInverseColorAddAlpha: return saturate(mad(-a + 1.0F, b, a[3]));
        case Dot3: return saturate(dot3(a - 0.5F, b - 0.5F) * 4.0F);
        case MultiplyAdd: return saturate(mad(a, b, third));
        case Lerp: return lerp(b, a, third);
        default: return unchanged;
        }
    }

    const Key& fixed_;
    const PixelKey& key_;
    PixelWriter writer_;
    uint32_t stage_ = 0;
    Vec current_;
    Vec temp_;
    Vec texture_;
};

} // namespace

FixedPixelKey::Operation simplified(Key::Operation operation, bool hasTexture) {
    for (uint32_t i = 0; i < 3; ++i) {
        uint8_t& argument = operation.arguments[i];
        if (!(argumentsOf(operation.op) >> i & 1)) argument = Key::Current;
        if (!hasTexture && (argument & kSelector) == Key::Texture)
            return {StageOp::SelectFirst, {Key::Current, Key::Current, Key::Current}};
    }
    return operation;
}

Program pixelProgram(const FixedPixelKey& fixed, const PixelKey& key) { return FixedPixel(fixed, key).run(); }

} // namespace weft::shader::legacy
