// Times one scene on whichever Direct3D 11 the program finds.
//
//   weft_bench --scene NAME [--size WxH] [--scale FACTOR] [--frames N] [--warm-up N] [--output FOLDER]
//
// Writes the last frame to FOLDER/NAME.png, and adds a line of frame times in milliseconds to FOLDER/NAME.times.

#include "kit/options.h"
#include "scene.h"

#include <array>
#include <chrono>
#include <fstream>
#include <utility>

namespace bench {
namespace {

constexpr float kSecondsPerFrame = 1.0F / 30;

std::unique_ptr<Scene> makeScene(const std::string& name, const Stage& stage) {
    const std::map<std::string, decltype(&makeLitScene)> makers{
        {"lit", makeLitScene},           {"particles", makeParticlesScene}, {"draws", makeDrawsScene},
        {"deferred", makeDeferredScene}, {"occlusion", makeOcclusionScene}, {"ui", makeUiScene}};
    if (const auto maker = makers.find(name); maker != makers.end()) return maker->second(stage);
    std::string message = "--scene must be one of:";
    for (const auto& maker : makers) message += ' ' + maker.first;
    throw std::runtime_error(message);
}

struct Measurement {
    std::vector<double> milliseconds;
    Image lastFrame;
};

/// As in a game, one frame is in flight while the next is recorded. A frame's time runs from the arrival of the
/// previous frame's pixels to the arrival of its own.
Measurement measure(const Stage& stage, Scene& scene, int warmUp, int frames) {
    using Clock = std::chrono::steady_clock;
    const std::array ring{Readback(stage.gpu, stage.colour.size), Readback(stage.gpu, stage.colour.size)};
    // The warm-up counts from below zero, so that its length does not change the timed pictures.
    const auto slot = [&](int frame) -> const Readback& { return ring.at(frame & 1); };
    const auto submit = [&](int frame) {
        scene.draw(static_cast<float>(frame) * kSecondsPerFrame);
        slot(frame).request(stage.colour);
    };

    Measurement measurement;
    Clock::time_point previousArrival;
    submit(-warmUp);
    for (int frame = -warmUp; frame < frames; ++frame) {
        submit(frame + 1);
        slot(frame).wait();
        const Clock::time_point arrival = Clock::now();
        const std::chrono::duration<double, std::milli> elapsed = arrival - std::exchange(previousArrival, arrival);
        if (frame >= 0) measurement.milliseconds.push_back(elapsed.count());
    }
    slot(frames).wait();
    measurement.lastFrame = slot(frames - 1).image();
    return measurement;
}

int run(Options& options) {
    const std::string name = options.text("scene");
    const std::string stem = options.text("output", ".") + '/' + name;
    const ivec2 size = options.size({1280, 720});
    const float scale = options.number("scale", 1, 0.01F, 100);
    const int frames = options.count("frames", 10, 2, 100'000);
    const int warmUp = options.count("warm-up", 3, 1, 100'000);
    options.finish();

    const Stage stage(size, scale);
    const Measurement measurement = measure(stage, *makeScene(name, stage), warmUp, frames);
    writePng(measurement.lastFrame, stem + ".png");
    std::ofstream times(stem + ".times", std::ios::app | std::ios::binary);
    for (const double milliseconds : measurement.milliseconds) times << milliseconds << ' ';
    if (!(times << std::endl)) throw std::runtime_error("cannot write " + stem + ".times");
    return EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, bench::run); }
