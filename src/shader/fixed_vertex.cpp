#include "shader/legacy_stages.h"

#include <cfloat>

namespace weft::shader::legacy {
namespace {

using Key = FixedVertexKey;
enum Color : uint32_t { kDiffuse, kAmbient, kSpecular, kEmissive };

/// Multiplies the first three components by three rows, from row 0 of `rows` on.
template <class Rows>
Vec rotated(const Vec& value, const Rows& rows) {
    return mad(value[2], rows(2), mad(value[1], rows(1), value[0] * rows(0)));
}

/// Takes w to be one.
template <class Rows>
Vec transformedPoint(const Vec& point, const Rows& rows) {
    return mad(point[2], rows(2), mad(point[1], rows(1), mad(point[0], rows(0), rows(3))));
}

template <class Rows>
Vec transformed(const Vec& value, const Rows& rows) {
    return mad(value[3], rows(3), rotated(value, rows));
}

class FixedVertex {
public:
    FixedVertex(const Key& fixed, const VertexKey& key, gsl::span<const VertexInput> inputs)
        : fixed_(fixed), key_(key), writer_(key, inputs),
          pretransformed_(writer_.sizeOf(Meaning::TransformedPosition) != 0) {}

    Program run() {
        writer_.set(Meaning::Color, writer_.attribute(Meaning::Color, 1.0F));
        writer_.set({Meaning::Color, 1}, writer_.attribute({Meaning::Color, 1}, {}));
        if (writer_.sizeOf(Meaning::PointSize)) writer_.set(Meaning::PointSize, writer_.attribute(Meaning::PointSize));
        if (pretransformed_) {
            passThrough();
        } else {
            transform();
            if (fixed_.lighting) light();
            if (fixed_.scalesPoints) scalePoint();
            writer_.set(Meaning::Fog, fog());
        }
        for (uint32_t stage = 0; stage < kTextureStages; ++stage)
            writer_.set({Meaning::Texcoord, stage}, coordinates(stage));
        writer_.end(eye_, offsetof(VertexParameters, eyeClipPlanes));
        return writer_.finish();
    }

private:
    auto rowsAt(ConstantSlot slot, size_t offset) {
        return [this, slot, offset](uint32_t row) { return writer_.field(slot, offset, row); };
    }

    void passThrough() {
        const Vec screen = writer_.attribute(Meaning::TransformedPosition);
        const Vec w = select(equal(screen[3], 0.0F), 1.0F, compute(Opcode::Rcp, {screen[3]}));
        const Vec normalized =
            mad(merge(screen, kW, 1.0F), writer_.parameter(offsetof(VertexParameters, fromScreenScale)),
                writer_.parameter(offsetof(VertexParameters, fromScreenOffset)));
        writer_.set(Meaning::Position, normalized * w);
        eye_ = normal_ = writer_.literal({});
        if (writer_.sizeOf(Meaning::Fog)) writer_.set(Meaning::Fog, writer_.attribute(Meaning::Fog));
        for (const Semantic extra : key_.extras) {
            if (extra != Semantic{}) writer_.set(extra, writer_.attribute(extra, {}));
        }
    }

    Vec tweened(Meaning meaning) {
        const Vec first = writer_.attribute(meaning, {});
        if (!fixed_.tweens || !writer_.sizeOf({meaning, 1})) return first;
        return lerp(first, writer_.attribute({meaning, 1}), writer_.parameter(offsetof(VertexParameters, tween))[0]);
    }

    void transform() {
        const Vec position = tweened(Meaning::Position);
        const Vec normal = tweened(Meaning::Normal);
        if (fixed_.blendedMatrices == 0) {
            constexpr size_t kToEye = offsetof(ObjectConstants, toEye);
            eye_ = transformedPoint(position, rowsAt(kObjectSlot, kToEye + offsetof(EyeTransform, position)));
            normal_ = rotated(normal, rowsAt(kObjectSlot, kToEye + offsetof(EyeTransform, normal)));
            writer_.set(Meaning::Position,
                        transformedPoint(position, rowsAt(kObjectSlot, offsetof(ObjectConstants, toClip))));
        } else {
            blend(position, normal);
            writer_.set(Meaning::Position,
                        transformed(eye_, rowsAt(kParameterSlot, offsetof(VertexParameters, projection))));
        }
        if (fixed_.normalizes) normal_ = normalize(normal_);
    }

