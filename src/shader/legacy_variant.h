#pragma once

#include "shader/legacy_tokens.h"

// One Direct3D 9 shader becomes many Programs: the keys here hold the state that each is specialised on, and the
// structures after them are the constant buffers that they read. Keys have no padding, so their bytes can be hashed.
namespace weft::shader::legacy {

constexpr uint32_t kTextureStages = 8;
constexpr uint32_t kClipPlanes = 8;
constexpr uint32_t kLights = 8;
constexpr uint32_t kMaxVertexInputs = kIoRegisters - 1;

/// What a shader sees of a texture's stored channels.
enum class Swizzle : uint8_t { Rgba, Rgb1, Rrr1, Rrrg, Rrrr, R001, R111, Rg11, Gr11 };

struct SamplerKey {
    enum Mode : uint8_t { Filter, Compare, FetchRed, FetchAlpha, FilterSrgb }; ///< The last decodes after filtering.
    Dimension dimension = Dimension::Unknown;                                  ///< Unknown with no texture.
    Swizzle swizzle = Swizzle::Rgba;
    Mode mode = Filter;
    bool projected = false; ///< Fixed function and ps_1_1 to ps_1_3 then divide the coordinates by w.
    bool operator==(const SamplerKey&) const = default;
};

/// The varyings of a ps_3_0 other than the two colours, the eight coordinates and fog.
using ExtraVaryings = std::array<Semantic, 12>;
ExtraVaryings extraVaryingsOf(const Shader& pixelShader);

/// An element of a vertex declaration. Its place in the list is its input register.
struct VertexInput {
    enum Encoding : uint8_t { Float, Color, Integer, Udec3, Dec3n }; ///< The last two arrive as one word.
    Semantic semantic;
    uint8_t size = 0;
    Encoding encoding = Float;
    friend auto operator<=>(const VertexInput&, const VertexInput&) = default; // NOLINT(modernize-use-nullptr)
};

/// For each set of texture coordinates, the components that go the short way round from 1 to 0.
using Wraps = std::array<uint8_t, kTextureStages>;

struct VertexKey {
    /// A wide point is drawn as an instance of a strip of two triangles.
    enum Points : uint8_t { Plain, Wide, Sprites };
    ExtraVaryings extras{};
    std::array<SamplerKey, kVertexSamplers> samplers{};
    Wraps wraps{};
    uint8_t clipPlanes = 0;
    Points points = Plain;
    /// For ProcessVertices: vertex n becomes a point in pixel n of a row of kCaptureWidth, with this output as COLOR0.
    Semantic captured;
    bool forThirdModel = false; ///< The pixel shader reads FOG as any other varying.
};
constexpr uint32_t kCaptureWidth = 4096;

enum class Fog : uint8_t { None, Exp, Exp2, Linear, FromVertex };
enum class Comparison : uint8_t { Never = 1, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

struct PixelKey {
    std::array<SamplerKey, kPixelSamplers> samplers{};
    Wraps wraps{};
    Fog fog = Fog::None;
    bool fogUsesW = false;
    Comparison alphaTest = Comparison::Always;
    bool flat = false;
};

struct FixedVertexKey {
    enum Light : uint8_t { Off, Point, Spot, Directional };
    enum ColorSource : uint8_t { Material, Color0, Color1 };
    enum Generation : uint8_t { Passed, Normal, Position, Reflection, SphereMap };
    struct Coordinates {
        uint8_t source = 0;
        Generation generation = Passed;
        uint8_t count = 0; ///< Of the components that the matrix gives; 0 for no matrix.
        bool projected = false;
    };

