#pragma once

#include "raster/binder.h"
#include "raster/compute.h"

namespace weft::raster {

/// Turns dispatches into tasks.
class Dispatcher {
public:
    explicit Dispatcher(Schedule& schedule);

    void dispatch(const State& state, const std::array<uint32_t, 3>& groups);

private:
    Schedule& schedule_;
    StageBinder binder_;
    PerWorker<ComputeKernel::Workspace> workspaces_;
    Arena memory_{size_t{16} << 10}; ///< For a dispatch that replay does at once.
};

} // namespace weft::raster
