#include "platform/windows/presenter.h"

#include "platform/settings.h"
#include "platform/trace.h"

#include <algorithm>

namespace weft {

using namespace std::chrono_literals;

Presenter::Presenter() {
    if (const uint32_t cap = processSettings().maxFps) shortestFrame_ = Clock::duration(1s) / cap;
}

void Presenter::submit(Frame frame) {
    thread_.post([this, frame = std::move(frame)] { show(frame); });
}

void Presenter::show(const Frame& frame) {
    frame.waitUntilRendered();
    pace(frame);
    const trace::Span span("present");
    if (frame.window && frame.area)
        drawToArea(frame.window, frame.image, frame.source, *frame.area);
    else if (frame.window && !frame.target.empty())
        drawToWindow(frame.window, frame.image, frame.source, frame.target, frame.background);
    // Wine shows what GDI has drawn only once some thread finds its message queue empty, and the program's may be busy.
    MSG message;
    PeekMessageW(&message, nullptr, 0, 0, PM_NOREMOVE);
    frame.shown();
}

/// GDI cannot wait for the display, so this only caps the rate: a late frame is shown at once.
void Presenter::pace(const Frame& frame) {
    const Clock::time_point now = Clock::now();
    if (frame.syncInterval != 0 && now >= refreshPeriodExpires_) { // Asking for the mode is too slow for every frame.
        refreshPeriod_ = Clock::duration(1s) / Monitor::of(frame.window).currentMode().refreshRate;
        refreshPeriodExpires_ = now + 2s;
    }
    const Clock::duration length = std::max(refreshPeriod_ * frame.syncInterval, shortestFrame_);
    if (length == Clock::duration::zero()) return;
    if (now < nextFrame_) Sleep(static_cast<DWORD>((nextFrame_ - now) / 1ms));
    nextFrame_ = std::max(now, nextFrame_) + length;
}

} // namespace weft
