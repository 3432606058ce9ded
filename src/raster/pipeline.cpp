#include "raster/pipeline.h"

#include "raster/binder.h"
#include "raster/blend.h"
#include "raster/pixel_kernel.h"
#include "raster/projection.h"
#include "raster/raster_kernel.h"
#include "raster/stage_environment.h"
#include "raster/vertex_kernel.h"

namespace weft::raster {
namespace {

constexpr size_t kInstructionsSlowToCompile = 24;
constexpr int32_t kBlocksWorthACompile = 16384;

uint8_t sampleMaskOf(const State& state, const PipelineContext& context) {
    if (context.coverage.forced && state.targets == Targets{}) return 1;
    return static_cast<uint8_t>(state.blend.sampleMask & ((1U << context.formats.samples) - 1));
}

/// A test that writes nothing, and passes all that `test` would, even against depths that `test` has yet to update.
DepthTest conservative(const DepthTest& test) {
    DepthTest result;
    if (!test.ignoresHiddenSamples()) return result;
    result.format = test.format;
    if (test.desc.depthCompare != Compare::NotEqual) result.desc.depthCompare = test.desc.depthCompare;
    return result;
}

/// Decides how a draw's pixels are tested and shaded.
struct PixelPlan {
    PixelPlan(const State& state, const PipelineContext& context)
        : test(descOrDefault(state.depthStencil.state), state.targets.depthStencil), earlyTest(test) {
        key.formats = context.formats;
        key.coverage = context.coverage;
        const format::Numeric numeric = format::info(key.formats.colors[0]).channels[0].numeric;
        if (numeric == format::Numeric::Uint || numeric == format::Numeric::Sint) key.coverage.smoothLines = false;
        key.sampleMask = sampleMaskOf(state, context);
        const Shader* shader = state.stage(Stage::Pixel).shader;
        if (!shader) return;

        const bool overwrites = chooseBlends(descOrDefault(state.blend.state), shader->program());
        const shader::Usage& usage = shader->usage();
        const bool kills = usage.discards || usage.writesCoverage || key.alphaToCoverage;
        const bool hasEffects = !usage.uavs.empty();
        const bool runsOnHidden =
            (usage.writesDepth || usage.writesStencilReference || hasEffects) && test.usesTarget();
        key.testsLate = !shader->program().forceEarlyDepthStencil &&
                        (runsOnHidden || (kills && (test.writes() || (context.counts && !key.coverage.forced))));
        if (key.testsLate) {
            key.lateTest = test;
            earlyTest = runsOnHidden ? DepthTest{} : conservative(test);
        }
        if (colors || key.testsLate || hasEffects)
            shading = overwrites && !kills && !key.testsLate && !hasEffects ? Shading::Deferred : Shading::Ordered;
        key.deferred = shading == Shading::Deferred;
        mayRepeat = !hasEffects && !(key.testsLate && context.counts);
    }

    /// Returns whether every bound target is overwritten.
    bool chooseBlends(const BlendDesc& blend, const shader::Program& program) {
        key.alphaToCoverage = blend.alphaToCoverage && program.outputs[0].mask;
        bool overwrites = true;
        for (uint32_t i = 0; i < kColorTargets; ++i) {
            const bool bound = key.formats.colors[i] != Format::UNKNOWN;
            TargetBlend wanted = blend.targets[i];
            if (!bound || !program.outputs[i].mask) wanted.writeMask = 0;
            key.blends[i] = effectiveBlend(wanted, format::info(key.formats.colors[i]));
            if (key.blends[i].writeMask) colors |= 1U << i;
            blends = blends || readsTarget(key.blends[i]);
            overwrites = overwrites && (!bound || key.blends[i] == TargetBlend{});
        }
        return overwrites;
    }

