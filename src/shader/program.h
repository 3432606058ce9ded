#pragma once

#include "shader/opcode.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::shader {

// The enumerations here are numbered as in DXBC.

enum class Stage : uint8_t { Pixel, Vertex, Geometry, Hull, Domain, Compute };
constexpr uint32_t kStageCount = 6;
constexpr uint32_t kIoRegisters = 32;
constexpr uint32_t kConstantBufferSlots = 15;
constexpr uint32_t kResourceSlots = 128;
constexpr uint32_t kSamplerSlots = 16;
constexpr uint32_t kUavSlots = 64;

enum class File : uint8_t {
    Temp,
    Input,
    Output,
    IndexableTemp,
    Immediate32,
    Immediate64,
    Sampler,
    Resource,
    ConstantBuffer,
    ImmediateConstantBuffer,
    Label,
    PrimitiveId,
    OutputDepth,
    Null,
    Rasterizer,
    OutputCoverage,
    Stream,
    FunctionBody,
    FunctionTable,
    Interface,
    FunctionInput,
    FunctionOutput,
    OutputControlPointId,
    ForkInstanceId,
    JoinInstanceId,
    InputControlPoint,
    OutputControlPoint,
    PatchConstant,
    DomainPoint,
    ThisPointer,
    Uav,
    SharedMemory,
    ThreadId,
    GroupId,
    ThreadIdInGroup,
    InputCoverage,
    FlatThreadIdInGroup,
    GsInstanceId,
    OutputDepthGreaterEqual,
    OutputDepthLessEqual,
    CycleCounter,
    OutputStencilRef,
    InnerCoverage,
};

/// The tessellation factors follow, from 11 to 22.
enum class SystemValue : uint8_t {
    None,
    Position,
    ClipDistance,
    CullDistance,
    RenderTargetArrayIndex,
    ViewportArrayIndex,
    VertexId,
    PrimitiveId,
    InstanceId,
    IsFrontFace,
    SampleIndex,
};

enum class Interpolation : uint8_t {
    Undefined,
    Constant,
    Linear,
    LinearCentroid,
    NoPerspective,
    NoPerspectiveCentroid,
    LinearSample,
    NoPerspectiveSample,
};

enum class Dimension : uint8_t {
    Unknown,
    Buffer,
    Texture1D,
    Texture2D,
    Texture2DMs,
    Texture3D,
    Cube,
    Texture1DArray,
    Texture2DArray,
    Texture2DMsArray,
    CubeArray,
    RawBuffer,
    StructuredBuffer,
};

struct Index {
    uint32_t offset = 0;
    int32_t relative = -1; ///< If not negative, adds the first swizzled component of Program::relatives[relative].
};

struct Operand {
    File file = File::Null;
    uint8_t mask = 0;                           ///< The components written; 1 for a scalar register such as oDepth.
    std::array<uint8_t, 4> swizzle{0, 1, 2, 3}; ///< A selected or scalar component is repeated.
    bool negate = false;
    bool absolute = false;
    std::array<Index, 3> index{};
    std::array<uint32_t, 4> immediate{}; ///< A scalar is repeated.
};

struct Instruction {
    Opcode opcode = Opcode::Nop;
    bool saturate = false;
    bool testNonZero = false;
    uint16_t controls = 0; ///< Bits 11 to 23 of the opcode token, shifted down.
    std::array<int8_t, 3> texelOffset{};
    std::vector<Operand> operands; ///< Destinations first.
};

/// What the declarations say of one v# or o# register.
struct IoRegister {
    uint8_t mask = 0;
    Interpolation interpolation = Interpolation::Undefined;
    std::array<SystemValue, 4> systemValue{};
};

struct ResourceDeclaration {
    Dimension dimension = Dimension::Unknown;
    uint32_t stride = 0; ///< Of a structured buffer.
};

struct SignatureElement {
    std::string semantic;
    uint32_t semanticIndex = 0;
    uint32_t systemValue = 0;   ///< A D3D_NAME.
    uint32_t componentType = 0; ///< A D3D_REGISTER_COMPONENT_TYPE.
    uint32_t reg = 0;
    uint32_t stream = 0;
    uint8_t mask = 0;
};
using Signature = std::vector<SignatureElement>;

/// A parsed, validated shader: operand counts and files suit their opcodes, every immediate register index and slot
/// is within its limit (temporaries within their declarations), control flow nests, and calls do not recurse.
struct Program {
    Stage stage = Stage::Pixel;
    uint8_t major = 0;
    uint8_t minor = 0;
    std::optional<uint32_t> level9Version; ///< The SM2 version token of a 4_0_level_9 shader.
    bool forceEarlyDepthStencil = false;

    Signature inputSignature;
    Signature outputSignature;
    Signature patchSignature;

    std::array<IoRegister, kIoRegisters> inputs{};
    std::array<IoRegister, kIoRegisters> outputs{};
    std::array<ResourceDeclaration, kResourceSlots> resources{};
    std::array<ResourceDeclaration, kUavSlots> uavs{};
    uint32_t tempCount = 0;
    std::vector<uint32_t> indexableTempSizes; ///< In registers, by x#.
    std::vector<uint32_t> immediateConstants;

    std::vector<Instruction> instructions; ///< Without declarations.
    std::vector<Operand> relatives;
};

} // namespace weft::shader
