#pragma once

#include "d3d11/child.h"
#include "raster/state_objects.h"

#include <gsl/span>

namespace weft::d3d11 {

class InputLayout final : public Child<raster::InputLayout, ID3D11InputLayout> {
public:
    using Face = ID3D11InputLayout;
    InputLayout(Device& device, gsl::span<const D3D11_INPUT_ELEMENT_DESC> elements,
                gsl::span<const std::byte> bytecode);
};

} // namespace weft::d3d11
