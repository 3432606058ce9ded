#pragma once

#include "platform/windows/gamma_ramp.h"
#include "platform/windows/window.h"

#include <atomic>

namespace weft::d3d9 {

/// A device's hold on a monitor. It hooks the focus window, and lets go of the monitor while the program is inactive.
class Fullscreen {
public:
    struct Options {
        HWND focusWindow = nullptr;
        bool changesWindows = true;
        bool recovers = false; ///< Direct3D 9Ex takes the monitor back by itself. Otherwise it takes a Reset.
    };

    Fullscreen(Monitor monitor, const Options& options);
    ~Fullscreen();
    Fullscreen(const Fullscreen&) = delete;
    Fullscreen& operator=(const Fullscreen&) = delete;

    /// Sets the mode and makes the window cover the monitor. Refuses the call if the mode cannot be set.
    void show(HWND window, const DisplayMode& mode);
    void setGamma(const GammaRamp::Levels& levels);

    [[nodiscard]] bool isActive() const { return active_; }
    /// Whether the monitor was taken away, or changed by others, since `show`.
    [[nodiscard]] bool wasDisturbed() const { return disturbed_; }

private:
    static LRESULT CALLBACK hook(HWND window, UINT message, WPARAM wide, LPARAM longer);
    void takeMonitor();
    void releaseMonitor();
    void onActivation(bool active);

    Monitor monitor_;
    Options options_;
    HWND window_ = nullptr;
    DisplayMode mode_;
    std::optional<FullscreenWindow> cover_;
    std::optional<GammaRamp::Levels> levels_;
    std::optional<GammaRamp> ramp_;
    std::atomic<bool> active_ = true;
    std::atomic<bool> disturbed_ = false;
    /// Many games reset the device when their window is resized, so they must not hear of what a reset does.
    std::atomic<bool> silencing_ = false;
};

} // namespace weft::d3d9
