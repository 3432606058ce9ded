#pragma once

#include "d3d9/backend.h"
#include "inspect/statistics.h"

namespace weft::d3d9 {

/// The device's answer to weftGetStatistics.
class Statistics final : public Facet<inspect::IStatistics> {
public:
    template <class Device>
    Statistics(Device* device, Backend& backend) : Facet(device), backend_(backend) {}

    HRESULT STDMETHODCALLTYPE GetStatistics(WeftSpan span, WeftStatistics* statistics) override {
        return backend_.call([&] {
            backend_.requireWorking();
            return inspect::getStatistics(backend_.queue, backend_.recorder, span, statistics);
        });
    }

private:
    Backend& backend_;
};

} // namespace weft::d3d9
