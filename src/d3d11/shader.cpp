#include "d3d11/shader.h"

#include "d3d11/bytecode.h"
#include "inspect/shader_dump.h"
#include "shader/dxbc_container.h"

#include <utility>

namespace weft::d3d11 {
namespace {

using shader::Stage;

D3D_FEATURE_LEVEL levelNeededBy(const shader::Program& program) {
    if (program.major >= 5) return D3D_FEATURE_LEVEL_11_0;
    if (program.minor >= 1) return D3D_FEATURE_LEVEL_10_1;
    return program.level9Version ? D3D_FEATURE_LEVEL_9_1 : D3D_FEATURE_LEVEL_10_0;
}

shader::Program parse(gsl::span<const std::byte> bytecode, D3D_FEATURE_LEVEL level) {
    shader::Program program = parsed([&] { return shader::parseDxbc(bytecode); });
    require(level >= levelNeededBy(program), "the shader's model is above the feature level");
    inspect::dumpShader(bytecode);
    return program;
}

/// A program that only has outputs, if the container holds their signature and no code.
std::optional<shader::Program> parseBareSignature(gsl::span<const std::byte> bytecode) {
    const shader::Container container(bytecode);
    try {
        static_cast<void>(container.code());
        return std::nullopt;
    } catch (const shader::InvalidShader&) {
        return shader::Program{.stage = Stage::Vertex,
                               .outputSignature = container.outputSignature().value_or(shader::Signature{})};
    }
}

} // namespace

Shader::Shader(Device& device, Stage stage, shader::Program program, raster::StreamOutputDesc streamOutput)
    : Child(device, std::move(program), std::move(streamOutput)),
      needsLinking_(stage == this->program().stage && shader::interfaceSlotCount(this->program()) != 0), stage_(stage) {
}

Shader::Shader(Shader& unlinked, Ref<const raster::Shader> linked, std::vector<Ref<ClassInstance>> instances)
    : Child(unlinked.device(), std::move(linked)), stage_(unlinked.stage_), unlinked_(&unlinked),
      instances_(std::move(instances)) {}

Ref<Shader> Shader::link(gsl::span<ID3D11ClassInstance* const> instances) {
    std::vector<Ref<ClassInstance>> kept;
    std::vector<shader::ClassInstance> resolved;
    for (ID3D11ClassInstance* instance : instances)
        resolved.push_back(kept.emplace_back(&required(unwrap<ClassInstance>(instance)))->resolve(program()));

    const std::lock_guard lock(linksMutex_);
    Ref<const raster::Shader>& linked = links_[resolved];
    if (!linked)
        linked = makeRef<const raster::Shader>(parsed([&] { return shader::link(program(), resolved); }),
                                               code()->streamOutput);
    return makeRef<Shader>(*this, linked, std::move(kept));
}

IUnknown* Shader::findInterface(REFIID iid) {
    const std::array<IID, shader::kStageCount> own{__uuidof(ID3D11PixelShader),    __uuidof(ID3D11VertexShader),
                                                   __uuidof(ID3D11GeometryShader), __uuidof(ID3D11HullShader),
                                                   __uuidof(ID3D11DomainShader),   __uuidof(ID3D11ComputeShader)};
    return iid == own[std::to_underlying(stage_)] ? this : Child::findInterface(iid);
}

Ref<Shader> makeShader(Device& device, Stage stage, gsl::span<const std::byte> bytecode) {
    shader::Program program = parse(bytecode, device.level());
    require(program.stage == stage, "the bytecode is another stage's");
    return makeRef<Shader>(device, stage, std::move(program), raster::StreamOutputDesc{});
}

Ref<Shader> makeStreamOutputShader(Device& device, gsl::span<const std::byte> bytecode,
                                   const StreamOutputRequest& request) {
    require(device.level() >= D3D_FEATURE_LEVEL_10_0, "stream output needs feature level 10_0");
    std::optional<shader::Program> program = parsed([&] { return parseBareSignature(bytecode); });
    if (!program) program = parse(bytecode, device.level());
    require(program->stage == Stage::Vertex || program->stage == Stage::Domain || program->stage == Stage::Geometry,
            "this stage has no stream output");
    raster::StreamOutputDesc desc = resolve(request, *program, device.level());
    return makeRef<Shader>(device, Stage::Geometry, *std::move(program), std::move(desc));
}

} // namespace weft::d3d11
