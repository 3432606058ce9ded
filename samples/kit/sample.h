#pragma once

#include "kit/options.h"
#include "kit/window.h"

namespace kit {

/// The command line of every sample: [--size WxH] [--time SECONDS] [--step SECONDS] [--png FILE | --frames N]
struct SampleOptions {
    explicit SampleOptions(Options& options);

    ivec2 size;
    float firstSecond;
    float step; ///< From one frame to the next; 0 follows the clock.
    std::string png;
    int frameLimit;
};

/// Shows the window and draws frames until it is closed or the limit is reached, then prints their rate.
void animate(Window& window, const SampleOptions& options, const std::function<void(float seconds)>& drawFrame);

} // namespace kit
