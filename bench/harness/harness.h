#pragma once

#include "kit/image.h"
#include "kit/shapes.h"

#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>

namespace bench {

using namespace kit;

/// What the command line asks for.
struct Request {
    std::string scene;
    ivec2 size;
    float scale; ///< Multiplies the scene's triangles or draws.

    [[nodiscard]] int scaled(int count) const {
        return std::max(1, static_cast<int>(static_cast<float>(count) * scale));
    }
    [[nodiscard]] ivec2 scaled(ivec2 cells) const { return scaledCells(cells, scale); }
};

class Scene {
public:
    Scene() = default;
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    virtual ~Scene() = default;

    /// Records one frame. The picture depends on nothing but the time, which is from 0 to 10.
    virtual void draw(float seconds) = 0;
};

/// The scenes for one version of Direct3D, by name.
template <class Stage>
auto& sceneMakers() {
    static std::map<std::string, std::unique_ptr<Scene> (*)(const Stage&)> makers;
    return makers;
}

template <class Stage, class ConcreteScene>
struct BasicRegistration {
    explicit BasicRegistration(const char* name) {
        sceneMakers<Stage>()[name] = [](const Stage& stage) -> std::unique_ptr<Scene> {
            return std::make_unique<ConcreteScene>(stage);
        };
    }
};

template <class Stage>
std::unique_ptr<Scene> makeScene(const Stage& stage) {
    const auto& makers = sceneMakers<Stage>();
    if (const auto maker = makers.find(stage.scene); maker != makers.end()) return maker->second(stage);
    std::string message = "--scene must be one of:";
    for (const auto& maker : makers) message += ' ' + maker.first;
    throw std::runtime_error(message);
}

/// A scene on its device, with two slots through which its frames reach the CPU.
class Player {
public:
    virtual ~Player() = default;

    /// Sends off a frame and its copy to the slot.
    virtual void submit(float seconds, int slot) = 0;
    /// Returns once the slot's pixels are in the CPU's reach.
    virtual void wait(int slot) = 0;
    virtual Image image(int slot) = 0;
};

/// The body of `main`. harness.cpp describes the command line.
int runBenchmark(int argumentCount, char** arguments, std::unique_ptr<Player> (*makePlayer)(const Request&));

} // namespace bench
