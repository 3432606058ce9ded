#include "support/assembler_signature.h"

#include <algorithm>

namespace weft::test {
namespace {

using shader::File;
using shader::SignatureElement;

enum ComponentType : uint8_t { Uint = 1, Sint, Float };
constexpr auto kComponentTypes = std::to_array<Keyword>({{"uint", Uint}, {"sint", Sint}, {"float", Float}});

struct SystemValueInfo {
    std::string_view name;
    std::string_view semantic;
    uint32_t d3dName;
    ComponentType type = Float;
    uint32_t semanticIndex = 0;
};

// Numbered as in DXBC.
constexpr auto kSystemValues = std::to_array<SystemValueInfo>({
    {"undefined", "REG", 0},
    {"position", "SV_Position", 1},
    {"clip_distance", "SV_ClipDistance", 2},
    {"cull_distance", "SV_CullDistance", 3},
    {"rendertarget_array_index", "SV_RenderTargetArrayIndex", 4, Uint},
    {"viewport_array_index", "SV_ViewportArrayIndex", 5, Uint},
    {"vertex_id", "SV_VertexID", 6, Uint},
    {"primitive_id", "SV_PrimitiveID", 7, Uint},
    {"instance_id", "SV_InstanceID", 8, Uint},
    {"is_front_face", "SV_IsFrontFace", 9, Uint},
    {"sampleIndex", "SV_SampleIndex", 10, Uint},
    {"finalQuadUeq0EdgeTessFactor", "SV_TessFactor", 11},
    {"finalQuadVeq0EdgeTessFactor", "SV_TessFactor", 11, Float, 1},
    {"finalQuadUeq1EdgeTessFactor", "SV_TessFactor", 11, Float, 2},
    {"finalQuadVeq1EdgeTessFactor", "SV_TessFactor", 11, Float, 3},
    {"finalQuadUInsideTessFactor", "SV_InsideTessFactor", 12},
    {"finalQuadVInsideTessFactor", "SV_InsideTessFactor", 12, Float, 1},
    {"finalTriUeq0EdgeTessFactor", "SV_TessFactor", 13},
    {"finalTriVeq0EdgeTessFactor", "SV_TessFactor", 13, Float, 1},
    {"finalTriWeq0EdgeTessFactor", "SV_TessFactor", 13, Float, 2},
    {"finalTriInsideTessFactor", "SV_InsideTessFactor", 14},
    {"finalLineDetailTessFactor", "SV_TessFactor", 15, Float, 1},
    {"finalLineDensityTessFactor", "SV_TessFactor", 16},
});

SignatureElement unnumbered(const char* semantic, ComponentType type) { return {semantic, 0, 0, type, ~0U, 0, 1}; }

std::optional<SignatureElement> defaultElement(const shader::Signature& signature, const AssembledOperand& operand,
                                               uint32_t systemValue, uint32_t stream) {
    switch (operand.file) {
    case File::OutputDepth: return unnumbered("SV_Depth", Float);
    case File::OutputDepthGreaterEqual: return unnumbered("SV_DepthGreaterEqual", Float);
    case File::OutputDepthLessEqual: return unnumbered("SV_DepthLessEqual", Float);
    case File::OutputCoverage: return unnumbered("SV_Coverage", Uint);
    case File::OutputStencilRef: return unnumbered("SV_StencilRef", Uint);
    case File::Input:
    case File::Output:
    case File::InputControlPoint:
    case File::PatchConstant: break;
    default: return std::nullopt;
    }
    const SystemValueInfo& value = kSystemValues.at(systemValue);
    SignatureElement element{std::string(value.semantic),
                             value.semanticIndex,
                             value.d3dName,
                             value.type,
                             operand.lastIndex,
                             stream,
                             operand.mask};
    const auto kind = static_cast<shader::SystemValue>(systemValue);
    if (kind == shader::SystemValue::None) element.semanticIndex = element.reg;
    if (kind == shader::SystemValue::ClipDistance || kind == shader::SystemValue::CullDistance)
        for (const SignatureElement& other : signature)
            if (other.systemValue == element.systemValue && other.stream == stream) ++element.semanticIndex;
    return element;
}

void scanAnnotation(Scanner& scanner, SignatureElement& element) {
    auto type = scanner.acceptOneOf(kComponentTypes);
    if (!type) {
        element.semantic = scanner.name();
        element.semanticIndex = !scanner.atLineEnd() && scanner.atDigit() ? scanner.integer() : 0;
        if (!scanner.atLineEnd()) type = scanner.acceptOneOf(kComponentTypes);
    }
    element.componentType = type.value_or(element.componentType);
}

} // namespace

uint32_t scanSystemValue(Scanner& scanner) {
    for (uint32_t i = 0; i < kSystemValues.size(); ++i)
        if (scanner.accept(kSystemValues[i].name)) return i;
    scanner.fail("a system value");
}

void addToSignature(Scanner& scanner, shader::Signature& signature, const AssembledOperand& operand,
                    uint32_t systemValue, uint32_t stream, bool isRenderTarget) {
    auto element = defaultElement(signature, operand, systemValue, stream);
    if (!element) return;
    if (isRenderTarget) element->semantic = "SV_Target";
    const bool annotated = scanner.accept(":");
    if (annotated) scanAnnotation(scanner, *element);

    // Hull phases declare the same register again, and fxc declares its components one group at a time.
    const auto same = std::ranges::find_if(signature, [&](const SignatureElement& other) {
        const bool sameName = other.semantic == element->semantic && other.semanticIndex == element->semanticIndex;
        const bool repeated = !annotated && element->reg != ~0U && (other.mask & element->mask) != 0;
        return other.reg == element->reg && other.stream == stream && (sameName || repeated);
    });
    if (same == signature.end())
        signature.push_back(*element);
    else
        same->mask |= element->mask;
}

} // namespace weft::test
