#pragma once

#include "platform/windows/gdi.h"
#include "platform/windows/task_thread.h"

#include <chrono>

namespace weft {

/// Shows frames in a window, in order, on a thread of its own, so that the program need not wait for them.
class Presenter {
public:
    struct Frame {
        std::function<void()> waitUntilRendered;
        std::function<void()> shown; ///< Afterwards the image may be used again.
        GdiImage image;
        Size source; ///< As for drawToWindow. With an empty target nothing is drawn.
        Size target;
        COLORREF background = 0;
        uint32_t syncInterval = 0; ///< How many refreshes the frame stays for.
        HWND areaWindow = nullptr; ///< If set, the frame goes to `area` of that window, as for drawToArea.
        RECT area{};
    };

    explicit Presenter(HWND window) : window_(window) {}

    void submit(Frame frame);
    [[nodiscard]] size_t framesInFlight() const { return thread_.unfinished(); }
    void waitUntilFewerThan(size_t frames) { thread_.waitUntilFewerThan(frames); }

private:
    using Clock = std::chrono::steady_clock;

    void show(const Frame& frame);
    void pace(uint32_t syncInterval);

    HWND window_;
    Clock::time_point nextFrame_;
    Clock::time_point refreshPeriodExpires_;
    Clock::duration refreshPeriod_{};
    TaskThread thread_;
};

} // namespace weft
