#pragma once

#include "command/recorder.h"

#include <weft/weft.h>

namespace weft::inspect {

/// What WeftStatisticsMethods is the table of.
struct IStatistics : IUnknown {
    virtual HRESULT STDMETHODCALLTYPE GetStatistics(WeftSpan span, WeftStatistics* statistics) = 0;
};

/// The body of that method, for under the device's lock.
HRESULT getStatistics(command::Queue& queue, command::Recorder& recorder, WeftSpan span, WeftStatistics* statistics);

} // namespace weft::inspect
