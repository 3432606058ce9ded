#include "d3d9/declaration.h"

namespace weft::d3d9 {
namespace {

using enum format::Format;
using legacy::VertexInput;

constexpr D3DVERTEXELEMENT9 kEnd = D3DDECL_END();

struct ElementType {
    format::Format format;
    uint8_t size;
    VertexInput::Encoding encoding = VertexInput::Float;
};

/// By D3DDECLTYPE.
constexpr std::array<ElementType, D3DDECLTYPE_UNUSED> kTypes{{
    {R32_FLOAT, 1},
    {R32G32_FLOAT, 2},
    {R32G32B32_FLOAT, 3},
    {R32G32B32A32_FLOAT, 4},
    {B8G8R8A8_UNORM, 4, VertexInput::Color},
    {R8G8B8A8_UINT, 4, VertexInput::Integer},
    {R16G16_SINT, 2, VertexInput::Integer},
    {R16G16B16A16_SINT, 4, VertexInput::Integer},
    {R8G8B8A8_UNORM, 4},
    {R16G16_SNORM, 2},
    {R16G16B16A16_SNORM, 4},
    {R16G16_UNORM, 2},
    {R16G16B16A16_UNORM, 4},
    {R32_UINT, 3, VertexInput::Udec3},
    {R32_UINT, 3, VertexInput::Dec3n},
    {R16G16_FLOAT, 2},
    {R16G16B16A16_FLOAT, 4},
}};

/// The type of a texture coordinate by its two bits in an FVF.
constexpr std::array kCoordinateTypes{D3DDECLTYPE_FLOAT2, D3DDECLTYPE_FLOAT3, D3DDECLTYPE_FLOAT4, D3DDECLTYPE_FLOAT1};

/// The only FVF that could describe the elements.
DWORD guessFvf(const std::vector<D3DVERTEXELEMENT9>& elements) {
    DWORD fvf = 0;
    DWORD betas = 0;
    for (const D3DVERTEXELEMENT9& element : elements) {
        switch (element.Usage) {
        case D3DDECLUSAGE_POSITION: fvf |= element.Type == D3DDECLTYPE_FLOAT4 ? D3DFVF_XYZW : D3DFVF_XYZ; break;
        case D3DDECLUSAGE_POSITIONT: fvf |= D3DFVF_XYZRHW; break;
        case D3DDECLUSAGE_BLENDWEIGHT: betas += kTypes[element.Type].size; break;
        case D3DDECLUSAGE_BLENDINDICES:
            ++betas;
            fvf |= element.Type == D3DDECLTYPE_D3DCOLOR ? D3DFVF_LASTBETA_D3DCOLOR : D3DFVF_LASTBETA_UBYTE4;
            break;
        case D3DDECLUSAGE_NORMAL: fvf |= D3DFVF_NORMAL; break;
        case D3DDECLUSAGE_PSIZE: fvf |= D3DFVF_PSIZE; break;
        case D3DDECLUSAGE_COLOR: fvf |= element.UsageIndex == 0 ? D3DFVF_DIFFUSE : D3DFVF_SPECULAR; break;
        case D3DDECLUSAGE_TEXCOORD:
            fvf += D3DFVF_TEX1;
            fvf |= (element.Type + 3U) % 4 << (16 + element.UsageIndex % 8 * 2);
            break;
        default: break;
        }
    }
    if (!(fvf & D3DFVF_POSITION_MASK) || betas > 5) return 0;
    return betas == 0 ? fvf : (fvf & ~D3DFVF_POSITION_MASK) | (D3DFVF_XYZB1 + (betas - 1) * 2);
}

DWORD fvfOf(const std::vector<D3DVERTEXELEMENT9>& elements) {
    const DWORD fvf = guessFvf(elements);
    const auto same = [](const D3DVERTEXELEMENT9& a, const D3DVERTEXELEMENT9& b) {
        return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
    };
    return std::ranges::equal(elementsOf(fvf), elements, same) ? fvf : 0;
}

} // namespace

format::Format storedFormat(const D3DVERTEXELEMENT9& element) { return kTypes.at(element.Type).format; }

std::vector<D3DVERTEXELEMENT9> elementsOf(DWORD fvf) {
    std::vector<D3DVERTEXELEMENT9> elements;
    WORD offset = 0;
    const auto add = [&](uint32_t type, BYTE usage, uint32_t index = 0) {
        elements.push_back(
            {0, offset, static_cast<BYTE>(type), D3DDECLMETHOD_DEFAULT, usage, static_cast<BYTE>(index)});
        offset += format::info(kTypes[type].format).bytes;
    };

    const DWORD position = fvf & D3DFVF_POSITION_MASK;
    if (position == D3DFVF_XYZRHW) {
        add(D3DDECLTYPE_FLOAT4, D3DDECLUSAGE_POSITIONT);
    } else if (position != 0) {
        add(position == D3DFVF_XYZW ? D3DDECLTYPE_FLOAT4 : D3DDECLTYPE_FLOAT3, D3DDECLUSAGE_POSITION);
    }
    if (position >= D3DFVF_XYZB1 && position <= D3DFVF_XYZB5) {
        const bool colorIndices = fvf & D3DFVF_LASTBETA_D3DCOLOR;
        const bool packedIndices = colorIndices || (fvf & D3DFVF_LASTBETA_UBYTE4);
        const bool hasIndices = packedIndices || position == D3DFVF_XYZB5;
        const uint32_t weights = (position - D3DFVF_XYZB1) / 2 + !hasIndices;
        // With exactly one weight, Windows makes that the colour and the indices bytes.
        const bool swapped = colorIndices && weights == 1;
        if (weights != 0)
            add(swapped ? uint32_t{D3DDECLTYPE_D3DCOLOR} : D3DDECLTYPE_FLOAT1 + weights - 1, D3DDECLUSAGE_BLENDWEIGHT);
        if (hasIndices)
            add(!packedIndices             ? D3DDECLTYPE_FLOAT1
                : colorIndices && !swapped ? D3DDECLTYPE_D3DCOLOR
                                           : D3DDECLTYPE_UBYTE4,
                D3DDECLUSAGE_BLENDINDICES);
    }
    if (fvf & D3DFVF_NORMAL) add(D3DDECLTYPE_FLOAT3, D3DDECLUSAGE_NORMAL);
    if (fvf & D3DFVF_PSIZE) add(D3DDECLTYPE_FLOAT1, D3DDECLUSAGE_PSIZE);
    if (fvf & D3DFVF_DIFFUSE) add(D3DDECLTYPE_D3DCOLOR, D3DDECLUSAGE_COLOR);
    if (fvf & D3DFVF_SPECULAR) add(D3DDECLTYPE_D3DCOLOR, D3DDECLUSAGE_COLOR, 1);
    const uint32_t coordinates =
        std::min<uint32_t>((fvf & D3DFVF_TEXCOUNT_MASK) >> D3DFVF_TEXCOUNT_SHIFT, legacy::kTextureStages);
    for (uint32_t i = 0; i < coordinates; ++i) add(kCoordinateTypes[fvf >> (16 + i * 2) & 3], D3DDECLUSAGE_TEXCOORD, i);
    return elements;
}

std::vector<D3DVERTEXELEMENT9> Declaration::read(const D3DVERTEXELEMENT9* elements) {
    std::vector<D3DVERTEXELEMENT9> result;
    for (const D3DVERTEXELEMENT9* element = &given(elements); element->Stream != kEnd.Stream; ++element) {
        require(element->Stream < kStreams && element->Offset % 4 == 0 && element->Type < D3DDECLTYPE_UNUSED &&
                    element->Usage <= D3DDECLUSAGE_SAMPLE,
                "an element's stream, offset, type or usage is not valid", E_FAIL);
        require(result.size() < legacy::kMaxVertexInputs, "there are more than 31 elements", E_FAIL);
        result.push_back(*element);
    }
    return result;
}

Declaration::Declaration(Backend& backend, VertexShapes& shapes, std::vector<D3DVERTEXELEMENT9> elements, DWORD fvf)
    : Child(backend), elements_(std::move(elements)), fvf_(fvf ? fvf : fvfOf(elements_)) {
    VertexShape shape;
    for (const D3DVERTEXELEMENT9& element : elements_) {
        const ElementType& type = kTypes[element.Type];
        const legacy::Semantic semantic(static_cast<legacy::Meaning>(element.Usage), element.UsageIndex);
        shape.push_back({semantic, type.size, type.encoding});
        streams_ |= 1U << element.Stream;
        pretransformed_ |= semantic == legacy::Meaning::TransformedPosition;
        hasPointSize_ |= semantic == legacy::Meaning::PointSize;
    }
    shape_ = &*shapes.insert(std::move(shape)).first;
}

HRESULT Declaration::GetDeclaration(D3DVERTEXELEMENT9* elements, UINT* count) {
    return guard([&] {
        given(count) = static_cast<UINT>(elements_.size() + 1);
        if (elements) *std::ranges::copy(elements_, elements).out = kEnd;
    });
}

raster::InputLayout& Declaration::layout(const InstanceSteps& steps) {
    return *layouts_.get(steps, [&] {
        std::vector<raster::VertexElement> fetched;
        for (const D3DVERTEXELEMENT9& element : elements_) {
            const uint32_t step = steps[element.Stream];
            fetched.push_back({storedFormat(element), static_cast<uint8_t>(fetched.size()),
                               static_cast<uint8_t>(element.Stream), step != 0, element.Offset,
                               step == 0 ? 0 : step - 1});
        }
        return makeRef<raster::InputLayout>(std::move(fetched));
    });
}

} // namespace weft::d3d9
