#include "kit/court.h"

namespace kit {

std::vector<CourtPart> courtParts(float detail) {
    std::vector<Pose> walls;
    for (const float angle : {0.0F, kPi / 2, kPi, -kPi / 2})
        walls.push_back({placement(onCircle(angle, 17, 4), 1, angle + kPi / 2)});

    Random random(1);
    const auto scatter = [&](int count, vec3 least, vec3 most) {
        std::vector<Pose> poses;
        for (int i = 0; i < count; ++i) {
            const vec3 traits = random.between(least, most); // Height, size and colourfulness.
            const float angle = random.between(0, kTurn);
            const vec3 position = onCircle(angle, 10 * std::sqrt(random.between(0, 1)), traits.x);
            const vec3 axis = traits.x > 0 ? random.direction() : kUp;
            poses.push_back(
                {placement(position, traits.y, 7 * angle, axis), vec4(glm::mix(vec3(1), rainbow(angle), traits.z), 1)});
        }
        return poses;
    };
    const auto cells = [&](int x, int y) { return scaledCells({x, y}, detail); };
    return {{plane(36, 4, cells(48, 48)), tiles, {Pose{}}},
            {box({36, 8, 1}, 3), bricks, walls},
            {column(5, cells(64, 8)), marble, scatter(44, {0, 0.9F, 0}, {0, 1.4F, 0.1F})},
            {sphere(cells(32, 18), 0.35F), rock, scatter(44, {0.1F, 0.5F, 0}, {0.4F, 1, 0.2F})},
            {knot(cells(96, 12)), wovenMetal, scatter(40, {1.5F, 0.8F, 0.6F}, {6, 1.4F, 0.9F}), true}};
}

} // namespace kit