    void blend(const Vec& position, const Vec& normal) {
        constexpr uint32_t kStride = sizeof(EyeTransform) / sizeof(Vector);
        const Vec weights = writer_.attribute(Meaning::BlendWeight, {});
        const Vec offsets = compute(Opcode::Ftoi, {blendIndices() * float{kStride}});
        Vec remaining = writer_.literal(1.0F);
        for (uint32_t i = 0; i < fixed_.blendedMatrices; ++i) {
            const auto row = [&](uint32_t index) {
                return fixed_.indexedBlend ? writer_.constant(kPaletteSlot, index, offsets[i])
                                           : writer_.constant(kPaletteSlot, i * kStride + index);
            };
            const Vec weight = i + 1 == fixed_.blendedMatrices ? remaining : weights[i];
            remaining = remaining - weight;
            eye_ = mad(transformedPoint(position, row), weight, eye_);
            normal_ = mad(rotated(normal, [&](uint32_t index) { return row(4 + index); }), weight, normal_);
        }
    }

    Vec blendIndices() {
        const Vec indices = writer_.attribute(Meaning::BlendIndices, {});
        if (!writer_.isColor(Meaning::BlendIndices)) return indices;
        return compute(Opcode::RoundNe, {indices.swizzled({2, 1, 0, 3}) * 255.0F});
    }

    Vec material(Color color) {
        const Key::ColorSource source = fixed_.colorSources[color];
        const Semantic semantic{Meaning::Color, source == Key::Color1};
        if (source != Key::Material && writer_.sizeOf(semantic)) return writer_.attribute(semantic);
        return writer_.field(kObjectSlot, offsetof(ObjectConstants, colors), color);
    }

    Vec towardsViewer() { return fixed_.localViewer ? -normalize(eye_) : writer_.literal({0, 0, -1, 0}); }

    void addLight(uint32_t index, std::array<Vec, 3>& sums) {
        using Light = LightConstants::Light;
        const auto field = [&](size_t offset, uint32_t row = 0) {
            return writer_.field(kLightSlot, offsetof(LightConstants, lights) + index * sizeof(Light) + offset, row);
        };
        const Vec axis = field(offsetof(Light, towardsLight));
        Vec direction = axis;
        Vec strength = writer_.literal(1.0F);
        if (fixed_.lights[index] != Key::Directional) {
            const Vec position = field(offsetof(Light, position));
            const Vec offset = position - eye_;
            const Vec squared = dot3(offset, offset)[0];
            const Vec reciprocal = min(compute(Opcode::Rsq, {squared}), FLT_MAX);
            const Vec distance = squared * reciprocal;
            const Vec terms = field(offsetof(Light, attenuation));
            direction = offset * reciprocal;
            strength = min(compute(Opcode::Rcp, {mad(terms[2], squared, mad(terms[1], distance, terms[0]))}), FLT_MAX) &
                       (position[3] >= distance);
        }
        if (fixed_.lights[index] == Key::Spot) {
            const Vec cone = field(offsetof(Light, cone));
            const Vec inside = saturate((dot3(direction, axis) - cone[0]) * cone[1]);
            strength = (strength * power(inside, axis[3])) & (Vec(0.0F) < inside);
        }

        const auto add = [&](Color color, const Vec& share) {
            sums[color] = mad(field(offsetof(Light, colors), color), share[0], sums[color]);
        };
        const Vec facing = dot3(normal_, direction);
        add(kAmbient, strength);
        add(kDiffuse, saturate(facing) * strength);
        if (!fixed_.specular) return;
        const Vec alignment = dot3(normal_, normalize(direction + towardsViewer()));
        const Vec highlight = power(alignment, writer_.field(kObjectSlot, offsetof(ObjectConstants, power))[0]);
        add(kSpecular, (highlight * strength) & (Vec(0.0F) < min(facing, alignment)));
    }

