#pragma once

#include "raster/dispatcher.h"
#include "raster/pipeline_cache.h"
#include "raster/staged_draws.h"

namespace weft::raster {

/// Turns draws into the work of passes. It prepares again only those parts of the state that have changed.
class Renderer {
public:
    Renderer(Workers& workers, jit::Isa isa);
    ~Renderer();

    Schedule& schedule() { return schedule_; }
    /// Some bits of Change.
    void noteChanges(uint32_t changes) { changes_ |= changes; }
    /// Draws count their work only while a query needs it.
    void setCounting(bool counting);

    void draw(const State& state, const DrawCall& call);
    void dispatch(const State& state, const std::array<uint32_t, 3>& groups);
    /// Follows an exception from any command.
    void recover() noexcept;

private:
    /// This may finish all work, so it comes before a command binds anything.
    void trimCaches();
    void addDraw(const State& state, const DrawCall& call, const Shape& shape);
    /// Adds a Draw to a pass that has room for it.
    const Draw* prepare(const State& state, const DrawCall& call, const Shape& shape);
    void preparePass(const State& state);
    void claimUavs(const State& state);
    /// Notes a change in the kind of primitive that is rasterized, or in how it is.
    void prepareCoverage(const State& state, const Shape& shape);
    void preparePipeline(const State& state);
    void bindGeometry(const State& state, const DrawCall& call, Draw& draw);

    Schedule schedule_;
    PipelineCache pipelines_;
    StageBinder vertexBinder_;
    StageBinder pixelBinder_;
    StagedDraws staged_;
    Dispatcher dispatcher_;
    CacheKey pipelineKey_;
    uint32_t changes_ = kChangedEverything;
    bool counting_ = false;
    bool usesUavs_ = false;
    uint64_t passSerial_ = 0; ///< Of the pass that the rest belongs to.
    Targets targets_;
    uint32_t cornerCount_ = 0;
    CoverageRule coverage_;
    Draw latest_;
};

} // namespace weft::raster
