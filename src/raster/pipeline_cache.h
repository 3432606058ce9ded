#pragma once

#include "raster/schedule.h"
#include "raster/shader.h"

namespace weft::raster {

inline constexpr std::array kGraphicsStages{Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel};

/// The pipelines of a device. It bounds them, and with them the kernels.
class PipelineCache {
public:
    explicit PipelineCache(Schedule& schedule) : schedule_(schedule), kernels_(schedule.kernels()) {}

    /// `key` stands for all that the pipeline depends on. Idle threads start to compile one that is new.
    const Pipeline& find(const CacheKey& key, const State& state, const PipelineContext& context);

    [[nodiscard]] bool needsTrimming() const {
        const uint32_t orphans = Shader::orphanCount() - orphansAtTrim_;
        return isFull() || (orphans >= kOrphansWorthTrimming && orphans >= kernels_.size() / 16);
    }
    /// Finishes all work, and drops what was made for shaders that are gone. If it is still full, it also drops the
    /// half that has gone unused for longest.
    void trim();

private:
    static constexpr size_t kMostPipelines = sizeof(void*) == 8 ? 32768 : 8192;
    static constexpr size_t kMostKernelBytes = sizeof(void*) == 8 ? size_t{256} << 20 : size_t{64} << 20;
    static constexpr uint32_t kOrphansWorthTrimming = 256;

    struct Entry {
        Pipeline pipeline;
        KernelCache::List kernels;
        std::vector<std::shared_ptr<const ShaderCode>> shaders;
        uint64_t firstPass = 0;
        uint64_t lastUse = 0;
    };

    [[nodiscard]] bool isFull() const {
        return entries_.size() > kMostPipelines || kernels_.bytes() > kMostKernelBytes;
    }
    void prepare(const Pipeline& pipeline);
    void dropOrphans();
    void dropOlderHalf();

    Schedule& schedule_;
    KernelCache& kernels_;
    std::unordered_map<std::string, Entry> entries_;
    uint32_t orphansAtTrim_ = Shader::orphanCount();
};

} // namespace weft::raster
