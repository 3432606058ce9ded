#include "raster/compute.h"
#include "raster/geometry_kernel.h"
#include "raster/pixel_kernel.h"
#include "raster/stage_environment.h"
#include "raster/tessellation_kernels.h"
#include "raster/vertex_kernel.h"
#include "shader/dxbc.h"
#include "shader/dxbc_checksum.h"
#include "shader/dxbc_reader.h"
#include "shader/linkage.h"

#include <catch2/catch.hpp>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>

using namespace weft;
using namespace weft::raster;
using shader::Program;

namespace {

gsl::span<const std::byte> containerAt(const std::string& file, size_t start) {
    constexpr size_t kSizeOffset = 24;
    const auto bytes = gsl::as_bytes(gsl::span(file).subspan(start));
    return shader::WordReader(bytes).takeBytes(shader::WordReader(bytes, kSizeOffset).next());
}

/// With the first class that fits in each slot.
Program linked(const Program& program) {
    std::vector<shader::ClassInstance> instances(shader::interfaceSlotCount(program));
    for (const shader::Implementation& entry : program.classes.implementations) {
        for (uint32_t i = 0; i < entry.slotCount; ++i)
            instances.at(entry.firstSlot + i).type = program.classes.types.at(entry.type).name;
    }
    return instances.empty() ? program : shader::link(program, instances);
}

/// Binds trilinear, mipmapped textures of 8-bit colour everywhere.
BoundShader withTypicalBindings(const Program& program) {
    BoundShader shader{.code = makeRef<Shader>(linked(program))->code()};
    const auto keyFor = [](const shader::ResourceDeclaration& declared) {
        const bool buffer = declared.dimension == Dimension::Buffer || declared.dimension >= Dimension::RawBuffer;
        return TextureKey{buffer ? TextureKey::Kind::Buffer : TextureKey::Kind::Texture, Format::R8G8B8A8_UNORM,
                          !buffer, !buffer};
    };
    const shader::Usage& usage = shader.code->usage;
    for (const uint8_t slot : usage.resources) shader.textures.push_back(keyFor(shader.code->program.resources[slot]));
    for (const uint8_t slot : usage.uavs) shader.uavs.push_back(keyFor(program.uavs[slot]));
    shader.samplers.assign(usage.samplers.size(), SamplerKey(SamplerDesc{}));
    return shader;
}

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

void compile(const BoundShader& shader, jit::Isa isa) {
    const Program& program = shader.code->program;
    if (program.stage == Stage::Compute) return static_cast<void>(ComputeKernel(shader, isa));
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
    jit::Kernel(builder.finish(), isa);
}

} // namespace

// Real bytecode is not ours to commit, so this runs only on request.
TEST_CASE("Every DXBC container in the files under WEFT_CORPUS compiles on each lowering", "[.corpus]") {
    const char* folder = std::getenv("WEFT_CORPUS");
    REQUIRE(folder != nullptr);
    const jit::FloatMode mode;
    const jit::Isa isa = GENERATE(from_range(jit::kIsas));
    std::vector<std::pair<double, std::string>> times;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        std::ifstream file(entry.path(), std::ios::binary);
        std::string bytes(std::istreambuf_iterator<char>(file), {});
        const size_t start = bytes.find("DXBC");
        if (start == std::string::npos || bytes.find('\0') == std::string::npos) continue;
        // Some files of a corpus were edited after they were compiled.
        const shader::Checksum checksum = shader::computeChecksum(containerAt(bytes, start));
        std::memcpy(&bytes[start + shader::kChecksumOffset], checksum.data(), sizeof checksum);
        INFO(entry.path().string());
        CHECK_NOTHROW([&] {
            const BoundShader shader = withTypicalBindings(shader::parseDxbc(containerAt(bytes, start)));
            double best = INFINITY;
            for (int i = 0; i < 3; ++i) {
                const std::clock_t before = std::clock();
                compile(shader, isa);
                best = std::min(best, 1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
            }
            times.emplace_back(best, entry.path().filename().string());
        }());
    }
    REQUIRE(!times.empty());
    std::ranges::sort(times);
    std::cout << lanesOf(isa) << " lanes: " << times.size() << " shaders, median " << times[times.size() / 2].first
              << " ms, worst " << times.back().first << " ms (" << times.back().second << ")\n";
}
