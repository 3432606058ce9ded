#pragma once

#include <windows.h>

#include <compare>
#include <cstdint>
#include <vector>

namespace weft {

struct DisplayMode {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t refreshRate = 0; ///< In hertz. Never 0 in a mode that a Monitor returns.
    // NOLINTNEXTLINE(modernize-use-nullptr): it sees a 0 here.
    friend auto operator<=>(const DisplayMode&, const DisplayMode&) = default;
};

class Monitor {
public:
    /// The primary one first. There may be none.
    static std::vector<Monitor> all();
    /// The one that shows most of the window, or else the nearest.
    static Monitor of(HWND window);

    /// Null if there is no display.
    [[nodiscard]] HMONITOR handle() const { return handle_; }
    [[nodiscard]] MONITORINFOEXW info() const;

    [[nodiscard]] DisplayMode currentMode() const;
    /// Sorted, and never empty.
    [[nodiscard]] std::vector<DisplayMode> modes() const;
    /// Zeros in `wanted` stand for the current mode's values.
    [[nodiscard]] DisplayMode closestMode(DisplayMode wanted) const;
    /// The mode lasts until `restoreMode` or the end of the process.
    [[nodiscard]] bool setMode(const DisplayMode& mode) const;
    /// Goes back to the mode in the registry, whoever has changed either.
    void restoreMode() const;

    /// Sleeps until the start of the `count`th refresh from now. GDI has no such signal, so a clock stands in.
    static void waitForRefresh(uint32_t refreshRate, uint32_t count);

private:
    explicit Monitor(HMONITOR handle) : handle_(handle) {}

    HMONITOR handle_;
};

} // namespace weft
