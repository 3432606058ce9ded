#include "shader/legacy_stages.h"

#include <algorithm>
#include <numbers>

namespace weft::shader::legacy {
namespace {

// The registers that join the two stages.
constexpr uint32_t kPositionRegister = 0;
constexpr uint32_t kFirstColor = 1;
constexpr uint32_t kFirstTexcoord = 3;
constexpr uint32_t kFogRegister = kFirstTexcoord + kTextureStages;
constexpr uint32_t kFirstDistance = kFogRegister + 1;
constexpr uint32_t kFaceRegister = kFirstDistance + kClipPlanes / 4;
constexpr uint32_t kFirstExtra = kFaceRegister + 1;
constexpr uint32_t kFirstRecentred = kFirstExtra + std::tuple_size_v<ExtraVaryings>;

/// A set of coordinates that wraps is passed a second time, with its seam at a half. Calls `visit` with each such set
/// and the register of its copy, as far as the registers go.
template <class Visit>
void forEachWrapped(const Wraps& wraps, const Visit& visit) {
    uint32_t reg = kFirstRecentred;
    for (uint32_t set = 0; set < wraps.size() && reg < kIoRegisters; ++set) {
        if (wraps[set] != 0) visit(set, reg++);
    }
}

Vec slope(const Vec& value) {
    return abs(compute(Opcode::DerivRtx, {value})) + abs(compute(Opcode::DerivRty, {value}));
}

std::optional<uint32_t> registerOf(Semantic semantic, const ExtraVaryings& extras) {
    if (semantic.meaning() == Meaning::Color && semantic.index() < 2) return kFirstColor + semantic.index();
    if (semantic.meaning() == Meaning::Texcoord && semantic.index() < kTextureStages)
        return kFirstTexcoord + semantic.index();
    if (semantic == Meaning::Fog) return kFogRegister;
    const auto* extra = std::ranges::find(extras, semantic);
    if (extra == extras.end()) return std::nullopt;
    return kFirstExtra + static_cast<uint32_t>(extra - extras.begin());
}

Vec swizzled(const Vec& texel, Swizzle swizzle) {
    switch (swizzle) {
    case Swizzle::Rgb1: return merge(texel, kW, 1.0F);
    case Swizzle::Rrr1: return merge(texel[0], kW, 1.0F);
    case Swizzle::Rrrg: return texel.swizzled({0, 0, 0, 1});
    case Swizzle::Rrrr: return texel[0];
    case Swizzle::R001: return merge({0, 0, 0, 1}, kX, texel);
    case Swizzle::R111: return merge(1.0F, kX, texel);
    case Swizzle::Rg11: return merge(1.0F, kXy, texel);
    case Swizzle::Gr11: return merge(1.0F, kXy, texel.swizzled({1, 0, 0, 0}));
    default: return texel;
    }
}

Vec filtered(const Lookup& lookup, const Vec& texture, const Vec& state) {
    const Vec& at = lookup.coordinates;
    if (lookup.opcode == Opcode::Sample) return compute(Opcode::Sample, {at, texture, state});
    if (lookup.opcode != Opcode::SampleD) return compute(lookup.opcode, {at, texture, state, at[3]});
    return compute(Opcode::SampleD, {at, texture, state, lookup.gradients[0], lookup.gradients[1]});
}

Vec fromSrgb(const Vec& color) {
    return merge(color, kXyz, select(Vec(0.04045F) < color, power((color + 0.055F) / 1.055F, 2.4F), color / 12.92F));
}

Vec vertexNumber(Writer& writer) {
    return writer.input(kMaxVertexInputs, Interpolation::Undefined, SystemValue::VertexId)[0];
}

/// Which corner of a strip of two triangles the vertex is, from (0, 0) at the top left to (1, 1).
Vec stripCorner(Writer& writer) {
    Vec shifts;
    shifts.operand.immediate = {0, 1, 2, 2};
    return compute(Opcode::Itof, {compute(Opcode::Ushr, {vertexNumber(writer), shifts}) & Vec::integer(1)});
}

} // namespace

ExtraVaryings extraVaryingsOf(const Shader& pixelShader) {
    ExtraVaryings extras{};
    size_t count = 0;
    for (const Declaration& input : pixelShader.inputs) {
        if (!registerOf(input.semantic, extras) && count < extras.size()) extras[count++] = input.semantic;
    }
    return extras;
}

Vec compare(Comparison comparison, const Vec& a, const Vec& b) {
    switch (comparison) {
    case Comparison::Less: return a < b;
    case Comparison::Equal: return equal(a, b);
    case Comparison::LessEqual: return b >= a;
    case Comparison::Greater: return b < a;
    case Comparison::NotEqual: return notEqual(a, b);
    case Comparison::GreaterEqual: return a >= b;
    default: return a.writer->literal(Vec::integer(comparison == Comparison::Never ? 0 : -1));
    }
}

Vec fogFactor(Fog mode, const Vec& distance, const Vec& parameters) {
    if (mode == Fog::Linear) return saturate((parameters[0] - distance) * parameters[1]);
    const Vec depth = distance * parameters[2];
    return saturate(
        compute(Opcode::Exp, {(mode == Fog::Exp2 ? depth * depth : depth) * -std::numbers::log2e_v<float>}));
}

Vec sample(Writer& writer, uint32_t sampler, const SamplerKey& key, const Lookup& lookup) {
    if (key.dimension == Dimension::Unknown) return writer.literal({0, 0, 0, 1});
    writer.program().resources[sampler].dimension = key.dimension;
    const Vec texture(writer, File::Resource, sampler);
    const Vec state(writer, File::Sampler, sampler);
    const Vec& at = lookup.coordinates;

    if (key.mode == SamplerKey::Compare) {
        const Opcode opcode = lookup.opcode == Opcode::SampleL ? Opcode::SampleCLz : Opcode::SampleC;
        return compute(opcode, {at, texture[0], state, saturate(at[2])});
    }
    if (key.mode == SamplerKey::FetchRed || key.mode == SamplerKey::FetchAlpha) {
        // Fetch4 starts at the texel that point sampling would pick.
        const Vec centre = at + Vec(0.5F - 0x1p-9F) / compute(Opcode::Resinfo, {0.0F, texture});
        return compute(Opcode::Gather4,
                       {centre, texture.swizzled({2, 0, 1, 3}), state[key.mode == SamplerKey::FetchAlpha ? 3 : 0]});
    }
    const Vec texel = swizzled(filtered(lookup, texture, state), key.swizzle);
    return key.mode == SamplerKey::FilterSrgb ? fromSrgb(texel) : texel;
}

VertexWriter::VertexWriter(const VertexKey& key, gsl::span<const VertexInput> inputs)
    : StageWriter(Stage::Vertex), key_(key), inputs_(inputs) {}

uint32_t VertexWriter::sizeOf(Semantic semantic) const {
    const auto element = std::ranges::find(inputs_, semantic, &VertexInput::semantic);
    return element == inputs_.end() ? 0 : element->size;
}

bool VertexWriter::isColor(Semantic semantic) const {
    const auto element = std::ranges::find(inputs_, semantic, &VertexInput::semantic);
    return element != inputs_.end() && element->encoding == VertexInput::Color;
}

Vec VertexWriter::attribute(Semantic semantic, const Vec& ifMissing) {
    const auto element = std::ranges::find(inputs_, semantic, &VertexInput::semantic);
    if (element == inputs_.end()) return literal(ifMissing);
    const Vec raw = input(static_cast<uint32_t>(element - inputs_.begin()));
    if (element->encoding <= VertexInput::Color) return raw;
    if (element->encoding == VertexInput::Integer) return compute(Opcode::Itof, {raw});

    Vec offsets;
    offsets.operand.immediate = {0, 10, 20, 0};
    const bool normalized = element->encoding == VertexInput::Dec3n;
    const Vec fields =
        compute(Opcode::Itof, {compute(normalized ? Opcode::Ibfe : Opcode::Ubfe, {Vec::integer(10), offsets, raw[0]})});
    return merge(normalized ? max(fields / 511.0F, -1.0F) : fields, kW, 1.0F);
}

Vec VertexWriter::result(Semantic semantic, const Vec& ifMissing) {
    const auto found = results_.find(semantic);
    return found == results_.end() ? literal(ifMissing) : found->second;
}

Vec VertexWriter::widened(const Vec& position, const Vec& corner) {
    const Vec limits = parameter(offsetof(VertexParameters, pointSize));
    const Vec size = min(max(result(Meaning::PointSize, limits)[0], limits[1]), limits[2]);
    const Vec pixels = (corner - 0.5F) * size;
    return merge(position, kXy,
                 mad(pixels * parameter(offsetof(VertexParameters, fromScreenScale)), position[3], position));
}

void VertexWriter::end(const Vec& clipped, size_t planes) {
    if (key_.captured != Semantic{}) {
        const Vec x = mad(compute(Opcode::Itof, {vertexNumber(*this)}) + 0.5F, 2.0F / kCaptureWidth, -1.0F);
        output(kPositionRegister, merge({0, 0, 0, 1}, kX, x), kXyzw, SystemValue::Position);
        return output(kFirstColor, result(key_.captured));
    }

    Vec position = result(Meaning::Position);
    if (key_.points != VertexKey::Plain) {
        const Vec corner = stripCorner(*this);
        position = widened(position, corner);
        for (uint32_t i = 0; i < kTextureStages && key_.points == VertexKey::Sprites; ++i)
            set({Meaning::Texcoord, i}, corner);
    }
    output(kPositionRegister, position, kXyzw, SystemValue::Position);

    results_.try_emplace(Meaning::Color, literal(1.0F));
    if (!key_.forThirdModel) set(Meaning::Fog, saturate(result(Meaning::Fog, result({Meaning::Color, 1})[3])[0]));
    for (const auto& [semantic, value] : results_) {
        if (const std::optional<uint32_t> reg = registerOf(semantic, key_.extras)) output(*reg, value);
    }
    forEachWrapped(key_.wraps, [&](uint32_t set, uint32_t reg) {
        const Vec coordinates = result({Meaning::Texcoord, set});
        output(reg, coordinates - compute(Opcode::RoundNe, {coordinates}), key_.wraps[set]);
    });
    for (uint32_t plane = 0; plane < kClipPlanes; ++plane) {
        if (key_.clipPlanes >> plane & 1)
            output(kFirstDistance + plane / 4, dot4(clipped, parameter(planes, plane)), 1U << plane % 4,
                   SystemValue::ClipDistance);
    }
}

PixelWriter::PixelWriter(const PixelKey& key, const ExtraVaryings& extras)
    : StageWriter(Stage::Pixel), key_(key), extras_(extras) {
    // Of the two copies, the one that changes less has no seam in this triangle. The first wins a tie.
    forEachWrapped(key.wraps, [&](uint32_t set, uint32_t reg) {
        constexpr float kRoundingError = 0x1p-18F;
        const Vec plain = varying({Meaning::Texcoord, set});
        const Vec recentred = input(reg, Interpolation::Linear);
        const Vec shorter = select(slope(recentred) + kRoundingError < slope(plain), recentred, plain);
        wrapped_[set] = variable(merge(plain, key.wraps[set], shorter));
    });
}

Vec PixelWriter::varying(Semantic semantic, bool centroid) {
    if (semantic.meaning() == Meaning::Texcoord && semantic.index() < kTextureStages &&
        wrapped_[semantic.index()].writer)
        return wrapped_[semantic.index()];
    const std::optional<uint32_t> reg = registerOf(semantic, extras_);
    if (!reg) return literal({});
    if (key_.flat && semantic.meaning() == Meaning::Color) return input(*reg, Interpolation::Constant);
    return input(*reg, centroid ? Interpolation::LinearCentroid : Interpolation::Linear);
}

Vec PixelWriter::position() { return input(kPositionRegister, Interpolation::NoPerspective, SystemValue::Position); }

Vec PixelWriter::isFrontFace() { return input(kFaceRegister, Interpolation::Constant, SystemValue::IsFrontFace)[0]; }

Vec PixelWriter::stageCoordinates(uint32_t stage) {
    const Vec coordinates = varying({Meaning::Texcoord, stage});
    return key_.samplers[stage].projected ? coordinates * compute(Opcode::Rcp, {coordinates[3]}) : coordinates;
}

Vec PixelWriter::sampleStage(uint32_t stage, const Vec& coordinates) {
    return sample(*this, stage, key_.samplers[stage], {coordinates});
}

Vec PixelWriter::bumped(const Vec& coordinates, const Vec& texel, uint32_t stage) {
    const Vec matrix = parameter(offsetof(PixelParameters, bumpMatrices), stage);
    return merge(coordinates, kXy, mad(texel[1], matrix.swizzled({2, 3, 2, 3}), mad(texel[0], matrix, coordinates)));
}

Vec PixelWriter::bumpLuminance(const Vec& texel, uint32_t stage) {
    const Vec terms = parameter(offsetof(PixelParameters, bumpLuminances), stage);
    return saturate(mad(texel[2], terms[0], terms[1]));
}

void PixelWriter::end(Vec color) {
    if (key_.alphaTest != Comparison::Always) {
        const Vec alpha = compute(Opcode::RoundNe, {saturate(color[3]) * 255.0F});
        statement(Opcode::Discard,
                  {~compare(key_.alphaTest, alpha, parameter(offsetof(PixelParameters, alphaReference))[0])});
    }
    if (key_.fog != Fog::None) {
        const Vec factor = key_.fog == Fog::FromVertex ? varying(Meaning::Fog)[0]
                                                       : fogFactor(key_.fog, position()[key_.fogUsesW ? 3 : 2],
                                                                   parameter(offsetof(PixelParameters, fog)));
        color = merge(color, kXyz, lerp(parameter(offsetof(PixelParameters, fogColor)), color, factor));
    }
    output(0, color);
}

Program rectangleProgram() {
    Writer writer(Stage::Vertex);
    const Vec corner = stripCorner(writer);
    const Vec area = writer.constant(kFloatSlot, 0);
    writer.output(kPositionRegister, mad(corner, {2, -2, 0, 0}, {-1, 1, 0, 1}), kXyzw, SystemValue::Position);
    writer.output(kFirstTexcoord, mad(corner, area, area.swizzled({2, 3, 2, 3})), kXy);
    return writer.finish();
}

Program copyProgram(Swizzle swizzle) {
    const PixelKey key{.samplers = {SamplerKey{Dimension::Texture2D, swizzle}}};
    PixelWriter writer(key);
    writer.end(writer.sampleStage(0, writer.stageCoordinates(0)));
    return writer.finish();
}

Program depthResolveProgram() {
    const PixelKey key;
    PixelWriter writer(key);
    writer.program().resources[0].dimension = Dimension::Texture2DMs;
    const Vec pixel = merge({}, kXy, compute(Opcode::Ftoi, {writer.position()}));
    const Vec depth = compute(Opcode::LdMs, {pixel, Vec(writer, File::Resource, 0), Vec::integer(0)});
    writer.assign({writer, File::OutputDepth, 0}, kX, depth);
    return writer.finish();
}

Program captureProgram() {
    const PixelKey key{.flat = true};
    PixelWriter writer(key);
    writer.end(writer.varying(Meaning::Color));
    return writer.finish();
}

} // namespace weft::shader::legacy
