#pragma once

#include "platform/windows/gamma_ramp.h"

#include <dxgi.h>

#include <optional>

namespace weft::dxgi {

/// A fullscreen swap chain's right to set a monitor's gamma ramp. The desktop's ramp comes back when it ends.
class GammaControl {
public:
    explicit GammaControl(Monitor monitor);
    ~GammaControl();
    GammaControl(const GammaControl&) = delete;
    GammaControl& operator=(const GammaControl&) = delete;

    // These refuse a monitor that has no GammaControl.
    static DXGI_GAMMA_CONTROL_CAPABILITIES capabilities(Monitor monitor);
    static void set(Monitor monitor, const DXGI_GAMMA_CONTROL& curve);
    static DXGI_GAMMA_CONTROL get(Monitor monitor);

private:
    static constexpr size_t kPoints = GammaRamp::kPoints;

    static GammaControl& of(Monitor monitor);

    Monitor monitor_;
    GammaRamp ramp_;
    std::optional<DXGI_GAMMA_CONTROL> curve_;
};

} // namespace weft::dxgi
