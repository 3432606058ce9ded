#include "inspect/statistics.h"

#include "platform/windows/refusal.h"

namespace weft::inspect {

HRESULT getStatistics(command::Queue& queue, command::Recorder& recorder, WeftSpan span, WeftStatistics* statistics) {
    if (!statistics || (span != WEFT_LAST_FRAME && span != WEFT_TOTAL))
        return report("the span is unknown, or there is no place for the result", E_INVALIDARG, "weftGetStatistics");
    queue.wait(recorder.flush());
    const raster::Activity activity = span == WEFT_TOTAL ? queue.total() : queue.lastFrame();
    *statistics = {.frames = activity.frames,
                   .draws = activity.draws,
                   .dispatches = activity.dispatches,
                   .primitives = activity.primitives,
                   .pixelsShaded = activity.pixelsShaded,
                   .compiles = activity.compiles,
                   .compileMicroseconds = activity.compileMicroseconds,
                   .threads = queue.threads()};
    std::string_view(queue.isa()).copy(statistics->isa, sizeof statistics->isa - 1);
    return S_OK;
}

} // namespace weft::inspect
