#pragma once

#include "d3d11/context.h"
#include "inspect/statistics.h"

namespace weft::d3d11 {

/// The device's answer to weftGetStatistics.
class Statistics final : public Facet<inspect::IStatistics>, public Extension {
public:
    explicit Statistics(Device& device) : Facet(&device), device_(device) {}

    IUnknown* find(REFIID iid) override { return iid == kWeftStatisticsId ? this : nullptr; }

    HRESULT STDMETHODCALLTYPE GetStatistics(WeftSpan span, WeftStatistics* statistics) override {
        Context& context = device_.immediate();
        return context.run([&] {
            device_.requireNotRemoved();
            return inspect::getStatistics(device_.queue(), context.recorder(), span, statistics);
        });
    }

private:
    Device& device_;
};

} // namespace weft::d3d11
