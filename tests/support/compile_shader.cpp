#include "support/compile_shader.h"

#include "raster/compute.h"
#include "raster/geometry_kernel.h"
#include "raster/pixel_kernel.h"
#include "raster/stage_environment.h"
#include "raster/tessellation_kernels.h"
#include "raster/vertex_kernel.h"
#include "shader/linkage.h"

namespace weft::test {
namespace {

using namespace raster;
using shader::Program;

/// For a stage before the rasterizer, with all its outputs kept.
void buildVertexStage(jit::Builder& builder, const BoundShader& shader) {
    const Program& program = shader.code->program;
    RecordLayout outputs;
    outputs.include(program.outputs);
    VertexForm form;
    for (const uint8_t source : outputs.sources) form.varyings.sources[form.varyings.count++] = source;

    if (program.stage == Stage::Geometry) return buildGeometryKernel(builder, shader, GeometryLayout(program, outputs));
    if (program.stage != Stage::Vertex) {
        PatchLayout patch(program, program);
        if (program.stage == Stage::Hull) {
            patch.point.include(program.outputs);
            return buildHullKernel(builder, shader, patch);
        }
        patch.pointCount = program.inputVertexCount;
        return buildDomainKernel(builder, shader, patch, form);
    }
    std::vector<VertexElement> elements;
    for (uint8_t reg = 0; reg < 16; ++reg) elements.push_back({Format::R32G32B32A32_FLOAT, reg, 0, false, reg * 16U});
    buildVertexKernel(builder, shader, VertexFetch(makeRef<InputLayout>(elements).get(), program), form, false);
}

} // namespace

Program linked(const Program& program) {
    std::vector<shader::ClassInstance> instances(shader::interfaceSlotCount(program));
    for (const shader::Implementation& entry : program.classes.implementations) {
        if (entry.type >= program.classes.types.size()) continue;
        for (uint32_t slot = entry.firstSlot; slot < entry.firstSlot + entry.slotCount && slot < instances.size();
             ++slot)
            instances[slot].type = program.classes.types[entry.type].name;
    }
    return program.interfaces.empty() ? program : shader::link(program, instances);
}

BoundShader withTypicalBindings(const Shader& unbound) {
    BoundShader shader{.code = unbound.code()};
    const Program& program = unbound.program();
    const auto keyFor = [](const shader::ResourceDeclaration& declared) {
        const bool buffer = declared.dimension == Dimension::Buffer || declared.dimension >= Dimension::RawBuffer;
        return TextureKey{buffer ? TextureKey::Kind::Buffer : TextureKey::Kind::Texture, Format::R8G8B8A8_UNORM,
                          !buffer, !buffer};
    };
    const shader::Usage& usage = shader.code->usage;
    for (const uint8_t slot : usage.resources) shader.textures.push_back(keyFor(program.resources[slot]));
    for (const uint8_t slot : usage.uavs) shader.uavs.push_back(keyFor(program.uavs[slot]));
    shader.samplers.assign(usage.samplers.size(), SamplerKey(SamplerDesc{}));
    return shader;
}

size_t compile(const BoundShader& shader, jit::Isa isa) {
    const Program& program = shader.code->program;
    if (program.stage == Stage::Compute) {
        const ComputeKernel kernel(shader, isa);
        return 0;
    }
    jit::Builder builder(lanesOf(isa), program.stage == Stage::Pixel
                                           ? std::min(kBlockLanes << hasTightLoop(program), mostLanesOf(isa))
                                           : lanesOf(isa));
    if (program.stage == Stage::Pixel) {
        PixelKey key;
        for (uint32_t i = 0; i < kColorTargets; ++i) {
            key.formats.colors[i] = Format::R8G8B8A8_UNORM;
            key.blends[i].writeMask = program.outputs[i].mask;
        }
        buildPixelKernel(builder, shader, key, Fragments::Quads);
    } else {
        buildVertexStage(builder, shader);
    }
    const jit::Function function = builder.finish();
    const jit::Kernel kernel(function, isa);
    return function.nodes.size();
}

} // namespace weft::test
