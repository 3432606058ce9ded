// A temple on a lake at sunset: an ordinary Direct3D 11 program.
//
//   weft_demo [--size WxH] [--time SECONDS] [--step SECONDS] [--png FILE | --frames N]
//
// With --png it draws one frame to the file. Otherwise it runs in a window until that is closed, or for N frames.

#include "kit/sample.h"
#include "renderer.h"
#include "swap_chain.h"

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

int run(Options& options) {
    const SampleOptions sample(options);
    const Gpu gpu;
    if (!sample.png.empty()) {
        drawToFile(gpu, sample.size, sample.firstSecond, sample.png);
        return EXIT_SUCCESS;
    }
    Window window("Weft", sample.size);
    SwapChain swapChain(gpu, window);
    Renderer renderer(gpu, sample.size);
    animate(window, sample, [&](float seconds) {
        swapChain.resize(window.size());
        renderer.draw(swapChain.backBuffer(), window.size(), seconds);
        swapChain.present();
    });
    return EXIT_SUCCESS;
}

} // namespace
} // namespace demo

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, demo::run); }
