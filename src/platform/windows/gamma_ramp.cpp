#include "platform/windows/gamma_ramp.h"

#include "platform/log.h"

namespace weft {
namespace {

/// Calls GetDeviceGammaRamp or SetDeviceGammaRamp.
bool transferRamp(Monitor monitor, decltype(&GetDeviceGammaRamp) transfer, void* ramp) {
    const MONITORINFOEXW info = monitor.info();
    HDC context = CreateDCW(std::data(info.szDevice), nullptr, nullptr, nullptr);
    if (!context) return false;
    const bool done = transfer(context, ramp) != FALSE;
    DeleteDC(context);
    return done;
}

} // namespace

GammaRamp::~GammaRamp() {
    if (desktop_) transferRamp(monitor_, SetDeviceGammaRamp, desktop_->data());
}

void GammaRamp::set(Levels levels) {
    if (Levels current{}; !desktop_ && transferRamp(monitor_, GetDeviceGammaRamp, current.data())) desktop_ = current;
    if (!transferRamp(monitor_, SetDeviceGammaRamp, levels.data())) logOnce("the display did not take the gamma ramp");
}

} // namespace weft
