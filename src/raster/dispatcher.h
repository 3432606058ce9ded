#pragma once

#include "raster/binder.h"
#include "raster/compute.h"

namespace weft::raster {

/// Runs compute shaders on the workers. A dispatch has finished when `dispatch` returns, but the passes that do not
/// touch its resources go on beside it.
class Dispatcher {
public:
    explicit Dispatcher(Schedule& schedule);

    void dispatch(const State& state, const std::array<uint32_t, 3>& groups);

private:
    const ComputeKernel& kernelFor(const State& state);

    Schedule& schedule_;
    StageBinder binder_;
    std::unordered_map<std::string, ComputeKernel> kernels_;
    PerWorker<ComputeKernel::Workspace> workspaces_;
    Arena memory_{size_t{16} << 10};
};

} // namespace weft::raster
