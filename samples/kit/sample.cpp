#include "kit/sample.h"

#include <chrono>
#include <climits>
#include <cstdio>

namespace kit {

SampleOptions::SampleOptions(Options& options)
    : size(options.size({1280, 720})), firstSecond(options.number("time", 0, 0, 1e6F)),
      step(options.number("step", 0, 0, 1e3F)), png(options.text("png")),
      frameLimit(options.count("frames", INT_MAX, 1, INT_MAX)) {
    options.finish();
}

void animate(Window& window, const SampleOptions& options, const std::function<void(float seconds)>& drawFrame) {
    using Clock = std::chrono::steady_clock;
    window.show();
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] { return std::chrono::duration<float>(Clock::now() - start).count(); };
    int frames = 0;
    for (; frames < options.frameLimit && window.handleMessages(); ++frames)
        drawFrame(options.firstSecond + (options.step > 0 ? options.step * static_cast<float>(frames) : elapsed()));
    std::printf("%d frames, %.1f a second\n", frames, static_cast<float>(frames) / elapsed());
}

} // namespace kit
