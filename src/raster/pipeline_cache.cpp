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
        found = entries_.emplace(key.bytes(), Entry{std::move(pipeline), std::move(used)}).first;
        prepare(found->second.pipeline);
    }
    found->second.lastUse = kernels_.tick();
    return found->second.pipeline;
}

/// The first chunk compiles the vertex kernel at once, so these are what comes after it, and is likely to be needed.
void PipelineCache::prepare(const Pipeline& pipeline) {
    if (const Stages* stages = pipeline.stages.get()) {
        if (stages->tessellation) kernels_.prepare(stages->tessellation->hullKernel);
        if (stages->tessellation) kernels_.prepare(stages->tessellation->domainKernel);
        if (stages->geometry) kernels_.prepare(stages->geometry->kernel);
    }
    kernels_.prepare(pipeline.pixelKernels[0]);
    kernels_.prepare(pipeline.pixelKernels[1]);
    kernels_.prepare(pipeline.vertexKernels[0]);
    kernels_.prepare(pipeline.rasterization.setup);
    kernels_.prepare(pipeline.rasterization.kernels[0][0]);
}

void PipelineCache::trim() {
    std::vector<uint64_t> times;
    for (const auto& [key, entry] : entries_) {
        times.push_back(entry.lastUse);
        for (const LazyCode* kernel : entry.kernels) KernelCache::touch(*kernel, entry.lastUse);
    }
    if (entries_.size() <= kMostPipelines) times = kernels_.lastUses();
    const auto median = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, median);
    const uint64_t time = *median;

    schedule_.finish();
    schedule_.workers().dropSpareJobs();
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.lastUse <= time; });
    kernels_.dropUsedUpTo(time);
}

} // namespace weft::raster
