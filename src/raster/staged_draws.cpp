#include "raster/staged_draws.h"

#include "raster/parameters.h"

namespace weft::raster {
namespace {

/// For each worker. More would leave the cache before they are copied; fewer would leave the workers waiting.
constexpr uint32_t kStagedPieces = 8;
constexpr uint64_t kMostStagedBytes = 4 * kMostPieceBytes;

} // namespace

StagedDraws::StagedDraws(Schedule& schedule)
    : schedule_(schedule),
      binders_{{{schedule, Phase::Geometry}, {schedule, Phase::Geometry}, {schedule, Phase::Geometry}}},
      streamOutput_(schedule) {}

void StagedDraws::start(const State& state) {
    streamOutput_.claimBuffers(state, state.stage(Stage::Geometry).shader->code()->streamOutput);
}

bool StagedDraws::update(const State& state, uint32_t changes) {
    bool changed = false;
    for (size_t i = 0; i < kStages.size(); ++i)
        changed |= binders_[i].update(state, kStages[i], changes & changedTextures(kStages[i]));
    return changed;
}

void StagedDraws::appendKey(CacheKey& key) const {
    for (const StageBinder& binder : binders_) key << binder.key();
}

const Draw* StagedDraws::add(const State& state, Draw& draw, uint32_t cornerCount) {
    Pass& pass = schedule_.pass();
    const Stages& stages = *draw.pipeline->stages;
    const auto slotsOf = [&](size_t i, bool runs) {
        return runs ? binders_[i].makeSlots(state.stage(kStages[i]), pass.memory()) : nullptr;
    };
    StagedDraw* staged = pass.memory().make(StagedDraw{.hullSlots = slotsOf(0, stages.tessellation.has_value()),
                                                       .domainSlots = slotsOf(1, stages.tessellation.has_value()),
                                                       .geometrySlots = slotsOf(2, stages.geometry.has_value()),
                                                       .layerCount = pass.framebuffer().grid.layers,
                                                       .cost = stages.cost(*draw.parameters, draw.pipeline->varyings)});
    Draw copy = draw;
    copy.staged = staged;
    staged->viewports[0] = pass.add(copy);
    if (stages.viewportWord) addViewports(state, draw, cornerCount, *staged);
    return staged->viewports[0];
}

void StagedDraws::addViewports(const State& state, Draw& draw, uint32_t cornerCount, StagedDraw& staged) {
    Pass& pass = schedule_.pass();
    Draw copy = draw;
    for (uint32_t i = 1; i < state.viewportCount; ++i) {
        const DrawParameters parameters = makeParameters(state, pass.framebuffer(), cornerCount, i);
        if (parameters.bounds.empty()) continue;
        for (const Draw* earlier : staged.viewports)
            staged.viewportsOverlap |= earlier && !intersection(earlier->parameters->bounds, parameters.bounds).empty();
        copy.parameters = pass.memory().make(parameters);
        ++copy.group;
        staged.viewports[i] = pass.add(copy);
    }
    draw.group = copy.group + 1;
}

void StagedDraws::add(Piece piece) {
    if (piece.draw->pipeline->stages->streamOutput.streams) piece.output = streamOutput_.stage();
    schedule_.pass().add(piece);
    mostStagedBytes_ += piece.draw->staged->cost.mostStagedBytes * piece.primitiveLimit * piece.instanceCount;
    if (streamOutput_.stagedCount() >= size_t{kStagedPieces} * schedule_.workers().count() ||
        mostStagedBytes_ >= kMostStagedBytes)
        flush(*piece.draw);
}

void StagedDraws::flush(const Draw& draw) {
    if (!draw.staged || !draw.pipeline->stages->streamOutput.streams) return;
    mostStagedBytes_ = 0;
    schedule_.pass().finishGeometry();
    streamOutput_.commit(draw.pipeline->stages->streamOutput, draw.counters);
}

} // namespace weft::raster
