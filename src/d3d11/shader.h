#pragma once

#include "d3d11/class_linkage.h"
#include "d3d11/stream_output.h"

namespace weft::d3d11 {

/// A shader of any stage: their interfaces add no method.
class Shader final : public Child<raster::Shader, ID3D11DeviceChild> {
public:
    using Face = ID3D11DeviceChild;

    Shader(Device& device, shader::Stage stage, shader::Program program, raster::StreamOutputDesc streamOutput);
    Shader(Shader& unlinked, Ref<const raster::Shader> linked, std::vector<Ref<ClassInstance>> instances);

    [[nodiscard]] bool needsLinking() const { return needsLinking_; }
    /// What is bound in place of a shader with interfaces. The program never sees it.
    Ref<Shader> link(gsl::span<ID3D11ClassInstance* const> instances);
    Shader& unlinked() { return unlinked_ ? *unlinked_ : *this; }
    [[nodiscard]] const std::vector<Ref<ClassInstance>>& instances() const { return instances_; }

private:
    IUnknown* findInterface(REFIID iid) override;

    bool needsLinking_ = false;
    shader::Stage stage_;
    Ref<Shader> unlinked_;
    std::vector<Ref<ClassInstance>> instances_;
    std::mutex linksMutex_;
    std::map<std::vector<shader::ClassInstance>, Ref<const raster::Shader>> links_;
};

Ref<Shader> makeShader(Device& device, shader::Stage stage, gsl::span<const std::byte> bytecode);
/// The bytecode may also be a vertex or domain shader's, or only an output signature.
Ref<Shader> makeStreamOutputShader(Device& device, gsl::span<const std::byte> bytecode,
                                   const StreamOutputRequest& request);

} // namespace weft::d3d11
