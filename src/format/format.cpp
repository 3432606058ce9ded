#include "format/format.h"

#include <gsl/assert>

#include <cstddef>
#include <initializer_list>
#include <utility>

namespace weft::format {
namespace {

using enum Format;
using enum Numeric;
using enum Compression;

enum Component : uint8_t { R, G, B, A, Unused };

struct Field {
    Component component;
    uint8_t bits;
};

/// Fields from the lowest bit up.
constexpr FormatInfo layout(std::initializer_list<Field> fields) {
    FormatInfo result;
    uint8_t offset = 0;
    for (const Field field : fields) {
        if (field.component != Unused) result.channels[field.component] = {offset, field.bits, Typeless};
        offset = static_cast<uint8_t>(offset + field.bits);
    }
    result.bytes = offset / 8;
    return result;
}

constexpr FormatInfo r(uint8_t bits) { return layout({{R, bits}}); }
constexpr FormatInfo rg(uint8_t bits) { return layout({{R, bits}, {G, bits}}); }
constexpr FormatInfo rgb(uint8_t bits) { return layout({{R, bits}, {G, bits}, {B, bits}}); }
constexpr FormatInfo rgba(uint8_t bits) { return layout({{R, bits}, {G, bits}, {B, bits}, {A, bits}}); }
constexpr FormatInfo kRgb10A2 = layout({{R, 10}, {G, 10}, {B, 10}, {A, 2}});
constexpr FormatInfo kBgra8 = layout({{B, 8}, {G, 8}, {R, 8}, {A, 8}});
constexpr FormatInfo kBgrx8 = layout({{B, 8}, {G, 8}, {R, 8}, {Unused, 8}});
constexpr FormatInfo kR24G8 = layout({{R, 24}, {G, 8}});
constexpr FormatInfo kR32G8 = layout({{R, 32}, {G, 8}, {Unused, 24}});

struct Table {
    std::array<FormatInfo, kFormatCount> formats{};

    constexpr FormatInfo& operator[](Format format) { return formats[static_cast<size_t>(format)]; }

    /// A family's typeless format gives the layout of its members.
    constexpr void family(Format typeless, const FormatInfo& shape,
                          std::initializer_list<std::pair<Format, Numeric>> members) {
        add(typeless, shape, Typeless, typeless);
        for (const auto& [format, numeric] : members) add(format, shape, numeric, typeless);
    }

    constexpr FormatInfo& add(Format format, FormatInfo shape, Numeric numeric, Format typeless = UNKNOWN) {
        shape.family = typeless == UNKNOWN ? format : typeless;
        shape.decoded = format;
        shape.typeless = numeric == Typeless;
        for (Channel& channel : shape.channels)
            if (channel.bits != 0) channel.numeric = numeric;
        if (shape.channels[A].numeric == Srgb) shape.channels[A].numeric = Unorm;
        return (*this)[format] = shape;
    }

    constexpr void depth(Format format, Numeric numeric, Format typeless) {
        FormatInfo& entry = add(format, (*this)[typeless], numeric, typeless);
        entry.depth = true;
        entry.stencil = entry.channels[G].bits != 0;
        if (entry.stencil) entry.channels[G].numeric = Uint;
    }

    /// A view of one half of a depth-stencil texel.
    constexpr void plane(Format format, Component kept, Numeric numeric, Format typeless) {
        add(format, (*this)[typeless], numeric, typeless).channels[kept == R ? G : R] = {};
    }

    /// The channels of a format with blocks are those of its decoded texels.
    constexpr void blocks(Format typeless, Compression compression, uint8_t bytes,
                          std::initializer_list<std::pair<Format, Format>> decodings) {
        for (const auto& [format, decoded] : decodings) {
            FormatInfo& entry = (*this)[format] = (*this)[decoded];
            entry.family = typeless;
            entry.bytes = bytes;
            entry.compression = compression;
            entry.blockWidth = compression == None ? 2 : 4;
            entry.blockHeight = compression == None ? 1 : 4;
        }
    }

