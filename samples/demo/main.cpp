// A temple on a lake at sunset: an ordinary Direct3D 11 program.
//
//   weft_demo [--size WxH] [--time SECONDS] [--png FILE | --frames N]
//
// With --png it draws one frame to the file. Otherwise it runs in a window until that is closed, or for N frames.

#include "kit/options.h"
#include "renderer.h"
#include "window.h"

#include <chrono>
#include <climits>
#include <cstdio>

namespace demo {
namespace {

/// Draws at twice the size and halves that, for smooth edges.
void drawToFile(const Gpu& gpu, ivec2 size, float seconds, const std::string& path) {
    const Target target = gpu.colourTarget(2 * size);
    Renderer(gpu, target.size).draw(target.colour.Get(), target.size, seconds);
    const Readback readback(gpu, target.size);
    readback.request(target);
    writePng(readback.image().halved(), path);
}

void drawInWindow(const Gpu& gpu, ivec2 size, float firstSecond, int frameLimit) {
    using Clock = std::chrono::steady_clock;
    Window window(gpu, "Weft", size);
    Renderer renderer(gpu, size);
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] { return std::chrono::duration<float>(Clock::now() - start).count(); };
    int frames = 0;
    for (; frames < frameLimit && window.handleMessages(); ++frames) {
        renderer.draw(window.backBuffer(), window.size(), firstSecond + elapsed());
        window.present();
    }
    std::printf("%d frames, %.1f a second\n", frames, static_cast<float>(frames) / elapsed());
}

int run(Options& options) {
    const ivec2 size = options.size({1280, 720});
    const float seconds = options.number("time", 0, 0, 1e6F);
    const std::string png = options.text("png");
    const int frameLimit = options.count("frames", INT_MAX, 1, INT_MAX);
    options.finish();

    const Gpu gpu;
    if (png.empty())
        drawInWindow(gpu, size, seconds, frameLimit);
    else
        drawToFile(gpu, size, seconds, png);
    return EXIT_SUCCESS;
}

} // namespace
} // namespace demo

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, demo::run); }
