#pragma once

#include "raster/binder.h"

namespace weft::raster {

/// The renderer's part for draws whose pipelines have Stages.
class StagedDraws {
public:
    explicit StagedDraws(Schedule& schedule);

    /// Comes first in a draw that has a geometry shader. It may submit the open pass.
    void start(const State& state);
    /// As StageBinder::update, for the hull, domain and geometry shaders. `changes` has bits of Change.
    bool update(const State& state, uint32_t changes);
    void appendKey(CacheKey& key) const;

    /// Adds the draw to the open pass, and a copy of it for each further viewport. That uses up some of its groups.
    const Draw* add(const State& state, Draw& draw, uint32_t cornerCount);
    void add(Piece piece);
    /// Completes the stream output of the pieces so far. The draw's pass must still be open.
    void flush(const Draw& draw);

private:
    static constexpr std::array kStages{Stage::Hull, Stage::Domain, Stage::Geometry};

    void addViewports(const State& state, Draw& draw, uint32_t cornerCount, StagedDraw& staged);

    Schedule& schedule_;
    std::array<StageBinder, kStages.size()> binders_;
    StreamOutput streamOutput_;
    uint64_t mostStagedBytes_ = 0;
};

} // namespace weft::raster
