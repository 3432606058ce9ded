#pragma once

#include "platform/windows/monitor.h"

#include <array>
#include <optional>

namespace weft {

/// Changes a monitor's gamma ramp. The desktop's comes back when this ends.
class GammaRamp {
public:
    static constexpr size_t kPoints = 256;
    using Levels = std::array<std::array<WORD, kPoints>, 3>;

    explicit GammaRamp(Monitor monitor) : monitor_(monitor) {}
    ~GammaRamp();
    GammaRamp(const GammaRamp&) = delete;
    GammaRamp& operator=(const GammaRamp&) = delete;

    /// Logs it if the display refuses.
    void set(Levels levels);

private:
    Monitor monitor_;
    std::optional<Levels> desktop_;
};

} // namespace weft
