#include "platform/windows/monitor.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <tuple>

namespace weft {
namespace {

constexpr uint32_t kAssumedRefreshRate = 60;
constexpr DWORD kBitsPerPixel = 32;

std::optional<DEVMODEW> readMode(const MONITORINFOEXW& monitor, DWORD index) {
    DEVMODEW mode{};
    mode.dmSize = sizeof(mode);
    if (!EnumDisplaySettingsW(std::data(monitor.szDevice), index, &mode)) return std::nullopt;
    return mode;
}

/// Virtual displays report 0 Hz, and some drivers 1 for "the default".
DisplayMode toDisplayMode(const DEVMODEW& mode) {
    return {mode.dmPelsWidth, mode.dmPelsHeight,
            mode.dmDisplayFrequency > 1 ? static_cast<uint32_t>(mode.dmDisplayFrequency) : kAssumedRefreshRate};
}

bool changeMode(const MONITORINFOEXW& monitor, DEVMODEW* mode) {
    return ChangeDisplaySettingsExW(std::data(monitor.szDevice), mode, nullptr, mode ? CDS_FULLSCREEN : 0, nullptr) ==
           DISP_CHANGE_SUCCESSFUL;
}

uint32_t distance(uint32_t a, uint32_t b) { return std::max(a, b) - std::min(a, b); }

BOOL CALLBACK collectMonitor(HMONITOR monitor, HDC /*context*/, RECT* /*area*/, LPARAM list) {
    auto& handles = *reinterpret_cast<std::vector<HMONITOR>*>(list); // NOLINT(performance-no-int-to-ptr)
    if (handles.size() == handles.capacity()) return FALSE;          // Growing could throw through Windows' frames.
    handles.push_back(monitor);
    return TRUE;
}

} // namespace

std::vector<Monitor> Monitor::all() {
    std::vector<HMONITOR> handles;
    handles.reserve(static_cast<size_t>(GetSystemMetrics(SM_CMONITORS)) + 1);
    EnumDisplayMonitors(nullptr, nullptr, collectMonitor, reinterpret_cast<LPARAM>(&handles));
    std::vector<Monitor> monitors;
    monitors.reserve(handles.size());
    for (HMONITOR handle : handles) monitors.push_back(Monitor(handle));
    std::stable_partition(monitors.begin(), monitors.end(),
                          [](const Monitor& m) { return m.info().dwFlags & MONITORINFOF_PRIMARY; });
    return monitors;
}

Monitor Monitor::of(HWND window) { return Monitor(MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST)); }

MONITORINFOEXW Monitor::info() const {
    MONITORINFOEXW result{};
    result.cbSize = sizeof(result);
    GetMonitorInfoW(handle_, &result);
    return result;
}

DisplayMode Monitor::currentMode() const {
    const MONITORINFOEXW monitor = info();
    if (const auto mode = readMode(monitor, ENUM_CURRENT_SETTINGS)) return toDisplayMode(*mode);
    const RECT& area = monitor.rcMonitor;
    return {static_cast<uint32_t>(area.right - area.left), static_cast<uint32_t>(area.bottom - area.top),
            kAssumedRefreshRate};
}

std::vector<DisplayMode> Monitor::modes() const {
    const MONITORINFOEXW monitor = info();
    std::vector<DisplayMode> result{currentMode()};
    for (DWORD index = 0; const auto mode = readMode(monitor, index); ++index)
        if (mode->dmBitsPerPel == kBitsPerPixel) result.push_back(toDisplayMode(*mode));
    std::ranges::sort(result);
    result.erase(std::unique(result.begin(), result.end()), result.end());
    return result;
}

DisplayMode Monitor::closestMode(DisplayMode wanted) const {
    const DisplayMode current = currentMode();
    if (wanted.width == 0 || wanted.height == 0) wanted = {current.width, current.height, wanted.refreshRate};
    if (wanted.refreshRate == 0) wanted.refreshRate = current.refreshRate;
    return std::ranges::min(modes(), {}, [&](const DisplayMode& mode) {
        return std::tuple(uint64_t{distance(mode.width, wanted.width)} + distance(mode.height, wanted.height),
                          distance(mode.refreshRate, wanted.refreshRate));
    });
}

bool Monitor::setMode(const DisplayMode& mode) const {
    if (mode == currentMode()) return true;
    const MONITORINFOEXW monitor = info();
    for (DWORD index = 0; auto listed = readMode(monitor, index); ++index) {
        if (listed->dmBitsPerPel != kBitsPerPixel || toDisplayMode(*listed) != mode) continue;
        listed->dmFields &= DM_PELSWIDTH | DM_PELSHEIGHT | DM_BITSPERPEL | DM_DISPLAYFREQUENCY;
        return changeMode(monitor, &*listed);
    }
    return false;
}

void Monitor::restoreMode() const {
    const auto stored = readMode(info(), ENUM_REGISTRY_SETTINGS);
    if (!stored || toDisplayMode(*stored) != currentMode()) changeMode(info(), nullptr);
}

void Monitor::waitForRefresh(uint32_t refreshRate, uint32_t count) {
    using namespace std::chrono;
    const nanoseconds period = nanoseconds(seconds(1)) / refreshRate;
    const nanoseconds wait = period * count - steady_clock::now().time_since_epoch() % period;
    Sleep(static_cast<DWORD>(ceil<milliseconds>(wait).count()));
}

} // namespace weft
