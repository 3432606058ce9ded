#pragma once

#include "raster/kernel_cache.h"
#include "raster/schedule.h"

namespace weft::raster {

BoundShader boundShader(const State& state, Stage which);
CacheKey keyOf(const BoundShader& shader);

/// Calls `visit(resource)` for each unordered-access view that a stage's shader uses.
template <class Visit>
void forEachUav(const State& state, Stage which, Visit visit) {
    const Shader* shader = state.stage(which).shader;
    if (!shader) return;
    for (const uint8_t slot : shader->usage().uavs) {
        if (const View* view = state.uavs(which)[slot]) visit(view->resource());
    }
}

/// Readable zeros, as many as the largest constant buffer has.
const std::byte* zeros();

/// Turns what is bound to one stage into the slots that its kernels read.
class StageBinder {
public:
    StageBinder(Schedule& schedule, Phase phase) : schedule_(schedule), phase_(phase) {}

    void setPhase(Phase phase) { phase_ = phase; }

    /// Looks the views and samplers up again if they, or the shader, have changed. Returns whether `key` changed.
    /// What it finds holds for the open pass only.
    bool update(const State& state, Stage which, bool viewsChanged) {
        const Shader* shader = state.stage(which).shader;
        const uint32_t id = shader ? shader->code()->id : 0;
        return (viewsChanged || id != shaderId_) && bindViews(state, which, id);
    }
    /// Stands for the shader, and for all that its code depends on in what is bound.
    [[nodiscard]] const CacheKey& key() const { return key_; }
    /// With the constant buffers as they are now. The stage must have a shader.
    const Slot* makeSlots(const StageState& stage, Arena& memory);

private:
    bool bindViews(const State& state, Stage which, uint32_t shaderId);
    Slot constants(const ConstantBufferBinding& binding, uint32_t reach, Arena& memory);

    Schedule& schedule_;
    Phase phase_;
    uint32_t shaderId_ = 0;
    BoundShader bound_; ///< Without the code.
    CacheKey key_;
    bool keyIsStale_ = true;  ///< Also after an exception.
    std::vector<Slot> views_; ///< And samplers.
};

} // namespace weft::raster
