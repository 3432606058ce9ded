#pragma once

#include "raster/schedule.h"

namespace weft::raster {

/// The pipelines of a device. It bounds them, and with them the kernels.
class PipelineCache {
public:
    explicit PipelineCache(Schedule& schedule) : schedule_(schedule), kernels_(schedule.kernels()) {}

    /// `key` stands for all that the pipeline depends on. Idle threads start to compile one that is new.
    const Pipeline& find(const CacheKey& key, const State& state, const PipelineContext& context);

    [[nodiscard]] bool isFull() const {
        return entries_.size() > kMostPipelines || kernels_.bytes() > kMostKernelBytes;
    }
    /// Finishes all work, and drops the half that has gone unused for longest.
    void trim();

private:
    static constexpr size_t kMostPipelines = sizeof(void*) == 8 ? 32768 : 8192;
    static constexpr size_t kMostKernelBytes = sizeof(void*) == 8 ? size_t{256} << 20 : size_t{64} << 20;

    struct Entry {
        Pipeline pipeline;
        KernelCache::List kernels;
        uint64_t lastUse = 0;
    };

    void prepare(const Pipeline& pipeline);

    Schedule& schedule_;
    KernelCache& kernels_;
    std::unordered_map<std::string, Entry> entries_;
};

} // namespace weft::raster