    void light() {
        std::array<Vec, 3> sums;
        sums[kAmbient] = writer_.field(kLightSlot, offsetof(LightConstants, ambient));
        for (uint32_t i = 0; i < kLights && fixed_.lights[i] != Key::Off; ++i) addLight(i, sums);
        const Vec color =
            mad(sums[kDiffuse], material(kDiffuse), mad(sums[kAmbient], material(kAmbient), material(kEmissive)));
        writer_.set(Meaning::Color, saturate(merge(color, kW, material(kDiffuse))));
        if (fixed_.specular) writer_.set({Meaning::Color, 1}, saturate(sums[kSpecular] * material(kSpecular)));
    }

    Vec distanceToEye() { return compute(Opcode::Sqrt, {dot3(eye_, eye_)}); }

    void scalePoint() {
        const Vec size =
            writer_.attribute(Meaning::PointSize, writer_.parameter(offsetof(VertexParameters, pointSize)));
        const Vec terms = writer_.parameter(offsetof(VertexParameters, pointScale));
        const Vec distance = distanceToEye();
        writer_.set(Meaning::PointSize,
                    size[0] * terms[3] *
                        compute(Opcode::Rsq, {mad(mad(terms[2], distance, terms[1]), distance, terms[0])}));
    }

    Vec fog() {
        if (fixed_.fog == Fog::None) return writer_.attribute({Meaning::Color, 1}, {})[3];
        return fogFactor(fixed_.fog, fixed_.rangeFog ? distanceToEye() : abs(eye_[2]),
                         writer_.parameter(offsetof(VertexParameters, fog)));
    }

    Vec generated(Key::Generation generation) {
        if (generation == Key::Normal) return normal_;
        if (generation == Key::Position) return eye_;
        const Vec viewer = towardsViewer();
        const Vec reflection = mad(normal_, dot3(normal_, viewer) * 2.0F, -viewer);
        if (generation == Key::Reflection) return reflection;
        return mad(normalize(reflection - Vec(0, 0, 1, 0)), {0.5F, -0.5F, 0, 0}, {0.5F, 0.5F, 0, 0});
    }

    Vec coordinates(uint32_t stage) {
        const Key::Coordinates& how = fixed_.coordinates[stage];
        const Semantic source{Meaning::Texcoord, how.source};
        const bool generates = how.generation != Key::Passed && !pretransformed_;
        uint32_t count = generates ? 3 : writer_.sizeOf(source);
        Vec result = generates ? merge(generated(how.generation), kW, 1.0F) : writer_.attribute(source, {});
        if (how.count != 0 && !pretransformed_) {
            // The component after the last that the vertex has is one, so the row after the last translates.
            if (count != 0 && count < 3) result = merge(merge(result, kW, {}), 1U << count, 1.0F);
            const size_t matrix = offsetof(VertexParameters, textureMatrices) + stage * sizeof(Matrix);
            result = merge({}, (1U << how.count) - 1, transformed(result, rowsAt(kParameterSlot, matrix)));
        }
        if (how.count != 0) count = how.count;
        // The pixel stage always divides by w.
        return how.projected && count != 0 ? merge(result, kW, result[count - 1]) : result;
    }

    const Key& fixed_;
    const VertexKey& key_;
    VertexWriter writer_;
    bool pretransformed_;
    Vec eye_;
    Vec normal_;
};

} // namespace

Program vertexProgram(const FixedVertexKey& fixed, const VertexKey& key, gsl::span<const VertexInput> inputs) {
    return FixedVertex(fixed, key, inputs).run();
}

} // namespace weft::shader::legacy