    DepthTest test;
    DepthTest earlyTest;
    PixelKey key;
    Shading shading = Shading::Never;
    Attachments colors = 0;
    bool blends = false;
    bool mayRepeat = false; ///< Shading a block twice at once does no harm.
};

/// In order, two blocks at once must not overlap, and the tile keeps only whole blocks apart.
Width widthFor(const PixelPlan& plan, const ShaderCode& code, Fragments fragments) {
    const bool mayPair = fragments == Fragments::Quads ? plan.shading == Shading::Deferred
                                                       : fragments == Fragments::Blocks && plan.mayRepeat;
    return mayPair && hasTightLoop(code.program) ? Width::TwoBlocks : Width::Block;
}

Rasterization planRasterization(KernelCache& cache, const PixelPlan& plan, bool counts) {
    const Format depth = plan.earlyTest.usesTarget() ? plan.earlyTest.format : Format::UNKNOWN;
    Rasterization result{
        .setup = cache.find(CacheKey("setup") << depth, Width::Machine,
                            [depth](jit::Builder& builder) { buildSetupKernel(builder, depth); }),
        .shading = plan.shading,
        .testsLate = plan.key.testsLate,
        .readsTargets = plan.blends || plan.key.testsLate,
        .limitDirection = static_cast<int8_t>(plan.earlyTest.ignoresHiddenSamples() ? plan.earlyTest.direction() : 0),
        .writeDirection = static_cast<int8_t>(plan.test.direction()),
        .writesDepth = plan.test.desc.depthWrite && plan.test.desc.depthCompare != Compare::Equal,
        .used = plan.colors | (plan.test.usesTarget() ? kDepthBit : 0),
        .written = plan.colors | (plan.test.writes() ? kDepthBit : 0)};
    for (const bool blocks : {false, true}) {
        for (const bool cutsBlocks : {false, true}) {
            const RasterOutput fragments = blocks ? RasterOutput::Blocks : RasterOutput::Quads;
            const RasterKey key{.test = depth == Format::UNKNOWN ? DepthTest{} : plan.earlyTest,
                                .samples = plan.key.formats.samples,
                                .sampleMask = plan.key.sampleMask,
                                .output = plan.shading == Shading::Never      ? RasterOutput::None
                                          : plan.shading == Shading::Deferred ? RasterOutput::Visibility
                                                                              : fragments,
                                .cutsBlocks = cutsBlocks,
                                .counts = counts,
                                .coverage = {plan.key.coverage.pattern, plan.key.coverage.forced}};
            result.kernels[blocks][cutsBlocks] =
                cache.find(CacheKey("raster") << key, Width::Block,
                           [key](jit::Builder& builder) { buildRasterKernel(builder, key); });
        }
    }
    return result;
}

} // namespace

Pipeline::Pipeline(KernelCache& cache, const State& state, const PipelineContext& context)
    : fetch(state.inputLayout, state.stage(Stage::Vertex).shader->program()), outputs(findRasterizerOutputs(state)),
      cullKernel(cache.find(CacheKey("cull"), Width::Machine, buildCullKernel)) {
    const PixelPlan plan(state, context);
    rasterization = planRasterization(cache, plan, context.counts);

    if (plan.shading != Shading::Never) {
        const BoundShader shader = boundShader(state, Stage::Pixel);
        varyings = findVaryings(shader.code->program);
        if (shader.code->program.instructions.size() >= kInstructionsSlowToCompile)
            blocksAsQuads = kBlocksWorthACompile;
        constexpr std::array kNames{"pixel quads", "pixel blocks", "pixel flat"};
        for (size_t i = 0; i < (dependsOnVaryingsAlone(*shader.code, plan.key) ? 3 : 2); ++i) {
            const Width width = widthFor(plan, *shader.code, static_cast<Fragments>(i));
            pairsOrderedBlocks |= width == Width::TwoBlocks && plan.shading == Shading::Ordered;
            pixelKernels[i] = cache.find(
                CacheKey(kNames[i]) << keyOf(shader) << plan.key << width, width,
                [shader, key = plan.key, i](jit::Builder& builder) {
                    buildPixelKernel(builder, shader, key, static_cast<Fragments>(i));
                },
                i == 0 ? shader.code.get() : nullptr);
        }
    }

    VertexForm form{varyings, std::nullopt};
    if (needsStages(state, outputs)) {
        const bool rasterizes = plan.shading != Shading::Never || rasterization.written || context.counts;
        stages = std::make_unique<Stages>(cache, state, outputs, varyings, rasterizes);
        form.record = stages->first;
    }

    const BoundShader shader = boundShader(state, Stage::Vertex);
    for (const bool checksBounds : {false, true}) {
        CacheKey key("vertex");
        key << keyOf(shader) << keyOf(form) << checksBounds;
        for (const VertexElement& element : fetch.elements) key << element;
        vertexKernels[checksBounds] = cache.find(
            key, Width::Machine,
            [shader, fetch = fetch, form, checksBounds](jit::Builder& builder) {
                buildVertexKernel(builder, shader, fetch, form, checksBounds);
            },
            checksBounds ? shader.code.get() : nullptr);
    }
}

void appendPipelineKey(CacheKey& key, const State& state, const PipelineContext& context) {
    const auto idOf = [](const auto* object) { return object ? object->id() : 0; };
    const View* depth = state.targets.depthStencil;
    key << std::array{idOf(state.inputLayout), idOf(state.blend.state), idOf(state.depthStencil.state)} << context
        << std::array<uint8_t, 3>{sampleMaskOf(state, context), depth && depth->desc().readOnlyDepth,
                                  depth && depth->desc().readOnlyStencil};
}

} // namespace weft::raster
