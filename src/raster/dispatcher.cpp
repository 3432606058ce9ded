#include "raster/dispatcher.h"

#include "platform/log.h"

#include <algorithm>

namespace weft::raster {
namespace {

constexpr uint32_t kMostGroups = 65535; ///< Along each axis.
/// Fewer threads than this are not worth waking a worker for.
constexpr uint64_t kThreadsForTask = 256;
/// Enough to even out groups that differ in cost, among many workers.
constexpr uint64_t kMostTasks = 512;
/// A smaller dispatch is not worth ending a pass for.
constexpr uint64_t kThreadsWorthAPass = 16384;
/// A task looks this often whether the device is lost.
constexpr uint64_t kGroupsAtOnce = 1024;
constexpr size_t kCodeBytesOfInstruction = 256;

class LazyComputeKernel final : public LazyCode {
public:
    LazyComputeKernel(KernelCache& cache, BoundShader shader) : LazyCode(cache), shader_(std::move(shader)) {}

    [[nodiscard]] const ComputeKernel& get() const {
        if (!isCompiled()) compile();
        return *kernel_;
    }
    [[nodiscard]] bool isOrphaned() const override { return shader_.code->orphaned; }

private:
    size_t build() const override {
        kernel_.emplace(shader_, cache().isa());
        return shader_.code->program.instructions.size() * kCodeBytesOfInstruction;
    }

    BoundShader shader_;
    mutable std::optional<ComputeKernel> kernel_;
};

} // namespace

Dispatcher::Dispatcher(Schedule& schedule)
    : schedule_(schedule), binder_(schedule, Phase::Now), workspaces_(schedule.workers()) {}

void Dispatcher::dispatch(const State& state, const std::array<uint32_t, 3>& groups) {
    if (std::ranges::max(groups) > kMostGroups)
        return logOnce("a dispatch is skipped: it has over 65535 groups along an axis");
    const uint64_t count = uint64_t{groups[0]} * groups[1] * groups[2];
    if (count == 0) return;
    const StageState& stage = state.stage(Stage::Compute);
    const auto [x, y, z] = stage.shader->program().threadGroupSize;
    const uint64_t threads = count * x * y * z;

    const Phase phase = schedule_.beginTask(threads >= kThreadsWorthAPass || !schedule_.pass().hasWork());
    forEachUav(state, Stage::Compute, [&](Resource& resource) { schedule_.change(resource, phase); });
    binder_.setPhase(phase);
    binder_.update(state, Stage::Compute, true);
    memory_.clear();
    const Slot* slots = binder_.makeSlots(stage, phase == Phase::Now ? memory_ : schedule_.pass().memory());
    KernelCache& cache = schedule_.kernels();
    const auto* kernel =
        cache.findOrMake<LazyComputeKernel>(CacheKey("compute") << binder_.key(), stage.shader->code().get(), [&] {
            return std::make_unique<LazyComputeKernel>(cache, boundShader(state, Stage::Compute));
        });
    cache.prepare(kernel);

    schedule_.pass().counters()->computeInvocations += threads;
    ++schedule_.pass().activity().dispatches;
    const uint64_t tasks = std::clamp<uint64_t>(threads / kThreadsForTask, 1, std::min(count, kMostTasks));
    schedule_.runTask(phase, "dispatch", static_cast<uint32_t>(tasks), [=, this](uint32_t task) {
        Workers& workers = schedule_.workers();
        ComputeKernel::Workspace& workspace = workspaces_.local();
        workspace.frame.setWatchdog(&workers.watchdog());
        const uint64_t end = count * (task + 1) / tasks;
        for (uint64_t first = count * task / tasks; first < end && !workers.lost(); first += kGroupsAtOnce)
            kernel->get().run(workspace, slots, groups, first, std::min(first + kGroupsAtOnce, end));
    });
}

} // namespace weft::raster
