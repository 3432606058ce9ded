#include "platform/windows/presenter.h"

#include <algorithm>

namespace weft {

using namespace std::chrono_literals;

void Presenter::submit(Frame frame) {
    thread_.post([this, frame = std::move(frame)] { show(frame); });
}

void Presenter::show(const Frame& frame) {
    frame.waitUntilRendered();
    if (frame.syncInterval != 0) pace(frame.syncInterval);
    if (frame.areaWindow)
        drawToArea(frame.areaWindow, frame.image, frame.source, frame.area);
    else if (!frame.target.empty())
        drawToWindow(window_, frame.image, frame.source, frame.target, frame.background);
    // Wine shows what GDI has drawn only once some thread finds its message queue empty, and the program's may be busy.
    MSG message;
    PeekMessageW(&message, nullptr, 0, 0, PM_NOREMOVE);
    frame.shown();
}

/// GDI cannot wait for the display, so this only caps the rate: a late frame is shown at once.
void Presenter::pace(uint32_t syncInterval) {
    const Clock::time_point now = Clock::now();
    if (now >= refreshPeriodExpires_) { // Asking for the mode is too slow for every frame.
        refreshPeriod_ = Clock::duration(1s) / Monitor::of(window_).currentMode().refreshRate;
        refreshPeriodExpires_ = now + 2s;
    }
    if (now < nextFrame_) Sleep(static_cast<DWORD>((nextFrame_ - now) / 1ms));
    nextFrame_ = std::max(now, nextFrame_) + refreshPeriod_ * syncInterval;
}

} // namespace weft
