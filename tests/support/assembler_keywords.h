#pragma once

#include "support/assembler_scanner.h"

#include <array>

/// The words of a listing, with their values in DXBC.
namespace weft::test::keywords {

// clang-format off
constexpr auto kStages = std::to_array<Keyword>({{"ps", 0}, {"vs", 1}, {"gs", 2}, {"hs", 3}, {"ds", 4}, {"cs", 5}});

/// Each is a value of the opcode token's controls.
constexpr auto kSuffixes = std::to_array<Keyword>({
    {"sat", 4}, {"z", 0}, {"nz", 128}, {"rcpFloat", 1}, {"t", 1}, {"g", 2}, {"ugroup", 4}, {"uglobal", 8},
    {"glc", 32}, {"opc", 4096}, {"dynamicindexed", 1}});

constexpr auto kDimensions = std::to_array<Keyword>({
    {"buffer", 1}, {"texture1d", 2}, {"texture2d", 3}, {"texture2dms", 4}, {"texture3d", 5}, {"texturecube", 6},
    {"texture1darray", 7}, {"texture2darray", 8}, {"texture2dmsarray", 9}, {"texturecubearray", 10},
    {"raw_buffer", 11}, {"structured_buffer", 12}});

constexpr auto kReturnTypes = std::to_array<Keyword>({
    {"unorm", 1}, {"snorm", 2}, {"sint", 3}, {"int", 3}, {"uint", 4}, {"float", 5}, {"mixed", 6}, {"double", 7},
    {"<continued>", 8}, {"<unused>", 9}});

constexpr auto kGlobalFlags = std::to_array<Keyword>({
    {"refactoringAllowed", 1}, {"enableDoublePrecisionFloatOps", 2}, {"forceEarlyDepthStencil", 4},
    {"enableRawAndStructuredBuffers", 8}, {"skipOptimization", 16}, {"enableMinimumPrecision", 32},
    {"enable11_1DoubleExtensions", 64}, {"enable11_1ShaderExtensions", 128}});

constexpr auto kInterpolations = std::to_array<Keyword>({
    {"constant", 1}, {"linear", 2}, {"linear centroid", 3}, {"linear noperspective", 4},
    {"linear noperspective centroid", 5}, {"linear sample", 6}, {"linear noperspective sample", 7}});

constexpr auto kAccessPatterns = std::to_array<Keyword>({{"immediateIndexed", 0}, {"dynamicIndexed", 1}});
constexpr auto kSamplerModes = std::to_array<Keyword>({{"mode_default", 0}, {"mode_comparison", 1}, {"mode_mono", 2}});
constexpr auto kTopologies = std::to_array<Keyword>({{"pointlist", 1}, {"linestrip", 3}, {"trianglestrip", 5}});
constexpr auto kDomains = std::to_array<Keyword>({{"domain_isoline", 1}, {"domain_tri", 2}, {"domain_quad", 3}});

constexpr auto kPrimitives = std::to_array<Keyword>({
    {"point", 1}, {"line", 2}, {"triangle", 3}, {"lineadj", 6}, {"triangleadj", 7}});

constexpr auto kPartitionings = std::to_array<Keyword>({
    {"partitioning_integer", 1}, {"partitioning_pow2", 2}, {"partitioning_fractional_odd", 3},
    {"partitioning_fractional_even", 4}});

constexpr auto kTessellatorOutputs = std::to_array<Keyword>({
    {"output_point", 1}, {"output_line", 2}, {"output_triangle_cw", 3}, {"output_triangle_ccw", 4}});
// clang-format on

} // namespace weft::test::keywords
