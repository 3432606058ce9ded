#include "raster/dispatcher.h"

#include "platform/log.h"

#include <algorithm>

namespace weft::raster {
namespace {

constexpr uint32_t kMostGroups = 65535; ///< Along each axis.
constexpr size_t kMostKernels = 4096;
/// Fewer threads than this are not worth waking a worker for.
constexpr uint64_t kThreadsForTask = 256;
/// Enough to even out groups that differ in cost.
constexpr uint64_t kTasksForWorker = 32;

} // namespace

Dispatcher::Dispatcher(Schedule& schedule)
    : schedule_(schedule), binder_(schedule, Phase::Now), workspaces_(schedule.workers()) {}

void Dispatcher::dispatch(const State& state, const std::array<uint32_t, 3>& groups) {
    if (std::ranges::max(groups) > kMostGroups)
        return logOnce("a dispatch is skipped: it has over 65535 groups along an axis");
    const uint64_t count = uint64_t{groups[0]} * groups[1] * groups[2];
    if (count == 0) return;

    claimUavs(schedule_, state, Stage::Compute);
    binder_.update(state, Stage::Compute, true);
    memory_.clear();
    const Slot* slots = binder_.makeSlots(state.stage(Stage::Compute), memory_);
    const ComputeKernel& kernel = kernelFor(state);

    const uint64_t threads = count * kernel.groupThreads();
    const uint64_t tasks = std::clamp<uint64_t>(threads / kThreadsForTask, 1,
                                                std::min(count, schedule_.workers().count() * kTasksForWorker));
    schedule_.workers().forEach(static_cast<uint32_t>(tasks), [&](uint32_t task) {
        kernel.run(workspaces_.local(), slots, groups, count * task / tasks, count * (task + 1) / tasks);
    });
    schedule_.count(&Statistics::computeInvocations, threads);
}

const ComputeKernel& Dispatcher::kernelFor(const State& state) {
    const std::string& key = binder_.key().bytes();
    if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
    if (kernels_.size() >= kMostKernels) kernels_.clear();
    return kernels_.try_emplace(key, boundShader(state, Stage::Compute), schedule_.kernels().isa()).first->second;
}

} // namespace weft::raster
