#include "d3d9/constants.h"

#include "d3d9/matrix.h"

#include <cfloat>
#include <cmath>
#include <xmmintrin.h>

namespace weft::d3d9 {
namespace {

using shader::Stage;

Vector channelsOf(const D3DCOLORVALUE& color) { return std::bit_cast<Vector>(color); }

/// `ifEmpty` is the slope where the fog starts and ends at one distance.
Vector fogParameters(const Values& values, float ifEmpty) {
    const float length = values.real(D3DRS_FOGEND) - values.real(D3DRS_FOGSTART);
    return {values.real(D3DRS_FOGEND), length == 0 ? ifEmpty : 1 / length, values.real(D3DRS_FOGDENSITY), 0};
}

void setEyeTransform(legacy::EyeTransform& target, const Matrix& toEye) {
    target.position = toEye;
    std::copy_n(inverseTranspose(toEye).begin(), target.normal.size(), target.normal.begin());
}

legacy::LightConstants::Light inEyeSpace(const D3DLIGHT9& light, const Matrix& view) {
    Vector position = Vector{light.Position.x, light.Position.y, light.Position.z, 1} * view;
    position[3] = light.Range;
    const Vector axis = Vector{light.Direction.x, light.Direction.y, light.Direction.z, 0} * view;
    const float length = std::sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    const float scale = length == 0 ? 0 : -1 / length;
    Vector cone{};
    if (light.Type == D3DLIGHT_SPOT) {
        cone[0] = std::cos(light.Phi / 2);
        cone[1] = 1 / std::max(std::cos(light.Theta / 2) - cone[0], FLT_EPSILON);
    }
    return {{channelsOf(light.Diffuse), channelsOf(light.Ambient), channelsOf(light.Specular)},
            position,
            {axis[0] * scale, axis[1] * scale, axis[2] * scale, light.Falloff},
            {light.Attenuation0, light.Attenuation1, light.Attenuation2, 0},
            cone};
}

} // namespace

void* Constants::map(Stage stage, legacy::ConstantSlot slot, uint32_t registers) {
    // Sizes are powers of two, and the steps halfway between them.
    const uint32_t width = std::bit_width(std::max(registers, 4U) - 1);
    const bool halfway = registers <= 3U << (width - 2);
    const uint32_t size = halfway ? 3U << (width - 2) : 1U << width;
    Ref<raster::Resource>& buffer = buffers_[stage == Stage::Vertex][slot][width * 2 - halfway];
    if (!buffer) buffer = makeMappableBuffer(size * sizeof(Vector));
    void* data = recorder_.map(*buffer, 0, command::MapMode::Discard, true).value().data;
    recorder_.setConstantBuffer(stage, slot, {buffer.get(), 0, registers});
    return data;
}

void Constants::uploadFloats(const legacy::Shader& shader, gsl::span<const Vector> values) {
    uint32_t end = shader.constantEnd;
    if (shader.indexesConstants) {
        const uint32_t settable = state_.softwareProcessing ? legacy::kSoftwareConstants : legacy::kHardwareConstants;
        end = std::max(
            {end, shader.floats.empty() ? 1 : shader.floats.rbegin()->first + 1,
             shader.stage == Stage::Pixel ? legacy::kPixelConstants : std::min(state_.vertexFloatEnd, settable)});
    }
    const gsl::span<const Vector> used = values.subspan(shader.firstConstant, end - shader.firstConstant);
    auto* const start = &map<Vector>(shader.stage, legacy::kFloatSlot, static_cast<uint32_t>(used.size()));
    Vector* target = start;
    // With no infinity among the constants, a product with zero is zero.
    for (const Vector& value : used)
        _mm_storeu_ps(target++->data(),
                      _mm_min_ps(_mm_set1_ps(FLT_MAX), _mm_max_ps(_mm_set1_ps(-FLT_MAX), _mm_loadu_ps(value.data()))));
    if (!shader.indexesConstants) return;
    for (const auto& [index, value] : shader.floats) start[index] = value;
}

void Constants::uploadVertexParameters() {
    const Values& values = state_.values;
    auto& target = map<legacy::VertexParameters>(Stage::Vertex, legacy::kParameterSlot);
    const auto height = static_cast<float>(values.viewport.Height);
    const float across = 2 / static_cast<float>(values.viewport.Width);
    const float down = -2 / height;
    target.fromScreenScale = {across, down, 1, 1};
    target.fromScreenOffset = {-1 - static_cast<float>(values.viewport.X) * across,
                               1 - static_cast<float>(values.viewport.Y) * down, 0, 0};
    target.pointSize = {values.real(D3DRS_POINTSIZE), values.real(D3DRS_POINTSIZE_MIN),
                        std::min(values.real(D3DRS_POINTSIZE_MAX), kMaxPointSize), 0};
    target.pointScale = {values.real(D3DRS_POINTSCALE_A), values.real(D3DRS_POINTSCALE_B),
                         values.real(D3DRS_POINTSCALE_C), height};
    target.fog = fogParameters(values, 0);
    target.tween = {values.real(D3DRS_TWEENFACTOR)};
    target.projection = values.projection;
    target.textureMatrices = values.textureMatrices;
    if (!values.render[D3DRS_CLIPPLANEENABLE]) return;
    target.clipPlanes = values.clipPlanes;
    const Matrix toEye = inverseTranspose(values.view);
    std::ranges::transform(values.clipPlanes, target.eyeClipPlanes.begin(),
                           [&](const Vector& plane) { return plane * toEye; });
}

void Constants::uploadPixelParameters() {
    const Values& values = state_.values;
    auto& target = map<legacy::PixelParameters>(Stage::Pixel, legacy::kParameterSlot);
    target.fog = fogParameters(values, FLT_MAX);
    target.fogColor = toVector(values.render[D3DRS_FOGCOLOR]);
    target.alphaReference = {static_cast<float>(values.render[D3DRS_ALPHAREF] & 0xff)};
    target.factor = toVector(values.render[D3DRS_TEXTUREFACTOR]);
    for (size_t i = 0; i < legacy::kTextureStages; ++i) {
        const StageStates& stage = values.stages[i];
        target.stageConstants[i] = stage[D3DTSS_CONSTANT] ? toVector(stage[D3DTSS_CONSTANT]) : Vector{};
        std::memcpy(target.bumpMatrices[i].data(), &stage[D3DTSS_BUMPENVMAT00], sizeof(Vector));
        std::memcpy(target.bumpLuminances[i].data(), &stage[D3DTSS_BUMPENVLSCALE], 2 * sizeof(float));
    }
}

void Constants::uploadObject() {
    const Values& values = state_.values;
    auto& target = map<legacy::ObjectConstants>(Stage::Vertex, legacy::kObjectSlot);
    target.toClip = values.worlds[0] * viewProjection_;
    setEyeTransform(target.toEye, values.worlds[0] * values.view);
    const D3DMATERIAL9& material = values.material;
    target.colors = {channelsOf(material.Diffuse), channelsOf(material.Ambient), channelsOf(material.Specular),
                     channelsOf(material.Emissive)};
    target.power = {material.Power};
}

void Constants::uploadLights() {
    using legacy::LightConstants;
    const auto lights = state_.activeLights();
    const size_t bytes = offsetof(LightConstants, lights) + lights.size() * sizeof(LightConstants::Light);
    auto& target = *static_cast<LightConstants*>(
        map(Stage::Vertex, legacy::kLightSlot, static_cast<uint32_t>(bytes / sizeof(Vector))));
    target.ambient = toVector(state_.values.render[D3DRS_AMBIENT]);
    for (size_t i = 0; i < lights.size(); ++i) target.lights[i] = inEyeSpace(lights[i]->parameters, state_.values.view);
}

void Constants::uploadPalette() {
    const Values& values = state_.values;
    const uint32_t count = std::max(values.render[D3DRS_INDEXEDVERTEXBLENDENABLE] ? state_.worldEnd : 0, 4U);
    auto* target = &map<legacy::EyeTransform>(Stage::Vertex, legacy::kPaletteSlot, count);
    for (uint32_t i = 0; i < count; ++i) setEyeTransform(target[i], values.worlds[i] * values.view);
}

void Constants::upload(uint64_t which, const legacy::Shader* vertexShader, const legacy::Shader* pixelShader) {
    const Values& values = state_.values;
    if (which & kDirtyCamera) viewProjection_ = values.view * values.projection;
    if (which & kDirtyVertexFloats) uploadFloats(*vertexShader, values.vertexFloats);
    if (which & kDirtyPixelFloats) uploadFloats(*pixelShader, values.pixelFloats);
    if (which & kDirtyVertexFlow) map<legacy::FlowConstants>(Stage::Vertex, legacy::kFlowSlot) = values.vertexFlow;
    if (which & kDirtyPixelFlow) map<legacy::FlowConstants>(Stage::Pixel, legacy::kFlowSlot) = values.pixelFlow;
    if (which & kDirtyVertexParameters) uploadVertexParameters();
    if (which & kDirtyPixelParameters) uploadPixelParameters();
    if (which & kDirtyObject) uploadObject();
    if (which & kDirtyLights) uploadLights();
    if (which & kDirtyPalette) uploadPalette();
}

} // namespace weft::d3d9
