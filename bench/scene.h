#pragma once

#include "kit/gpu.h"

#include <algorithm>
#include <memory>

namespace bench {

using namespace kit;

/// What a scene draws with and to. It outlives the scene.
struct Stage {
    Gpu gpu;
    Target colour;
    Target depth;
    float scale; ///< Multiplies the scene's triangles or draws.

    Stage(ivec2 size, float geometryScale)
        : colour(gpu.colourTarget(size)), depth(gpu.depthTarget(size)), scale(geometryScale) {}

    [[nodiscard]] int scaled(int count) const {
        return std::max(1, static_cast<int>(static_cast<float>(count) * scale));
    }
    /// A grid with `scale` times as many cells.
    [[nodiscard]] ivec2 scaled(ivec2 cells) const { return glm::max(ivec2(vec2(cells) * std::sqrt(scale)), 3); }
};

class Scene {
public:
    Scene() = default;
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    virtual ~Scene() = default;

    /// Records one frame. The picture depends on nothing but the time.
    virtual void draw(float seconds) = 0;
};

// Each is in the file of scenes/ that has the scene's name.
std::unique_ptr<Scene> makeLitScene(const Stage& stage);
std::unique_ptr<Scene> makeParticlesScene(const Stage& stage);
std::unique_ptr<Scene> makeDrawsScene(const Stage& stage);
std::unique_ptr<Scene> makeDeferredScene(const Stage& stage);
std::unique_ptr<Scene> makeOcclusionScene(const Stage& stage);
std::unique_ptr<Scene> makeUiScene(const Stage& stage);

} // namespace bench
