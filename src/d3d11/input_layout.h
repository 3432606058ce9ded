#pragma once

#include "d3d11/child.h"
#include "raster/state_objects.h"
#include "shader/program.h"

#include <gsl/span>

namespace weft::d3d11 {

class InputLayout final : public Child<raster::InputLayout, ID3D11InputLayout> {
public:
    using Face = ID3D11InputLayout;
    InputLayout(Device& device, gsl::span<const D3D11_INPUT_ELEMENT_DESC> elements, shader::Signature signature);

    /// The inputs of the shader that it was made for. Only a device with the debug layer keeps them.
    [[nodiscard]] const shader::Signature& signature() const { return signature_; }

private:
    shader::Signature signature_;
};

Ref<InputLayout> makeInputLayout(Device& device, gsl::span<const D3D11_INPUT_ELEMENT_DESC> elements,
                                 gsl::span<const std::byte> bytecode);

/// Whether a vertex shader gets this input from no element.
bool isGenerated(const shader::SignatureElement& input);

} // namespace weft::d3d11