    std::array<Coordinates, kTextureStages> coordinates{};
    std::array<Light, kLights> lights{};
    std::array<ColorSource, 4> colorSources{}; ///< Diffuse, ambient, specular, emissive.
    bool lighting = false;
    bool specular = false;
    bool localViewer = false;
    bool normalizes = false;
    uint8_t blendedMatrices = 0;
    bool indexedBlend = false;
    bool tweens = false;
    Fog fog = Fog::None; ///< With None, the factor is the alpha of COLOR1.
    bool rangeFog = false;
    bool scalesPoints = false;
};

// clang-format off
enum class StageOp : uint8_t {
    Disable = 1, SelectFirst, SelectSecond, Modulate, Modulate2x, Modulate4x, Add, AddSigned, AddSigned2x, Subtract,
    AddSmooth, BlendDiffuseAlpha, BlendTextureAlpha, BlendFactorAlpha, BlendPremultipliedTextureAlpha,
    BlendCurrentAlpha, Premodulate, ModulateAlphaAddColor, ModulateColorAddAlpha, ModulateInverseAlphaAddColor,
    ModulateInverseColorAddAlpha, BumpMap, BumpMapLuminance, Dot3, MultiplyAdd, Lerp,
};
// clang-format on

struct FixedPixelKey {
    enum Argument : uint8_t { Diffuse, Current, Texture, Factor, Specular, Temp, Constant };
    static constexpr uint8_t kComplement = 0x10;
    static constexpr uint8_t kAlphaReplicate = 0x20;
    struct Operation {
        StageOp op = StageOp::Disable;
        std::array<uint8_t, 3> arguments{}; ///< Numbered as D3DTSS_COLORARG0 to D3DTSS_COLORARG2.
    };
    struct Stage {
        Operation color;
        Operation alpha;
        bool writesTemp = false;
    };
    std::array<Stage, kTextureStages> stages{};
    bool addsSpecular = false;
};

using Vector = std::array<float, 4>;
using Matrix = std::array<Vector, 4>; ///< Vectors are rows, and multiply it from the left.

enum ConstantSlot : uint32_t { kFloatSlot, kFlowSlot, kParameterSlot, kObjectSlot, kLightSlot, kPaletteSlot };

// kFloatSlot holds c# from Shader::firstConstant on.

struct FlowConstants {
    std::array<std::array<int32_t, 4>, kFlowConstants> integers;
    std::array<uint32_t, kFlowConstants> booleans;
};

struct VertexParameters {
    Vector fromScreenScale; ///< These two take a transformed vertex back to normalised coordinates.
    Vector fromScreenOffset;
    Vector pointSize;  ///< The size, the least, the greatest.
    Vector pointScale; ///< A, B, C, and the viewport's height.
    Vector fog;        ///< The end, one over the length, the density.
    Vector tween;
    Matrix projection;
    std::array<Vector, kClipPlanes> clipPlanes;    ///< As they were set, for vertex shaders.
    std::array<Vector, kClipPlanes> eyeClipPlanes; ///< For fixed function.
    std::array<Matrix, kTextureStages> textureMatrices;
};

struct PixelParameters {
    Vector fog;
    Vector fogColor;
    Vector alphaReference; ///< From 0 to 255.
    Vector factor;
    std::array<Vector, kTextureStages> stageConstants;
    std::array<Vector, kTextureStages> bumpMatrices;   ///< 00, 01, 10, 11.
    std::array<Vector, kTextureStages> bumpLuminances; ///< The scale and the offset.
};

/// kPaletteSlot holds one for each world matrix.
struct EyeTransform {
    Matrix position;
    std::array<Vector, 3> normal;
};

struct ObjectConstants {
    Matrix toClip;
    EyeTransform toEye;
    std::array<Vector, 4> colors; ///< Diffuse, ambient, specular, emissive.
    Vector power;
};

/// In eye space.
struct LightConstants {
    struct Light {
        std::array<Vector, 3> colors; ///< Diffuse, ambient, specular.
        Vector position;              ///< Then the range.
        Vector towardsLight;          ///< Along its axis. Then the falloff.
        Vector attenuation;
        Vector cone; ///< The cosine at the outer edge, and one over its distance from that at the inner.
    };
    Vector ambient;
    std::array<Light, kLights> lights;
};

Program vertexProgram(const Shader& shader, const VertexKey& key, gsl::span<const VertexInput> inputs);
Program pixelProgram(const Shader& shader, const PixelKey& key);
Program vertexProgram(const FixedVertexKey& fixed, const VertexKey& key, gsl::span<const VertexInput> inputs);
Program pixelProgram(const FixedPixelKey& fixed, const PixelKey& key);

/// Reduces an operation to what it reads, so that equal results get equal keys. Without its texture it does nothing.
FixedPixelKey::Operation simplified(FixedPixelKey::Operation operation, bool hasTexture);

// For copies between surfaces. The vertex program covers the viewport with a strip of four vertices, and its only
// constant has the scale and the offset of TEXCOORD0.
Program rectangleProgram();
/// Writes sampler 0 at TEXCOORD0.
Program copyProgram(Swizzle swizzle);
/// Writes the first sample of texture 0 as the depth.
Program depthResolveProgram();
/// Writes COLOR0 as it is at the first vertex.
Program captureProgram();

} // namespace weft::shader::legacy
