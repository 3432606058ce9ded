#pragma once

#include "platform/windows/gdi.h"
#include "platform/windows/task_thread.h"

#include <chrono>
#include <optional>

namespace weft {

/// Shows frames in windows, in order, on a thread of its own, so that the program need not wait for them.
class Presenter {
public:
    struct Frame {
        std::function<void()> waitUntilRendered;
        std::function<void()> shown; ///< Afterwards the image may be used again.
        HWND window = nullptr;       ///< Without one, the frame is only waited for.
        GdiImage image;
        Size source; ///< As for drawToWindow. With an empty target nothing is drawn.
        Size target;
        COLORREF background = 0;
        uint32_t syncInterval = 0; ///< How many refreshes the frame stays for.
        std::optional<RECT> area;  ///< If set, the frame goes there instead, as for drawToArea.
    };

    Presenter();

    void submit(Frame frame);
    [[nodiscard]] size_t framesInFlight() const { return thread_.unfinished(); }
    void waitUntilFewerThan(size_t frames) { thread_.waitUntilFewerThan(frames); }

private:
    using Clock = std::chrono::steady_clock;

    void show(const Frame& frame);
    void pace(const Frame& frame);

    Clock::duration shortestFrame_{}; ///< From the setting max_fps.
    Clock::time_point nextFrame_;
    Clock::time_point refreshPeriodExpires_;
    Clock::duration refreshPeriod_{};
    TaskThread thread_;
};

} // namespace weft
