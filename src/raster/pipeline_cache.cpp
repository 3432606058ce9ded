#include "raster/pipeline_cache.h"

#include <gsl/util>

#include <algorithm>

namespace weft::raster {

const Pipeline& PipelineCache::find(const CacheKey& key, const State& state, const PipelineContext& context) {
    auto found = entries_.find(key.bytes());
    if (found == entries_.end()) {
        KernelCache::List used;
        kernels_.listIn(&used);
        const auto stop = gsl::finally([this] { kernels_.listIn(nullptr); });
        Pipeline pipeline(kernels_, state, context);
        Entry entry{std::move(pipeline), std::move(used), {}, schedule_.pass().serial()};
        for (const Stage stage : kGraphicsStages) {
            if (const Shader* shader = state.stage(stage).shader) entry.shaders.push_back(shader->code());
        }
        found = entries_.emplace(key.bytes(), std::move(entry)).first;
        prepare(found->second.pipeline);
    }
    Entry& entry = found->second;
    if (entry.firstPass != 0 && entry.firstPass != schedule_.pass().serial()) {
        entry.firstPass = 0;
        std::atomic_ref(entry.pipeline.blocksAsQuads) = 0;
        kernels_.prepare(entry.pipeline.pixelKernels[1]);
    }
    entry.lastUse = kernels_.tick();
    return entry.pipeline;
}

/// The first chunk compiles the vertex kernel at once, so these are what comes after it, and is likely to be needed.
void PipelineCache::prepare(const Pipeline& pipeline) {
    if (const Stages* stages = pipeline.stages.get()) {
        if (stages->tessellation) kernels_.prepare(stages->tessellation->hullKernel);
        if (stages->tessellation) kernels_.prepare(stages->tessellation->domainKernel);
        if (stages->geometry) kernels_.prepare(stages->geometry->kernel);
    }
    kernels_.prepare(pipeline.pixelKernels[0]);
    if (pipeline.blocksAsQuads == 0) kernels_.prepare(pipeline.pixelKernels[1]);
    kernels_.prepare(pipeline.vertexKernels[0]);
    kernels_.prepare(pipeline.rasterization.setup);
    kernels_.prepare(pipeline.rasterization.kernels[0][0]);
}

void PipelineCache::trim() {
    schedule_.finish();
    schedule_.workers().dropSpareJobs();
    dropOrphans();
    if (isFull()) dropOlderHalf();
}

void PipelineCache::dropOrphans() {
    orphansAtTrim_ = Shader::orphanCount();
    std::erase_if(entries_, [](const auto& item) {
        const Entry& entry = item.second;
        if (std::ranges::none_of(entry.shaders, [](const auto& code) { return code->orphaned.load(); })) return false;
        for (const LazyCode* kernel : entry.kernels) KernelCache::forgetUses(*kernel);
        return true;
    });
    for (const auto& [key, entry] : entries_) {
        for (const LazyCode* kernel : entry.kernels) KernelCache::touch(*kernel, entry.lastUse);
    }
    kernels_.dropUsedUpTo(0);
}

void PipelineCache::dropOlderHalf() {
    std::vector<uint64_t> times;
    if (entries_.size() > kMostPipelines) {
        for (const auto& [key, entry] : entries_) times.push_back(entry.lastUse);
    } else {
        times = kernels_.lastUses();
    }
    const auto median = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, median);
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.lastUse <= *median; });
    kernels_.dropUsedUpTo(*median);
}

} // namespace weft::raster
