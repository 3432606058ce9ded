#include "raster/renderer.h"

#include "platform/log.h"
#include "raster/parameters.h"
#include "shader/opcode_table.h"

#include <algorithm>

namespace weft::raster {
namespace {

bool canRun(const Shader* shader) {
    if (!shader || !shader->usage().unsupported) return true;
    logOnce("a draw or dispatch is skipped: its shader uses " +
            std::string(shader::info(*shader->usage().unsupported).name) + ", which is not supported");
    return false;
}

bool canDraw(const State& state) {
    if (!state.stage(Stage::Hull).shader != !state.stage(Stage::Domain).shader) {
        logOnce("a draw is skipped: it has only one of a hull shader and a domain shader");
        return false;
    }
    return state.stage(Stage::Vertex).shader &&
           std::ranges::all_of(kGraphicsStages, [&](Stage stage) { return canRun(state.stage(stage).shader); });
}

bool usesUavs(const State& state) {
    return std::ranges::any_of(kGraphicsStages, [&](Stage stage) {
        const Shader* shader = state.stage(stage).shader;
        return shader && !shader->usage().uavs.empty();
    });
}

} // namespace

Renderer::Renderer(Workers& workers, jit::Isa isa)
    : schedule_(workers, isa), pipelines_(schedule_), vertexBinder_(schedule_, Phase::Geometry),
      pixelBinder_(schedule_, Phase::Tiles), staged_(schedule_), dispatcher_(schedule_) {}

Renderer::~Renderer() = default;

void Renderer::setCounting(bool counting) {
    if (std::exchange(counting_, counting) != counting) changes_ |= kChangedPipeline;
}

void Renderer::draw(const State& state, const DrawCall& call) {
    const Shape shape(state.topology);
    if (shape.span == 0 || call.instanceCount == 0 || call.count == 0) return;
    trimCaches();
    if (changes_ & kChangedPipeline) {
        if (!canDraw(state)) return;
        usesUavs_ = usesUavs(state);
    }
    if (state.stage(Stage::Geometry).shader)
        staged_.start(state);
    else if (state.topology >= Topology::PatchList1 && !state.stage(Stage::Hull).shader)
        return logOnce("a draw is skipped: its patches have no hull or geometry shader to go to");
    if (!usesUavs_) return addDraw(state, call, shape);

    // It may touch any place of its unordered-access views, so no other draw in its pass may use them.
    for (const Stage stage : kGraphicsStages) {
        forEachUav(state, stage, [&](Resource& resource) {
            if (schedule_.passUses(resource)) schedule_.submit();
        });
    }
    changes_ = kChangedEverything;
    addDraw(state, call, shape);
    schedule_.submit();
}

void Renderer::trimCaches() {
    schedule_.trimDecodedCache();
    if (!pipelines_.needsTrimming()) return;
    latest_.pipeline = nullptr;
    changes_ = kChangedEverything;
    pipelines_.trim();
}

void Renderer::recover() noexcept {
    schedule_.recover();
    changes_ = kChangedEverything;
}

void Renderer::addDraw(const State& state, const DrawCall& call, const Shape& shape) {
    const Draw* draw = prepare(state, call, shape);
    draw->count(&Statistics::inputVertices, uint64_t{call.count} * call.instanceCount);
    const uint32_t primitives = shape.primitivesIn(call.count);
    Activity& activity = schedule_.pass().activity();
    ++activity.draws;
    activity.primitives += uint64_t{primitives} * call.instanceCount;
    if (primitives == 0) return;

    const bool staged = draw->staged != nullptr;
    const uint32_t limit = staged ? Pass::kChunkPrimitives / draw->staged->cost.weight : Pass::kChunkPrimitives;
    Piece piece{.draw = draw, .end = call.count};
    while (piece.firstInstance < call.instanceCount) {
        if (schedule_.pass().isFull()) {
            staged_.flush(*piece.draw);
            if (schedule_.workers().lost()) return;
            piece.draw = prepare(state, call, shape);
        }
        piece.primitiveLimit = std::min(shape.primitivesIn(call.count - piece.start.position), limit);
        const uint32_t instancesLeft = call.instanceCount - piece.firstInstance;
        piece.instanceCount = instancesLeft == 1 ? 1 : std::clamp(limit / primitives, 1U, instancesLeft);
        if (staged)
            staged_.add(piece);
        else
            schedule_.pass().add(piece);
        if (primitives > limit) {
            piece.start = cursorAfter(piece);
            if (shape.primitivesIn(call.count - piece.start.position) > 0) continue;
            piece.start = {};
        }
        piece.firstInstance += piece.instanceCount;
    }
    if (staged) staged_.flush(*piece.draw);
}

void Renderer::dispatch(const State& state, const std::array<uint32_t, 3>& groups) {
    const Shader* shader = state.stage(Stage::Compute).shader;
    trimCaches();
    if (shader && canRun(shader)) dispatcher_.dispatch(state, groups);
}

const Draw* Renderer::prepare(const State& state, const DrawCall& call, const Shape& shape) {
    preparePass(state);
    Pass& pass = schedule_.pass();
    if (usesUavs_) claimUavs(state);
    if (schedule_.takeViewsMoved()) {
        for (const Stage stage : kGraphicsStages) changes_ |= changedTextures(stage);
    }
    const StageState& vertexStage = state.stage(Stage::Vertex);
    const StageState& pixelStage = state.stage(Stage::Pixel);
    if (vertexBinder_.update(state, Stage::Vertex, changes_ & changedTextures(Stage::Vertex)))
        changes_ |= kChangedPipeline;
    if (pixelBinder_.update(state, Stage::Pixel, changes_ & changedTextures(Stage::Pixel)))
        changes_ |= kChangedPipeline;
    if (staged_.update(state, changes_)) changes_ |= kChangedPipeline;
    prepareCoverage(state, shape);
    if (changes_ & kChangedPipeline) preparePipeline(state);

    Draw& draw = latest_;
    if (changes_ & kChangedParameters) {
        draw.parameters = pass.memory().make(makeParameters(state, pass.framebuffer(), cornerCount_, 0));
        ++draw.group;
    }
    Statistics* counters = counting_ ? pass.counters() : nullptr;
    if (std::exchange(draw.counters, counters) != counters) ++draw.group;
    changes_ = 0;

    draw.vertexSlots = vertexBinder_.makeSlots(vertexStage, pass.memory());
    const bool shades = draw.pipeline->rasterization.shading != Shading::Never;
    draw.pixelSlots = shades ? pixelBinder_.makeSlots(pixelStage, pass.memory()) : nullptr;
    bindGeometry(state, call, draw);
    return draw.pipeline->stages ? staged_.add(state, draw, cornerCount_) : pass.add(draw);
}

void Renderer::claimUavs(const State& state) {
    for (const Stage stage : kGraphicsStages) {
        const Phase phase = stage == Stage::Pixel ? Phase::Tiles : Phase::Geometry;
        forEachUav(state, stage, [&](Resource& resource) { schedule_.change(resource, phase); });
    }
}

void Renderer::preparePass(const State& state) {
    const bool sameTargets = !(changes_ & kChangedTargets) || targets_ == state.targets;
    if (sameTargets && passSerial_ == schedule_.pass().serial() && !schedule_.pass().isFull()) return;

    targets_ = state.targets;
    TargetSet targets;
    for (size_t i = 0; i < kColorTargets; ++i) targets[i] = Target(targets_.colors[i]);
    targets[kDepthAttachment] = Target(targets_.depthStencil);
    schedule_.openPass(targets);
    passSerial_ = schedule_.pass().serial();
    changes_ = kChangedEverything;
}

void Renderer::prepareCoverage(const State& state, const Shape& shape) {
    const uint32_t cornerCount = rasterizedCornerCount(state, shape.cornerCount);
    if (std::exchange(cornerCount_, cornerCount) != cornerCount) changes_ |= kChangedParameters;
    if (!(changes_ & kChangedParameters)) return;
    const CoverageRule rule =
        coverageRuleOf(descOrDefault(state.rasterizer), schedule_.pass().framebuffer().formats.samples, cornerCount);
    if (std::exchange(coverage_, rule) != rule) changes_ |= kChangedPipeline;
}

void Renderer::preparePipeline(const State& state) {
    const PipelineContext context{schedule_.pass().framebuffer().formats, counting_, coverage_};
    pipelineKey_.clear();
    pipelineKey_ << vertexBinder_.key() << pixelBinder_.key();
    staged_.appendKey(pipelineKey_);
    appendPipelineKey(pipelineKey_, state, context);
    const Pipeline& pipeline = pipelines_.find(pipelineKey_, state, context);
    if (!latest_.pipeline || latest_.pipeline->rasterization != pipeline.rasterization) ++latest_.group;
    latest_.pipeline = &pipeline;
}

void Renderer::bindGeometry(const State& state, const DrawCall& call, Draw& draw) {
    // What lies from an offset on, which may be nothing.
    const auto from = [&](Resource* buffer, uint64_t offset) -> std::pair<const std::byte*, uint32_t> {
        if (!buffer || offset >= buffer->desc().width) return {zeros(), 0};
        return {schedule_.use(*buffer, Phase::Geometry) + offset, static_cast<uint32_t>(buffer->desc().width - offset)};
    };
    const std::vector<VertexFetch::Stream>& fetched = draw.pipeline->fetch.streams;
    auto* streams = schedule_.pass().memory().allocate<VertexStream>(fetched.size());
    for (size_t i = 0; i < fetched.size(); ++i) {
        const VertexBufferBinding& binding = state.vertexBuffers[fetched[i].slot];
        const auto [data, size] = from(binding.buffer, binding.offset);
        streams[i] = {data, binding.stride, size};
    }
    draw.streams = streams;
    draw.topology = state.topology;
    draw.baseInstance = call.firstInstance;
    draw.baseVertex = call.indexed ? call.baseVertex : call.first;
    draw.indexBytes = 0;
    if (!call.indexed) return;

    const IndexBufferBinding& binding = state.indexBuffer;
    const uint32_t shift = binding.format == Format::R32_UINT ? 2 : 1;
    const auto [data, size] = from(binding.buffer, binding.offset + (uint64_t{call.first} << shift));
    draw.indexBytes = 1U << shift;
    draw.cutsStrips = binding.cutsStrips;
    draw.indices = data;
    draw.indicesInBuffer = size >> shift;
}

} // namespace weft::raster