    constexpr void colorBlocks(Format typeless, Format unorm, Format srgb, Compression compression, uint8_t bytes) {
        blocks(typeless, compression, bytes,
               {{typeless, R8G8B8A8_TYPELESS}, {unorm, R8G8B8A8_UNORM}, {srgb, R8G8B8A8_UNORM_SRGB}});
    }
};

// clang-format off
constexpr void addPlainFormats(Table& t) {
    t.family(R32G32B32A32_TYPELESS, rgba(32), {{R32G32B32A32_FLOAT, Float}, {R32G32B32A32_UINT, Uint},
                                               {R32G32B32A32_SINT, Sint}});
    t.family(R32G32B32_TYPELESS, rgb(32), {{R32G32B32_FLOAT, Float}, {R32G32B32_UINT, Uint}, {R32G32B32_SINT, Sint}});
    t.family(R32G32_TYPELESS, rg(32), {{R32G32_FLOAT, Float}, {R32G32_UINT, Uint}, {R32G32_SINT, Sint}});
    t.family(R32_TYPELESS, r(32), {{R32_FLOAT, Float}, {R32_UINT, Uint}, {R32_SINT, Sint}});
    t.family(R16G16B16A16_TYPELESS, rgba(16), {{R16G16B16A16_FLOAT, Float}, {R16G16B16A16_UNORM, Unorm},
                                               {R16G16B16A16_UINT, Uint}, {R16G16B16A16_SNORM, Snorm},
                                               {R16G16B16A16_SINT, Sint}});
    t.family(R16G16_TYPELESS, rg(16), {{R16G16_FLOAT, Float}, {R16G16_UNORM, Unorm}, {R16G16_UINT, Uint},
                                       {R16G16_SNORM, Snorm}, {R16G16_SINT, Sint}});
    t.family(R16_TYPELESS, r(16), {{R16_FLOAT, Float}, {R16_UNORM, Unorm}, {R16_UINT, Uint}, {R16_SNORM, Snorm},
                                   {R16_SINT, Sint}});
    t.family(R8G8B8A8_TYPELESS, rgba(8), {{R8G8B8A8_UNORM, Unorm}, {R8G8B8A8_UNORM_SRGB, Srgb}, {R8G8B8A8_UINT, Uint},
                                          {R8G8B8A8_SNORM, Snorm}, {R8G8B8A8_SINT, Sint}});
    t.family(R8G8_TYPELESS, rg(8), {{R8G8_UNORM, Unorm}, {R8G8_UINT, Uint}, {R8G8_SNORM, Snorm}, {R8G8_SINT, Sint}});
    t.family(R8_TYPELESS, r(8), {{R8_UNORM, Unorm}, {R8_UINT, Uint}, {R8_SNORM, Snorm}, {R8_SINT, Sint}});
    t.family(R10G10B10A2_TYPELESS, kRgb10A2, {{R10G10B10A2_UNORM, Unorm}, {R10G10B10A2_UINT, Uint},
                                              {R10G10B10_XR_BIAS_A2_UNORM, Unorm}});
    t.family(B8G8R8A8_TYPELESS, kBgra8, {{B8G8R8A8_UNORM, Unorm}, {B8G8R8A8_UNORM_SRGB, Srgb}});
    t.family(B8G8R8X8_TYPELESS, kBgrx8, {{B8G8R8X8_UNORM, Unorm}, {B8G8R8X8_UNORM_SRGB, Srgb}});
    t.add(A8_UNORM, layout({{A, 8}}), Unorm);
    t.add(R11G11B10_FLOAT, layout({{R, 11}, {G, 11}, {B, 10}}), Float);
    t.add(R9G9B9E5_SHAREDEXP, layout({{R, 9}, {G, 9}, {B, 9}, {Unused, 5}}), SharedExponent);
    t.add(B5G6R5_UNORM, layout({{B, 5}, {G, 6}, {R, 5}}), Unorm);
    t.add(B5G5R5A1_UNORM, layout({{B, 5}, {G, 5}, {R, 5}, {A, 1}}), Unorm);
    t.add(B4G4R4A4_UNORM, layout({{B, 4}, {G, 4}, {R, 4}, {A, 4}}), Unorm);
}
// clang-format on

constexpr void addDepthFormats(Table& t) {
    t.family(R24G8_TYPELESS, kR24G8, {});
    t.family(R32G8X24_TYPELESS, kR32G8, {});
    t.depth(D16_UNORM, Unorm, R16_TYPELESS);
    t.depth(D32_FLOAT, Float, R32_TYPELESS);
    t.depth(D24_UNORM_S8_UINT, Unorm, R24G8_TYPELESS);
    t.depth(D32_FLOAT_S8X24_UINT, Float, R32G8X24_TYPELESS);
    t.plane(R24_UNORM_X8_TYPELESS, R, Unorm, R24G8_TYPELESS);
    t.plane(X24_TYPELESS_G8_UINT, G, Uint, R24G8_TYPELESS);
    t.plane(R32_FLOAT_X8X24_TYPELESS, R, Float, R32G8X24_TYPELESS);
    t.plane(X32_TYPELESS_G8X24_UINT, G, Uint, R32G8X24_TYPELESS);
}

constexpr void addBlockFormats(Table& t) {
    t.blocks(R8G8_B8G8_UNORM, None, 4, {{R8G8_B8G8_UNORM, R8G8B8A8_UNORM}});
    t.blocks(G8R8_G8B8_UNORM, None, 4, {{G8R8_G8B8_UNORM, R8G8B8A8_UNORM}});
    t.colorBlocks(BC1_TYPELESS, BC1_UNORM, BC1_UNORM_SRGB, Bc1, 8);
    t.colorBlocks(BC2_TYPELESS, BC2_UNORM, BC2_UNORM_SRGB, Bc2, 16);
    t.colorBlocks(BC3_TYPELESS, BC3_UNORM, BC3_UNORM_SRGB, Bc3, 16);
    t.colorBlocks(BC7_TYPELESS, BC7_UNORM, BC7_UNORM_SRGB, Bc7, 16);
    // Eight bits would not do: BC4 and BC5 may be off by only 1/65535 plus 3% of the distance between the endpoints.
    t.blocks(BC4_TYPELESS, Bc4, 8, {{BC4_TYPELESS, R16_TYPELESS}, {BC4_UNORM, R16_UNORM}, {BC4_SNORM, R16_SNORM}});
    t.blocks(BC5_TYPELESS, Bc5, 16,
             {{BC5_TYPELESS, R16G16_TYPELESS}, {BC5_UNORM, R16G16_UNORM}, {BC5_SNORM, R16G16_SNORM}});
    t.blocks(
        BC6H_TYPELESS, Bc6, 16,
        {{BC6H_TYPELESS, R16G16B16A16_TYPELESS}, {BC6H_UF16, R16G16B16A16_FLOAT}, {BC6H_SF16, R16G16B16A16_FLOAT}});
}

constexpr Table kTable = [] {
    Table table;
    // What is never added, the video and palette formats and R1_UNORM, stays without storage.
    for (uint32_t i = 0; i < kFormatCount; ++i)
        table.formats[i].family = table.formats[i].decoded = static_cast<Format>(i);
    addPlainFormats(table);
    addDepthFormats(table);
    addBlockFormats(table);
    return table;
}();

} // namespace

const FormatInfo& info(Format format) {
    Expects(static_cast<uint32_t>(format) < kFormatCount);
    return kTable.formats[static_cast<size_t>(format)];
}

} // namespace weft::format
