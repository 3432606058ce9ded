#pragma once

#include "kit/patterns.h"
#include "kit/shapes.h"

namespace kit {

struct Pose {
    mat4 world{1};
    vec4 tint{1};
};

/// A shape with its surface, and each place where it stands.
struct CourtPart {
    Shape shape;
    Pattern pattern;
    std::vector<Pose> poses;
    bool spins = false;
};

/// A walled court of columns, sculptures and boulders, in 200,000 triangles times `detail`.
std::vector<CourtPart> courtParts(float detail);

inline Camera courtCamera(float seconds) { return {onCircle(0.15F * seconds - 0.6F, 15, 3.5F), {0, 2.5F, 0}}; }

constexpr int kCourtLamps = 3;
inline vec3 courtLampPosition(int lamp, float seconds) {
    return onCircle(seconds + kTurn * static_cast<float>(lamp) / kCourtLamps, 7, 2);
}
inline vec3 courtLampColour(int lamp) { return rainbow(static_cast<float>(lamp) / kCourtLamps); }

constexpr vec3 kCourtToSun{0.64F, 0.64F, -0.425F};
constexpr vec4 kCourtSky{0.55F, 0.68F, 0.84F, 1};

/// The court in one version of Direct3D's meshes and materials.
template <class Mesh, class Material>
class BasicCourt {
public:
    template <class Device>
    BasicCourt(const Device& device, float detail) {
        for (CourtPart& part : courtParts(detail))
            parts_.push_back({{device, part.shape}, {device, part.pattern}, std::move(part.poses), part.spins});
    }

    /// The draws are grouped by material and not sorted by depth. `setPose(const Pose&)` comes before each.
    template <class Context, class SetPose>
    void draw(Context& context, float seconds, SetPose setPose) const {
        for (const Part& part : parts_) {
            part.material.bind(context);
            part.mesh.bind(context);
            for (const Pose& pose : part.poses) {
                setPose(part.spins ? Pose{glm::rotate(pose.world, seconds, kUp), pose.tint} : pose);
                part.mesh.draw(context);
            }
        }
    }

private:
    struct Part {
        Mesh mesh;
        Material material;
        std::vector<Pose> poses;
        bool spins;
    };

    std::vector<Part> parts_;
};

} // namespace kit
