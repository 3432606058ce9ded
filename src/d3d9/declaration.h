#pragma once

#include "d3d9/backend.h"

#include <set>

namespace weft::d3d9 {

/// A declaration as vertex programs see it. Equal ones are kept once, so that an address can stand for one in a key.
using VertexShape = std::vector<legacy::VertexInput>;
using VertexShapes = std::set<VertexShape>;

/// For each stream, 0 if it is read for each vertex, or else one more than the instances that share an element.
using InstanceSteps = std::array<uint32_t, kStreams>;

/// The elements, without the end marker.
std::vector<D3DVERTEXELEMENT9> elementsOf(DWORD fvf);
format::Format storedFormat(const D3DVERTEXELEMENT9& element);

class Declaration final : public Child<OnBackend<>, IDirect3DVertexDeclaration9> {
public:
    /// With an `fvf` of 0, finds the one that describes the elements, if there is one.
    Declaration(Backend& backend, VertexShapes& shapes, std::vector<D3DVERTEXELEMENT9> elements, DWORD fvf = 0);
    /// Reads up to the end marker.
    static std::vector<D3DVERTEXELEMENT9> read(const D3DVERTEXELEMENT9* elements);

    HRESULT STDMETHODCALLTYPE GetDeclaration(D3DVERTEXELEMENT9* elements, UINT* count) override;

    [[nodiscard]] const std::vector<D3DVERTEXELEMENT9>& elements() const { return elements_; }
    [[nodiscard]] DWORD fvf() const { return fvf_; }
    [[nodiscard]] const VertexShape& shape() const { return *shape_; }
    /// A bit for each that is read.
    [[nodiscard]] uint32_t streams() const { return streams_; }
    [[nodiscard]] bool isPretransformed() const { return pretransformed_; }
    [[nodiscard]] bool hasPointSize() const { return hasPointSize_; }
    raster::InputLayout& layout(const InstanceSteps& steps);

private:
    std::vector<D3DVERTEXELEMENT9> elements_;
    DWORD fvf_;
    const VertexShape* shape_ = nullptr;
    uint32_t streams_ = 0;
    bool pretransformed_ = false;
    bool hasPointSize_ = false;
    Cache<InstanceSteps, Ref<raster::InputLayout>> layouts_;
};

} // namespace weft::d3d9
