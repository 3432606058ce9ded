#pragma once

#include "shader/dxbc.h"

#include <map>

/// Direct3D 9's shader models 1 to 3 and its fixed-function pipeline. Enumerations are numbered as in Direct3D 9.
namespace weft::shader::legacy {

// clang-format off
enum class Op : uint16_t {
    Nop, Mov, Add, Sub, Mad, Mul, Rcp, Rsq, Dp3, Dp4, Min, Max, Slt, Sge, Exp, Log, Lit, Dst, Lrp, Frc,
    M4x4, M4x3, M3x4, M3x3, M3x2, Call, Callnz, Loop, Ret, Endloop, Label, Dcl, Pow, Crs, Sgn, Abs, Nrm, Sincos,
    Rep, Endrep, If, Ifc, Else, Endif, Break, Breakc, Mova, Defb, Defi,
    Texcoord = 64, Texkill, Tex, Texbem, Texbeml, Texreg2ar, Texreg2gb, Texm3x2pad, Texm3x2tex, Texm3x3pad, Texm3x3tex,
    Texm3x3spec = 76, Texm3x3vspec, Expp, Logp, Cnd, Def, Texreg2rgb, Texdp3tex, Texm3x2depth, Texdp3, Texm3x3,
    Texdepth, Cmp, Bem, Dp2add, Dsx, Dsy, Texldd, Setp, Texldl, Breakp,
    Phase = 0xfffd, Comment, End,
};

enum class Register : uint8_t {
    Temp, Input, Constant, Address, Texture = Address, RasterizerOutput, ColorVarying, Output, Integer, ColorOutput,
    DepthOutput, Sampler, Constant2, Constant3, Constant4, Boolean, Loop, Miscellaneous = 17, Label, Predicate,
};

enum class Modifier : uint8_t {
    None, Negate, Bias, NegatedBias, Sign, NegatedSign, Complement, Double, NegatedDouble, DivideByZ, DivideByW,
    Absolute, NegatedAbsolute, Not,
};

enum class Meaning : uint8_t {
    Position, BlendWeight, BlendIndices, Normal, PointSize, Texcoord, Tangent, Binormal, TessellationFactor,
    TransformedPosition, Color, Fog, Depth, Sample, None = 15,
};
// clang-format on

/// What a vertex element or a varying stands for, such as TEXCOORD3.
struct Semantic {
    constexpr Semantic(Meaning meaning = Meaning::None, uint32_t index = 0)
        : bits(static_cast<uint8_t>(static_cast<uint32_t>(meaning) << 4 | (index & 15))) {}
    [[nodiscard]] constexpr Meaning meaning() const { return static_cast<Meaning>(bits >> 4); }
    [[nodiscard]] constexpr uint32_t index() const { return bits & 15U; }
    friend constexpr auto operator<=>(const Semantic&, const Semantic&) = default; // NOLINT(modernize-use-nullptr)

    uint8_t bits;
};

constexpr uint32_t kHardwareConstants = 256;
constexpr uint32_t kSoftwareConstants = 8192;
constexpr uint32_t kPixelConstants = 224;
constexpr uint32_t kFlowConstants = 16; ///< Of i#, and of b#.
constexpr uint32_t kTemps = 32;
constexpr uint32_t kVaryings = 16; ///< No register file of inputs or outputs is larger.
constexpr uint32_t kPixelSamplers = 16;
constexpr uint32_t kVertexSamplers = 4;
constexpr uint32_t kColorOutputs = 4;
constexpr uint32_t kMaxInstructions = 32768;

struct Parameter {
    Register file = Register::Temp; ///< Never Constant2 to Constant4, which only extend the index.
    uint16_t index = 0;
    std::optional<Register> relativeTo; ///< Address or Loop.
    uint8_t relativeComponent = 0;

    std::array<uint8_t, 4> swizzle{0, 1, 2, 3}; ///< These two are for a source.
    Modifier modifier = Modifier::None;

    uint8_t mask = 0; ///< The rest is for a destination.
    int8_t shift = 0;
    bool saturate = false;
    bool centroid = false;

    bool operator==(const Parameter&) const = default;
};

struct Statement {
    Op op = Op::Nop;
    uint8_t control = 0; ///< A comparison, or how `texld` treats w.
    bool coissued = false;
    Parameter target;
    std::optional<Parameter> predicate;
    std::vector<Parameter> sources;
};

struct Declaration {
    Semantic semantic;
    Parameter target;
};

/// A parsed shader. Operands suit their instructions and are in range, control flow nests, and calls go forwards.
struct Shader {
    Stage stage = Stage::Vertex;
    uint8_t major = 0;
    uint8_t minor = 0;
    size_t tokenCount = 0;
    std::vector<Statement> statements; ///< Without declarations and definitions.
    std::vector<Declaration> inputs;   ///< v#, and a pixel shader's t#.
    std::vector<Declaration> outputs;  ///< Of vs_3_0.
    std::map<uint32_t, std::array<float, 4>> floats;
    std::map<uint32_t, std::array<int32_t, 4>> integers;
    std::map<uint32_t, bool> booleans;

    uint32_t samplers = 0;      ///< A bit for each that is read.
    uint32_t firstConstant = 0; ///< The range of c# that is read and not defined; from 0 with relative addressing.
    uint32_t constantEnd = 0;
    bool indexesConstants = false;
    bool needsSoftwareProcessing = false; ///< It names a constant past kHardwareConstants.
    bool writesPointSize = false;
};

/// How many rows the matrix of m4x4 and its like has; 0 for any other instruction.
uint32_t matrixRows(Op op);
/// How many registers a file has in a shader of this stage and version; 0 if there is no such file.
uint32_t registerCount(const Shader& shader, Register file);
/// The register of a parameter token.
Parameter parseRegister(uint32_t token);
/// Both throw InvalidShader. The first gives a shader with nothing in it.
Shader parseVersion(uint32_t token);
/// Reads up to the end token, and no further.
Shader parse(gsl::span<const uint32_t> tokens);

} // namespace weft::shader::legacy
