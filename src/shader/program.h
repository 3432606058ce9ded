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
constexpr uint32_t kPixelOutputs = 8;
constexpr uint32_t kStreams = 4;
constexpr uint32_t kInterfaceSlots = 253;
constexpr uint32_t kMaxTemps = 4096;     ///< Of r#, and again of all x# together.
constexpr uint32_t kMaxConstants = 4096; ///< Registers in a constant buffer, also the immediate one.
constexpr uint32_t kMaxNesting = 64;     ///< Within one subroutine.
constexpr uint32_t kMaxCallDepth = 32;
constexpr uint32_t kMaxPrimitiveVertices = 32;
constexpr uint32_t kMaxEmittedVertices = 1024;
constexpr uint32_t kMaxInstances = 128; ///< Of a hull phase; a geometry shader has at most 32.
constexpr uint32_t kMaxGroupThreads = 1024;
constexpr uint32_t kMaxSharedBytes = 32768;
constexpr uint32_t kMaxStride = 2048; ///< Of a structured buffer.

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

/// A patch of n control points is Patch1 + n - 1.
enum class InputPrimitive : uint8_t { Undefined, Point, Line, Triangle, LineAdjacency = 6, TriangleAdjacency, Patch1 };
enum class OutputTopology : uint8_t { Undefined, PointList, LineStrip = 3, TriangleStrip = 5 };
enum class TessellatorDomain : uint8_t { Undefined, Isoline, Triangle, Quad };
enum class Partitioning : uint8_t { Undefined, Integer, Pow2, FractionalOdd, FractionalEven };
enum class TessellatorOutput : uint8_t { Undefined, Point, Line, TriangleCw, TriangleCcw };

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
    /// Destinations first. InterfaceCall has fp[interface][element], then the call site as an immediate.
    std::vector<Operand> operands;
    /// Shader model 5 repeats the resource's declaration. It is all there is for a slot with a relative index.
    Dimension resourceDimension = Dimension::Unknown;
    uint16_t resourceStride = 0;
};

/// The controls of `sync`.
enum SyncFlag : uint16_t { kSyncThreads = 1, kSyncSharedMemory = 2, kSyncUavsInGroup = 4, kSyncUavsGlobally = 8 };
inline bool waitsForGroup(const Instruction& instruction) {
    return instruction.opcode == Opcode::Sync && (instruction.controls & kSyncThreads) != 0;
}

inline bool isPhaseMarker(Opcode opcode) { return opcode >= Opcode::HsDecls && opcode <= Opcode::HsJoinPhase; }

/// What the declarations say of one v# or o# register.
struct IoRegister {
    uint8_t mask = 0;
    Interpolation interpolation = Interpolation::Undefined;
    std::array<SystemValue, 4> systemValue{};
};

struct ResourceDeclaration {
    Dimension dimension = Dimension::Unknown;
    uint32_t stride = 0; ///< Of a structured buffer.
    bool globallyCoherent = false;
};

struct SignatureElement {
    std::string semantic;
    uint32_t semanticIndex = 0;
    uint32_t systemValue = 0;   ///< A D3D_NAME.
    uint32_t componentType = 0; ///< A D3D_REGISTER_COMPONENT_TYPE.
    uint32_t reg = 0;           ///< Below kIoRegisters, or ~0 for a register without a number, such as oDepth.
    uint32_t stream = 0;
    uint8_t mask = 0;
};
using Signature = std::vector<SignatureElement>;

struct OutputStream {
    OutputTopology topology = OutputTopology::Undefined;
    std::array<IoRegister, kIoRegisters> outputs{};
};

/// Input or output registers that a relative index may range over.
struct IndexRange {
    File file = File::Input;
    uint32_t first = 0;
    uint32_t count = 0;
};

struct SharedMemory {
    uint32_t bytes = 0;  ///< 0 where the register is not declared.
    uint32_t stride = 0; ///< 0 for raw memory.
};

struct Tessellator {
    TessellatorDomain domain = TessellatorDomain::Undefined;
    Partitioning partitioning = Partitioning::Undefined;
    TessellatorOutput output = TessellatorOutput::Undefined;
    float maxFactor = 64; ///< From 1 to 64.
};

struct HullPhase {
    Opcode kind = Opcode::HsControlPointPhase;
    uint32_t marker = 0;        ///< Where `kind` stands in Program::instructions.
    uint32_t instanceCount = 1; ///< Of a fork or join phase.
};

struct Interface {
    uint32_t arraySize = 0; ///< 0 where the register is not declared.
    uint32_t callSites = 0; ///< The length of each of its function tables.
    std::vector<uint32_t> functionTables;
};

/// A class, with how many registers and slots an instance takes.
struct ClassType {
    std::string name;
    uint32_t constants = 0;
    uint32_t textures = 0;
    uint32_t samplers = 0;
};

/// An instance, or an array of them, that the shader's source declares.
struct NamedInstance {
    std::string name;
    uint32_t type = 0; ///< Indexes Classes::types.
    uint32_t elements = 1;
    uint32_t constantBuffer = 0;
    uint32_t constantOffset = 0;
    uint32_t texture = 0; ///< 0xffff for none, like the next.
    uint32_t sampler = 0;
};

/// The function table that a class has in a run of interface slots.
struct Implementation {
    uint32_t firstSlot = 0;
    uint32_t slotCount = 0;
    uint32_t type = 0;
    uint32_t table = 0;
};

struct Classes {
    std::vector<ClassType> types;
    std::vector<NamedInstance> instances;
    std::vector<Implementation> implementations;
};

/// A parsed, validated shader: operand counts and files suit their opcodes, every immediate register index and slot
/// is within its limit (temporaries within their declarations), control flow nests, and calls do not recurse.
///
/// Opcodes and files suit the stage. A t#, u# or g# is declared, and of a kind that its instruction takes. A `case`
/// is unique and directly in its `switch`, which holds nothing before the first. A `label` follows a `ret` outside
/// all blocks, and what is called exists. The offset of a relative index is within the limit, but the sum need not be.
/// The slot of a cb#, t# or s# has a relative index only if there are interfaces.
///
/// Not promised: that a v#, o#, cb# or s# is declared or agrees with a signature, or that the code ends with `ret`.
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
    std::vector<Operand> relatives;        ///< One may have a relative index itself, which then comes earlier.

    std::array<uint32_t, kConstantBufferSlots> constantBufferSizes{}; ///< In registers.
    std::vector<IndexRange> indexRanges;
    /// Of a geometry shader's primitive, or the control points that a hull or domain shader reads.
    uint32_t inputVertexCount = 0;

    InputPrimitive inputPrimitive = InputPrimitive::Undefined;
    uint32_t maxOutputVertexCount = 0;
    uint32_t geometryInstanceCount = 1;
    std::vector<OutputStream> streams; ///< By m#; a geometry shader has at least one. `outputs` is that of m0.

    uint32_t outputControlPointCount = 0;
    Tessellator tessellator;
    /// In order. They share r# and x#, which have the greatest size that any of them declares.
    std::vector<HullPhase> hullPhases;
    /// The o# of fork and join phases, and vpc#. `outputs` is the control point phase's, and vicp# is in `inputs`.
    std::array<IoRegister, kIoRegisters> patchConstants{};

    std::array<uint32_t, 3> threadGroupSize{};
    std::vector<SharedMemory> sharedMemory; ///< By g#.

    std::vector<std::vector<uint32_t>> functionTables; ///< By ft#: the fb# for each call site.
    std::vector<Interface> interfaces;                 ///< By fp#.
    Classes classes;
};

} // namespace weft::shader
