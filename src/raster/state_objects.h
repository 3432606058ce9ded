#pragma once

#include "format/format.h"
#include "platform/ref.h"

#include <array>
#include <cfloat>
#include <cstdint>
#include <vector>

namespace weft::raster {

// The enumerations here are numbered as in Direct3D 11, and each default is Direct3D 11's.

constexpr uint32_t kColorTargets = 8;

enum class Compare : uint8_t { Never = 1, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };
enum class StencilOp : uint8_t {
    Keep = 1,
    Zero,
    Replace,
    IncrementClamp,
    DecrementClamp,
    Invert,
    Increment,
    Decrement
};
enum class BlendOp : uint8_t { Add = 1, Subtract, ReverseSubtract, Min, Max };
enum class Blend : uint8_t {
    Zero = 1,
    One,
    SourceColor,
    InverseSourceColor,
    SourceAlpha,
    InverseSourceAlpha,
    TargetAlpha,
    InverseTargetAlpha,
    TargetColor,
    InverseTargetColor,
    SourceAlphaSaturated,
    Factor = 14,
    InverseFactor,
    Source1Color,
    InverseSource1Color,
    Source1Alpha,
    InverseSource1Alpha,
};
enum class LogicOp : uint8_t {
    Clear,
    Set,
    Copy,
    CopyInverted,
    Keep,
    Invert,
    And,
    Nand,
    Or,
    Nor,
    Xor,
    Equivalent,
    AndReverse,
    AndInverted,
    OrReverse,
    OrInverted,
};
enum class Cull : uint8_t { None = 1, Front, Back };
enum class Address : uint8_t { Wrap = 1, Mirror, Clamp, Border, MirrorOnce };

struct BlendEquation {
    Blend source = Blend::One;
    Blend target = Blend::Zero;
    BlendOp op = BlendOp::Add;
    bool operator==(const BlendEquation&) const = default;
};

struct TargetBlend {
    BlendEquation color; ///< With blending off, the equations keep their defaults.
    BlendEquation alpha;
    LogicOp logicOp = LogicOp::Copy;
    uint8_t writeMask = 0xf;
    bool operator==(const TargetBlend&) const = default;
};

struct BlendDesc {
    std::array<TargetBlend, kColorTargets> targets{};
    bool alphaToCoverage = false;
};

struct StencilFace {
    StencilOp fail = StencilOp::Keep;
    StencilOp depthFail = StencilOp::Keep;
    StencilOp pass = StencilOp::Keep;
    Compare compare = Compare::Always;
    bool operator==(const StencilFace&) const = default;
};

struct DepthStencilDesc {
    Compare depthCompare = Compare::Less; ///< With the depth test off: Always, and no write.
    bool depthWrite = true;
    uint8_t stencilReadMask = 0xff;
    uint8_t stencilWriteMask = 0xff;
    StencilFace front; ///< With the stencil test off, the faces keep their defaults.
    StencilFace back;
};

struct RasterizerDesc {
    Cull cull = Cull::Back;
    bool wireframe = false;
    bool frontCounterClockwise = false;
    bool depthClip = true;
    bool scissor = false;
    bool multisample = false;
    bool antialiasedLines = false;
    uint8_t forcedSampleCount = 0;
    int32_t depthBias = 0;
    float depthBiasClamp = 0;
    float slopeScaledDepthBias = 0;
};

struct SamplerDesc {
    bool minLinear = true;
    bool magLinear = true;
    bool mipLinear = true;
    uint8_t maxAnisotropy = 1; ///< 1 unless the filter is anisotropic.
    std::array<Address, 3> address{Address::Clamp, Address::Clamp, Address::Clamp};
    Compare compare = Compare::Never;
    float lodBias = 0;
    float minLod = -FLT_MAX;
    float maxLod = FLT_MAX;
    std::array<float, 4> border{1, 1, 1, 1};
};

struct VertexElement {
    format::Format format = format::Format::UNKNOWN;
    uint8_t reg = 0; ///< The vertex shader's input register.
    uint8_t slot = 0;
    bool perInstance = false;
    uint32_t offset = 0;
    uint32_t instanceStep = 0;
};

/// An immutable piece of state that command buffers can keep alive.
template <class Desc>
class StateObject : public RefCounted {
public:
    explicit StateObject(Desc desc) : desc_(std::move(desc)) {}
    [[nodiscard]] const Desc& desc() const { return desc_; }
    /// Never reused, unlike the address, so it can key a cache.
    [[nodiscard]] uint64_t id() const { return id_; }

private:
    static inline std::atomic<uint64_t> lastId_{0};
    Desc desc_;
    uint64_t id_ = ++lastId_;
};

template <class Desc>
const Desc& descOrDefault(const StateObject<Desc>* object) {
    static constexpr Desc kDefault{};
    return object ? object->desc() : kDefault;
}

using BlendState = StateObject<BlendDesc>;
using DepthStencilState = StateObject<DepthStencilDesc>;
using RasterizerState = StateObject<RasterizerDesc>;
using Sampler = StateObject<SamplerDesc>;
using InputLayout = StateObject<std::vector<VertexElement>>;

} // namespace weft::raster
