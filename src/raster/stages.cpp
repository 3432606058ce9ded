#include "raster/stages.h"

#include "raster/binder.h"
#include "raster/projection.h"

namespace weft::raster {
namespace {

/// Enough primitives to fill the widest vector.
constexpr uint32_t kLeastPiecePrimitives = 16;
/// So that what a piece stages stays in the cache, and a modest draw is still shared out.
constexpr uint32_t kLeastStreamingWeight = 8;

/// Null where stream output passes the primitives through.
const shader::Program* geometryProgram(const State& state) {
    const Shader* shader = state.stage(Stage::Geometry).shader;
    return shader && shader->program().stage == Stage::Geometry ? &shader->program() : nullptr;
}

const StreamOutputDesc& streamOutputOf(const State& state) {
    static const StreamOutputDesc kNone;
    const Shader* shader = state.stage(Stage::Geometry).shader;
    return shader ? shader->code()->streamOutput : kNone;
}

uint32_t cornerCountOf(shader::OutputTopology topology) { return (static_cast<uint32_t>(topology) + 1) / 2; }

} // namespace

RasterizerOutputs findRasterizerOutputs(const State& state) {
    const std::optional<uint32_t> stream = streamOutputOf(state).rasterizedStream;
    if (const shader::Program* program = geometryProgram(state))
        return RasterizerOutputs(stream && *stream < program->streams.size() ? program->streams[*stream].outputs
                                                                             : Registers{});
    const Shader* last = state.stage(state.stage(Stage::Domain).shader ? Stage::Domain : Stage::Vertex).shader;
    RasterizerOutputs outputs(last->program().outputs);
    outputs.primitiveId.reset();
    return outputs;
}

uint32_t rasterizedCornerCount(const State& state, uint32_t assembled) {
    if (const shader::Program* program = geometryProgram(state)) {
        const uint32_t stream = streamOutputOf(state).rasterizedStream.value_or(0);
        return stream < program->streams.size() ? cornerCountOf(program->streams[stream].topology) : 0;
    }
    const Shader* hull = state.stage(Stage::Hull).shader;
    return hull ? cornerCountOf(hull->program().tessellator) : assembled;
}

bool needsStages(const State& state, const RasterizerOutputs& outputs) {
    return state.stage(Stage::Geometry).shader || state.stage(Stage::Domain).shader || outputs.layer ||
           outputs.viewport;
}

CacheKey keyOf(const RecordLayout& layout) {
    CacheKey key;
    key << layout.words();
    for (const uint8_t source : layout.sources) key << source;
    return key;
}

CacheKey keyOf(const VertexForm& form) {
    CacheKey key;
    key << form.record.has_value();
    return form.record ? key << keyOf(*form.record) : key << form.varyings;
}

Stages::Stages(KernelCache& cache, const State& state, const RasterizerOutputs& outputs, const VaryingLayout& varyings,
               bool rasterizes) {
    // Each stage keeps only what the later ones read, so they are planned from the last.
    if (rasterizes && outputs.position) rasterizedStream = streamOutputOf(state).rasterizedStream;
    if (rasterizedStream) planRasterization(outputs, varyings);
    streamOutput = StreamOutputPlan(streamOutputOf(state), last);
    if (geometryProgram(state)) planGeometry(cache, state);
    first = geometry ? geometry->layout.input : last;

    if (state.stage(Stage::Domain).shader) {
        const bool projects = rasterizedStream && !state.stage(Stage::Geometry).shader && !layerWord && !viewportWord;
        planTessellation(cache, state, {varyings, projects ? std::nullopt : std::optional(first)});
    }
    if (rasterizedStream) {
        CacheKey key("projection");
        key << keyOf(last) << varyings.vertexBytes() << outputs.clipDistanceCount
            << keyOf(RecordLayout{outputs.distances});
        projectionKernel = cache.find(key, Width::Machine,
                                      [layout = last, outputs, bytes = varyings.vertexBytes()](jit::Builder& builder) {
                                          buildProjectionKernel(builder, layout, outputs, bytes);
                                      });
    }
}

void Stages::planRasterization(const RasterizerOutputs& outputs, const VaryingLayout& varyings) {
    last = projectableLayout(outputs, varyings);
    const auto keep = [&](std::optional<uint8_t> source) -> std::optional<uint32_t> {
        if (!source) return std::nullopt;
        last.include(*source / 4U, 1U << *source % 4);
        return last.find(*source);
    };
    layerWord = keep(outputs.layer);
    viewportWord = keep(outputs.viewport);
    primitiveIdWord = keep(outputs.primitiveId);
}

void Stages::planGeometry(KernelCache& cache, const State& state) {
    const BoundShader shader = boundShader(state, Stage::Geometry);
    const shader::Program& program = shader.code->program;
    Geometry& stage = geometry.emplace(Geometry{GeometryLayout(program, last)});
    for (size_t i = 0; i < program.streams.size(); ++i)
        stage.cornerCounts.at(i) = cornerCountOf(program.streams[i].topology);
    stage.kernel = cache.find(
        CacheKey("geometry") << keyOf(shader) << keyOf(last), Width::Machine,
        [shader, layout = stage.layout](jit::Builder& builder) { buildGeometryKernel(builder, shader, layout); });
}

void Stages::planTessellation(KernelCache& cache, const State& state, const VertexForm& form) {
    const BoundShader hull = boundShader(state, Stage::Hull);
    const BoundShader domain = boundShader(state, Stage::Domain);
    const PatchLayout layout(hull.code->program, domain.code->program);
    const CacheKey layoutKey = keyOf(layout.constants) << keyOf(layout.point) << layout.pointCount;
    tessellation = Tessellation{
        .mode = hull.code->program.tessellator,
        .layout = layout,
        .hullKernel = cache.find(CacheKey("hull") << keyOf(hull) << layoutKey, Width::Machine,
                                 [hull, layout](jit::Builder& builder) { buildHullKernel(builder, hull, layout); }),
        .domainKernel = cache.find(
            CacheKey("domain") << keyOf(domain) << layoutKey << keyOf(form), Width::Machine,
            [domain, layout, form](jit::Builder& builder) { buildDomainKernel(builder, domain, layout, form); }),
        .recordBytes = first.bytes(),
        .projects = !form.record};
    first = layout.input;
}

Stages::Cost Stages::cost(const DrawParameters& parameters, const VaryingLayout& varyings) const {
    uint64_t vertices = 3;
    uint64_t primitives = 1;
    uint64_t typical = 1;
    if (tessellation) {
        vertices = mostPointsOf(tessellation->mode);
        primitives = 2 * vertices;
        // Few patches come near the greatest factor.
        typical = std::max<uint64_t>(primitives / 8, 1);
    }
    if (geometry) {
        const uint64_t emitted = uint64_t{geometry->layout.slotCount} * geometry->layout.instanceCount;
        vertices = primitives *= emitted;
        typical *= std::max<uint64_t>(emitted / 2, 1);
    }
    const uint64_t mostBytes =
        rasterizedStream ? vertices * varyings.vertexBytes() + primitives * primitiveBytes(parameters, varyings) : 0;
    uint64_t stagedBytes = 0;
    for (const StreamOutputPlan::Buffer& buffer : streamOutput.buffers)
        stagedBytes += primitives * 3 * buffer.packedBytes;
    const uint64_t byWork = std::clamp<uint64_t>(typical, stagedBytes ? kLeastStreamingWeight : 1,
                                                 Pass::kChunkPrimitives / kLeastPiecePrimitives);
    const uint64_t byMemory = (mostBytes + stagedBytes) * Pass::kChunkPrimitives / kMostPieceBytes;
    return {
        mostBytes, stagedBytes,
        std::bit_ceil(static_cast<uint32_t>(std::min<uint64_t>(std::max(byWork, byMemory), Pass::kChunkPrimitives)))};
}

} // namespace weft::raster
