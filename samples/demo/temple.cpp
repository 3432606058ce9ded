#include "temple.h"

namespace demo {
namespace {

constexpr float kFloorHeight = 0.75F;
constexpr float kFloorRadius = 5.6F;
constexpr float kColumnHeight = 4.8F;
constexpr int kColumns = 10;
constexpr int kSegments = 96;

Shape floorShape() { return lathe(std::array{vec2(0, kFloorHeight), vec2(kFloorRadius, kFloorHeight)}, kSegments, 4); }

Shape stepsShape() {
    constexpr int kSteps = 3;
    constexpr float kRise = kFloorHeight / kSteps;
    std::vector<vec2> profile{{kFloorRadius, kFloorHeight}};
    for (int step = 0; step < kSteps; ++step)
        for (const vec2 move : {vec2(0.4F, 0), vec2(0.04F, -0.04F), vec2(0, 0.04F - kRise)})
            profile.push_back(profile.back() + move);
    return lathe(profile, kSegments, 3);
}

Shape rotundaShape() {
    constexpr std::array<vec2, 11> kLintel{{{4.4F, 0.85F},
                                            {5.5F, 0.85F},
                                            {5.5F, 0.72F},
                                            {5.3F, 0.58F},
                                            {5.22F, 0.58F},
                                            {5.22F, 0.3F},
                                            {5.28F, 0.24F},
                                            {5.18F, 0.2F},
                                            {5.18F, 0},
                                            {4.4F, 0},
                                            {4.4F, 0.85F}}};
    constexpr std::array<vec2, 8> kAltar{{{0, 0.9F},
                                          {1.15F, 0.9F},
                                          {1.15F, 0.78F},
                                          {0.85F, 0.6F},
                                          {0.85F, 0.3F},
                                          {1.2F, 0.16F},
                                          {1.35F, 0.16F},
                                          {1.35F, 0}}};
    Shape shape;
    shape.add(lathe(kLintel, kSegments, 2), placement(kUp * (kFloorHeight + kColumnHeight)));
    shape.add(lathe(kAltar, kSegments / 2, 2), placement(kUp * kFloorHeight));
    const Shape oneColumn = column(kColumnHeight, {64, 6});
    for (int i = 0; i < kColumns; ++i) {
        const float angle = kTurn * (static_cast<float>(i) + 0.5F) / kColumns;
        shape.add(oneColumn, placement(onCircle(angle, 4.8F, kFloorHeight), 1, -angle));
    }
    return shape;
}

Shape bouldersShape() {
    const Shape boulder = sphere({32, 16}, 0.45F);
    Shape shape;
    Random random(4);
    for (int group = 0; group < 9; ++group) {
        const float angle = kTurn * static_cast<float>(group) / 9 + random.between(0, 0.3F);
        const vec3 centre = onCircle(angle, group % 2 == 0 ? 10.5F : random.between(21, 30));
        float size = group % 2 == 0 ? 0.8F : 2.2F;
        for (int i = 0; i < 3; ++i, size *= 0.65F) {
            const vec3 position = centre + onCircle(random.between(0, kTurn), size * 1.3F * static_cast<float>(i));
            shape.add(boulder, placement(position, size, 2, random.direction()));
        }
    }
    // Whatever is under the water would show above it in the mirror image.
    for (Vertex& vertex : shape.vertices) vertex.position.y = std::max(vertex.position.y, 0.0F);
    return shape;
}

} // namespace

Temple::Temple(const Gpu& gpu)
    : tiles_(gpu, tiles), bricks_(gpu, bricks), marble_(gpu, marble), rock_(gpu, rock), metal_(gpu, wovenMetal, 256),
      floor_(gpu, floorShape()), steps_(gpu, stepsShape()), rotunda_(gpu, rotundaShape()),
      boulders_(gpu, bouldersShape()), knot_(gpu, knot({256, 24})), ball_(gpu, sphere({40, 20})),
      stonework_{{&rotunda_, &marble_}, {&floor_, &tiles_}, {&steps_, &bricks_}, {&boulders_, &rock_}} {}

Camera Temple::camera(float seconds) {
    return {onCircle(0.08F * seconds, 18, 2.7F + 0.6F * std::sin(0.17F * seconds)), {0, 1.9F, 0}, 0.74F};
}

std::array<Lamp, Temple::kLamps> Temple::lamps(float seconds) {
    constexpr std::array<vec3, kLamps> kColours{
        {{0.15F, 0.6F, 1}, {1, 0.2F, 0.35F}, {0.2F, 1, 0.55F}, {1, 0.45F, 0.1F}}};
    std::array<Lamp, kLamps> lamps{};
    for (int i = 0; i < kLamps; ++i) {
        const float angle = 0.4F * seconds + kTurn * static_cast<float>(i) / kLamps + 0.93F;
        lamps.at(i) = {vec4(onCircle(angle, 3.3F, 2.9F + 1.1F * std::sin(1.5F * angle)), 1),
                       vec4(4.0F * kColours.at(i), 1)};
    }
    return lamps;
}

std::vector<Prop> Temple::everything(float seconds) const {
    const mat4 knotPlace = placement(kCentre, 1.6F, 0.5F * seconds + 0.3F) * placement({}, 1, kPi / 2, {0, 0, 1});
    std::vector<Prop> props{
        {&knot_, &metal_, {.world = knotPlace, .tint = {1, 0.7F, 0.26F}, .metalness = 1, .polish = 0.75F}}};
    for (const Lamp& lamp : lamps(seconds))
        props.push_back(
            {&ball_, &marble_, {.world = placement(lamp.position, 0.16F), .glow = 9.0F * vec3(lamp.colour)}});
    constexpr std::array<vec3, 3> kMetals{{{0.9F, 0.92F, 0.95F}, {0.95F, 0.55F, 0.4F}, {0.5F, 0.7F, 0.95F}}};
    for (int i = 0; i < 3; ++i) {
        const vec3 position = onCircle(kTurn * static_cast<float>(i) / 3 + 1.05F, 3.4F, kFloorHeight + 0.55F);
        props.push_back({&ball_,
                         &metal_,
                         {.world = placement(position, 0.55F), .tint = kMetals.at(i), .metalness = 1, .polish = 1}});
    }
    props.insert(props.end(), stonework_.begin(), stonework_.end());
    return props;
}

} // namespace demo
