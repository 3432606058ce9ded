#pragma once

#include "shader/opcode.h"
#include "shader/stage_mask.h"

#include <cstddef>
#include <string_view>

namespace weft::shader {

constexpr uint32_t kOpcodeCount = static_cast<uint32_t>(Opcode::Utod) + 1;

enum class OperandKind : char {
    Destination = 'd',
    Source = 's',
    Condition = '?', ///< A source that the instruction tests for zero or non-zero.
    Literal = '#',
    Input = 'v',
    Label = 'l',
    LabelOrBody = 'L',
    Interface = 'f',
    Stream = 'm',
    Sampler = 'p',
    SampledTexture = 'x',
    LoadedResource = 't', ///< A typed buffer, or a texture that is neither a cube nor multisampled.
    MultisampledTexture = 'M',
    AnyTexture = 'q',
    AnyBuffer = 'Q',
    ResourceOrRasterizer = 'z',
    TypedUav = 'u',
    RawMemory = 'r',
    StructuredMemory = 'b',
    WrittenTypedUav = 'U',
    WrittenRawMemory = 'R',
    WrittenStructuredMemory = 'B',
    AtomicMemory = 'A',
    Counter = 'C',
};

/// What negation means on a source. It is that of the address where the sources differ, and that of the values in
/// `dmovc`. The modifiers of an untyped move act as on floats.
enum class SourceType : uint8_t { Untyped, Float, Integer, Double };

struct OpcodeInfo {
    std::string_view name;     ///< As in a listing, without suffixes such as _sat or _nz.
    uint8_t destinations = 0;  ///< The u# or g# of a store or an atomic operation counts as one.
    std::string_view operands; ///< An OperandKind each; empty for a declaration.
    SourceType sources = SourceType::Untyped;
    StageMask stages = 0;
    bool declaration = false;

    [[nodiscard]] OperandKind kind(size_t operand) const { return static_cast<OperandKind>(operands.at(operand)); }
    [[nodiscard]] bool conditional() const { return operands.starts_with(static_cast<char>(OperandKind::Condition)); }
};

/// `opcode` must be below kOpcodeCount.
const OpcodeInfo& info(Opcode opcode);

} // namespace weft::shader
