#pragma once

#include <cstdint>

/// The layout of DXBC's tokens.
namespace weft::shader::token {

struct Field {
    uint32_t shift;
    uint32_t bits;

    [[nodiscard]] constexpr uint32_t limit() const { return 1U << bits; }
    [[nodiscard]] constexpr uint32_t get(uint32_t word) const { return (word >> shift) & (limit() - 1); }
    [[nodiscard]] constexpr uint32_t put(uint32_t value) const { return (value & (limit() - 1)) << shift; }
    /// The nth of several fields like this one that lie side by side.
    [[nodiscard]] constexpr Field operator[](uint32_t n) const { return {shift + n * bits, bits}; }
};

constexpr Field kMinorVersion{0, 4};
constexpr Field kMajorVersion{4, 4};
constexpr Field kStage{16, 16};

/// Set in an opcode or operand token, or an extension of one, that an extension follows.
constexpr Field kExtended{31, 1};
constexpr Field kExtensionType{0, 6};

constexpr Field kOpcode{0, 11};
constexpr Field kControls{11, 13};
constexpr Field kSaturate{13, 1};
constexpr Field kTestNonZero{18, 1};
constexpr Field kPreciseMask{19, 4};
constexpr Field kLength{24, 7};
constexpr Field kCustomDataClass{11, 21};
constexpr uint32_t kImmediateConstantsClass = 3;

enum OpcodeExtension : uint8_t { TexelOffsets = 1, ResourceDimension, ResourceReturnType };
constexpr Field kTexelOffset{9, 4};
constexpr Field kExtensionDimension{6, 5};
constexpr Field kExtensionStride{11, 12};
constexpr Field kExtensionReturnType{6, 4};

constexpr Field kDimension{11, 5};
constexpr Field kSampleCount{16, 7};
constexpr Field kDeclaredReturnType{0, 4};
constexpr Field kGloballyCoherent{16, 1};
constexpr Field kInterpolation{11, 4};
constexpr Field kForceEarlyDepthStencil{13, 1};
constexpr Field kDeclaredValue{11, 6}; ///< A primitive, topology, control point count or tessellator mode.
constexpr Field kInterfaceTableCount{0, 16};
constexpr Field kInterfaceArraySize{16, 16};

enum Components : uint8_t { NoComponents, OneComponent, FourComponents };
enum Selection : uint8_t { Mask, Swizzle, SelectOne };
enum IndexForm : uint8_t { Immediate = 0, Relative = 2, ImmediatePlusRelative = 3 };
constexpr Field kComponents{0, 2};
constexpr Field kSelection{2, 2};
constexpr Field kMask{4, 4};
constexpr Field kSwizzle{4, 2};
constexpr Field kFile{12, 8};
constexpr Field kIndexCount{20, 2};
constexpr Field kIndexForm{22, 3};

constexpr uint32_t kModifierExtension = 1;
constexpr Field kNegate{6, 1};
constexpr Field kAbsolute{7, 1};
constexpr Field kMinPrecision{14, 3};

} // namespace weft::shader::token
