#include "dxgi/gamma.h"

#include "platform/windows/refusal.h"

#include <gsl/span>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace weft::dxgi {
namespace {

struct Controls {
    std::mutex mutex;
    std::vector<GammaControl*> list;
};

Controls& controls() {
    static auto& instance = *new Controls; // Never destroyed: swap chains may be released after static destructors.
    return instance;
}

WORD toRampValue(float value) { return static_cast<WORD>(std::lround(std::fmin(std::fmax(value, 0.F), 1.F) * 65535)); }

} // namespace

GammaControl::GammaControl(Monitor monitor) : monitor_(monitor), ramp_(monitor) {
    const std::lock_guard lock(controls().mutex);
    controls().list.push_back(this);
}

GammaControl::~GammaControl() {
    const std::lock_guard lock(controls().mutex);
    std::erase(controls().list, this);
}

GammaControl& GammaControl::of(Monitor monitor) {
    for (GammaControl* control : controls().list)
        if (control->monitor_.handle() == monitor.handle()) return *control;
    refuse("gamma control needs a fullscreen swap chain on the output", DXGI_ERROR_INVALID_CALL);
}

DXGI_GAMMA_CONTROL_CAPABILITIES GammaControl::capabilities(Monitor monitor) {
    const std::lock_guard lock(controls().mutex);
    of(monitor);
    DXGI_GAMMA_CONTROL_CAPABILITIES result{};
    result.MaxConvertedValue = 1;
    result.NumGammaControlPoints = kPoints;
    const gsl::span positions(result.ControlPointPositions);
    for (size_t i = 0; i < kPoints; ++i) positions[i] = static_cast<float>(i) / (kPoints - 1);
    return result;
}

void GammaControl::set(Monitor monitor, const DXGI_GAMMA_CONTROL& curve) {
    const std::lock_guard lock(controls().mutex);
    GammaControl& control = of(monitor);
    GammaRamp::Levels ramp{};
    const gsl::span points(curve.GammaCurve);
    for (size_t i = 0; i < kPoints; ++i) {
        ramp[0][i] = toRampValue(points[i].Red);
        ramp[1][i] = toRampValue(points[i].Green);
        ramp[2][i] = toRampValue(points[i].Blue);
    }
    control.curve_ = curve;
    control.ramp_.set(ramp);
}

DXGI_GAMMA_CONTROL GammaControl::get(Monitor monitor) {
    const std::lock_guard lock(controls().mutex);
    const auto& curve = of(monitor).curve_;
    if (!curve) refuse("no gamma curve has been set", DXGI_ERROR_INVALID_CALL);
    return *curve;
}

} // namespace weft::dxgi
