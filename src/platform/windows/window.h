#pragma once

#include "platform/windows/monitor.h"

namespace weft {

struct Size {
    uint32_t width = 0;
    uint32_t height = 0;

    [[nodiscard]] bool empty() const { return width == 0 || height == 0; }
    bool operator==(const Size&) const = default;
};

/// False where no window can be made, as under Wine with no display.
bool hasWindowSystem();

/// Empty for a window that is gone.
Size clientSize(HWND window);
void resizeClientArea(HWND window, Size size);

/// Makes a window cover a monitor, with no frame, for as long as this lives.
/// Every member sends messages to the window, so none may be called under a lock that its procedure might take.
class FullscreenWindow {
public:
    FullscreenWindow(HWND window, Monitor monitor);
    ~FullscreenWindow();
    FullscreenWindow(const FullscreenWindow&) = delete;
    FullscreenWindow& operator=(const FullscreenWindow&) = delete;

    /// Changes the monitor's mode until the window is restored. Call `cover` afterwards.
    [[nodiscard]] bool setMode(const DisplayMode& mode);
    void cover();
    /// The window then gets back only its frame, and stays where it is.
    void keepPlacement() { keepsPlacement_ = true; }

private:
    HWND window_;
    Monitor monitor_;
    RECT windowedArea_{};
    LONG windowedStyle_;
    LONG windowedExtendedStyle_;
    bool changedMode_ = false;
    bool covering_ = false;
    bool keepsPlacement_ = false;
};

} // namespace weft
